/** @file Which rank of which MPI job a process is, by what launchers put in its environment. */
#pragma once
#include <stdint.h>

struct hw_own_rank {
	uint32_t number; ///< HW_NONE outside a job.
	uint32_t size;	 ///< 0 if unknown.
	char job[256];	 ///< The same for all ranks of one job, as far as can be told.
};

struct hw_own_rank hw_find_own_rank(void);
/** Of the program that the process has just started, or HW_NONE. */
uint32_t hw_rank_of_process(uint32_t pid);
