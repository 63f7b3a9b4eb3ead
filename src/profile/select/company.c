#include "profile/select/company.h"

/**
 * A moment's work before or after a wait for input, as in a client or a server that takes turns
 * with the other, cannot be spread over cores.
 */
static bool is_moment_awake(const struct hw_profile *profile, const struct hw_slice *slice)
{
	const struct hw_wait *before =
		profile->rank_count ? NULL : hw_last_wait(profile, slice->thread, slice->begin);
	if (!before || before == hw_vec_last(&profile->waits) || before[1].thread != before->thread)
		return false;
	return before[1].begin < before->resumed + HW_MS &&
	       ((before->lock_wait == HW_NONE && !before->polls) ||
		(before[1].lock_wait == HW_NONE && !before[1].polls));
}

/**
 * A background job may run alone too, but its speed does not matter. Where the path is on a thread
 * that polls, that thread is likely to be waiting for this very work.
 */
static bool is_background(const struct hw_profile *profile, const struct hw_slice *slice)
{
	if (slice->critical_ns > 0 || profile->rank_count)
		return false;
	uint64_t time = hw_slice_time(slice);
	size_t rank = hw_vec_rank_near(&profile->critical_path, begin, time);
	const struct hw_wait *wait =
		rank ? hw_last_wait(profile, profile->critical_path.at[rank - 1].thread, time)
		     : NULL;
	return wait && !wait->polls;
}

bool hw_is_sideline(const struct hw_profile *profile, const struct hw_slice *slice)
{
	return slice->is_sum ? hw_circumstances_of(profile, slice)->is_sideline
			     : is_background(profile, slice) || is_moment_awake(profile, slice);
}

unsigned hw_drawn_state(const struct hw_profile *profile, const struct hw_slice *slice)
{
	const struct hw_locks *locks = &profile->locks;
	if (slice->state == HW_BLOCKED && slice->lock_wait != HW_NONE &&
	    !locks->all.at[locks->waits.at[slice->lock_wait].lock].is_idle)
		return HW_DRAWN_BEHIND_LOCK;
	// Stolen time has no place of its own, so a sample's part of it is drawn as running.
	return hw_slice_is_stolen(slice) ? HW_RUNNING : slice->state;
}
