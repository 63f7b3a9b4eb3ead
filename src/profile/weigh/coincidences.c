#include "profile/weigh/coincidences.h"

#include "base/clock.h"

/** A thread that ends within this of the call to join it had finished by itself. */
#define FINISHED_WITHIN_NS (10 * HW_US)
/** A thread that spins on a flag acts on it within this, even if an interrupt comes between. */
#define ANSWERS_WITHIN_NS (100 * HW_US)
/** A thread that shares a core gets it back within this. */
#define LONGEST_TURN_NS (10 * HW_MS)
enum {
	/** Waits for a thread are negligible if they took under this part of its time by itself. */
	NEGLIGIBLE_PART = 50,
	FEWEST_POLLS = 3,
	/** A loop that only polls works for under this part of its time. */
	POLLING_PART = 5,
};

/** When each thread's start function ended; or the thread itself, where that was not seen. */
static uint64_t *find_returns(const struct hw_profile *profile)
{
	uint64_t *returns = hw_new_array(uint64_t, profile->threads.count);
	for (size_t id = 0; id < profile->threads.count; id++)
		returns[id] = profile->threads.at[id].end;
	hw_vec_each(event, &profile->result.events)
		if (event->kind == HW_EVENT_RETURN)
			returns[event->thread] = HW_MIN(event->time, returns[event->thread]);
	return returns;
}

/** By process: when each of its threads and children ended. */
static hw_keyed_ids *list_ends(const struct hw_profile *profile, const uint64_t *returns)
{
	hw_keyed_ids *ends = hw_new_array(hw_keyed_ids, profile->processes.count);
	for (uint32_t id = 0; id < profile->threads.count; id++) {
		uint32_t process = profile->threads.at[id].process;
		if (profile->wait_graph.processes.at[process].ender == id)
			process = profile->processes.at[process].parent;
		if (process != HW_NONE && returns[id] < profile->elapsed_ns)
			hw_vec_push(&ends[process], (struct hw_keyed_id){returns[id], id});
	}
	for (size_t id = 0; id < profile->processes.count; id++)
		hw_sort_by_key(&ends[id]);
	return ends;
}

/** The thread must have lived through most of the series, and ended in its loop's last turn. */
static void link_series(struct hw_profile *profile, const struct hw_wait *first,
			const struct hw_wait *last, const hw_keyed_ids *ends)
{
	size_t rank = hw_vec_rank(ends, key, last->resumed);
	const struct hw_keyed_id *ended = rank ? &ends->at[rank - 1] : NULL;
	if (!ended || ended->key <= first->end ||
	    profile->threads.at[ended->id].begin > (first->begin + last->begin) / 2)
		return;
	const struct hw_wait *during = hw_last_wait(profile, first->thread, ended->key - 1);
	struct hw_wait_edge *edge = &profile->wait_graph.edges.at[during - profile->waits.at];
	uint64_t slept_ns = 0, length_ns = last->resumed - first->begin;
	for (const struct hw_wait *wait = first; wait <= last; wait++) {
		if (wait > during && wait->node == during->node)
			return;
		slept_ns += wait->resumed - wait->begin;
	}
	if (during - first + 1 < FEWEST_POLLS || !hw_is_another_sleep(profile, during) ||
	    edge->kind != HW_EDGE_NONE || length_ns - slept_ns >= length_ns / POLLING_PART)
		return;
	for (const struct hw_wait *wait = first; wait <= during; wait++) {
		edge = &profile->wait_graph.edges.at[wait - profile->waits.at];
		if (edge->kind == HW_EDGE_NONE && wait->end > profile->threads.at[ended->id].begin)
			*edge = (struct hw_wait_edge){ended->key, ended->id, HW_EDGE_POLLED,
						      HW_INFERRED, false};
	}
}

/**
 * A thread that never waited joins another just after that has ended. Either it was spinning until
 * then, or it had told the other to stop.
 */
static void find_possible_spins(struct hw_profile *profile, const uint64_t *returns)
{
	hw_vec_extend(&profile->wait_graph.maybe_spinning, profile->threads.count, 0);
	hw_vec_extend(&profile->wait_graph.prompt_joins, profile->threads.count, 0);
	HW_AUTO_FREE uint64_t *began = hw_new_array(uint64_t, profile->threads.count);
	hw_vec_each(join, &profile->result.events) {
		if (join->kind == HW_EVENT_JOIN_BEGIN)
			began[join->thread] = join->time;
		if (join->kind != HW_EVENT_JOIN_END || join->other == HW_NONE)
			continue;
		const struct hw_thread *other = &profile->threads.at[join->other];
		const struct hw_wait *own = hw_last_wait(profile, join->thread, join->time),
				     *theirs = hw_last_wait(profile, join->other, other->end);
		uint64_t since =
			HW_MAX(other->begin, HW_MAX(own ? own->end : 0, theirs ? theirs->end : 0));
		uint64_t lag_ns = hw_ns_since(returns[join->other], join->time);
		if (other->pool == profile->threads.at[join->thread].pool ||
		    lag_ns >= LONGEST_TURN_NS ||
		    returns[join->other] > began[join->thread] + FINISHED_WITHIN_NS ||
		    lag_ns * NEGLIGIBLE_PART >= hw_ns_since(since, returns[join->other]))
			continue;
		hw_vec_push(&profile->wait_graph.maybe_spinning.at[join->thread],
			    (struct hw_span){since, returns[join->other]});
		if (returns[join->other] < other->end &&
		    began[join->thread] <= returns[join->other] + ANSWERS_WITHIN_NS)
			hw_vec_push(&profile->wait_graph.prompt_joins.at[join->thread],
				    (struct hw_keyed_id){returns[join->other], join->other});
	}
	hw_vec_each(joins, &profile->wait_graph.prompt_joins)
		hw_sort_by_key(joins);
	hw_vec_each(spans, &profile->wait_graph.maybe_spinning)
		hw_spans_unite(spans);
}

