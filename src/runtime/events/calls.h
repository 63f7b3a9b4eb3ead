/**
 * @file Reports the calls in which a thread may have blocked, and those that may have woken
 * another. Each is sent after its return, so a thread that is cancelled in one, or jumps out of it,
 * leaves nothing half done. All of it is signal-safe and leaves errno alone.
 */
#pragma once
#include "runtime/events/send.h"

/** One call of the program's that has returned. Its times are stamps. */
struct hw_call {
	const char *name; ///< Of the system call, in HW_CALL_NAME_SIZE bytes.
	const void *site;
	uint64_t began, ended;
};

struct hw_call_result {
	uint8_t kind, outcome; ///< An hw_wire_wait_kind and an hw_wire_outcome.
	uint32_t process;
	uint64_t endpoint;
};

/** With the caller's stack. `event_kind` is HW_WIRE_WAIT or HW_WIRE_SIGNAL. */
void hw_send_call(enum hw_wire_kind event_kind, const struct hw_call *call,
		  struct hw_call_result result);

/** Room for an event, or NULL. A handler's event is dropped if it interrupted another's writer. */
static inline void *hw_call_event_begin(enum hw_wire_kind kind, size_t size, uint64_t stamp)
{
	return __builtin_expect(hw_sender.busy != 0, 0) ? NULL
							: hw_event_begin_at(kind, size, stamp);
}

/** `other` and `count` are as in hw_wire_transfer, or 0. */
static inline void hw_send_link(enum hw_wire_transfer_action action, const struct hw_call *call,
				uint64_t endpoint, uint64_t other, uint32_t count)
{
	struct hw_wire_transfer *transfer = hw_call_event_begin(
		HW_WIRE_TRANSFER, sizeof(*transfer) + (other ? sizeof(other) : 0), call->ended);
	if (!transfer)
		return;
	transfer->event.slot = (uint8_t)action;
	transfer->event.count = count;
	transfer->began = call->began;
	transfer->endpoint = endpoint;
	if (other)
		*transfer->other = other;
	hw_event_end(&transfer->event);
}

static inline void hw_send_transfer(enum hw_wire_transfer_action action, const struct hw_call *call,
				    uint64_t endpoint)
{
	hw_send_link(action, call, endpoint, 0, 0);
}
