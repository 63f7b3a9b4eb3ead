/** @file Finds out whether a timer's signal would end the program's waits with EINTR. */
#pragma once
#include <stdbool.h>
#include <time.h>

/**
 * Since Linux 5.10, most kernels raise the signal of a CPU clock only on the way back to user mode.
 * Others raise it in the midst of a system call. It takes up to a tick, in a process of one thread.
 */
bool hw_timer_interrupts_calls(clockid_t clock);
