#include "profile/weigh/wait_graph.h"

#include "base/clock.h"

/** The threads that an exit kills go within this of the one that called it. */
#define KILLED_WITHIN_NS (10 * HW_MS)

struct run {
	uint64_t begin, end;
	uint32_t thread;
};

struct hw_process_index {
	/** By `begin`. Each holds the end and the thread of whichever run so far ends last. */
	HW_VEC(struct run) runs;
	hw_keyed_ids child_exits; ///< When each child's last thread exited.
	uint64_t exited_at;
	uint32_t last_thread;
};

static int by_begin(const void *a, const void *b)
{
	return HW_COMPARE(((const struct run *)a)->begin, ((const struct run *)b)->begin);
}

static void index_thread(struct hw_links *links, uint32_t thread)
{
	struct hw_process_index *process =
		&links->processes[links->profile->threads.at[thread].process];
	const struct hw_activity *activity = &links->activities[thread];
	hw_vec_each(interval, &activity->intervals)
		if (interval->state == HW_RUNNING && !interval->polls)
			hw_vec_push(&process->runs,
				    (struct run){interval->begin, interval->end, thread});
	uint64_t exited_at = activity->exited_at ? activity->exited_at : UINT64_MAX;
	if (exited_at > process->exited_at) {
		process->exited_at = exited_at;
		process->last_thread = thread;
	}
}

void hw_links_init(struct hw_links *links, const struct hw_profile *profile,
		   const struct hw_activity *activities)
{
	*links = (struct hw_links){profile, activities,
				   hw_new_array(struct hw_process_index, profile->processes.count)};
	for (uint32_t id = 0; id < profile->threads.count; id++)
		index_thread(links, id);
	for (uint32_t id = 0; id < profile->processes.count; id++)
		if (profile->processes.at[id].parent != HW_NONE)
			hw_vec_push(&links->processes[profile->processes.at[id].parent].child_exits,
				    (struct hw_keyed_id){links->processes[id].exited_at, id});
	for (size_t id = 0; id < profile->processes.count; id++) {
		struct hw_process_index *process = &links->processes[id];
		hw_sort_by_key(&process->child_exits);
		hw_vec_sort(&process->runs, by_begin);
		for (size_t i = 1; i < process->runs.count; i++) {
			struct run *run = &process->runs.at[i];
			if (run->end < run[-1].end) {
				run->end = run[-1].end;
				run->thread = run[-1].thread;
			}
		}
	}
}

void hw_links_deinit(struct hw_links *links)
{
	for (size_t id = 0; id < links->profile->processes.count; id++) {
		hw_vec_deinit(&links->processes[id].runs);
		hw_vec_deinit(&links->processes[id].child_exits);
	}
	free(links->processes);
}

uint32_t hw_ender_of(const struct hw_links *links, uint32_t id)
{
	const struct hw_process_index *process = &links->processes[id];
	uint32_t main = links->profile->processes.at[id].main_thread;
	if (main == HW_NONE)
		return HW_NONE;
	uint64_t exited_at = links->activities[main].exited_at;
	return !exited_at || process->exited_at - exited_at < KILLED_WITHIN_NS
		       ? main
		       : process->last_thread;
}

static const struct hw_link no_link = {HW_NONE, HW_NONE, 0, false};

static struct hw_link link_to_child(const struct hw_links *links, const struct hw_wait *wait)
{
	const hw_keyed_ids *exits =
		&links->processes[links->profile->threads.at[wait->thread].process].child_exits;
	size_t rank = hw_vec_rank(exits, key, wait->resumed);
	if (!rank || exits->at[rank - 1].key <= wait->begin)
		return no_link;
	uint32_t child = exits->at[rank - 1].id;
	return (struct hw_link){hw_ender_of(links, child), child, exits->at[rank - 1].key,
				rank > 1 && exits->at[rank - 2].key > wait->begin};
}

static struct hw_link last_to_run(const struct hw_links *links, const struct hw_wait *wait,
				  uint64_t since, uint64_t time)
{
	const struct hw_process_index *process =
		&links->processes[links->profile->threads.at[wait->thread].process];
	size_t rank = time ? hw_vec_rank(&process->runs, begin, time - 1) : 0;
	const struct run *run = rank ? &process->runs.at[rank - 1] : NULL;
	return run && run->end > since && run->thread != wait->thread
		       ? (struct hw_link){run->thread, HW_NONE, HW_MIN(run->end, time), true}
		       : no_link;
}

struct hw_link hw_link_of(const struct hw_links *links, const struct hw_wait *wait, uint64_t since)
{
	const struct hw_profile *profile = links->profile;
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	if (profile->calls.nodes.at[wait->node].mpi) // MPI's helper threads only pass on the news.
		return no_link;
	if (known && known->waker != HW_NONE)
		return (struct hw_link){known->waker, HW_NONE, known->woken_at, false};
	if (wait->joined != HW_NONE && !(known && hw_turned_back(known)))
		return (struct hw_link){
			wait->joined, HW_NONE,
			HW_MIN(profile->threads.at[wait->joined].end, wait->resumed), false};
	// Most waits that are too short to catch are on a futex.
	unsigned kind = known || wait->caught == HW_NONE
				? HW_WAIT_FUTEX
				: profile->result.catches.at[wait->caught].kind;
	if (hw_wait_traits(kind)->awaits_child)
		return link_to_child(links, wait);
	bool never_woke =
		!links->activities[wait->thread].exited_at && wait->end == profile->elapsed_ns;
	// No runtime reports who hands on an `ordered` section's turn.
	bool awaits_turn = known && profile->locks.all.at[known->lock].kind == HW_LOCK_OMP_TASKS;
	if (!hw_wait_traits(kind)->awaits_thread || wait->timed_out || never_woke ||
	    (wait->polls && !awaits_turn) || (known && hw_turned_back(known)))
		return no_link;
	struct hw_link link = last_to_run(links, wait, since, wait->end);
	return link.thread != HW_NONE ? link : last_to_run(links, wait, since, wait->resumed);
}
