/**
 * @file Takes one look at one thread. A running thread is suspended for as long as it takes to copy
 * its registers and its stack. One that is known to wait is left alone: its seat says so, or it was
 * found in a wait and has not stirred since. By Microsoft's page on PulseEvent, a waiter that the
 * kernel interrupts, as it does to suspend one, can miss its pulse.
 */
#pragma once
#include "record/windows/guard.h"
#include "record/windows/system_calls.h"
#include "wire/windows/seats.h"

/** Where a thread was last found in a system call, and its totals when it was first found there. */
struct hw_resting_place {
	uint64_t pc, sp, since;
	uint64_t cpu_ns, cycles; ///< `cycles` is 0 where the system does not count them.
	uint64_t top_hash;	 ///< Of the innermost bytes of its stack.
};

/** Starts zeroed but for the first two. */
struct hw_watched_thread {
	uint32_t tid;
	HANDLE handle; ///< NULL if it had gone before it could be opened.
	uint64_t block_at, stack_base, stack_limit;
	uint32_t suspend_count;
	uint64_t born_at, alive_at;
	uint64_t cpu_ns; ///< As last read.

	uint64_t still_at; ///< While it is in a wait: when it was last known to be. Else 0.
	struct hw_resting_place place;
	uint32_t wait_count; ///< How many different waits it has been found in.
	uint32_t turn;	     ///< Its seat's, at the last look.
	bool was_caught;     ///< The stack of the wait in its seat has been read.
};

/** Starts zeroed but for the first three. */
struct hw_sampler {
	struct hw_guard *guard;
	struct hw_shared_memory *shared;
	uint32_t period_ns; ///< The time from one look at a thread to the next, of late.
	bool may_suspend;
	uint64_t round_began;
	uint64_t not_before; ///< No observation may be dated earlier.
	struct hw_system_calls calls;
	HW_VEC(uint8_t) stack;
};

/** False if the thread may have ended. Any other has been found alive, or in a wait. */
bool hw_sampler_look(struct hw_sampler *sampler, struct hw_code_map *map,
		     struct hw_watched_thread *thread, struct hw_batch *batch);
/** Gives its last totals, as of `time`. */
void hw_sampler_leave(struct hw_watched_thread *thread, uint32_t pid, uint64_t time,
		      struct hw_batch *batch);
void hw_sampler_deinit(struct hw_sampler *sampler);
