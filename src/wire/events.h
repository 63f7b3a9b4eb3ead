/** @file The events that the runtime sends. Each is a multiple of 8 bytes long. */
#pragma once
#include <stdint.h>

enum hw_wire_kind {
	HW_WIRE_CREATE = 1, ///< An hw_wire_call; `value` is the start function.
	HW_WIRE_STARTED,    ///< `value` is the sender's own thread handle.
	HW_WIRE_JOIN_BEGIN, ///< `value` is a thread's handle.
	HW_WIRE_JOIN_END,   ///< `value` is that handle, or 0 if the join failed.
};

struct hw_wire_event {
	uint32_t size, kind;
	uint64_t time_ns; ///< CLOCK_MONOTONIC.
	uint64_t value;
};
_Static_assert(sizeof(struct hw_wire_event) == 24, "shared between builds");

/** The registers that survive a call on x86-64, which are all that unwinding needs. */
struct hw_wire_regs {
	uint64_t pc, sp, fp, rbx, r12, r13, r14, r15;
};

enum { HW_WIRE_MAX_STACK = 12288 };

struct hw_wire_call {
	struct hw_wire_event event;
	struct hw_wire_regs regs;
	uint64_t stack[]; ///< From `regs.sp` up.
};
_Static_assert(sizeof(struct hw_wire_call) == 88, "shared between builds");
