/** @file Sends a copy of the current stack, without ever reading past its end. */
#pragma once
#include "wire/events.h"

/** A thread's first call may allocate. */
void hw_send_own_stack(enum hw_wire_kind kind, uint64_t a);
/** For a stack that may be broken. Signal-safe. */
void hw_send_interrupted_stack(enum hw_wire_kind kind, uint64_t a, uint64_t b,
			       const struct hw_wire_regs *regs);
