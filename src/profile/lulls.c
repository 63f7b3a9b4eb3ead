/** @file Hands each stretch in which no thread worked to the wait that held the run up. */
#include "base/clock.h"
#include "base/sort.h"
#include "profile/life.h"

/** Work, as opposed to a ticker's or a watchdog's moment awake. */
#define REAL_WORK_NS (1 * HW_MS)
enum { MAX_CHAIN = 1024 };

struct run {
	uint64_t begin, end;
	uint32_t thread;
};

/** By `begin`. Each holds the end and the thread of whichever run so far ends last. */
typedef HW_VEC(struct run) latest_runs;

struct tracker {
	struct hw_profile *profile;
	const struct hw_life *lives;
	latest_runs *runs;	   ///< By process.
	hw_keyed_ids *child_exits; ///< By process: when each child's last thread exited.
	hw_keyed_ids *bursts;	   ///< By process: when a thread began real work.
	hw_keyed_ids all_bursts;
	struct hw_span lull;
};

static void index_thread(struct tracker *tracker, uint32_t thread)
{
	uint32_t process = tracker->profile->threads.at[thread].process;
	uint64_t burst_begin = 0, burst_ns = 0;
	hw_vec_each(interval, &tracker->lives[thread].intervals) {
		if (interval->state == HW_BLOCKED)
			burst_ns = 0;
		if (interval->state != HW_RUNNING)
			continue;
		hw_vec_push(&tracker->runs[process],
			    (struct run){interval->begin, interval->end, thread});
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

static int by_begin(const void *a, const void *b)
{
	return HW_COMPARE(((const struct run *)a)->begin, ((const struct run *)b)->begin);
}

static void index_all(struct tracker *tracker)
{
	const struct hw_profile *profile = tracker->profile;
	HW_AUTO_FREE uint64_t *exited_at = hw_new_array(uint64_t, profile->processes.count);
	for (uint32_t id = 0; id < profile->threads.count; id++) {
		index_thread(tracker, id);
		uint64_t *latest = &exited_at[profile->threads.at[id].process];
		*latest =
			HW_MAX(*latest, tracker->lives[id].exited_at ? tracker->lives[id].exited_at
								     : UINT64_MAX);
	}
	for (uint32_t id = 0; id < profile->processes.count; id++)
		if (profile->processes.at[id].parent != HW_NONE)
			hw_vec_push(&tracker->child_exits[profile->processes.at[id].parent],
				    (struct hw_keyed_id){exited_at[id], id});
	hw_sort_by_key(&tracker->all_bursts);
	for (size_t id = 0; id < profile->processes.count; id++) {
		hw_sort_by_key(&tracker->child_exits[id]);
		hw_sort_by_key(&tracker->bursts[id]);
		latest_runs *runs = &tracker->runs[id];
		hw_vec_sort(runs, by_begin);
		for (size_t i = 1; i < runs->count; i++) {
			if (runs->at[i].end < runs->at[i - 1].end) {
				runs->at[i].end = runs->at[i - 1].end;
				runs->at[i].thread = runs->at[i - 1].thread;
			}
		}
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
	const struct hw_life *life = &tracker->lives[thread];
	const struct hw_interval *then =
		&life->intervals.at[hw_vec_rank(&life->intervals, begin, time) - 1];
	return then->state == HW_BLOCKED && then->end > time ? &profile->waits.at[then->wait]
							     : NULL;
}

static enum hw_wait_kind kind_of(const struct tracker *tracker, const struct hw_wait *wait)
{
	// Most waits that are too short to catch are on a futex.
	return wait->caught == HW_NONE ? HW_WAIT_FUTEX
				       : tracker->profile->result.catches.at[wait->caught].kind;
}

/** The child process whose end woke the wait, or HW_NONE. */
static uint32_t child_of(const struct tracker *tracker, const struct hw_wait *wait)
{
	const hw_keyed_ids *exits =
		&tracker->child_exits[tracker->profile->threads.at[wait->thread].process];
	size_t rank = hw_vec_rank(exits, key, wait->resumed);
	return rank && exits->at[rank - 1].key > wait->begin ? exits->at[rank - 1].id : HW_NONE;
}

/** The wait at which to start looking, for what holds a process up. */
static const struct hw_wait *first_wait_of(const struct tracker *tracker, uint32_t process)
{
	const struct hw_wait *wait =
		wait_of(tracker, tracker->profile->processes.at[process].main_thread);
	if (wait &&
	    (kind_of(tracker, wait) != HW_WAIT_SIGNAL || child_of(tracker, wait) != HW_NONE))
		return wait;
	const hw_keyed_ids *bursts =
		process == 0 ? &tracker->all_bursts : &tracker->bursts[process];
	size_t rank = hw_vec_rank(bursts, key, tracker->lull.begin);
	const struct hw_wait *next =
		rank < bursts->count ? wait_of(tracker, bursts->at[rank].id) : NULL;
	return next ? next : wait;
}

/** The thread that last ran before `time`, if that was after the lull; or HW_NONE. */
static uint32_t last_to_run(const struct tracker *tracker, const struct hw_wait *wait,
			    uint64_t time)
{
	const latest_runs *runs =
		&tracker->runs[tracker->profile->threads.at[wait->thread].process];
	size_t rank = time ? hw_vec_rank(runs, begin, time - 1) : 0;
	return rank && runs->at[rank - 1].end > tracker->lull.begin ? runs->at[rank - 1].thread
								    : HW_NONE;
}

/** What the wait was itself waiting for during the lull, or NULL if the chain ends with it. */
static const struct hw_wait *cause_of(const struct tracker *tracker, const struct hw_wait *wait)
{
	if (wait->joined != HW_NONE)
		return wait_of(tracker, wait->joined);
	enum hw_wait_kind kind = kind_of(tracker, wait);
	if (kind == HW_WAIT_CHILD || kind == HW_WAIT_SIGNAL) {
		uint32_t child = child_of(tracker, wait);
		return child == HW_NONE ? NULL : first_wait_of(tracker, child);
	}
	const struct hw_life *life = &tracker->lives[wait->thread];
	bool never_woke = !life->exited_at && wait->end == tracker->profile->elapsed_ns;
	if (kind != HW_WAIT_FUTEX || wait->timed_out || never_woke)
		return NULL;
	uint32_t waker = last_to_run(tracker, wait, wait->end);
	return wait_of(tracker,
		       waker != HW_NONE ? waker : last_to_run(tracker, wait, wait->resumed));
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

static const struct hw_wait *find_culprit(const struct tracker *tracker)
{
	const struct hw_wait *wait = first_wait_of(tracker, 0);
	if (!wait)
		wait = last_survivors_wait(tracker);
	uint64_t first_resumed = UINT64_MAX;
	const struct hw_wait *culprit = NULL;
	for (size_t steps = 0; wait && steps < MAX_CHAIN; steps++) {
		culprit = active_span(tracker, wait) ? wait : culprit;
		const struct hw_wait *cause = cause_of(tracker, wait);
		first_resumed = HW_MIN(first_resumed, wait->resumed);
		// An inferred cause must end before its effects, which also keeps it from looping.
		// A join needs no such proof, and a signal or the recording's end may cut it short.
		if (!cause || (wait->joined == HW_NONE && cause->resumed >= first_resumed))
			break;
		wait = cause;
	}
	return culprit ? culprit : first_active_wait(tracker);
}

static void blame_lull(struct tracker *tracker)
{
	struct hw_profile *profile = tracker->profile;
	const struct hw_wait *wait = find_culprit(tracker);
	struct hw_slice slice = {
		.begin = tracker->lull.begin,
		.end = wait ? HW_MIN(HW_MIN(wait->end, active_span(tracker, wait)->end),
				     tracker->lull.end)
			    : tracker->lull.end,
		.thread = wait ? wait->thread : 0,
		.node = wait ? wait->node
			     : hw_calls_child(&profile->calls, HW_NONE, HW_PSEUDO_UNRECORDED),
		.sample = HW_NONE,
		.wait = wait ? (uint32_t)(wait - profile->waits.at) : HW_NONE,
		.state = HW_HOLDING_UP,
		.in_system = true,
	};
	slice.wall_ns = (double)(slice.end - slice.begin);
	hw_vec_push(&profile->slices, slice);
	tracker->lull.begin = slice.end;
}

void hw_blame_lulls(struct hw_profile *profile, const struct hw_life *lives)
{
	size_t count = profile->processes.count;
	if (!profile->threads.count)
		return;
	struct tracker tracker = {.profile = profile,
				  .lives = lives,
				  .runs = hw_new_array(latest_runs, count),
				  .child_exits = hw_new_array(hw_keyed_ids, count),
				  .bursts = hw_new_array(hw_keyed_ids, count)};
	index_all(&tracker);
	HW_AUTO_FREE hw_spans lulls = {0};
	hw_working_spans(&profile->working, 0, 0, &lulls);
	hw_spans_intersect(&lulls, &profile->recorded);
	hw_vec_each(lull, &lulls)
		for (tracker.lull = *lull; tracker.lull.begin < lull->end;)
			blame_lull(&tracker);
	for (size_t id = 0; id < count; id++) {
		hw_vec_deinit(&tracker.runs[id]);
		hw_vec_deinit(&tracker.child_exits[id]);
		hw_vec_deinit(&tracker.bursts[id]);
	}
	free(tracker.runs);
	free(tracker.child_exits);
	free(tracker.bursts);
	hw_vec_deinit(&tracker.all_bursts);
}
