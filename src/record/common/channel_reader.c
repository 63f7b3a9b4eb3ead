#include "record/common/channel_reader.h"

#include "base/sort.h"
#include "record/observe/cpu.h"
#include "wire/sync.h"

void hw_channel_reader_init(struct hw_channel_reader *reader, struct hw_channel *channel,
			    uint32_t block_count, uint64_t key, uint64_t name)
{
	channel->key = key;
	channel->version = HW_CHANNEL_VERSION;
	for (size_t index = block_count; index < HW_BLOCK_COUNT; index++)
		channel->claimed[index / 64] |= UINT64_C(1) << index % 64;
	reader->channel = channel;
	reader->block_count = block_count;
	reader->name = name;
}

void hw_channel_reader_deinit(struct hw_channel_reader *reader)
{
	reader->channel->closed = true;
	hw_vec_deinit(&reader->kept);
}

const struct hw_capture *hw_capture_of_copy(struct hw_batch *batch, const struct hw_regs *regs,
					    const uint64_t *copy, uint64_t python_words,
					    size_t size)
{
	struct hw_python_words python = hw_take_python_words(copy, python_words, &size);
	struct hw_capture *capture = hw_batch_capture(batch, regs, copy + python.count, size);
	capture->python = python;
	return capture;
}

static void take_note(const struct hw_senders *senders, struct hw_wire_note *note,
		      struct hw_observation seen, struct hw_batch *batch)
{
	if (note->event.size < sizeof(*note))
		return;
	size_t size = note->event.count =
		(uint32_t)HW_MIN(note->event.count, note->event.size - sizeof(*note));
	seen.kind = HW_SAW_RUNTIME_EVENT;
	seen.note = note;
	if (note->event.kind == HW_WIRE_SAMPLE) {
		if (senders->take_sample)
			senders->take_sample(senders, &seen, batch);
		return;
	}
	if (note->event.kind == HW_WIRE_PYTHON_CODE)
		seen = (struct hw_observation){.kind = HW_SAW_PYTHON_CODE, .note = note};
	const struct hw_wire_call *call = (const void *)note->bytes;
	if ((note->event.kind == HW_WIRE_CREATE || note->event.kind == HW_WIRE_CRASH) &&
	    size >= sizeof(*call)) {
		struct hw_regs regs;
		hw_regs_from_wire(&call->regs, &regs);
		seen.capture = hw_capture_of_copy(batch, &regs, call->words, call->python_words,
						  size - sizeof(*call));
	}
	hw_vec_push(&batch->seen, seen);
}

static bool is_wait_for_gil(const struct hw_wire_event *event)
{
	const struct hw_wire_sync_head *head = (const void *)event;
	return event->size >= sizeof(*head) && head->action == HW_ON_WAIT &&
	       head->object == HW_A_GIL;
}

/** `*until`, a stamp, is no later than these events, and becomes the time that they count as. */
static void take_events(struct hw_channel_reader *reader, const struct hw_senders *senders,
			struct hw_cursor shared, uint64_t *until, struct hw_claimant owner,
			struct hw_batch *batch)
{
	struct hw_observation seen = {.pid = owner.pid, .tid = owner.tid};
	unsigned dropped = reader->budget.dropped;
	if (dropped) {
		hw_filter_events(shared, dropped, &reader->kept);
		if (!reader->kept.count)
			return;
		shared = hw_cursor_over(reader->kept.at, reader->kept.count);
	}
	size_t size = hw_cursor_left(&shared), sound = 0, lock_bytes = 0, lone_bytes = 0;
	size_t taken = (size + 7) / 8 * 8;
	bool fits = taken <= reader->copy_room; // Else a quiet block has woken since we looked.
	char *events =
		memcpy(fits ? reader->copy : hw_arena_alloc(&batch->arena, size), shared.pos, size);
	reader->copy += fits ? taken : 0;
	reader->copy_room -= fits ? taken : 0;
	// The program may run while we read, so its newest event can be a little ahead of our
	// clock.
	uint64_t now = hw_now_ns(), latest = hw_channel_stamp(reader->uses_cpu_clock) + HW_SECOND;
	bool has_others = false, has_syncs = false, has_calls = false;
	bool has_gil_waits = false, awaits_gil = false;
	while (size - sound >= sizeof(struct hw_wire_event)) {
		struct hw_wire_event *event = (void *)(events + sound);
		bool is_stamped = !(event->kind & HW_WIRE_OWN_TIME);
		if (event->size < sizeof(*event) || event->size % 8 || event->size > size - sound ||
		    (is_stamped && event->time > latest))
			break;
		sound += event->size;
		if (owner.space)
			senders->rewrite_ids(senders, owner, event);
		*until = is_stamped ? HW_MAX(event->time, *until) : *until;
		bool is_call = hw_wire_is_of_call(event->kind);
		has_others |= !hw_wire_stands_alone(event->kind) && event->kind != HW_WIRE_SYNC &&
			      !is_call;
		has_calls |= is_call;
		has_syncs |= event->kind == HW_WIRE_SYNC;
		awaits_gil = event->kind == HW_WIRE_SYNC ? is_wait_for_gil(event) : awaits_gil;
		has_gil_waits |= awaits_gil;
		if (hw_event_dropped_by(event) == HW_DROPPED_LOCKS)
			lock_bytes += event->size;
		if (hw_wire_stands_alone(event->kind)) {
			lone_bytes += event->size;
			seen.time = HW_MIN(hw_stamp_clock_ns(&reader->clock, event->time), now);
			take_note(senders, (void *)event, seen, batch);
		}
	}
	reader->budget.lock_bytes += lock_bytes;
	reader->budget.task_bytes += sound - lock_bytes - lone_bytes;
	batch->annotation_bytes += size;
	if (!has_others && !has_syncs && !has_calls)
		return;
	struct hw_seen_annotations annotations = {events,     sound,	 reader->clock, has_syncs,
						  has_others, has_calls, has_gil_waits, awaits_gil};
	seen.time = HW_MIN(hw_stamp_clock_ns(&reader->clock, *until), now);
	seen.kind = HW_SAW_ANNOTATIONS;
	seen.annotations = hw_arena_copy(&batch->arena, &annotations, sizeof(annotations));
	hw_vec_push(&batch->seen, seen);
}

