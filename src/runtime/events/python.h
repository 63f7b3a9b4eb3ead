/**
 * @file The calling thread's Python frames, to be sent with a copy of its stack. They are read only
 * through the kernel, so no state of the interpreter can cause a fault. All of it is signal-safe. A
 * program without Python pays for one test of a flag.
 */
#pragma once
#include "runtime/events/linkage.h"
#include "wire/python.h"

#include <stdbool.h>

/** Set once the process has an interpreter that we know. */
extern HW_HIDDEN bool hw_runs_python;

/** Starts zeroed. Declare it with HW_PYTHON_FRAMES. */
struct hw_python_frames {
	struct hw_python_scratch *scratch; ///< NULL unless frames were found.
	const uint64_t *words;		   ///< These two are set by hw_python_name.
	uint32_t word_count;
	uint32_t hash; ///< Of the frames' codes and instructions; 0 without them.
	bool is_python_thread;
};

/**
 * Reading frames may take a small share of a thread's time, and beyond that only if it is needed.
 * Ticks have a share of their own, so that a burst of waits does not blind the samples.
 */
enum hw_python_need { HW_IF_AFFORDABLE, HW_SELDOM, HW_NEEDED, HW_FOR_TICK };

// The libraries that ITT loads have none of this, and never set the flag.
#define HW_IF_PYTHON HW_HIDDEN __attribute__((weak))

/** Whether an event on the lock is one of the brief steps in which a GIL changes hands. */
HW_IF_PYTHON bool hw_python_hands_over(const volatile void *lock);
/** `sp` is the stack pointer of the copy. */
HW_IF_PYTHON void hw_python_find_slowly(struct hw_python_frames *frames, uintptr_t sp,
					enum hw_python_need need);
/** It first sends any code that the recorder does not know yet. */
HW_IF_PYTHON void hw_python_name_slowly(struct hw_python_frames *frames);
HW_IF_PYTHON void hw_python_release_slowly(struct hw_python_frames *frames);

static inline void hw_python_find(struct hw_python_frames *frames, uintptr_t sp,
				  enum hw_python_need need)
{
	if (__builtin_expect(hw_runs_python, 0))
		hw_python_find_slowly(frames, sp, need);
}

static inline void hw_python_name(struct hw_python_frames *frames)
{
	if (__builtin_expect(frames->scratch != NULL, 0))
		hw_python_name_slowly(frames);
}

static inline void hw_python_release(struct hw_python_frames *frames)
{
	if (__builtin_expect(frames->scratch != NULL, 0))
		hw_python_release_slowly(frames);
}

#define HW_PYTHON_FRAMES(name) \
	__attribute__((cleanup(hw_python_release))) struct hw_python_frames name = {0}
