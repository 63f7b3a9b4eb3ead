#include "profile/select/selected_locks.h"

#include "profile/select/selection_time.h"

bool hw_is_lock_wait_selected(const struct hw_selection *selection, const struct hw_lock_wait *wait)
{
	return selection->has_thread[wait->thread] && selection->has_node[wait->node] &&
	       hw_selection_has_lock(selection, wait->lock) &&
	       hw_selection_has_task(selection, hw_task_at(&selection->profile->annotations,
							   wait->thread, wait->begin)) &&
	       hw_selection_ns(selection, wait->thread, wait->begin,
			       HW_MAX(wait->end, wait->begin + 1));
}

hw_keyed_ids hw_selected_lock_waits(const struct hw_selection *selection)
{
	const struct hw_locks *locks = &selection->profile->locks;
	hw_keyed_ids by_begin = {0};
	for (uint32_t id = 0; !selection->profile->condensed && id < locks->waits.count; id++)
		if (hw_is_lock_wait_selected(selection, &locks->waits.at[id]))
			hw_vec_push(&by_begin, (struct hw_keyed_id){locks->waits.at[id].begin, id});
	hw_sort_by_key(&by_begin);
	return by_begin;
}

bool hw_is_lock_total_selected(const struct hw_selection *selection,
			       const struct hw_lock_total *total)
{
	return selection->has_thread[total->thread] && selection->has_node[total->node] &&
	       hw_selection_has_lock(selection, total->lock);
}

uint64_t hw_cover_brief_waits(uint64_t *covered, const struct hw_lock_wait *wait,
			      struct hw_lock_sum sum)
{
	// Brief waits may overlap, so the real time counts only as much as the clock has room for.
	uint64_t room_ns = 5 * HW_MS, from = HW_MAX(*covered, wait->begin),
		 until = HW_MIN(from + sum.ns, wait->begin + room_ns);
	*covered = HW_MAX(*covered, until);
	return until - HW_MIN(from, until);
}
