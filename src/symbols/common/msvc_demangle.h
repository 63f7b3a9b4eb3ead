/** @file Reads the C++ names of MSVC, and of clang in its place: `?step@Grid@@QEBAHN@Z`. */
#pragma once
#include "base/buffer.h"

/**
 * Appends the symbol's qualified name to `name`, and to `parameters` a function's `(double) const`.
 * Return types, access and calling conventions are left out. False, with nothing appended, for a
 * symbol that it cannot read to its end.
 */
bool hw_msvc_demangle(const char *symbol, hw_buffer *name, hw_buffer *parameters);
