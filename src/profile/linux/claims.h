/** @file Shares out time whose total is known, but not its moment, among the places it may go. */
#pragma once
#include "base/vector.h"

struct hw_claim {
	uint64_t room_ns, given_ns;
	size_t index; ///< Of the interval, or of the thread whose exit it is.
};

typedef HW_VEC(struct hw_claim) hw_claims;

/** Shares `total_ns` as equally as each claim's room allows. Returns what found no room. */
uint64_t hw_share_out(hw_claims *list, uint64_t total_ns);
