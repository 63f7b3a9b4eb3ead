/** @file What an address is named as: a chain of functions, each with a line. */
#pragma once
#include "base/vector.h"

enum hw_name_source {
	HW_NAMED_BY_DEBUG_INFO,
	HW_NAMED_BY_SYMBOL,
	HW_NAMED_BY_PLT,	  ///< `memcpy@plt`
	HW_NAMED_BY_UNWIND_TABLE, ///< `liblzma.so.5+0x1a2b0`, after the function's first address.
	HW_NAMED_BY_NOTHING,	  ///< `[liblzma.so.5]`: all of the binary's remaining code.
};

/** One function of the source, with all its inlined copies, clones and cold parts. */
struct hw_symbol_function {
	uint32_t id;	       ///< Dense within the binary. Two statics of one name have two ids.
	const char *name;      ///< `ns::Grid<int>::step`: no return type, parameters or Rust hash.
	const char *full_name; ///< `void ns::Grid<int>::step(double) const`.
	const char *file;      ///< Where it is defined, or "".
	uint32_t line;	       ///< Of its definition, or 0.
	enum hw_name_source named_by;
};

struct hw_symbol_frame {
	const struct hw_symbol_function *function;
	/** The address's own line in the innermost frame, else the line of the inlined call. */
	const char *file; ///< "" if unknown.
	uint32_t line;	  ///< 0 if unknown.
};

/** Innermost first. All but the last are inlined. */
typedef HW_VEC(struct hw_symbol_frame) hw_symbol_frames;
