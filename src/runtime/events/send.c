#include "runtime/events/send.h"

HW_THREAD_LOCAL struct hw_sender hw_sender;

static void drop_block(struct hw_sender *sender)
{
	// Forgotten first: after a jump out of here, it must not be sealed a second time.
	struct hw_block *block = sender->block;
	sender->used = sender->room = 0;
	atomic_signal_fence(memory_order_seq_cst);
	sender->block = NULL;
	atomic_signal_fence(memory_order_seq_cst);
	if (block && sender->pid == *hw_own_pid)
		hw_block_seal(block);
}

void hw_event_abandon(void)
{
	// The event may have been a label, which has its slot before it is sent.
	for (size_t slot = 0; slot < HW_KEPT_LABELS; slot++)
		hw_sender.labels[slot] = 0;
	hw_event_cancel();
}

void hw_send_release(void)
{
	hw_sender.busy = hw_stack_pointer();
	atomic_signal_fence(memory_order_seq_cst);
	drop_block(&hw_sender);
	atomic_signal_fence(memory_order_seq_cst);
	hw_sender.busy = 0;
}

bool hw_make_room(size_t size)
{
	struct hw_channel *channel = hw_channel();
	struct hw_sender *sender = &hw_sender;
	if (!channel || sender->has_ended ||
	    atomic_load_explicit(&channel->closed, memory_order_relaxed))
		return false;
	if (size <= sizeof(sender->block->events)) {
		drop_block(sender);
		sender->unloads = hw_unloads;
		sender->block = hw_claim_block(channel);
		sender->room = sender->block ? sizeof(sender->block->events) : 0;
		if (sender->block)
			return true;
	}
	atomic_fetch_add_explicit(&channel->lost, 1, memory_order_relaxed);
	return false;
}

struct hw_wire_note *hw_note_begin(enum hw_wire_kind kind, uint64_t a, uint64_t b, size_t size)
{
	return hw_note_in(hw_event_begin(kind, hw_note_size(size)), a, b, size);
}

void hw_send_value(enum hw_wire_kind kind, uint64_t a)
{
	struct hw_wire_note *note = hw_note_begin(kind, a, 0, 0);
	if (note)
		hw_event_end(&note->event);
}

bool hw_lone_begin(struct hw_lone_note *ret, enum hw_wire_kind kind, uint64_t a, uint64_t b)
{
	ret->block = hw_claim_lone_block();
	if (!ret->block)
		return false;
	struct hw_wire_note *note = (struct hw_wire_note *)ret->block->events;
	note->event =
		(struct hw_wire_event){ret->block->claimed_at, 0, (uint8_t)kind, HW_NO_SLOT, 0};
	note->a = a;
	note->b = b;
	ret->bytes = note->bytes;
	return true;
}

void hw_lone_end(const struct hw_lone_note *lone, size_t size)
{
	struct hw_wire_event *event = (struct hw_wire_event *)lone->block->events;
	event->size = (uint16_t)hw_note_size(size);
	event->count = (uint32_t)size;
	hw_block_publish(lone->block, (uint32_t)hw_note_size(size));
	hw_block_seal(lone->block);
}
