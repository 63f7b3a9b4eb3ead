/**
 * @file Reports reads and writes that may have woken a thread. A busy pipe has a million a second.
 * So of like calls in quick succession, the first is sent at once, and the rest as one
 * event before the thread's next. If there is no next, only waits shorter than a burst lose a
 * waker.
 */
#pragma once
#include "runtime/events/calls.h"

/** In stamps of the CPU's clock, so 25 to 50 µs. With any other clock each call is sent. */
enum { HW_LONGEST_BURST = 100000 };

struct hw_burst {
	uint64_t endpoint;	      ///< Or 0.
	uint64_t began, ended, bytes; ///< Of the calls that are not yet sent.
	uint32_t pid;
};

/** For reads, and for writes. */
extern HW_HIDDEN HW_THREAD_LOCAL struct hw_burst hw_bursts[2];

/** Sends the call, and what is left of the last burst. */
void hw_begin_burst(uint64_t began, uint64_t ended, uint64_t endpoint, bool writes, long moved);
/** For a thread that has waited. What it does next may answer another, so its time must be exact.
 */
void hw_end_bursts(void);

__attribute__((always_inline)) static inline void
hw_add_to_burst(const struct hw_call *call, uint64_t endpoint, bool writes, long moved)
{
	struct hw_burst *burst = &hw_bursts[writes];
	if (__builtin_expect(burst->endpoint != endpoint ||
				     call->ended - burst->began >= HW_LONGEST_BURST * 9 / 10,
			     0)) {
		hw_begin_burst(call->began, call->ended, endpoint, writes, moved);
		return;
	}
	burst->ended = call->ended;
	burst->bytes += (uint64_t)moved;
}
