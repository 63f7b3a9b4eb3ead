#include "profile/linux/perf/thinned_samples.h"

/** The recorder keeps one of a thread's stacks in this many at least, or else none. */
enum { LONGEST_STRIDE = 64 };

void hw_lend_stacks(struct hw_history *history)
{
	// A thread's samples are evenly spaced in its running time, so their numbers measure that.
	struct hw_sample_row *samples = history->samples.at;
	size_t count = history->samples.count, before = SIZE_MAX, after = 0;
	for (size_t i = 0; i < count; i++) {
		before = samples[i].source == HW_SAMPLED_PERF ? i : before;
		if (samples[i].source != HW_SAMPLED_THINNED)
			continue;
		while (after < count && (after < i || samples[after].source != HW_SAMPLED_PERF))
			after++;
		size_t back = before == SIZE_MAX ? SIZE_MAX : i - before;
		size_t ahead = after == count ? SIZE_MAX : after - i;
		if (HW_MIN(back, ahead) <= LONGEST_STRIDE)
			samples[i].stack = samples[back <= ahead ? before : after].stack;
	}
}

void hw_demote_thinned(const struct hw_sampled_thread *thread, hw_sample_points *points)
{
	hw_vec_each(point, points) {
		const struct hw_sample_row *lender =
			point->lender == HW_NONE ? NULL : &thread->samples->at[point->lender];
		if (!lender || lender->source != HW_SAMPLED_THINNED)
			continue;
		point->sample = HW_NONE;
		if (thread->input->result->stacks.at[lender->stack].location == HW_NONE) {
			point->node = hw_known_pseudo_node(thread, HW_PSEUDO_UNRECORDED);
			point->lender = HW_NONE;
		}
	}
}
