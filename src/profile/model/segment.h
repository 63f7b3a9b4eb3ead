/**
 * @file A part of a run that goes through the stages by itself (docs/long-runs.md).
 *
 *     the run   |--------------------------------------------------------------|
 *     read                  [==================================)
 *     core                      [==========================)
 *     carried      [.. a wait ....]                      [.. a wait .......]
 *
 * It has every row from `read`, and those from outside that it needs to understand them. Only the
 * time in `core` is weighed, so the cores of successive segments lie end to end.
 */
#pragma once
#include "profile/model/spans.h"

struct hw_segment {
	struct hw_span read, core;
	bool is_first, is_last; ///< Of those that a report reads.
};

#define HW_WHOLE_RUN ((struct hw_segment){{0, UINT64_MAX}, {0, UINT64_MAX}, true, true})

/** The core, and all the time beyond it that no other segment will be read for. */
static inline struct hw_span hw_counted_span(const struct hw_segment *segment)
{
	return (struct hw_span){segment->is_first ? 0 : segment->core.begin,
				segment->is_last ? UINT64_MAX : segment->core.end};
}

/** Of the segments that something overlaps, one counts it: the one that this instant falls to. */
static inline bool hw_segment_counts(const struct hw_segment *segment, uint64_t time)
{
	struct hw_span counted = hw_counted_span(segment);
	return time >= counted.begin && time < counted.end;
}

static inline bool hw_is_in_core(const struct hw_segment *segment, uint64_t time)
{
	return time >= segment->core.begin && time < segment->core.end;
}

/** Whether the core holds `begin`, or any time from there to `end`. */
static inline bool hw_touches_core(const struct hw_segment *segment, uint64_t begin, uint64_t end)
{
	return begin < segment->core.end &&
	       (begin >= segment->core.begin || end > segment->core.begin);
}

static inline uint64_t hw_ns_in_core(const struct hw_segment *segment, uint64_t begin, uint64_t end)
{
	begin = HW_MAX(begin, segment->core.begin);
	end = HW_MIN(end, segment->core.end);
	return end - HW_MIN(begin, end);
}
