#include "profile/replay/wake_ups.h"

#include "profile/select/selection_time.h"

/** A wake-up that took longer than this includes time in the queue for a CPU. */
#define LONGEST_WAKE_NS (200 * HW_US)
/** What it takes to wake a thread on another core, if the recording does not say. */
#define USUAL_WAKE_NS (30 * HW_US)
/** Looking through a pool for the threads that a wait depends on is paid for by the wait's length.
 */
#define WAIT_PER_PEER_NS (20 * HW_US)

struct linker {
	struct hw_draft *draft;
	const struct hw_profile *profile;
	hw_ids *pools; ///< Their threads.
};

/** NULL unless the runtime saw the whole of it, and its waker. Its times are then exact. */
static const struct hw_lock_wait *if_woken(const struct hw_lock_wait *wait)
{
	return wait && wait->waker != HW_NONE && wait->waker != wait->thread &&
			       wait->sum == HW_NONE && !wait->gave_up
		       ? wait
		       : NULL;
}

/** The weakest edges stand for an order to stop, so the thread must not go on waiting there. */
bool hw_follows_edge(const struct hw_profile *profile, const struct hw_wait *wait)
{
	enum { MOST_WAITS_IN_LOOP = 8 };
	const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
	for (const struct hw_wait *next = wait + 1;
	     edge->evidence == HW_INFERRED_FOR_WAKER && next - wait <= MOST_WAITS_IN_LOOP &&
	     next <= hw_vec_last(&profile->waits) && next->thread == wait->thread;
	     next++)
		if (next->node == wait->node)
			return false;
	return edge->kind != HW_EDGE_NONE && edge->waker != wait->thread;
}

/** When the thread was back in its own code; or, in a call that blocks again, on a CPU. */
static uint64_t returned_at(const struct hw_profile *profile, const struct hw_wait *wait)
{
	const struct hw_lock_wait *known = if_woken(hw_lock_wait_of(profile, wait));
	if (known)
		return known->end;
	const struct hw_catch_row *call = wait->caught == HW_NONE || wait->is_estimated
						  ? NULL
						  : &profile->result.catches.at[wait->caught];
	bool goes_on = wait != hw_vec_last(&profile->waits) && wait[1].is_continued;
	uint64_t time = call && call->ns && !goes_on ? call->time + call->ns : wait->resumed;
	return HW_MAX(time, hw_edge_of(profile, wait)->time);
}

void hw_measure_wake_ups(struct hw_draft *draft)
{
	const struct hw_profile *profile = draft->profile;
	double sum_ns = USUAL_WAKE_NS, count = 1;
	hw_vec_each(wait, &profile->waits) {
		const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
		if (edge->kind == HW_EDGE_NONE || edge->evidence != HW_OBSERVED || wait->polls ||
		    draft->script->shared_core)
			continue;
		uint64_t ns = hw_ns_since(edge->time, returned_at(profile, wait));
		sum_ns += ns < LONGEST_WAKE_NS ? (double)ns : 0;
		count += ns < LONGEST_WAKE_NS;
	}
	draft->script->wake_ns = sum_ns / count;
}

static float wake_ns_of(const struct hw_script *script, uint64_t woken_at, uint64_t returned)
{
	uint64_t ns = hw_ns_since(woken_at, returned);
	return (float)(ns < LONGEST_WAKE_NS && !script->shared_core ? (double)ns : script->wake_ns);
}

/** The release that ended the wait, or the last before it; NULL if there is none. */
static const struct hw_release *release_of(const struct hw_profile *profile,
					   const struct hw_lock_wait *wait)
{
	const struct hw_lock *lock = &profile->locks.all.at[wait->lock];
	size_t rank = hw_vec_rank_near(&lock->releases, time, wait->woken_at);
	return rank ? &lock->releases.at[rank - 1] : NULL;
}

