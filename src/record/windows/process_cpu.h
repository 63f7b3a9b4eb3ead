/** @file The CPU time of a process whose threads are not followed. */
#pragma once
#include "base/map.h"
#include "record/windows/remote.h"

/** Starts zeroed. */
struct hw_process_cpu {
	uint64_t ns;
	uint64_t threads_ns;	 ///< The sum over every thread that has been seen.
	struct hw_map ms_by_tid; ///< What each of them had when it was last seen.
};

/** Call it often, since a thread or a process that has ended may no longer say. */
void hw_process_cpu_read(struct hw_process_cpu *cpu, HANDLE process);
void hw_process_cpu_deinit(struct hw_process_cpu *cpu);
