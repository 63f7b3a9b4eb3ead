/** @file Finds out why the kernel has refused us something, and what the user can do about it. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct hw_obstacle {
	char why[160];	///< A clause, such as "kernel.perf_event_paranoid is 4".
	char cure[160]; ///< A command that removes it, or "".
};

/** The number in /proc/sys/kernel/NAME, or 0 if the kernel has no such setting. */
long hw_kernel_setting(const char *name);

/** `cause` is the errno of perf_event_open. */
struct hw_obstacle hw_why_no_perf(int cause);
/** Why we may not see where a process is blocked. Yama is more lenient about a descendant. */
struct hw_obstacle hw_why_no_look(uint32_t pid, bool is_descendant);
/** What keeps a process's memory from us, as a predicate such as "is not dumpable". */
const char *hw_why_hidden(uint32_t pid);
/** Likewise for a program that execvp would find; NULL if nothing would. */
const char *hw_why_hidden_program(const char *command);
/** Whether the kernel counts each thread's running and queueing, as gVisor's does not. */
bool hw_kernel_keeps_totals(void);
/** NULL if the timer engine can tell what threads do; else a clause that says why not. */
const char *hw_why_no_states(void);
