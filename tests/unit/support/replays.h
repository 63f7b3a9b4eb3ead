/** @file Replays the timeline with the options of `report what-if`. */
#pragma once
#include "analysis/what_if/typed_edits.h"
#include "profile/model/cores.h"
#include "profile/replay/replay.h"
#include "views.h"

/** Wake-ups take no time here, so that the outcome can be worked out by hand. */
static inline double replay_ms(enum hw_outlook outlook, struct hw_filters filters,
			       struct hw_typed_edits typed)
{
	hw_cleanup(hw_selection_deinit) struct hw_selection selection;
	assert_ok(hw_selection_init(&selection, timeline.profile, &filters));
	hw_cleanup(hw_what_if_deinit) struct hw_what_if asked = {0};
	assert_ok(hw_check_typed_edits(&typed));
	assert_ok(hw_what_if_init(&asked, &selection, &typed));
	struct hw_script *script = hw_script_create(&selection);
	script->wake_ns = 0;
	hw_vec_each(action, &script->actions)
		if (action->kind != HW_DELAY && action->kind != HW_HOLD)
			action->wake_ns = 0;
	struct hw_replay_change change =
		hw_change_of(&selection, asked.edits.at, asked.edits.count, &asked.arena);
	change.cores = change.cores > 0 ? change.cores : hw_usable_cores(timeline.profile);
	double ms = hw_replay(script, &change, outlook).ns / 1e6;
	hw_script_destroy(script);
	return round(ms * 1000) / 1000; // Lengths are kept to 7 digits.
}

#define REPLAY_IN(outlook, ...) \
	replay_ms(outlook, (struct hw_filters){0}, (struct hw_typed_edits){__VA_ARGS__})
#define REPLAY(...) REPLAY_IN(HW_LIKELY, __VA_ARGS__)
#define FASTER(text) .faster = NAMED(text)
#define UNCHANGED .cores = NULL

/** At the thread's present. Returns the row, until the next is added. */
static inline struct hw_use_row *use(uint32_t thread, enum hw_use_kind kind, uint32_t object)
{
	hw_vec_push(
		&timeline.result.uses,
		(struct hw_use_row){timeline.actors[thread].now,
				    .address = object == HW_NONE
						       ? 0
						       : timeline.result.objects.at[object].address,
				    .thread = thread, .count = 1, .kind = (uint8_t)kind});
	return hw_vec_last(&timeline.result.uses);
}

static inline double now_ms(uint32_t thread)
{
	return (double)timeline.actors[thread].now / 1e6;
}

/** The thread returns, and MAIN joins it. */
static inline void finish_and_join(uint32_t thread)
{
	add_event(thread, HW_EVENT_RETURN, NULL, HW_NONE);
	leave(thread);
	add_event(MAIN, HW_EVENT_JOIN_BEGIN, NULL, thread);
	await(MAIN, fmax(now_ms(thread) - now_ms(MAIN), 0), HW_LOCK_JOIN, HW_NONE,
	      "main libc:pthread_join");
	add_event(MAIN, HW_EVENT_JOIN_END, NULL, thread);
}

/** Blocks for all of a call that the runtime sees. */
static inline void block_in_call(uint32_t thread, double ms, enum hw_wait_kind kind,
				 enum hw_call_outcome outcome, uint32_t endpoint, const char *stack)
{
	struct hw_catch_row *row = block(thread, ms, kind, stack);
	row->time = timeline.actors[thread].now - ns_of(ms);
	row->ns = ns_of(ms);
	row->outcome = (uint8_t)outcome;
	row->endpoint = endpoint;
}

static inline void nap(uint32_t thread, double ms, const char *stack)
{
	block_in_call(thread, ms, HW_WAIT_SLEEP, HW_OUTCOME_TIMEOUT, 0, stack);
}

static inline void end_run(void)
{
	leave(MAIN);
	weigh();
}
