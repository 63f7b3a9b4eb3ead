#include "profile/replay/holds.h"

#include "base/clock.h"
#include "profile/select/selection_time.h"

/** A lock that is held for under this part of the run cannot limit even 64 cores. */
enum { NEGLIGIBLE_PART = 200 };
/** What the two readings of the clock add to a hold. */
enum { TIMING_NS = 20 };
/**
 * Counted holds lie in the past, but a replay books the lock ahead for them. So a long sum is
 * spread over the time that it covers, or it would keep out threads that came only afterwards.
 */
#define LONGEST_BOOKING_NS (10 * HW_MS)

struct hold {
	const struct hw_use_row *use;
	uint64_t ns, span_ns; ///< For all that it stands for; since the thread's last.
};

typedef HW_VEC(struct hold) hold_list;

/** Returns how many threads took it. `last` is by thread, and is left as it was found: zeroed. */
static size_t list_holds(const struct hw_use_index *index, const struct hw_used_object *object,
			 uint64_t *last, hold_list *ret)
{
	size_t threads = 0;
	hw_vec_each(row, &object->uses) {
		const struct hw_use_row *use = hw_use_at(index, *row);
		// A thread may take a recursive lock that it holds already.
		if ((use->kind != HW_USE_HOLD && use->kind != HW_USE_RETAKE) ||
		    use->time < last[use->thread])
			continue;
		threads += !last[use->thread];
		uint64_t since =
			HW_MAX(last[use->thread], index->profile->threads.at[use->thread].begin);
		last[use->thread] = HW_MAX(use->time + use->ns, 1);
		uint64_t span_ns = hw_ns_since(since, last[use->thread]);
		double ns = (double)hw_ns_since(TIMING_NS, use->ns) * use->count;
		hw_vec_push(ret,
			    (struct hold){use, (uint64_t)HW_MIN(ns, (double)span_ns), span_ns});
	}
	hw_vec_each(hold, ret)
		last[hold->use->thread] = 0;
	return threads;
}

static void add_hold(struct hw_draft *draft, const struct hold *hold, uint32_t lock, double share)
{
	const struct hw_use_row *use = hold->use;
	struct hw_action action = hw_new_action(HW_HOLD, use->thread);
	action.subject = lock;
	action.is_selected =
		draft->selection->has_thread[use->thread] &&
		hw_selection_touches(draft->selection, use->thread, use->time, use->time);
	if (use->count > 1) {
		uint64_t pieces = HW_MIN(hold->ns / LONGEST_BOOKING_NS + 1, use->count);
		action.ns = (float)((double)hold->ns * share / (double)pieces);
		action.span_ns = (float)((double)hold->span_ns / (double)pieces);
		uint64_t step_ns = hw_ns_since(use->ns, hold->span_ns) / pieces;
		while (pieces--)
			hw_draft_act(draft, action, use->time - pieces * step_ns, 0);
		return;
	}
	action.until = hw_draft_mark(draft, use->thread, use->time + use->ns, ~use->site);
	struct hw_cue_range held = {hw_draft_act(draft, action, use->time, use->site),
				    action.until};
	hw_vec_push(&draft->script->locks.at[lock].known_holds, held);
}

void hw_draft_holds(struct hw_draft *draft, const struct hw_use_index *index)
{
	HW_AUTO_FREE uint64_t *last = hw_new_array(uint64_t, draft->profile->threads.count);
	HW_AUTO_FREE hold_list holds = {0};
	hw_vec_each(object, &index->objects) {
		holds.count = 0;
		if (list_holds(index, object, last, &holds) < 2)
			continue;
		uint64_t held_ns = 0, count = 0;
		hw_vec_each(hold, &holds) {
			held_ns += hold->ns;
			count += hold->use->count;
		}
		if (held_ns * NEGLIGIBLE_PART < draft->profile->elapsed_ns)
			continue;
		uint32_t lock = object->lock == HW_NONE ? (uint32_t)draft->script->locks.count
							: object->lock;
		hw_vec_extend(&draft->script->locks, (size_t)lock + 1, 0);
		draft->script->locks.at[lock].is_timed = true;
		draft->script->locks.at[lock].has_every_hold = count - holds.count <= count / 10;
		// Holds never overlap, so an estimate of their sum can be too high only by chance.
		uint64_t span_ns = hw_vec_last(&holds)->use->time - holds.at->use->time;
		double share = held_ns > span_ns ? (double)span_ns / (double)held_ns : 1;
		hw_vec_each(hold, &holds)
			add_hold(draft, hold, lock, share);
	}
}
