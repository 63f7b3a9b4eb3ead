/** @file Turns a linker's name for a function into the programmer's. */
#pragma once
#include "base/buffer.h"

enum hw_mangling { HW_MANGLED_NOT, HW_MANGLED_CXX, HW_MANGLED_RUST, HW_MANGLED_FORTRAN };

/** A zeroed one is empty. */
struct hw_names {
	hw_buffer name, full_name;
};

void hw_names_deinit(struct hw_names *names);

/** The length of a symbol without its version (`@GLIBC_2.2.5`). */
size_t hw_symbol_unversioned_size(const char *symbol);
/** The same, and without clone suffixes (`.isra.0`). */
size_t hw_symbol_stem_size(const char *symbol);

/** Replaces the contents of `ret` with the names of the symbol's stem. */
enum hw_mangling hw_demangle(const char *symbol, struct hw_names *ret);

/** Appends a qualified C++ name without ABI tags, or parameters of lambdas and outer functions. */
void hw_add_short_name(hw_buffer *out, const char *name);

/** Replaces the contents of `ret`, given a qualified name and parameters as MSVC spells them. */
void hw_names_from_msvc(const char *name, const char *parameters, struct hw_names *ret);

/** Whether a C++ symbol is static or in an anonymous namespace, so that files may reuse it. */
bool hw_is_file_local(const char *symbol);
