/** @file The locks view, and what other outputs share with it. */
#pragma once
#include "analysis/views/lock_sums.h"

/** Where a lock is declared, or else made or taken. What is unknown is HW_NONE, or line 0. */
struct hw_lock_origin {
	uint32_t module, file, line;
};

struct hw_lock_origin hw_lock_origin_of(const struct hw_profile *profile,
					const struct hw_lock_family *family);
/** The node's stack outwards, as "function file:line", without the runtimes' start-up frames. */
void hw_stack_texts(const struct hw_selection *selection, uint32_t node, struct hw_arena *arena,
		    hw_texts *ret);
