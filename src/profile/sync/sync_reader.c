#include "profile/sync/sync_reader.h"

struct hw_lock_wait *hw_close_wait(struct hw_sync_reader *reader, uint32_t thread, uint64_t time)
{
	struct hw_waiter *waiter = &reader->waiters[thread];
	struct hw_lock_wait *wait = &reader->syncs->locks->waits.at[waiter->open];
	wait->woken_at = wait->end =
		HW_MAX(wait->begin, HW_MIN(time, reader->syncs->threads->all.at[thread].end));
	reader->syncs->identities.states.at[wait->lock].open_waits--;
	waiter->open = HW_NONE;
	return wait;
}

void hw_close_unended(struct hw_sync_reader *reader, uint32_t thread, uint64_t time)
{
	const struct hw_waiter *waiter = &reader->waiters[thread];
	if (waiter->open == HW_NONE)
		return;
	bool polls = hw_lock_traits(waiter->kind)->spins && waiter->kind != HW_LOCK_USER;
	struct hw_lock_wait *wait = hw_close_wait(reader, thread, time);
	const struct hw_history *history = &reader->syncs->histories->of[thread];
	const hw_intervals *intervals = &reader->syncs->model->activities[thread].intervals;
	wait->gave_up = true;
	wait->never_ended = time == UINT64_MAX;
	wait->spins = polls;
	const struct hw_interval *blocked = hw_interval_at(intervals, wait->begin);
	while (blocked < hw_vec_last(intervals) && blocked->state != HW_BLOCKED)
		blocked++;
	uint64_t after = blocked->state == HW_BLOCKED && blocked->begin < wait->end ? blocked->begin
										    : wait->begin;
	for (size_t i = history->samples.count;
	     !polls && i-- > 0 && history->samples.at[i].time > after;) {
		const struct hw_sample_row *sample = &history->samples.at[i];
		if (sample->in_kernel || sample->time >= wait->end)
			continue;
		wait->woken_at = wait->end =
			HW_MAX(wait->begin, hw_interval_at(intervals, sample->time)->begin);
		wait->never_ended = false;
	}
}

void hw_open_wait(struct hw_sync_reader *reader, uint32_t thread, enum hw_lock_kind kind,
		  uint32_t lock, uint32_t node, uint64_t time)
{
	hw_close_unended(reader, thread, time);
	struct hw_waiter *waiter = &reader->waiters[thread];
	waiter->open = hw_add_lock_wait(reader->syncs, thread, lock, node, time);
	waiter->kind = (uint8_t)kind;
	waiter->object = HW_NONE;
	waiter->holds.count = 0;
	reader->syncs->locks->waits.at[waiter->open].spins = hw_lock_traits(kind)->spins;
	reader->syncs->identities.states.at[lock].open_waits++;
}

void hw_arrive(struct hw_sync_reader *reader, uint32_t thread, uint32_t *slot, uint32_t team)
{
	struct hw_syncs *syncs = reader->syncs;
	uint32_t id = reader->waiters[thread].open;
	const struct hw_lock_wait *wait = &syncs->locks->waits.at[id];
	if (*slot == HW_NONE) {
		*slot = (uint32_t)syncs->gatherings.count;
		hw_vec_push(&syncs->gatherings,
			    (struct hw_gathering){.lock = wait->lock, .team = team});
	}
	struct hw_gathering *gathering =
		&syncs->gatherings.at[syncs->details.at[id].gathering = *slot];
	gathering->released = wait->begin;
	gathering->last_thread = thread;
	gathering->last_node = wait->node;
}
