/** @file Windows as a source of observations: the runtime's events, and a look at each thread. */
#pragma once
#include "record/observe/source.h"
#include "record/windows/newcomers.h"
#include "record/windows/shared_memory.h"

struct hw_windows_source {
	struct hw_source source;
	struct hw_windows_channel *channel;
	struct hw_roster roster;
	struct hw_newcomers newcomers;
	struct hw_sampler sampler;
	uint32_t period_ns;
	uint64_t last_round;  ///< When it began.
	bool is_time_to_look; ///< Else the next round only follows the runtime.
	bool lost_guard;      ///< No thread is suspended from then on.
};

/** `job`, if it is not NULL, holds the program's processes. All is borrowed. */
void hw_windows_source_init(struct hw_windows_source *source, struct hw_windows_channel *channel,
			    struct hw_guard *guard, HANDLE job, uint32_t period_ns);
void hw_windows_source_deinit(struct hw_windows_source *source);
