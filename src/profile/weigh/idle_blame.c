/** @file Hands each stretch in which no thread worked to the wait that held the run up. */
#include "base/clock.h"
#include "base/text/strings.h"
#include "profile/weigh/wait_graph.h"

/** Work, as opposed to a ticker's or a watchdog's moment awake. */
#define REAL_WORK_NS (1 * HW_MS)
enum { MAX_CHAIN = 1024 };

struct tracker {
	struct hw_profile *profile;
	const struct hw_activity *activities;
	const struct hw_links *links;
	hw_keyed_ids *bursts; ///< By process: when a thread began real work.
	hw_keyed_ids all_bursts;
	hw_keyed_ids *go_mains; ///< By process: when its main goroutine blocked a thread.
	struct hw_span lull;
};

static void index_thread(struct tracker *tracker, uint32_t thread)
{
	uint32_t process = tracker->profile->threads.at[thread].process;
	uint64_t burst_begin = 0, burst_ns = 0;
	hw_vec_each(interval, &tracker->activities[thread].intervals) {
		if (interval->state == HW_BLOCKED || interval->polls)
			burst_ns = 0;
		if (interval->state != HW_RUNNING || interval->polls)
			continue;
		burst_begin = burst_ns ? burst_begin : interval->begin;
		if (burst_ns <= REAL_WORK_NS && burst_ns + hw_length(interval) > REAL_WORK_NS) {
			hw_vec_push(&tracker->bursts[process],
				    (struct hw_keyed_id){burst_begin, thread});
			hw_vec_push(&tracker->all_bursts,
				    (struct hw_keyed_id){burst_begin, thread});
		}
		burst_ns += hw_length(interval);
	}
}

/** Go's main goroutine moves between threads, and leaves the main thread idle in its scheduler. */
static void index_go_mains(struct tracker *tracker)
{
	const struct hw_profile *profile = tracker->profile;
	HW_AUTO_FREE bool *is_main = hw_new_array(bool, profile->calls.nodes.count);
	for (uint32_t id = 0; id < profile->calls.nodes.count; id++) {
		uint32_t parent = profile->calls.nodes.at[id].parent;
		is_main[id] = (parent != HW_NONE && is_main[parent]) ||
			      hw_equal(hw_function_at(profile, id)->name, "runtime.main");
	}
	hw_vec_each(wait, &profile->waits)
		if (is_main[wait->node])
			hw_vec_push(&tracker->go_mains[profile->threads.at[wait->thread].process],
				    (struct hw_keyed_id){wait->begin,
							 (uint32_t)(wait - profile->waits.at)});
}

static void index_all(struct tracker *tracker)
{
	index_go_mains(tracker);
	for (uint32_t id = 0; id < tracker->profile->threads.count; id++)
		index_thread(tracker, id);
	hw_sort_by_key(&tracker->all_bursts);
	for (size_t id = 0; id < tracker->profile->processes.count; id++) {
		hw_sort_by_key(&tracker->bursts[id]);
		hw_sort_by_key(&tracker->go_mains[id]);
	}
}

/** The thread's wait during the lull. For a thread that is yet to be created, its creator's. */
static const struct hw_wait *wait_of(const struct tracker *tracker, uint32_t thread)
{
	const struct hw_profile *profile = tracker->profile;
	uint64_t time = tracker->lull.begin;
	while (thread != HW_NONE && profile->threads.at[thread].begin > time)
		thread = profile->threads.at[thread].creator;
	if (thread == HW_NONE)
		return NULL;
	const struct hw_interval *then =
		hw_interval_at(&tracker->activities[thread].intervals, time);
	return (then->state == HW_BLOCKED || then->polls) && then->end > time
		       ? &profile->waits.at[then->wait]
		       : NULL;
}

static bool only_awaits_signals(const struct tracker *tracker, const struct hw_wait *wait)
{
	return wait->caught != HW_NONE &&
	       tracker->profile->result.catches.at[wait->caught].kind == HW_WAIT_SIGNAL &&
	       hw_link_of(tracker->links, wait, 0).child == HW_NONE;
}

static uint32_t main_thread_of(const struct tracker *tracker, uint32_t process)
{
	const hw_keyed_ids *go_main = &tracker->go_mains[process];
	size_t rank = hw_vec_rank(go_main, key, tracker->lull.begin);
	const struct hw_wait *last =
		rank ? &tracker->profile->waits.at[go_main->at[rank - 1].id] : NULL;
	return last && last->end > tracker->lull.begin
		       ? last->thread
		       : tracker->profile->processes.at[process].main_thread;
}

/** The wait at which to start looking, for what holds a process up. */
static const struct hw_wait *first_wait_of(const struct tracker *tracker, uint32_t process)
{
	const struct hw_wait *wait = wait_of(tracker, main_thread_of(tracker, process));
	if (wait && !only_awaits_signals(tracker, wait))
		return wait;
	const hw_keyed_ids *bursts =
		process == 0 ? &tracker->all_bursts : &tracker->bursts[process];
	size_t rank = hw_vec_rank(bursts, key, tracker->lull.begin);
	const struct hw_wait *next =
		rank < bursts->count ? wait_of(tracker, bursts->at[rank].id) : NULL;
	return next ? next : wait;
}

/**
 * What the wait was itself waiting for during the lull, or NULL if the chain ends with it. Lowers
 * `*until` to where the answer changes.
 */
