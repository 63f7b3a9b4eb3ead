/**
 * @file The events about uses of a lock or a queue, whether or not any thread had to wait. A replay
 * needs them to know what would have to wait in a changed run.
 */
#pragma once
#include "wire/events.h"

/** Each means what the hw_use_kind of the same name does. */
enum hw_wire_use_kind {
	HW_USED_HOLD,
	HW_USED_RETAKE,
	HW_USED_SIGNAL,
	HW_USED_POST,
	HW_USED_TAKE,
	HW_USED_CHUNK,
	HW_USED_REAP,
	HW_USED_COUNT
};

/** Of HW_WIRE_USE. The event's time is the end, its `slot` the kind, and `count` as in the row. */
struct hw_wire_use {
	struct hw_wire_event event;
	uint64_t began, address;
	uint32_t site, is_shared;
};
_Static_assert(sizeof(struct hw_wire_use) == 40, "shared between builds");
