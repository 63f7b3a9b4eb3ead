#include "profile/weigh/critical_path.h"

/** Threads that seem to end each other's waits at one instant cannot be followed for ever. */
enum { MOST_HOPS_AT_ONCE = 1024 };

/** An inferred edge is trusted only back to `time`. There the path returns to `thread`. */
struct way_back {
	uint64_t time;
	uint32_t thread;
};

struct walk {
	const struct hw_profile *profile;
	struct hw_critical_path path;
	uint32_t thread;
	uint64_t time;
	unsigned hops;
	uint32_t came_from; ///< The thread that the path last crossed from, or HW_NONE.
	HW_VEC(struct way_back) ways_back; ///< The latest last.
	uint64_t *counted_from; ///< By lock family: its waits after this are counted already.
};

/** Puts the thread's time since `begin` on the path. */
static void go_back_to(struct walk *walk, uint64_t begin)
{
	if (begin >= walk->time)
		return;
	struct hw_path_step step = {begin, walk->time, walk->thread, walk->ways_back.count > 0};
	hw_path_steps *path = &walk->path.steps;
	if (path->count && hw_vec_last(path)->thread == step.thread &&
	    hw_vec_last(path)->begin == step.end &&
	    hw_vec_last(path)->is_inferred == step.is_inferred)
		hw_vec_last(path)->begin = begin;
	else
		hw_vec_push(path, step);
	walk->time = begin;
	walk->hops = 0;
}

static void count_for_lock(struct walk *walk, const struct hw_wait *wait, uint64_t limit)
{
	if (wait->lock_wait == HW_NONE)
		return;
	const struct hw_lock_wait *known = &walk->profile->locks.waits.at[wait->lock_wait];
	uint64_t *from = &walk->counted_from[walk->profile->locks.all.at[known->lock].family];
	uint64_t begin = HW_MAX(known->begin, limit),
		 end = HW_MIN(HW_MIN(known->end, *from), walk->time);
	if (begin < end) {
		hw_vec_push(&walk->path.behind_locks,
			    (struct hw_keyed_id){end - begin, wait->lock_wait});
		*from = begin;
	}
}

/** Goes back through a wait, no further than `limit`: to its begin, or across to its waker. */
static void pass_wait(struct walk *walk, const struct hw_wait *wait, uint64_t limit)
{
	const struct hw_profile *profile = walk->profile;
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	go_back_to(walk, HW_MAX(known ? HW_MAX(known->end, wait->resumed) : wait->resumed, limit));
	count_for_lock(walk, wait, limit);
	const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
	uint64_t since = hw_awaited_since(profile, wait);
	bool is_inferred = edge->evidence != HW_OBSERVED;
	uint64_t begin = HW_MAX(is_inferred ? wait->begin : since, limit);
	if (!hw_edge_holds(edge, walk->came_from) || edge->time <= begin ||
	    ++walk->hops > MOST_HOPS_AT_ONCE) {
		go_back_to(walk, HW_MAX(wait->begin, limit));
		return;
	}
	const struct hw_thread *waker = &profile->threads.at[edge->waker];
	go_back_to(walk, HW_MAX(HW_MIN(edge->time, waker->end), begin));
	if (is_inferred && since > limit)
		hw_vec_push(&walk->ways_back, (struct way_back){since, walk->thread});
	if (walk->time > begin && walk->time <= waker->end) {
		walk->came_from = walk->thread;
		walk->thread = edge->waker;
	}
}

static void walk_back(struct walk *walk, uint32_t thread, uint64_t until)
{
	const struct hw_profile *profile = walk->profile;
	walk->thread = thread;
	walk->came_from = HW_NONE;
	walk->ways_back.count = 0;
	while (walk->time > until) {
		uint64_t limit =
			walk->ways_back.count ? hw_vec_last(&walk->ways_back)->time : until;
		const struct hw_thread *at = &profile->threads.at[walk->thread];
		const struct hw_wait *wait = hw_last_wait(profile, walk->thread, walk->time - 1);
		if (walk->time <= limit) {
			walk->thread = walk->ways_back.at[--walk->ways_back.count].thread;
		} else if (wait) {
			pass_wait(walk, wait, limit);
		} else {
			go_back_to(walk, HW_MAX(at->begin, limit));
			// Thread 0 was there from the start, and so stands in for a lost creator.
			walk->thread = at->creator == HW_NONE ? 0 : at->creator;
		}
	}
}

struct hw_critical_path hw_find_critical_path(const struct hw_profile *profile)
{
	if (!profile->threads.count)
		return (struct hw_critical_path){0};
	uint32_t last = 0,
		 ender = profile->wait_graph.processes.at[profile->threads.at[0].process].ender;
	for (uint32_t id = 0; id < profile->threads.count; id++)
		last = profile->threads.at[id].end > profile->threads.at[last].end ? id : last;
	HW_AUTO_FREE uint64_t *counted_from = hw_new_array(uint64_t, profile->locks.families.count);
	memset(counted_from, 0xff, profile->locks.families.count * sizeof(*counted_from));
	struct walk walk = {profile, .time = profile->threads.at[last].end,
			    .counted_from = counted_from};
	// What outlives the command holds up only the time after it.
	walk_back(&walk, last, profile->threads.at[ender].end);
	walk_back(&walk, ender, 0);
	hw_vec_deinit(&walk.ways_back);
	hw_vec_reverse(&walk.path.steps);
	return walk.path;
}
