/** @file Applies the time model to one result, or to its parts. */
#pragma once
#include "profile/tasks/task_groups.h"
#include "profile/threads/quality_warnings.h"
#include "profile/weigh/critical_path.h"

/** Takes the contents of `result`, whose locations all have frames. */
struct hw_profile *hw_profile_create(struct hw_result *result);
/** The sampling period. One that is missing or absurd is taken to be 1 ms. */
uint64_t hw_find_period_ns(const struct hw_result *result);

/** Takes the contents of a survey's outline. The profile has threads and annotations, but no
 * slices. */
struct hw_profile *hw_profile_of_outline(struct hw_result *outline);

struct hw_segment_profile {
	struct hw_profile *profile;
	struct hw_task_groups task_groups;
	struct hw_quality quality;
	struct hw_sampled_time *times; ///< By thread. The caller frees it.
};

/**
 * Takes the contents of `rows`, from hw_read_segment, through the stages that need no other
 * segment. It changes nothing in `outline`, so several may run at once.
 */
struct hw_segment_profile hw_profile_of_segment(struct hw_profile *outline, struct hw_result *rows,
						struct hw_segment segment);
/** The other stages. The path runs backwards, so later segments go first. It frees `groups`. */
void hw_finish_profile(struct hw_profile *profile, struct hw_task_groups *groups,
		       struct hw_path_position *position);
/** Adds the warnings that need the counts of all the segments that were read. */
void hw_warn_of_segments(struct hw_profile *profile, const struct hw_quality *quality,
			 const struct hw_sampled_time *times);
