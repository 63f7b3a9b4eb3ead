/** @file Lists the instances of regions, ranks them, and finds the one that a thread is in. */
#pragma once
#include "profile/model/annotations.h"

/** The parts that are added next are its own. Returns it until the next is added. */
struct hw_region_instance *hw_add_region_instance(struct hw_annotations *all, uint32_t region,
						  uint32_t thread, uint64_t begin, uint64_t end);
/** Once all are added: puts each region's instances in order, and finds its outliers. */
void hw_rank_region_instances(struct hw_annotations *all);
/** Takes `more`, which has only regions, and adds them to `all`, whose own have no parts. */
void hw_append_regions(struct hw_annotations *all, struct hw_annotations more);

/** For annotations that were copied by assignment: gives them regions of their own. */
void hw_unshare_regions(struct hw_annotations *all);

/** Some of the instances, by thread and time. A zeroed one may be freed. */
struct hw_region_index {
	hw_keyed_ids *changes; ///< By thread, and last the frames: from each time, an instance.
	size_t thread_count;
};

void hw_region_index_init(struct hw_region_index *index, const struct hw_annotations *all,
			  const bool *has_instance);
void hw_region_index_deinit(struct hw_region_index *index);
/** The innermost instance, or HW_NONE. A frame counts last. Lowers any `*until` to a change. */
uint32_t hw_region_at(const struct hw_region_index *index, uint32_t thread, uint64_t time,
		      uint64_t *until);
