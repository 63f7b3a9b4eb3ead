#include "profile/model/wait_graph.h"

#include "profile/model/profile.h"

void hw_wait_graph_deinit(struct hw_wait_graph *graph)
{
	hw_vec_each(process, &graph->processes) {
		hw_vec_deinit(&process->bursts);
		hw_vec_deinit(&process->go_waits);
	}
	hw_vec_each(spans, &graph->maybe_spinning)
		hw_vec_deinit(spans);
	hw_vec_deinit(&graph->maybe_spinning);
	hw_vec_each(joins, &graph->prompt_joins)
		hw_vec_deinit(joins);
	hw_vec_deinit(&graph->prompt_joins);
	hw_vec_deinit(&graph->processes);
	hw_vec_deinit(&graph->first_wait);
	hw_vec_deinit(&graph->edges);
}

const struct hw_wait_edge *hw_edge_of(const struct hw_profile *profile, const struct hw_wait *wait)
{
	return &profile->wait_graph.edges.at[wait - profile->waits.at];
}

struct hw_wait_edge hw_ending_of(const struct hw_profile *profile, const struct hw_wait *wait)
{
	return profile->wait_graph.edges.count ? *hw_edge_of(profile, wait)
					       : (struct hw_wait_edge){wait->woken_at, wait->waker,
								       .evidence = HW_OBSERVED};
}

bool hw_awaits_holder(const struct hw_profile *profile, const struct hw_wait *wait)
{
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	return known && !profile->locks.all.at[known->lock].is_idle;
}

bool hw_awaits_end(const struct hw_profile *profile, const struct hw_wait *wait)
{
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	unsigned kind = hw_edge_of(profile, wait)->kind;
	return kind == HW_EDGE_JOIN || kind == HW_EDGE_CHILD ||
	       (known && profile->locks.all.at[known->lock].kind == HW_LOCK_JOIN);
}

static bool may_be_sleep(const struct hw_wait *wait)
{
	return wait->ender == HW_ENDER_TIMER ||
	       (wait->caught == HW_NONE && wait->lock_wait == HW_NONE && !wait->polls);
}

bool hw_continues_series(const struct hw_profile *profile, const struct hw_wait *wait)
{
	return wait != profile->waits.at && wait[-1].thread == wait->thread && may_be_sleep(wait) &&
	       may_be_sleep(wait - 1);
}

bool hw_is_another_sleep(const struct hw_profile *profile, const struct hw_wait *wait)
{
	enum { MOST_SLEEPS_IN_LOOP = 4 };
	for (const struct hw_wait *at = wait;
	     wait->ender == HW_ENDER_TIMER && wait - at < MOST_SLEEPS_IN_LOOP &&
	     hw_continues_series(profile, at);
	     at--)
		if (at[-1].node == wait->node)
			return true;
	return false;
}

uint64_t hw_awaited_since(const struct hw_profile *profile, const struct hw_wait *wait)
{
	const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	if (edge->kind == HW_EDGE_FLAG)
		return profile->threads.at[wait->thread].begin;
	while (edge->kind == HW_EDGE_POLLED && hw_continues_series(profile, wait))
		wait--;
	// A series that is under way as a segment begins may be of any length.
	if (edge->kind == HW_EDGE_POLLED && profile->segment.read.begin &&
	    (wait == profile->waits.at || wait[-1].thread != wait->thread))
		return HW_MIN(wait->begin, profile->threads.at[edge->waker].begin);
	// Each preemption cuts a stretch of polling, but it is one wait.
	while (!known && wait->polls && wait != profile->waits.at && wait[-1].polls &&
	       wait[-1].thread == wait->thread && wait[-1].end == wait->begin)
		wait--;
	return known && edge->evidence == HW_OBSERVED ? HW_MIN(known->begin, wait->begin)
						      : wait->begin;
}

struct hw_wait_edge hw_edge_at(const struct hw_profile *profile, const struct hw_wait *wait,
			       uint64_t time)
{
	static const struct hw_wait_edge none = {.waker = HW_NONE};
	const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	if (known && known->waker != HW_NONE && known->woken_at <= time)
		return none; // It is on its way back to work, whoever has the lock.
	if (known && !profile->locks.all.at[known->lock].is_idle && !hw_turned_back(known)) {
		struct hw_holder holder = hw_holder_at(&profile->locks, known, time);
		if (holder.thread != HW_NONE)
			return (struct hw_wait_edge){holder.until, holder.thread, HW_EDGE_HOLDER,
						     HW_OBSERVED, false};
	}
	return edge->time > time ? *edge : none;
}

const struct hw_wait *hw_last_wait(const struct hw_profile *profile, uint32_t thread, uint64_t time)
{
	const uint32_t *first = &profile->wait_graph.first_wait.at[thread];
	if (first[0] == first[1])
		return NULL;
	struct {
		const struct hw_wait *at;
		size_t count;
	} own = {&profile->waits.at[first[0]], first[1] - first[0]};
	size_t rank = hw_vec_rank_near(&own, begin, time);
	return rank ? &own.at[rank - 1] : NULL;
}

const struct hw_wait *hw_wait_at(const struct hw_profile *profile, uint32_t thread, uint64_t time)
{
	while (thread != HW_NONE && profile->threads.at[thread].begin > time)
		thread = profile->threads.at[thread].creator;
	const struct hw_wait *wait = thread == HW_NONE ? NULL : hw_last_wait(profile, thread, time);
	return wait && wait->end > time ? wait : NULL;
}

/** Go's main goroutine moves between threads, and leaves the main thread idle in its scheduler. */
static const struct hw_wait *main_wait(const struct hw_profile *profile, uint32_t process,
				       uint64_t time)
{
	const hw_keyed_ids *go_waits = &profile->wait_graph.processes.at[process].go_waits;
	size_t rank = hw_vec_rank(go_waits, key, time);
	const struct hw_wait *last = rank ? &profile->waits.at[go_waits->at[rank - 1].id] : NULL;
	return last && last->end > time
		       ? last
		       : hw_wait_at(profile, profile->processes.at[process].main_thread, time);
}

const struct hw_wait *hw_leading_wait(const struct hw_profile *profile, uint32_t process,
				      uint64_t time)
{
	const struct hw_wait *wait = main_wait(profile, process, time);
	if (wait && (wait->caught == HW_NONE ||
		     profile->result.catches.at[wait->caught].kind != HW_WAIT_SIGNAL ||
		     hw_edge_of(profile, wait)->kind == HW_EDGE_CHILD))
		return wait;
	const hw_keyed_ids *bursts = &profile->wait_graph.processes.at[process].bursts;
	size_t rank = hw_vec_rank(bursts, key, time);
	const struct hw_wait *next =
		rank < bursts->count ? hw_wait_at(profile, bursts->at[rank].id, time) : NULL;
	return next ? next : wait;
}
