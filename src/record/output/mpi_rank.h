/** @file Which rank of which MPI job a process is, by what launchers put in its environment. */
#pragma once
#include <stdint.h>

struct hw_own_rank {
	uint32_t number; ///< HW_NONE outside a job.
	uint32_t size;	 ///< 0 if unknown.
	char job[256];	 ///< The same for all ranks of one job, as far as can be told.
};

struct hw_own_rank hw_find_own_rank(void);
/** The rank that an environment gives, or HW_NONE. It is NAME=VALUE texts, and then NULL. */
uint32_t hw_rank_in(const char *const *variables);
