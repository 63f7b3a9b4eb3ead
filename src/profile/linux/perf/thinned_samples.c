#include "profile/linux/perf/thinned_samples.h"

/** The recorder keeps one of a thread's stacks in this many at least, or else none. */
enum { LONGEST_STRIDE = 64 };

void hw_lend_stacks(struct hw_life *life)
{
	// A thread's samples are evenly spaced in its running time, so their numbers measure that.
	struct hw_sample_row *samples = life->samples.at;
	size_t count = life->samples.count, before = SIZE_MAX, after = 0;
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

void hw_demote_thinned_ticks(const struct hw_profile *profile, uint32_t thread,
			     const struct hw_life *life, hw_ticks *ticks)
{
	hw_vec_each(tick, ticks) {
		const struct hw_sample_row *lender =
			tick->lender == HW_NONE ? NULL : &life->samples.at[tick->lender];
		if (!lender || lender->source != HW_SAMPLED_THINNED)
			continue;
		tick->sample = HW_NONE;
		if (profile->result.stacks.at[lender->stack].location == HW_NONE) {
			tick->node = hw_ticks_pseudo_node(profile, thread, HW_PSEUDO_UNRECORDED);
			tick->lender = HW_NONE;
		}
	}
}
