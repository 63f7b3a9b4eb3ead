/** @file How much of the machine the program could have, and what the rest of it was doing. */
#pragma once
#include "profile/model/profile.h"

/** In cores, or 0 if there was none. */
double hw_core_quota(const struct hw_profile *profile);
/**
 * The CPUs that its working threads were allowed, or the quota if that is less. A job has those of
 * all its ranks. It is never 0.
 */
double hw_usable_cores(const struct hw_profile *profile);
/** Whether the quota is less than the CPUs. */
bool hw_is_held_by_quota(const struct hw_profile *profile);

/** The time between two of the recorder's looks at the machine. Its sums are over CPUs. */
struct hw_core_stretch {
	uint64_t begin, end;
	double throttled_ns; ///< The quota kept a CPU from threads of the program's control group.
	double idle_ns;	     ///< Of the program's CPUs.
	uint32_t cpus;	     ///< How many those are, or 0 if `idle_ns` is unknown.
};

typedef HW_VEC(struct hw_core_stretch) hw_core_stretches;

/** They cover the run, in order. A job, a condensed run, or one without such looks has just one. */
void hw_list_core_stretches(const struct hw_profile *profile, hw_core_stretches *ret);
