/**
 * @file A script while it is being written. Cues are added in any order, and go by provisional
 * numbers until hw_draft_settle has sorted them.
 */
#pragma once
#include "profile/replay/script.h"
#include "profile/select/selection.h"

struct hw_drafted_cue {
	uint32_t action; ///< Or HW_NONE.
	uint32_t tag;	 ///< Work between like tags is taken to be alike.
};

struct hw_draft {
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	struct hw_script *script;
	HW_VEC(struct hw_drafted_cue) drafted;
	hw_keyed_ids
		*by_thread; ///< Provisional numbers. Keys are twice the time, plus 1 for a mark.
	uint64_t *told_to_stop_at; ///< By thread: when its work was called off, or 0.
	/** By cue, once settled. */
	uint64_t *times;
	uint32_t *tags;
};

void hw_draft_init(struct hw_draft *draft, const struct hw_selection *selection);
/** Leaves the script. */
void hw_draft_deinit(struct hw_draft *draft);

/** An action of that kind that always holds, and names no cue yet. */
static inline struct hw_action hw_new_action(enum hw_action_kind kind, uint32_t thread)
{
	return (struct hw_action){
		thread, HW_NONE, HW_NONE, HW_NONE, .kind = (uint8_t)kind, .outlooks = HW_ALWAYS};
}

/** A cue with no action, which comes after any that have one at that time. Returns its number. */
uint32_t hw_draft_mark(struct hw_draft *draft, uint32_t thread, uint64_t time, uint32_t tag);
/** A cue for the action. Returns its number. */
uint32_t hw_draft_act(struct hw_draft *draft, struct hw_action action, uint64_t time, uint32_t tag);
/** `thread` cannot pass `time` before `waker` has passed `woken_at`, though it never had to wait.
 */
void hw_draft_need(struct hw_draft *draft, uint32_t thread, uint64_t time, uint32_t waker,
		   uint64_t woken_at, uint8_t outlooks);

/** Sorts the cues, and renumbers them wherever the script names one. */
void hw_draft_settle(struct hw_draft *draft);
