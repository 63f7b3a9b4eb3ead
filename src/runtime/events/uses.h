/**
 * @file Reports uses of locks and queues, within a budget. An object that a thread uses up to a few
 * thousand times a second has each use sent. A busier one has about one in 3 ms sent, with the
 * number of uses that it stands for. All of it is signal-safe and leaves errno alone.
 */
#pragma once
#include "runtime/events/calls.h"
#include "wire/uses.h"

enum { HW_METER_BITS = 4, HW_METER_COUNT = 1 << HW_METER_BITS };

/** By meter: how many uses may pass before the clock is read. Objects share meters by a hash. */
extern HW_HIDDEN HW_THREAD_LOCAL int16_t hw_uses_to_skip[HW_METER_COUNT];

static inline unsigned hw_meter_of(const volatile void *object)
{
	return (uint32_t)(uintptr_t)object * 0x9e3779b1U >> (32 - HW_METER_BITS);
}

/** Counts a use. If this is true, call hw_weigh_use or hw_ignore_uses. */
static inline bool hw_use_is_due(const volatile void *object)
{
	return __builtin_expect(--hw_uses_to_skip[hw_meter_of(object)] < 0, 0);
}

/** How many uses this one stands for, or 0 if it is not to be sent. `*now` is set unless so. */
uint32_t hw_weigh_use(const volatile void *object, uint64_t *now);
/** Lets the next few hundred pass uncounted. */
void hw_ignore_uses(const volatile void *object);

/** `use` has all but its event's size and kind. */
static inline void hw_send_use(struct hw_wire_use use)
{
	struct hw_wire_use *sent = hw_call_event_begin(HW_WIRE_USE, sizeof(use), use.event.time);
	if (!sent)
		return;
	use.event.size = sent->event.size;
	use.event.kind = sent->event.kind;
	*sent = use;
	hw_event_end(&sent->event);
}

/** The slow part of HW_COUNT_USE. */
void hw_report_use(enum hw_wire_use_kind kind, const volatile void *object, bool is_shared);

/** For a use that takes no time. `is_shared` is seldom evaluated. */
#define HW_COUNT_USE(kind, object, is_shared) \
	(hw_use_is_due(object) ? hw_report_use(kind, object, is_shared) : (void)0)

/** Times the thread's newest hold, which is of this lock, if its use is to be sent. */
void hw_time_hold(const volatile void *lock, enum hw_wire_use_kind kind);

static inline void hw_count_hold(const volatile void *lock, enum hw_wire_use_kind kind)
{
	if (hw_use_is_due(lock))
		hw_time_hold(lock, kind);
}