static const struct hw_wait *cause_of(const struct tracker *tracker, const struct hw_wait *wait,
				      bool *is_inferred, uint64_t *until)
{
	const struct hw_locks *locks = &tracker->profile->locks;
	const struct hw_lock_wait *known = hw_lock_wait_of(tracker->profile, wait);
	uint64_t time = tracker->lull.begin;
	if (known && known->waker != HW_NONE && known->woken_at <= time)
		return NULL; // It is on its way back to work.
	struct hw_holder holder =
		known && !locks->all.at[known->lock].is_idle && !hw_turned_back(known)
			? hw_holder_at(locks, known, time)
			: (struct hw_holder){.thread = HW_NONE};
	*is_inferred = false;
	if (holder.thread != HW_NONE) {
		*until = holder.until > time ? HW_MIN(*until, holder.until) : *until;
		return wait_of(tracker, holder.thread);
	}
	struct hw_link link = hw_link_of(tracker->links, wait, time);
	*is_inferred = link.is_inferred || link.child != HW_NONE;
	return link.child != HW_NONE ? first_wait_of(tracker, link.child)
				     : wait_of(tracker, link.thread);
}

/** With main gone and no work to come, the run waits for whichever thread ends last. */
static const struct hw_wait *last_survivors_wait(const struct tracker *tracker)
{
	const struct hw_profile *profile = tracker->profile;
	const struct hw_thread *last = NULL;
	hw_vec_each(thread, &profile->threads)
		if (thread->begin <= tracker->lull.begin && (!last || thread->end > last->end))
			last = thread;
	return last ? wait_of(tracker, (uint32_t)(last - profile->threads.at)) : NULL;
}

static const struct hw_span *active_span(const struct tracker *tracker, const struct hw_wait *wait)
{
	return wait ? hw_span_at(tracker->profile->threads.at[wait->thread].active,
				 tracker->lull.begin)
		    : NULL;
}

/** For a lull in which the whole chain is paused or ignored: the active wait that ends first. */
static const struct hw_wait *first_active_wait(const struct tracker *tracker)
{
	const struct hw_wait *first = NULL;
	for (uint32_t thread = 0; thread < tracker->profile->threads.count; thread++) {
		const struct hw_wait *wait = wait_of(tracker, thread);
		if (active_span(tracker, wait) && (!first || wait->end < first->end))
			first = wait;
	}
	return first;
}

static const struct hw_wait *find_culprit(const struct tracker *tracker, uint64_t *until)
{
	const struct hw_wait *wait = first_wait_of(tracker, 0);
	if (!wait)
		wait = last_survivors_wait(tracker);
	uint64_t first_resumed = UINT64_MAX;
	const struct hw_wait *culprit = NULL;
	for (size_t steps = 0; wait && steps < MAX_CHAIN; steps++) {
		culprit = active_span(tracker, wait) ? wait : culprit;
		bool is_inferred;
		const struct hw_wait *cause = cause_of(tracker, wait, &is_inferred, until);
		first_resumed = HW_MIN(first_resumed, wait->resumed);
		// An inferred cause must end before its effects, which also keeps it from looping.
		// One that was seen needs no such proof, and a signal or the recording's end may
		// cut it short.
		if (!cause || (is_inferred && cause->resumed >= first_resumed))
			break;
		wait = cause;
	}
	return culprit ? culprit : first_active_wait(tracker);
}

static void blame_lull(struct tracker *tracker)
{
	struct hw_profile *profile = tracker->profile;
	uint64_t until = tracker->lull.end;
	const struct hw_wait *wait = find_culprit(tracker, &until);
	struct hw_slice slice = {
		.begin = tracker->lull.begin,
		.end = wait ? HW_MIN(HW_MIN(wait->end, active_span(tracker, wait)->end), until)
			    : tracker->lull.end,
		.thread = wait ? wait->thread : 0,
		.node = wait ? wait->node
			     : hw_calls_child(&profile->calls, HW_NONE, HW_PSEUDO_UNRECORDED),
		.wait = wait ? (uint32_t)(wait - profile->waits.at) : HW_NONE,
		.lock_wait = wait ? wait->lock_wait : HW_NONE,
		.state = HW_HOLDING_UP,
		.in_system = true,
	};
	slice.wall_ns = (double)(slice.end - slice.begin);
	hw_slices_add(&profile->slices, &slice);
	tracker->lull.begin = slice.end;
}

void hw_blame_lulls(struct hw_profile *profile, const struct hw_links *links)
{
	size_t count = profile->processes.count;
	if (!profile->threads.count)
		return;
	struct tracker tracker = {.profile = profile,
				  .activities = links->activities,
				  .links = links,
				  .bursts = hw_new_array(hw_keyed_ids, count),
				  .go_mains = hw_new_array(hw_keyed_ids, count)};
	index_all(&tracker);
	HW_AUTO_FREE hw_spans lulls = {0};
	hw_working_spans(&profile->working, 0, 0, &lulls);
	hw_spans_intersect(&lulls, &profile->recorded);
	hw_vec_each(lull, &lulls)
		for (tracker.lull = *lull; tracker.lull.begin < lull->end;)
			blame_lull(&tracker);
	for (size_t id = 0; id < count; id++) {
		hw_vec_deinit(&tracker.bursts[id]);
		hw_vec_deinit(&tracker.go_mains[id]);
	}
	free(tracker.go_mains);
	free(tracker.bursts);
	hw_vec_deinit(&tracker.all_bursts);
}
