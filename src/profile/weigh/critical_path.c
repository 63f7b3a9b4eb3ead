#include "profile/weigh/critical_path.h"

#include "base/clock.h"

/** A thread that waits within this of waking another had nothing else to do. */
#define NO_SLACK_NS (1 * HW_MS)

/** The path crossed from a wait to its waker. */
struct hop {
	const struct hw_wait *wait;
	uint64_t limit;
	size_t ways_back; ///< How many there were before.
};

struct walk {
	const struct hw_profile *profile;
	struct hw_critical_path path;
	struct hw_path_position *at;
	uint64_t time;
	uint64_t floor;		 ///< The begin of the segment.
	HW_VEC(struct hop) hops; ///< Those at `time`.
	hw_spans busy;		 ///< When any thread worked.
	uint64_t *counted_from;	 ///< By lock family: its waits after this are counted already.
};

static bool is_on_inferred_edge(const struct walk *walk)
{
	return walk->at->ways_back.count && hw_vec_last(&walk->at->ways_back)->is_inferred;
}

static void add_step(struct walk *walk, uint64_t begin, bool is_unknown)
{
	begin = HW_MAX(begin, walk->floor);
	if (begin >= walk->time)
		return;
	struct hw_path_step step = {
		begin, walk->time, walk->at->thread,
		(is_on_inferred_edge(walk) || walk->at->is_guessed) && !is_unknown, is_unknown};
	struct hw_path_step *last = walk->path.steps.count ? hw_vec_last(&walk->path.steps) : &step;
	if (walk->path.steps.count && last->thread == step.thread && last->begin == step.end &&
	    last->is_inferred == step.is_inferred && last->is_unknown == step.is_unknown)
		last->begin = begin;
	else
		hw_vec_push(&walk->path.steps, step);
	walk->time = begin;
	walk->hops.count = 0;
}

/** Puts the thread's time since `begin` on the path. What is in `doubts` counts as unknown. */
static void go_back_through(struct walk *walk, uint64_t begin, const hw_spans *doubts)
{
	for (size_t rank = walk->time > begin ? hw_vec_rank(doubts, begin, walk->time - 1) : 0;
	     rank && doubts->at[rank - 1].end > begin; rank--) {
		add_step(walk, doubts->at[rank - 1].end, false);
		add_step(walk, HW_MAX(doubts->at[rank - 1].begin, begin), true);
	}
	add_step(walk, begin, false);
}

static void go_back_to(struct walk *walk, uint64_t begin)
{
	go_back_through(walk, begin,
			&walk->profile->wait_graph.maybe_spinning.at[walk->at->thread]);
}

/** The thread has slept there before, and has done next to nothing since its last wait. */
static bool sleeps_on(const struct hw_profile *profile, const struct hw_wait *wait)
{
	enum { IDLE_PART = 4 };
	return hw_is_another_sleep(profile, wait) &&
	       (wait->begin - wait[-1].resumed) * IDLE_PART < wait->end - wait->begin;
}

/** A series of sleeps may be polling for a thread's work. */
static bool may_have_unseen_waker(const struct hw_profile *profile, const struct hw_wait *wait)
{
	if (wait->ender != HW_ENDER_TIMER)
		return wait->ender != HW_ENDER_DEVICE && !profile->calls.nodes.at[wait->node].mpi;
	return sleeps_on(profile, wait) ||
	       (wait != hw_vec_last(&profile->waits) && sleeps_on(profile, wait + 1));
}

/** For a wait that leads nowhere. While another thread worked, the true path may lie there. */
static void stay_in_wait(struct walk *walk, const struct hw_wait *wait, uint64_t begin)
{
	go_back_to(walk, HW_MAX(wait->end, begin));
	if (may_have_unseen_waker(walk->profile, wait))
		go_back_through(walk, begin, &walk->busy);
	go_back_to(walk, begin);
}