/** While one thread waited for a lock, its waker is known to have held it. */
static void note_hold(const struct linker *linker, const struct hw_lock_wait *wait,
		      uint32_t released)
{
	const struct hw_locks *locks = &linker->profile->locks;
	const struct hw_release *release = release_of(linker->profile, wait);
	uint64_t since = wait->begin;
	if (release && release > locks->all.at[wait->lock].releases.at)
		since = HW_MAX(since, release[-1].time);
	if (wait->ahead != HW_NONE)
		since = HW_MAX(since, locks->waits.at[wait->ahead].end);
	if (since >= wait->woken_at)
		return;
	struct hw_cue_range held = {hw_draft_mark(linker->draft, wait->waker, since, ~wait->node),
				    released};
	hw_vec_push(&linker->draft->script->locks.at[wait->lock].known_holds, held);
}

/** The outlooks in which the waker needs the waiter too, as at a barrier. */
static uint8_t meeting_outlooks(const struct hw_profile *profile, const struct hw_lock_wait *wait)
{
	unsigned kind = profile->locks.all.at[wait->lock].kind;
	if (kind == HW_LOCK_BARRIER || kind == HW_LOCK_OMP_BARRIER)
		return HW_ALWAYS;
	if (profile->threads.at[wait->waker].pool != profile->threads.at[wait->thread].pool)
		return 0;
	const struct hw_release *release = release_of(profile, wait);
	return release && release->wakes_all ? HW_IF_LIKELY | HW_AT_WORST : 0;
}

/** Whether the waker had been told to stop by then, so that its earlier work is not needed. */
static bool is_stopping(const struct linker *linker, uint32_t waker, uint64_t time)
{
	uint64_t told_at = linker->draft->told_to_stop_at[waker];
	return told_at && told_at <= time;
}

/** The last of a pool to finish often tells the waiter. Any of the others could have been last. */
static void need_peers(const struct linker *linker, const struct hw_lock_wait *wait)
{
	const struct hw_profile *profile = linker->profile;
	const struct hw_thread *waker = &profile->threads.at[wait->waker];
	const hw_ids *peers = &linker->pools[waker->pool];
	if (waker->pool == profile->threads.at[wait->thread].pool ||
	    wait->woken_at - wait->begin < peers->count * WAIT_PER_PEER_NS)
		return;
	hw_vec_each(peer, peers) {
		if (*peer == wait->waker || profile->threads.at[*peer].process != waker->process)
			continue;
		uint64_t done = profile->threads.at[*peer].end;
		if (done > wait->woken_at) {
			const struct hw_wait *last = hw_last_wait(profile, *peer, wait->woken_at);
			const struct hw_lock_wait *rest =
				last ? hw_lock_wait_of(profile, last) : NULL;
			if (!rest || !profile->locks.all.at[rest->lock].is_idle ||
			    rest->end < wait->woken_at)
				continue;
			done = rest->begin;
		}
		if (done > wait->begin && !is_stopping(linker, *peer, done))
			hw_draft_need(linker->draft, wait->thread, wait->end, *peer, done,
				      HW_IF_LIKELY | HW_AT_WORST);
	}
}

static struct hw_action await_release(const struct linker *linker, uint32_t thread, uint32_t lock,
				      bool is_incidental, struct hw_span waited)
{
	bool excludes = lock != HW_NONE && !linker->profile->locks.all.at[lock].is_idle;
	struct hw_action action = hw_new_action(excludes	? HW_AWAIT_HOLDER
						: is_incidental ? HW_AWAIT_BRIEFLY
								: HW_AWAIT,
						thread);
	action.subject = lock;
	action.recorded_at = (float)waited.begin;
	action.ns = (float)hw_ns_since(waited.begin, waited.end);
	action.is_selected =
		excludes && linker->draft->selection->has_thread[thread] &&
		hw_selection_touches(linker->draft->selection, thread, waited.begin, waited.end);
	return action;
}

