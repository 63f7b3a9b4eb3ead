/**
 * @file Samples short-lived threads with a second, finer clock.
 *
 * A thread's inherited clock starts with it, so threads that run for a few periods would all be
 * sampled at the same moments of their lives, or never. While some thread keeps creating such
 * threads, it is given one more event for them to inherit, whose period is a fraction of their
 * life. That event is replaced every few dozen threads, each time with another period. All of this
 * is done from outside: the program has no descriptor for it, and need not have the runtime.
 */
#pragma once
#include "base/map.h"
#include "record/observe/observation.h"

struct hw_perf;

struct hw_young_thread {
	uint32_t tid, creator;
	uint64_t born_at, on_cpu_since, running_ns;
	bool has_ended;
};

/** One creator's short-lived threads that have ended since the last review. */
struct hw_brood {
	uint64_t running_ns, life_ns;
	uint32_t creator, count;
};

/** Starts zeroed. */
struct hw_fine_clock {
	HW_VEC(struct hw_young_thread) young;
	struct hw_map by_tid;
	HW_VEC(struct hw_brood) broods;
	uint32_t ended;
	uint64_t reviewed_at, last_end;
	HW_VEC(int) events;
	uint64_t life_ns; ///< The mean of the threads that the events are for.
	uint32_t turn;
};

/** Takes a sorted batch. It removes the creators' own fine samples, and notes each change. */
void hw_fine_clock_follow(struct hw_fine_clock *clock, const struct hw_perf *perf,
			  struct hw_batch *batch);
void hw_fine_clock_deinit(struct hw_fine_clock *clock);
