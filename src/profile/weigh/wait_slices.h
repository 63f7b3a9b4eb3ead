/** @file The slices of waits. Their lengths are known, so they need no samples. */
#pragma once
#include "profile/sync/sync_model.h"

/** Adds those of one thread, for the times in `active`. */
void hw_add_wait_slices(const struct hw_sync_model *syncs, uint32_t thread, const hw_spans *active,
			struct hw_slices *slices);
