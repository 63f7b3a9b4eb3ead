#include "profile/sync/sync_reader.h"

uint32_t hw_add_lock_wait(struct hw_syncs *syncs, uint32_t thread, uint32_t lock, uint32_t node,
			  uint64_t begin)
{
	struct hw_locks *locks = &syncs->profile->locks;
	if (locks->all.at[lock].kind == HW_LOCK_FUTEX)
		locks->all.at[lock].kind = (uint8_t)hw_futex_kind(syncs->profile, node);
	hw_vec_push(&locks->waits, (struct hw_lock_wait){.begin = begin,
							 .end = begin,
							 .woken_at = begin,
							 .thread = thread,
							 .node = node,
							 .lock = lock,
							 .waker = HW_NONE,
							 .waker_node = HW_NONE,
							 .sum = HW_NONE});
	hw_vec_push(&syncs->details, (struct hw_wait_detail){HW_NONE, HW_NONE, HW_NONE});
	return (uint32_t)locks->waits.count - 1;
}

struct hw_lock_wait *hw_close_wait(struct hw_sync_reader *reader, uint32_t thread, uint64_t time)
{
	struct hw_follower *follower = &reader->followers[thread];
	struct hw_lock_wait *wait = &reader->profile->locks.waits.at[follower->open];
	wait->woken_at = wait->end =
		HW_MAX(wait->begin, HW_MIN(time, reader->profile->threads.at[thread].end));
	reader->syncs->locks.lives.at[wait->lock].open_waits--;
	follower->open = HW_NONE;
	return wait;
}

void hw_close_unended(struct hw_sync_reader *reader, uint32_t thread, uint64_t time)
{
	const struct hw_follower *follower = &reader->followers[thread];
	if (follower->open == HW_NONE)
		return;
	bool polls = hw_lock_traits(follower->kind)->spins && follower->kind != HW_LOCK_USER;
	struct hw_lock_wait *wait = hw_close_wait(reader, thread, time);
	const struct hw_life *life = &reader->syncs->lives[thread];
	wait->gave_up = true;
	wait->never_ended = time == UINT64_MAX;
	wait->spins = polls;
	const struct hw_interval *blocked = hw_interval_at(&life->intervals, wait->begin);
	while (blocked < hw_vec_last(&life->intervals) && blocked->state != HW_BLOCKED)
		blocked++;
	uint64_t after = blocked->state == HW_BLOCKED && blocked->begin < wait->end ? blocked->begin
										    : wait->begin;
	for (size_t i = life->samples.count;
	     !polls && i-- > 0 && life->samples.at[i].time > after;) {
		const struct hw_sample_row *sample = &life->samples.at[i];
		if (sample->in_kernel || sample->time >= wait->end)
			continue;
		wait->woken_at = wait->end =
			HW_MAX(wait->begin, hw_interval_at(&life->intervals, sample->time)->begin);
		wait->never_ended = false;
	}
}

void hw_open_wait(struct hw_sync_reader *reader, uint32_t thread, enum hw_lock_kind kind,
		  uint32_t lock, uint32_t node, uint64_t time)
{
	hw_close_unended(reader, thread, time);
	struct hw_follower *follower = &reader->followers[thread];
	follower->open = hw_add_lock_wait(reader->syncs, thread, lock, node, time);
	follower->kind = (uint8_t)kind;
	follower->object = HW_NONE;
	follower->holds.count = 0;
	reader->profile->locks.waits.at[follower->open].spins = hw_lock_traits(kind)->spins;
	reader->syncs->locks.lives.at[lock].open_waits++;
}

void hw_arrive(struct hw_sync_reader *reader, uint32_t thread, uint32_t *slot, uint32_t team)
{
	struct hw_syncs *syncs = reader->syncs;
	uint32_t id = reader->followers[thread].open;
	const struct hw_lock_wait *wait = &reader->profile->locks.waits.at[id];
	if (*slot == HW_NONE) {
		*slot = (uint32_t)syncs->rounds.count;
		hw_vec_push(&syncs->rounds, (struct hw_round){.lock = wait->lock, .team = team});
	}
	struct hw_round *round = &syncs->rounds.at[syncs->details.at[id].round = *slot];
	round->released = wait->begin;
	round->last_thread = thread;
	round->last_node = wait->node;
}
