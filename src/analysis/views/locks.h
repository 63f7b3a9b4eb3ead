/** @file The locks view, and what other outputs share with it. */
#pragma once
#include "analysis/views/lock_sums.h"

struct hw_lock_origin hw_lock_origin_of(const struct hw_profile *profile,
					const struct hw_lock_family *family);
/** The node's stack outwards, as "function file:line", without the runtimes' start-up frames. */
void hw_stack_texts(const struct hw_selection *selection, uint32_t node, struct hw_arena *arena,
		    hw_texts *ret);
