/**
 * @file Sends events from inside the program. Nothing here waits, allocates or changes errno, and
 * with no recorder nothing happens. All of it is signal-safe once connected.
 */
#pragma once
#include "runtime/events/connection.h"
#include "runtime/x86_64/cpu.h"
#include "wire/events.h"

/**
 * A library that comes by dlopen takes its thread-local variables from a small reserve, which the
 * program may need too. So it remembers less for each thread.
 */
#ifdef HW_COMES_LATE
#define HW_KEPT_PER_THREAD(usual) 2
#else
#define HW_KEPT_PER_THREAD(usual) (usual)
#endif

enum { HW_KEPT_LABELS = HW_KEPT_PER_THREAD(HW_LABEL_SLOTS) };

struct hw_sender {
	struct hw_block *block;
	uint32_t used, room; ///< Of the block; both 0 without one.
	uint32_t pid, tid;   ///< As they were when the block was claimed.
	/** While an event is half written, the writer's stack pointer: a handler must keep out. */
	volatile uintptr_t busy;
	uint32_t unloads; ///< As it was when the block was claimed.
	bool has_ended;	  ///< Its last event is sent, though other libraries may still run on it.
	uint64_t labels[HW_KEPT_LABELS]; ///< The key of what each slot holds, or 0.
};

extern HW_HIDDEN HW_THREAD_LOCAL struct hw_sender hw_sender;
/**
 * Raising it ends every thread's block. The recorder looks up a block's addresses in what is mapped
 * at its last event, so none may go on past the unloading of a library.
 */
extern HW_HIDDEN _Atomic uint32_t hw_unloads;

/** For a sender that has no block. False if its ids cannot be known. */
bool hw_learn_ids(void);
/** For the sender, whose ids it first learns; and for a lone note. NULL if none can be had. */
struct hw_block *hw_claim_block(struct hw_channel *channel);
struct hw_block *hw_claim_lone_block(void);
/** The slow part of hw_event_begin. */
bool hw_make_room(size_t size);

/** Room for an event, or NULL. Nothing is sent before hw_event_end. */
static inline struct hw_wire_event *hw_event_begin_at(enum hw_wire_kind kind, size_t size,
						      uint64_t stamp)
{
	struct hw_sender *sender = &hw_sender;
	uintptr_t was_busy = sender->busy;
	sender->busy = hw_stack_pointer();
	atomic_signal_fence(memory_order_seq_cst);
	// These are joined without branches, which would each cost a jump.
	uint32_t is_stale =
		(sender->pid ^ *hw_own_pid) |
		(sender->unloads ^ atomic_load_explicit(&hw_unloads, memory_order_relaxed));
	if (__builtin_expect((was_busy | is_stale | (size > sender->room)) != 0, 0) &&
	    !hw_make_room(was_busy ? SIZE_MAX : size)) {
		sender->busy = was_busy;
		return NULL;
	}
	struct hw_wire_event *event =
		(struct hw_wire_event *)(sender->block->events + sender->used);
	*event = (struct hw_wire_event){stamp, (uint16_t)size, (uint8_t)kind, HW_NO_SLOT, 0};
	return event;
}

/** Stamped once there is room, so that a thread's events are in order. */
static inline struct hw_wire_event *hw_event_begin(enum hw_wire_kind kind, size_t size)
{
	struct hw_wire_event *event = hw_event_begin_at(kind, size, 0);
	if (event)
		event->time = hw_stamp();
	return event;
}

static inline void hw_event_end(const struct hw_wire_event *event)
{
	struct hw_sender *sender = &hw_sender;
	uint32_t size = event->size;
	// The recorder's memory is shared, so what is read back from it is checked.
	size = size < sender->room ? size : sender->room;
	sender->room -= size;
	hw_block_publish(sender->block, sender->used += size);
	atomic_signal_fence(memory_order_seq_cst);
	sender->busy = 0;
}

/** In place of hw_event_end, to send nothing. */
static inline void hw_event_cancel(void)
{
	atomic_signal_fence(memory_order_seq_cst);
	hw_sender.busy = 0;
}

/** For a jump that leaves a handler, and with it the writer that the handler interrupted. */
void hw_event_abandon(void);

static inline size_t hw_note_size(size_t byte_count)
{
	return sizeof(struct hw_wire_note) + (byte_count + 7) / 8 * 8;
}

/** Makes a note of an event that has just begun, or passes NULL on. */
static inline struct hw_wire_note *hw_note_in(struct hw_wire_event *event, uint64_t a, uint64_t b,
					      size_t byte_count)
{
	struct hw_wire_note *note = (struct hw_wire_note *)event;
	if (note) {
		note->event.count = (uint32_t)byte_count;
		note->a = a;
		note->b = b;
	}
	return note;
}

/** A note with room for `size` bytes, at most HW_WIRE_MAX_STACK and an hw_wire_regs; or NULL. */
struct hw_wire_note *hw_note_begin(enum hw_wire_kind kind, uint64_t a, uint64_t b, size_t size);
void hw_send_value(enum hw_wire_kind kind, uint64_t a);
/** Gives up the thread's block, when it is unlikely to send again soon. */
void hw_send_release(void);

/** Maps more of the pool now, for a process that will not be able to. */
void hw_send_map_ahead(void);

/** It goes around libc, whose clock a sanitizer may have wrapped. */
uint64_t hw_signal_safe_stamp(void);

/** A note in a block of its own, which can be sent even while another event is half written. */
struct hw_lone_note {
	struct hw_block *block;
	void *bytes; ///< With HW_LONE_ROOM.
};

enum { HW_LONE_ROOM = sizeof(((struct hw_block *)0)->events) - sizeof(struct hw_wire_note) };

/** It calls nothing that a sanitizer or the program could have wrapped. */
bool hw_lone_begin(struct hw_lone_note *ret, enum hw_wire_kind kind, uint64_t a, uint64_t b);
void hw_lone_end(const struct hw_lone_note *lone, size_t size);