static void count_for_lock(struct walk *walk, const struct hw_wait *wait, uint64_t limit)
{
	if (wait->lock_wait == HW_NONE)
		return;
	const struct hw_lock_wait *known = &walk->profile->locks.waits.at[wait->lock_wait];
	uint64_t *from = &walk->counted_from[walk->profile->locks.all.at[known->lock].family];
	uint64_t begin = HW_MAX(HW_MAX(known->begin, limit), walk->floor),
		 end = HW_MIN(HW_MIN(known->end, *from), walk->time);
	if (begin < end) {
		hw_vec_push(&walk->path.behind_locks,
			    (struct hw_keyed_id){end - begin, wait->lock_wait});
		*from = begin;
		if (HW_MAX(known->begin, limit) < walk->floor)
			hw_vec_push(&walk->at->behind, (struct hw_keyed_id){limit, wait->thread});
	}
}

static void count_for_locks_left_behind(struct walk *walk)
{
	HW_AUTO_FREE hw_keyed_ids behind = walk->at->behind;
	walk->at->behind = (hw_keyed_ids){0};
	hw_vec_each(waiter, &behind) {
		const struct hw_wait *wait =
			hw_last_wait(walk->profile, waiter->id, walk->time - 1);
		if (wait)
			count_for_lock(walk, wait, waiter->key);
	}
}

/**
 * In a hand-over of microseconds, threads can seem to wait for each other. If `wait` closes such a
 * cycle, the path goes back through the wait in it that began last, which loses the least.
 */
static bool break_cycle(struct walk *walk, const struct hw_wait *wait)
{
	const struct hop *youngest = NULL;
	hw_vec_each(hop, &walk->hops)
		if (youngest ? hop->wait->begin > youngest->wait->begin : hop->wait == wait)
			youngest = hop;
	if (!youngest)
		return false;
	walk->at->thread = youngest->wait->thread;
	walk->at->ways_back.count = HW_MIN(walk->at->ways_back.count, youngest->ways_back);
	go_back_to(walk, HW_MAX(youngest->wait->begin, youngest->limit));
	return true;
}

/** Goes back through a wait, no further than `limit`: to its begin, or across to its waker. */
static void pass_wait(struct walk *walk, const struct hw_wait *wait, uint64_t limit)
{
	const struct hw_profile *profile = walk->profile;
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	uint64_t returned = HW_MAX(wait->resumed, known ? known->end : wait->woken_at);
	go_back_to(walk, HW_MAX(returned, limit));
	if (walk->time <= walk->floor)
		return;
	count_for_lock(walk, wait, limit);
	const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
	uint64_t since = hw_awaited_since(profile, wait);
	bool is_inferred = edge->evidence != HW_OBSERVED;
	uint64_t begin = HW_MAX(is_inferred ? wait->begin : since, limit);
	if (!hw_edge_holds(edge, walk->at->came_from)) {
		stay_in_wait(walk, wait, HW_MAX(wait->begin, limit));
		return;
	}
	if (edge->time <= begin) {
		go_back_to(walk, HW_MAX(wait->begin, limit));
		return;
	}
	if (break_cycle(walk, wait))
		return;
	const struct hw_thread *waker = &profile->threads.at[edge->waker];
	go_back_to(walk, HW_MAX(HW_MIN(edge->time, waker->end), begin));
	if (walk->time <= walk->floor)
		return;
	hw_vec_push(&walk->hops, (struct hop){wait, limit, walk->at->ways_back.count});
	// The thread that told this one to stop, and then waited for it, was on the path in any
	// case.
	bool returns = !edge->is_incidental && edge->waker == walk->at->came_from &&
		       walk->time + NO_SLACK_NS >= walk->at->left_at;
	if (!returns && (since > limit ? is_inferred || edge->is_incidental
				       : is_inferred && !is_on_inferred_edge(walk)))
		hw_vec_push(&walk->at->ways_back,
			    (struct hw_way_back){HW_MAX(since, limit), walk->at->thread,
						 is_inferred || is_on_inferred_edge(walk)});
	if (walk->time > begin && walk->time <= waker->end) {
		walk->at->came_from = walk->at->thread;
		walk->at->left_at = since;
		walk->at->thread = edge->waker;
	}
}

