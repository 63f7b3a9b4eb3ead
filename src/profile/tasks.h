/** @file The steps that put a profile's annotations together. They are called in this order. */
#pragma once
#include "profile/misuse.h"

/** Pairs begins with ends and finds parents. Adds the metadata that no task takes to `loose`. */
void hw_pair_tasks(struct hw_profile *profile, struct hw_misuse *misuse, hw_ids *loose);
/** Breaks cycles, drops what was paused, and gives tasks their nodes and their threads' time. */
void hw_grow_task_tree(struct hw_profile *profile, struct hw_misuse *misuse);
/** Frames, regions, markers, counters, and the names of threads. */
void hw_read_marks(struct hw_profile *profile, const hw_ids *loose);

/** Whether any of that time was recorded, on that thread; on any, if it is HW_NONE. */
bool hw_was_recorded(const struct hw_profile *profile, uint32_t thread, uint64_t begin,
		     uint64_t end);
