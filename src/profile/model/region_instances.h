/** @file Lists a region's instances, numbers them, and finds the outliers. */
#pragma once
#include "profile/model/annotations.h"

/** It has no parts yet. Returns it until the next is added. */
struct hw_region_instance *hw_add_region_instance(struct hw_annotations *all, uint32_t region,
						  uint32_t thread, uint64_t begin, uint64_t end);
/** Once all are added: puts each region's instances in order, and finds its outliers. */
void hw_rank_region_instances(struct hw_annotations *all);
/** Takes `more`, which has only regions, and adds them to `all`, whose own have no parts. */
void hw_append_regions(struct hw_annotations *all, struct hw_annotations more);
