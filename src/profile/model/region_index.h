/** @file Finds the instance of a region that a thread is in at a given time. */
#pragma once
#include "profile/model/annotations.h"

struct hw_region_change {
	uint64_t time;
	uint32_t instance;
};

typedef HW_VEC(struct hw_region_change) hw_region_changes;

/** Some of the instances, by thread and time. A zeroed one may be freed. */
struct hw_region_index {
	hw_region_changes *changes; ///< By thread, and last the frames.
	size_t thread_count;
};

void hw_region_index_init(struct hw_region_index *index, const struct hw_annotations *all,
			  const bool *has_instance);
void hw_region_index_deinit(struct hw_region_index *index);
/** The innermost instance, or HW_NONE. A frame counts last. `until` may be NULL. */
uint32_t hw_region_at(const struct hw_region_index *index, uint32_t thread, uint64_t time,
		      uint64_t *until);
