/** @file Tasks, notes and pauses, whichever interface the program gives them through. */
#pragma once
#include "runtime/events/send.h"

#define HW_CALL_SITE() __builtin_return_address(0)
/** For a time that the program gives, in nanoseconds on the monotonic clock: it gives none. */
#define HW_NOW 0

struct hw_label {
	const char *name, *domain; ///< Either may be NULL.
	const void *site;
	const void *function; ///< Names a task in place of `name`.
	uint64_t identity;    ///< Equal only for equal names, domains and functions.
};

static inline uint64_t hw_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
	return hash ^ hash >> 29;
}

uint64_t hw_hash_text(const char *text);

/** The slow part of hw_labelled_begin. Returns whether the label could be sent. */
bool hw_define_label(const struct hw_label *label, uint64_t key);

/** As hw_event_begin, for an event that has this label. */
static inline struct hw_wire_event *hw_labelled_begin(enum hw_wire_kind kind,
						      const struct hw_label *label, size_t size)
{
	uint64_t key = hw_mix(label->identity, (uintptr_t)label->site) | HW_LABEL_SLOTS;
	uint8_t slot = key % HW_KEPT_LABELS;
	// The slot is looked at only once the sender is busy, as a signal handler may refill it.
	struct hw_wire_event *event;
	while ((event = hw_event_begin(kind, size)) &&
	       __builtin_expect(hw_sender.labels[slot] != key, 0)) {
		hw_event_cancel();
		if (!hw_define_label(label, key))
			return NULL;
	}
	if (event)
		event->slot = slot;
	return event;
}

/** How many tasks are open on this thread. */
extern HW_HIDDEN HW_THREAD_LOCAL uint32_t hw_task_depth;

static inline void hw_set_time(struct hw_wire_event *event, uint64_t time_ns)
{
	if (time_ns != HW_NOW) {
		event->time = time_ns;
		event->kind |= HW_WIRE_OWN_TIME;
	}
}

/** `id` and `parent` are 0 for none. */
static inline void hw_push_task(const struct hw_label *label, uint64_t id, uint64_t parent,
				uint64_t time_ns)
{
	uint32_t depth = hw_task_depth++;
	struct hw_wire_event *event = hw_labelled_begin(
		HW_WIRE_PUSH, label, id || parent ? sizeof(struct hw_wire_note) : sizeof(*event));
	if (!event)
		return;
	event->count = depth;
	if (id || parent) {
		((struct hw_wire_note *)event)->a = id;
		((struct hw_wire_note *)event)->b = parent;
	}
	hw_set_time(event, time_ns);
	hw_event_end(event);
}

void hw_annotate(enum hw_wire_kind kind, const struct hw_label *label, uint64_t a, uint64_t b,
		 uint64_t time_ns);
/** With up to HW_WIRE_MAX_TEXT of the bytes. */
void hw_annotate_bytes(enum hw_wire_kind kind, const struct hw_label *label, uint64_t a, uint64_t b,
		       const void *bytes, size_t size);
void hw_annotate_counter(enum hw_wire_kind kind, const struct hw_label *label, double value,
			 uint64_t time_ns);

static inline void hw_pop_task(const void *site, uint64_t time_ns)
{
	if (__builtin_expect(!hw_task_depth, 0)) {
		hw_annotate(HW_WIRE_STRAY_POP, &(struct hw_label){.site = site}, 0, 0, HW_NOW);
		return;
	}
	uint32_t depth = --hw_task_depth;
	struct hw_wire_event *event = hw_event_begin(HW_WIRE_POP, sizeof(*event));
	if (!event)
		return;
	event->count = depth;
	hw_set_time(event, time_ns);
	hw_event_end(event);
}

void hw_pause(void);
void hw_resume(void);
void hw_detach(void);
