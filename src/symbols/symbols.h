/**
 * @file Names the code of one binary: address -> function, inline chain and line.
 * Everything returned lives as long as the hw_symbols, which is used from one thread.
 */
#pragma once
#include "base/error.h"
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

struct hw_symbols_source {
	int fd;		      ///< The binary. Borrowed until the hw_symbols is destroyed.
	const char *path;     ///< Where it was when it ran, or `[vdso]`. It may be gone.
	hw_texts search_dirs; ///< Where else to look for debug files. Borrowed likewise.
};

struct hw_symbols;

HW_MUST_CHECK struct hw_error *hw_symbols_create(const struct hw_symbols_source *source,
						 struct hw_symbols **ret);
void hw_symbols_destroy(struct hw_symbols *symbols);

/** The GNU build id in lowercase hex, or "". */
const char *hw_symbols_build_id(const struct hw_symbols *symbols);

/** Optional: says that an address will be asked about. */
void hw_symbols_expect(struct hw_symbols *symbols, uint64_t elf_addr);
/** Reads what those addresses need, on more than one core if there is an idle one. */
void hw_symbols_read_expected(struct hw_symbols *symbols);

/** Replaces the contents of `ret` with at least one frame. For a return address, pass one less. */
void hw_symbols_resolve(struct hw_symbols *symbols, uint64_t elf_addr, hw_symbol_frames *ret);

/** Sentences for the user, gathered so far: a refused debug file, damaged debug data. */
const hw_texts *hw_symbols_warnings(const struct hw_symbols *symbols);
