/**
 * @file ITT's formatted metadata. The format is the program's, so it never reaches printf whole.
 */
#pragma once
#include <stdarg.h>
#include <stddef.h>

/** Stops at a conversion that ITT does not define, such as %n. Returns the length. */
size_t hw_itt_format(char *to, size_t room, const char *format, va_list args);
