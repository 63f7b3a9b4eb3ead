#include "profile/waits/faults.h"

#include "base/clock.h"

/** A sample that is further from a fault than this says nothing of where it was. */
#define NEAR_NS (20 * HW_MS)

static bool is_unexplained(const struct hw_wait *wait)
{
	return wait->caught == HW_NONE && wait->lock_wait == HW_NONE && wait->joined == HW_NONE &&
	       !wait->polls;
}

static uint64_t distance_ns(const struct hw_sample_row *sample, const struct hw_wait *wait)
{
	return HW_MAX(hw_ns_since(sample->time, wait->begin), hw_ns_since(wait->end, sample->time));
}

/** A fault's own work is in the kernel, so a sample there is preferred. HW_NONE if none is near. */
static uint32_t nearest_node(const struct hw_calls *calls, const hw_samples *samples,
			     const struct hw_wait *wait)
{
	enum { EACH_SIDE = 8 };
	size_t rank = hw_vec_rank_near(samples, time, wait->begin);
	const struct hw_sample_row *best = NULL;
	for (size_t i = rank - HW_MIN(rank, EACH_SIDE);
	     i < HW_MIN(rank + EACH_SIDE, samples->count); i++) {
		const struct hw_sample_row *sample = &samples->at[i];
		if (sample->source == HW_SAMPLED_PAUSED || distance_ns(sample, wait) > NEAR_NS)
			continue;
		if (!best || sample->in_kernel > best->in_kernel ||
		    (sample->in_kernel == best->in_kernel &&
		     distance_ns(sample, wait) < distance_ns(best, wait)))
			best = sample;
	}
	return best ? calls->node_of_stack[best->stack] : HW_NONE;
}

void hw_find_faults(const struct hw_calls *calls, const struct hw_history *history,
		    struct hw_wait *waits, size_t count)
{
	struct hw_wait *next = waits;
	hw_vec_each(id, &history->catches) {
		const struct hw_catch_row *row = &calls->result->catches.at[*id];
		if (!row->faults)
			continue;
		while (next < waits + count && next->begin < row->counted_from)
			next++;
		struct hw_wait *first = next;
		size_t unexplained = 0;
		for (; next < waits + count && next->begin < row->time; next++)
			unexplained += is_unexplained(next);
		for (struct hw_wait *wait = first; wait < next && unexplained / 2 < row->faults;
		     wait++) {
			if (!is_unexplained(wait))
				continue;
			wait->caught = *id;
			wait->node = nearest_node(calls, &history->samples, wait);
			wait->is_estimated = true;
		}
	}
}
