/** @file What every stage of building a profile is given. build.c lists the stages. */
#pragma once
#include "profile/calls/call_tree.h"
#include "profile/model/segment.h"
#include "profile/model/warnings.h"

/** The result, less the samples and task steps that stages own, and figures that many ask of it. */
struct hw_input {
	const struct hw_result *result;
	uint64_t elapsed_ns, period_ns;
	uint64_t lost;		   ///< Records that the recorder missed.
	struct hw_segment segment; ///< What `result` has of the timeline.
};

/**
 * Lists that stages add to, and in which nothing changes once it is added. Adding may move their
 * items, so a stage that has these never runs beside one that reads them.
 */
struct hw_stores {
	struct hw_calls *calls; ///< For nodes that no stack has, such as a thread's [kernel].
	struct hw_arena *arena; ///< For names, and whatever else lasts as long as the profile.
	struct hw_warning_list *warnings;
};
