#include "profile/weigh/stolen_time.h"

#include <math.h>

enum { MOST_SPLITS = 20000 };

/** Some of a thread's slices, side by side. */
struct range {
	size_t first, end;
	double running_ns, ready_ns;
};

static void widen(struct range *range, const struct hw_slice *next)
{
	*(next->state == HW_READY ? &range->ready_ns : &range->running_ns) += next->thread_ns;
	range->end++;
}

/** Splits slices, so that those in the range and their new parts have that much ready time. */
static void settle(struct hw_slices *slices, struct range range, double stolen_ns)
{
	double short_ns = stolen_ns - range.ready_ns;
	enum hw_state from = short_ns > 0 ? HW_RUNNING : HW_READY;
	if (fabs(short_ns) < 1)
		return;
	double share = fabs(short_ns) / (from == HW_READY ? range.ready_ns : range.running_ns);
	// A long run has its share taken from only some slices, since each split makes one more.
	size_t stride =
		(size_t)fmax(fmin((double)(range.end - range.first) / MOST_SPLITS, 0.5 / share), 1);
	double owed_ns = 0;
	for (size_t i = range.first, passed = 0; i < range.end; i++) {
		struct hw_slice *slice = hw_slices_get(slices, i), moved = *slice;
		if (slice->state != from || slice->thread_ns <= 0)
			continue;
		owed_ns += share * slice->thread_ns;
		if (++passed < stride && i + stride < range.end)
			continue;
		double taken = stride > 1 ? fmin(owed_ns / slice->thread_ns, 1) : share;
		moved.state = from == HW_READY ? HW_RUNNING : HW_READY;
		moved.is_first = false;
		moved.begin = slice->end -=
			(uint64_t)(fmin(taken, 1) * (double)(slice->end - slice->begin));
		slice->thread_ns -= moved.thread_ns *= taken;
		slice->wall_ns -= moved.wall_ns *= taken;
		owed_ns -= moved.thread_ns;
		passed = 0;
		hw_slices_set(slices, i, slice);
		hw_slices_add(slices, &moved);
	}
}

void hw_place_steals(struct hw_slices *slices, size_t first, const hw_steals *steals)
{
	size_t end = hw_slices_count(slices);
	hw_vec_each(steal, steals) {
		while (first < end && hw_slices_get(slices, first)->begin < steal->begin)
			first++;
		struct range range = {.first = first, .end = first};
		while (range.end < end && hw_slices_get(slices, range.end)->begin < steal->end)
			widen(&range, hw_slices_get(slices, range.end));
		settle(slices, range,
		       (range.running_ns + range.ready_ns) * (double)steal->stolen_ns /
			       (double)steal->running_ns);
		first = range.end;
	}
}

void hw_spread_stolen(struct hw_slices *slices, size_t first, double stolen_ns)
{
	struct range range = {.first = first, .end = first};
	while (range.end < hw_slices_count(slices))
		widen(&range, hw_slices_get(slices, range.end));
	settle(slices, range, stolen_ns);
}

void hw_steal_from_spinning(struct hw_slices *slices, size_t first,
			    const struct hw_history *history)
{
	double share =
		history->stolen_ns ? (double)history->stolen_ns / (double)history->running_ns : 0;
	for (size_t i = first, end = hw_slices_count(slices); i < end && share > 0; i++) {
		struct hw_slice *slice = hw_slices_get(slices, i), stolen = *slice;
		uint64_t ns = (uint64_t)(share * slice->thread_ns);
		if (slice->state != HW_SPINNING || !ns)
			continue;
		stolen.state = HW_READY;
		stolen.begin = slice->end -= ns;
		slice->thread_ns -= stolen.thread_ns = (double)ns;
		hw_slices_set(slices, i, slice);
		hw_slices_add(slices, &stolen);
	}
}
