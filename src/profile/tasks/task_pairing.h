/** @file The steps that put a profile's annotations together. They are called in this order. */
#pragma once
#include "profile/tasks/misuse.h"

/** Pairs begins with ends, finds parents, and frees the result's steps. Adds the metadata that no
 * task takes to `loose`. */
void hw_pair_tasks(struct hw_result *result, struct hw_annotations *all, struct hw_misuse *misuse,
		   hw_ids *loose);
/** Frames, regions, markers, counters, and the names of threads. */
void hw_read_notes(struct hw_profile *profile, const hw_ids *loose);
/** Closes open tasks, breaks cycles, drops what was paused, and gives tasks their nodes and their
 * threads' time. */
void hw_grow_task_tree(struct hw_profile *profile, struct hw_misuse *misuse);