static uint32_t link_lock_wait(const struct linker *linker, const struct hw_lock_wait *wait,
			       bool is_incidental)
{
	struct hw_draft *draft = linker->draft;
	is_incidental |= is_stopping(linker, wait->waker, wait->begin);
	struct hw_action action = await_release(linker, wait->thread, wait->lock, is_incidental,
						(struct hw_span){wait->begin, wait->woken_at});
	action.source = hw_draft_mark(draft, wait->waker, wait->woken_at, wait->waker_node);
	action.wake_ns = wake_ns_of(draft->script, wait->woken_at, wait->end);
	uint32_t cue = hw_draft_act(draft, action, wait->end, wait->node);
	if (action.kind == HW_AWAIT_HOLDER)
		note_hold(linker, wait, action.source);
	unsigned kind = linker->profile->locks.all.at[wait->lock].kind;
	// Each join is recorded even if it need not wait, but for Python's.
	bool is_pythons = linker->profile->calls.nodes.at[wait->node].is_interpreters_call;
	if (action.kind != HW_AWAIT || (kind == HW_LOCK_JOIN && !is_pythons) ||
	    kind == HW_LOCK_TEAM)
		return cue;
	uint8_t outlooks = meeting_outlooks(linker->profile, wait);
	if (!outlooks) {
		need_peers(linker, wait);
	} else if (wait->begin < wait->woken_at) {
		struct hw_action arrival = hw_new_action(HW_AWAIT, wait->waker);
		arrival.source = hw_draft_mark(draft, wait->thread, wait->begin, wait->node);
		arrival.wake_ns = action.wake_ns;
		arrival.outlooks = outlooks;
		hw_draft_act(draft, arrival, wait->woken_at, 0);
	}
	return cue;
}

static uint32_t link_wait(const struct linker *linker, const struct hw_wait *wait)
{
	const struct hw_profile *profile = linker->profile;
	const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	uint64_t returned = returned_at(profile, wait);
	struct hw_action action =
		await_release(linker, wait->thread, known ? known->lock : HW_NONE,
			      edge->is_incidental || is_stopping(linker, edge->waker, wait->begin),
			      (struct hw_span){wait->begin, edge->time});
	action.source = hw_draft_mark(linker->draft, edge->waker, edge->time, 0);
	action.wake_ns = wake_ns_of(linker->draft->script, edge->time, returned);
	if (edge->kind == HW_EDGE_POLLED || edge->kind == HW_EDGE_FLAG) // It sleeps its time out.
		action.wake_ns = (float)(returned - edge->time);
	return hw_draft_act(linker->draft, action, returned, wait->node);
}

uint32_t *hw_draft_wake_ups(struct hw_draft *draft)
{
	const struct hw_profile *profile = draft->profile;
	HW_AUTO_FREE hw_ids *pools = hw_new_array(hw_ids, profile->pools.count);
	for (uint32_t id = 0; id < profile->threads.count; id++)
		hw_vec_push(&pools[profile->threads.at[id].pool], id);
	const struct linker linker = {draft, profile, pools};
	HW_AUTO_FREE uint32_t *of_lock_wait = hw_new_ids(profile->locks.waits.count);
	uint32_t *cues = hw_new_ids(profile->waits.count);
	for (size_t id = 0; id < profile->waits.count; id++) {
		const struct hw_wait *wait = &profile->waits.at[id];
		const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
		const struct hw_lock_wait *known = if_woken(hw_lock_wait_of(profile, wait));
		if (known && of_lock_wait[wait->lock_wait] == HW_NONE)
			of_lock_wait[wait->lock_wait] =
				link_lock_wait(&linker, known, edge->is_incidental);
		if (known)
			cues[id] = of_lock_wait[wait->lock_wait];
		else if (hw_follows_edge(profile, wait))
			cues[id] = link_wait(&linker, wait);
	}
	// Those in which the thread never left its CPU, or was not seen to.
	for (size_t id = 0; id < profile->locks.waits.count; id++)
		if (of_lock_wait[id] == HW_NONE && if_woken(&profile->locks.waits.at[id]))
			link_lock_wait(&linker, &profile->locks.waits.at[id], false);
	for (size_t pool = 0; pool < profile->pools.count; pool++)
		hw_vec_deinit(&pools[pool]);
	return cues;
}
