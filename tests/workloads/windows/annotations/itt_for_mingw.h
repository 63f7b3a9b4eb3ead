/* Goes before ITT's files, which put `static` before __forceinline. mingw's has an `extern`. */
#define _WIN32_WINNT 0x0A00
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#undef __forceinline
#define __forceinline inline