void hw_add_polled_edges(struct hw_profile *profile)
{
	HW_AUTO_FREE uint64_t *returns = find_returns(profile);
	HW_AUTO_FREE hw_keyed_ids *ends = list_ends(profile, returns);
	for (size_t id = 0; id < profile->waits.count;) {
		const struct hw_wait *first = &profile->waits.at[id];
		while (++id < profile->waits.count &&
		       hw_continues_series(profile, &profile->waits.at[id]))
			;
		const struct hw_wait *last = &profile->waits.at[id - 1];
		if (last - first + 1 >= FEWEST_POLLS)
			link_series(profile, first, last,
				    &ends[profile->threads.at[first->thread].process]);
	}
	for (size_t id = 0; id < profile->processes.count; id++)
		hw_vec_deinit(&ends[id]);
	find_possible_spins(profile, returns);
}

/** By wait: when its thread had last been given work by another, as of the wait's end. */
static uint64_t *find_independence(const struct hw_profile *profile)
{
	uint64_t *since = hw_new_array(uint64_t, profile->waits.count);
	for (size_t id = 0; id < profile->waits.count; id++) {
		const struct hw_wait *wait = &profile->waits.at[id];
		bool is_first = !id || wait[-1].thread != wait->thread;
		bool depends = wait->polls || hw_edge_of(profile, wait)->kind != HW_EDGE_NONE;
		since[id] = depends && !hw_awaits_holder(profile, wait) ? wait->end
			    : is_first ? profile->threads.at[wait->thread].begin
				       : since[id - 1];
	}
	return since;
}

/** Threads that share one job are meant to finish together, and the last one is to blame. */
static bool may_be_incidental(const struct hw_profile *profile, const struct hw_wait *wait)
{
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	unsigned kind = known ? profile->locks.all.at[known->lock].kind : HW_LOCK_FUTEX;
	if (hw_awaits_holder(profile, wait))
		return true;
	bool follows_polling = wait != profile->waits.at && wait[-1].thread == wait->thread &&
			       hw_is_another_sleep(profile, wait - 1) &&
			       wait->begin - wait[-1].resumed < wait[-1].end - wait[-1].begin;
	return !wait->polls && !follows_polling && kind != HW_LOCK_BARRIER &&
	       kind != HW_LOCK_TEAM && !hw_lock_traits(kind)->is_openmp_meeting &&
	       profile->threads.at[hw_edge_of(profile, wait)->waker].pool !=
		       profile->threads.at[wait->thread].pool;
}

void hw_mark_incidental_edges(struct hw_profile *profile)
{
	HW_AUTO_FREE uint64_t *returns = find_returns(profile);
	HW_AUTO_FREE uint64_t *independence = find_independence(profile);
	// By the waker's pool, or last for ends: how long the thread in hand has waited so far.
	HW_AUTO_FREE struct {
		uint64_t ns;
		uint32_t thread;
	} *waited = hw_realloc(NULL, profile->pools.count + 1, sizeof(*waited));
	memset(waited, 0, (profile->pools.count + 1) * sizeof(*waited));
	hw_vec_each(wait, &profile->waits) {
		struct hw_wait_edge *edge = &profile->wait_graph.edges.at[wait - profile->waits.at];
		if (edge->kind == HW_EDGE_NONE || edge->kind == HW_EDGE_POLLED)
			continue;
		const struct hw_thread *waker = &profile->threads.at[edge->waker];
		uint64_t began = hw_awaited_since(profile, wait);
		bool is_end = hw_awaits_end(profile, wait);
		__auto_type sum = &waited[is_end ? profile->pools.count : waker->pool];
		// Waits that recur have been summed only since the segment began.
		bool recurs = sum->thread == wait->thread || hw_awaits_holder(profile, wait);
		uint64_t summed_from = recurs && !is_end ? profile->segment.read.begin : 0;
		sum->ns = (sum->thread == wait->thread ? sum->ns : 0) +
			  hw_ns_since(began, edge->time);
		sum->thread = wait->thread;
		if (sum->ns * NEGLIGIBLE_PART >=
			    hw_ns_since(HW_MAX(waker->begin, summed_from), began) ||
		    (is_end && returns[edge->waker] <= began + FINISHED_WITHIN_NS) ||
		    !may_be_incidental(profile, wait))
			continue;
		const struct hw_wait *last = hw_last_wait(profile, edge->waker, edge->time);
		uint64_t since = last ? independence[last - profile->waits.at] : waker->begin;
		edge->is_incidental = sum->ns * NEGLIGIBLE_PART < hw_ns_since(since, began);
	}
}