/** Crosses to a thread that this one spun for, if that was after `after`. */
static bool pass_prompt_join(struct walk *walk, uint64_t after, uint64_t limit)
{
	const struct hw_wait_graph *graph = &walk->profile->wait_graph;
	const hw_keyed_ids *joins = &graph->prompt_joins.at[walk->at->thread];
	size_t rank = hw_vec_rank(joins, key, walk->time - 1);
	if (!rank || joins->at[rank - 1].key <= HW_MAX(HW_MAX(after, limit), walk->floor))
		return false;
	struct hw_keyed_id join = joins->at[rank - 1];
	uint64_t since =
		hw_span_at(&graph->maybe_spinning.at[walk->at->thread], join.key - 1)->begin;
	go_back_to(walk, join.key);
	hw_vec_push(&walk->at->ways_back,
		    (struct hw_way_back){HW_MAX(since, limit), walk->at->thread, true});
	walk->at->thread = join.id;
	return true;
}

static void begin_at(struct walk *walk, uint32_t thread)
{
	walk->at->has_begun = true;
	walk->at->thread = thread;
	walk->at->came_from = HW_NONE;
	walk->at->ways_back.count = 0;
}

static void walk_back(struct walk *walk, uint64_t until)
{
	const struct hw_profile *profile = walk->profile;
	while (walk->time > HW_MAX(until, walk->floor)) {
		uint64_t limit =
			walk->at->ways_back.count ? hw_vec_last(&walk->at->ways_back)->time : until;
		const struct hw_thread *at = &profile->threads.at[walk->at->thread];
		const struct hw_wait *wait =
			hw_last_wait(profile, walk->at->thread, walk->time - 1);
		if (walk->time <= limit) {
			walk->at->thread =
				walk->at->ways_back.at[--walk->at->ways_back.count].thread;
		} else if (pass_prompt_join(walk, wait ? wait->end : 0, limit)) {
			continue;
		} else if (wait) {
			pass_wait(walk, wait, limit);
		} else {
			go_back_to(walk, HW_MAX(at->begin, limit));
			// Thread 0 was there from the start, and so stands in for a lost creator.
			if (walk->time > walk->floor || at->begin >= walk->floor)
				walk->at->thread = at->creator == HW_NONE ? 0 : at->creator;
		}
	}
}

struct hw_critical_path hw_find_critical_path(const struct hw_profile *profile,
					      struct hw_path_position *position)
{
	if (!profile->threads.count)
		return (struct hw_critical_path){0};
	uint32_t last = 0,
		 ender = profile->wait_graph.processes.at[profile->threads.at[0].process].ender;
	for (uint32_t id = 0; id < profile->threads.count; id++)
		last = profile->threads.at[id].end > profile->threads.at[last].end ? id : last;
	HW_AUTO_FREE uint64_t *counted_from = hw_new_array(uint64_t, profile->locks.families.count);
	memset(counted_from, 0xff, profile->locks.families.count * sizeof(*counted_from));
	struct hw_span core = profile->segment.core;
	uint64_t run_end = profile->threads.at[last].end,
		 command_end = profile->threads.at[ender].end;
	struct walk walk = {profile, .at = position, .time = HW_MIN(run_end, core.end),
			    .floor = core.begin, .counted_from = counted_from};
	hw_working_spans(&profile->working, 1, UINT32_MAX, &walk.busy);
	count_for_locks_left_behind(&walk);
	if (!position->has_begun) {
		position->is_guessed = walk.time < run_end;
		begin_at(&walk, walk.time > command_end ? last : ender);
	}
	// What outlives the command holds up only the time after it.
	if (walk.time > command_end) {
		walk_back(&walk, command_end);
		if (walk.time <= command_end)
			begin_at(&walk, ender);
	}
	walk_back(&walk, 0);
	hw_vec_deinit(&walk.hops);
	hw_vec_deinit(&walk.busy);
	hw_vec_reverse(&walk.path.steps);
	return walk.path;
}
