/** @file Sends a copy of the current stack, without ever reading past its end. */
#pragma once
#include "wire/events.h"

#include <stdbool.h>
#include <stddef.h>

/** For a thread that has just started on a stack of that size. */
void hw_note_own_stack(size_t size);

/** The bytes from `sp` up that are surely mapped. A coroutine's stack is of unknown extent. */
size_t hw_stack_above(uintptr_t sp);
/** The size of an hw_wire_call for the caller's own registers, and that call's copy. */
size_t hw_call_size(const struct hw_wire_regs *regs);
void hw_copy_call(struct hw_wire_call *to, const struct hw_wire_regs *regs, size_t size);

/** Copies up to `room` bytes of a stack that may be broken, and returns how many. Signal-safe. */
size_t hw_copy_interrupted(void *to, uintptr_t sp, size_t room);

void hw_send_own_stack(enum hw_wire_kind kind, uint64_t a, uint64_t b);
