/** @file The library that the kernel maps into every process, which has no file. */
#pragma once

/** A copy of the vDSO, which is the same in every 64-bit process; or -1. */
int hw_open_vdso(void);
