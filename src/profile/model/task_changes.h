/** @file Which task each instant of one thread belongs to, in 8 bytes for each change. */
#pragma once
#include "base/vector.h"

/** From `time` to the next, a thread's time belongs to `task`, which may be HW_NONE. */
struct hw_task_change {
	uint64_t time;
	uint32_t task;
};

struct hw_packed_change {
	uint32_t low_time, task;
};

/** The changes from `first` on share the upper half of their times. */
struct hw_change_era {
	uint32_t high_time, first;
};

/** A zeroed one is empty. */
struct hw_task_changes {
	HW_VEC(struct hw_packed_change) all;
	HW_VEC(struct hw_change_era) eras;
};

/** One that is no later than the last replaces it: only the newest at an instant matters. */
static inline void hw_task_changes_add(struct hw_task_changes *changes, uint64_t time,
				       uint32_t task)
{
	uint64_t last_high = changes->all.count ? hw_vec_last(&changes->eras)->high_time : 0;
	if (changes->all.count &&
	    time <= (last_high << 32 | hw_vec_last(&changes->all)->low_time)) {
		hw_vec_last(&changes->all)->task = task;
		return;
	}
	if (!changes->all.count || time >> 32 != last_high)
		hw_vec_push(&changes->eras, (struct hw_change_era){(uint32_t)(time >> 32),
								   (uint32_t)changes->all.count});
	*hw_vec_add(&changes->all) = (struct hw_packed_change){(uint32_t)time, task};
}

static inline struct hw_task_change hw_task_changes_get(const struct hw_task_changes *changes,
							size_t index)
{
	uint64_t high =
		changes->eras.at[hw_vec_rank_near(&changes->eras, first, index) - 1].high_time;
	return (struct hw_task_change){high << 32 | changes->all.at[index].low_time,
				       changes->all.at[index].task};
}

/** How many are at that time or before it. */
static inline size_t hw_task_changes_rank(const struct hw_task_changes *changes, uint64_t time)
{
	size_t next = hw_vec_rank_near(&changes->eras, high_time, time >> 32);
	size_t end = next < changes->eras.count ? changes->eras.at[next].first : changes->all.count;
	if (!next || changes->eras.at[next - 1].high_time < time >> 32)
		return end;
	size_t first = changes->eras.at[next - 1].first;
	struct {
		const struct hw_packed_change *at;
		size_t count;
	} era = {changes->all.at + first, end - first};
	return first + hw_vec_rank_near(&era, low_time, (uint32_t)time);
}

/** The task after so many changes, or HW_NONE. */
static inline uint32_t hw_task_after(const struct hw_task_changes *changes, size_t rank)
{
	return rank ? changes->all.at[rank - 1].task : HW_NONE;
}

static inline void hw_task_changes_deinit(struct hw_task_changes *changes)
{
	hw_vec_deinit(&changes->all);
	hw_vec_deinit(&changes->eras);
}
