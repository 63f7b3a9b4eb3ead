/** @file Sends a copy of the current stack, without ever reading past its end. */
#pragma once
#include "runtime/events/python.h"
#include "runtime/x86_64/cpu.h"
#include "wire/events.h"

#include <stdbool.h>
#include <stddef.h>

/** For a thread that has just started on a stack of that size. */
void hw_note_own_stack(size_t size);

/** The bytes from `sp` up that are surely mapped. A coroutine's stack is of unknown extent. */
size_t hw_stack_above(uintptr_t sp);
/** The size of an hw_wire_call for the caller's own registers, and that call's copy. */
size_t hw_call_size(const struct hw_wire_regs *regs, struct hw_python_frames *python);
void hw_copy_call(struct hw_wire_call *to, const struct hw_wire_regs *regs,
		  const struct hw_python_frames *python, size_t size);

/** Returns how many bytes. */
static inline size_t hw_copy_python(uint64_t *to, const struct hw_python_frames *python)
{
	size_t size = python->word_count * sizeof(*to);
	if (size)
		hw_copy_unchecked(to, python->words, size);
	return size;
}

/**
 * Copies the Python frames and then a stack that may be broken, up to `room` bytes in all. Returns
 * how many. Signal-safe.
 */
size_t hw_copy_interrupted(uint64_t *to, uintptr_t sp, const struct hw_python_frames *python,
			   size_t room);

void hw_send_own_stack(enum hw_wire_kind kind, uint64_t a, uint64_t b);
