/** @file Reads a suspended thread's registers, and knows the code with which it enters the kernel.
 */
#pragma once
#include "binary/cpu.h"

#include <stdbool.h>
#include <windows.h>

/** The suspension is complete only once this has returned. */
bool hw_read_context(HANDLE thread, struct hw_regs *ret);

/** A thread in a system call has its PC between `syscall` and `ret`. */
#define HW_SYSTEM_CALL_CODE "\x0f\x05\xc3"
enum { HW_SYSTEM_CALL_SIZE = 2 };
