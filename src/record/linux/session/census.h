/**
 * @file Finds the programs that the runtime did not reach, and why. Such a program cannot tell us,
 * so each is looked at in /proc once it has had time to connect.
 */
#pragma once
#include "record/observe/observation.h"
#include "result/result.h"

/** Starts zeroed. */
struct hw_census {
	const char *runtime_path; ///< NULL if no program is given the runtime.
	HW_VEC(struct hw_census_entry {
		uint32_t pid;
		uint8_t looks;
		uint8_t cause;
		uint64_t due_at;
	}) open,
		absent;
};

/** Notes the programs that begin in the batch, and looks at those that are due. */
void hw_census_follow(struct hw_census *census, const struct hw_batch *batch);
/** `has_only_timer` if they lacked samples too. */
void hw_census_note_end(const struct hw_census *census, bool has_only_timer,
			struct hw_result *result);
void hw_census_deinit(struct hw_census *census);
