/** @file Hands each stretch in which no thread worked to the wait that held the run up. */
#pragma once
#include "profile/model/profile.h"

struct hw_blame {
	uint64_t begin, end;
	uint32_t wait; ///< HW_NONE if no recorded thread was waiting.
};

typedef HW_VEC(struct hw_blame) hw_blames;

/** Appends the recorded idle time, in order. It follows the wait graph and changes nothing. */
void hw_blame_idle_time(const struct hw_profile *profile, hw_blames *ret);
