/** @file What is known of a run by the time that its waits are judged, and where a thread was. */
#pragma once
#include "profile/calls/call_tree.h"
#include "profile/model/locks.h"
#include "profile/threads/thread_history.h"

struct hw_scene {
	const struct hw_calls *calls;
	const struct hw_histories *histories; ///< For their samples.
	const struct hw_activity *activities;
	const hw_wait_list *waits; ///< With their nodes.
};

/** A sample, or a part of a wait. */
struct hw_sighting {
	uint32_t node;
	uint64_t ns;
};

typedef HW_VEC(struct hw_sighting) hw_sightings;

/** Replaces `ret` with where the thread was seen in that time, running or blocked. No guesses. */
void hw_sight_thread(const struct hw_scene *scene, uint32_t thread, uint64_t begin, uint64_t end,
		     hw_sightings *ret);
