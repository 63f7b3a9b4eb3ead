/**
 * @file Notices a thread that keeps step with the kernel's tick.
 *
 * A loop that wakes every 4 ms by the clock meets each tick at the same point of its work, so the
 * timer's samples say nothing of the rest. Such a thread's wake-ups bunch at a few moments between
 * one tick and the next, where those of any other are spread evenly.
 */
#pragma once
#include "profile/linux/tracing.h"

/** A thread's time from a wake-up until it next blocks. */
struct hw_burst {
	uint64_t begin, end; ///< It begins as the thread gets a CPU.
	uint64_t running_ns;
	uint64_t before_ns; ///< The thread's running time before it.
};

typedef HW_VEC(struct hw_burst) hw_bursts;

/**
 * Fills an empty `ret` with the bursts of a few ticks or less, and returns their running time.
 * There are none if the result does not say how long a tick is.
 */
uint64_t hw_list_brief_bursts(const struct hw_input *input, const hw_intervals *intervals,
			      hw_bursts *ret);

/** The longest that a burst may run and still be judged. 0 if the tick is not known. */
uint64_t hw_longest_burst_ns(const struct hw_input *input);

/** NULL if none holds the instant. */
static inline const struct hw_burst *hw_burst_at(const hw_bursts *bursts, uint64_t time)
{
	size_t index = hw_vec_rank_near(bursts, end, time);
	return index < bursts->count && bursts->at[index].begin <= time ? &bursts->at[index] : NULL;
}

/**
 * The share of the running time of `known` that is in step, from 0 to 1. They are in time order,
 * and are those of `watched` bursts whose beginning was seen. `usual_ns` is a burst's mean length.
 */
double hw_share_in_step(const struct hw_input *input, const hw_bursts *known, size_t watched,
			uint64_t usual_ns);

/** The function whose own time a sample at that node would be, were it in the kernel. */
static inline uint32_t hw_asking_function(const struct hw_calls *calls, uint32_t node)
{
	uint32_t asker = calls->nodes.at[node].asker;
	return calls->nodes.at[asker == HW_NONE ? node : asker].function;
}