/** `tid` is 0 if the block is being claimed, or as hw_senders.identify gives it. */
static struct hw_claimant owner_of(const struct hw_channel_reader *reader,
				   const struct hw_senders *senders, size_t index)
{
	struct hw_block *block = &reader->channel->blocks[index];
	uint32_t tid = hw_block_owner(block);
	return tid && block->space && senders->identify
		       ? senders->identify(senders, index)
		       : (struct hw_claimant){block->pid, tid, 0, 0};
}

static void drain_block(struct hw_channel_reader *reader, size_t index,
			const struct hw_senders *senders, struct hw_claimant owner,
			struct hw_batch *batch)
{
	struct hw_block *block = &reader->channel->blocks[index];
	if (!owner.tid)
		return;
	bool is_known = owner.tid != HW_NONE;
	bool finished = hw_block_is_sealed(block) ||
			(is_known && senders->has_ended(senders, owner.pid, owner.tid));
	uint32_t used = hw_block_used(block);
	uint32_t *taken = &reader->taken[index];
	if (!*taken)
		reader->taken_until[index] = block->claimed_at;
	if (is_known && used > *taken && used <= sizeof(block->events)) {
		take_events(reader, senders, hw_cursor_over(block->events + *taken, used - *taken),
			    &reader->taken_until[index], owner, batch);
		*taken = used;
	}
	if (finished) {
		*taken = 0;
		if (owner.space)
			senders->forget(senders, index);
		hw_channel_free(reader->channel, index);
	}
}

void hw_channel_reader_take(struct hw_channel_reader *reader, const struct hw_senders *senders,
			    struct hw_batch *batch)
{
	reader->channel->drained_at = hw_channel_stamp(reader->uses_cpu_clock);
	// Listed downward: a thread's claims go upward meanwhile, so none is found without those
	// before it. Then read oldest first, each whole, since it was sealed before the next.
	HW_AUTO_FREE hw_keyed_ids blocks = {0};
	for (uint32_t word = (reader->block_count + 63) / 64; word-- > 0;) {
		for (uint64_t bits = reader->channel->claimed[word]; bits; bits &= bits - 1) {
			uint32_t index = word * 64 + (uint32_t)__builtin_ctzll(bits);
			const struct hw_block *block = &reader->channel->blocks[index];
			if (index < reader->block_count && block->tid)
				hw_vec_push(&blocks,
					    (struct hw_keyed_id){block->claimed_at, index});
		}
	}
	hw_sort_by_key(&blocks);
	// One allocation, not zeroed: during a burst, page faults would cost more than the copying.
	size_t size = 0;
	hw_vec_each(block, &blocks)
		size += reader->channel->blocks[block->id].used != reader->taken[block->id];
	enum { CROWDED_SHARE = 32 };
	bool drops = hw_budget_review(&reader->budget);
	reader->is_crowded = drops && size > reader->block_count / CROWDED_SHARE;
	if (drops)
		size = 0; // Few events will be kept.
	reader->copy = hw_realloc(NULL, size, HW_BLOCK_SIZE);
	reader->copy_room = size * HW_BLOCK_SIZE;
	hw_vec_push(&batch->copies, reader->copy);
	// All owners are known before any block is read, since one thread's events may name
	// another.
	HW_AUTO_VEC(struct hw_claimant) owners = {0};
	hw_vec_each(block, &blocks)
		hw_vec_push(&owners, owner_of(reader, senders, block->id));
	for (size_t i = 0; i < owners.count; i++)
		drain_block(reader, blocks.at[i].id, senders, owners.at[i], batch);
}
