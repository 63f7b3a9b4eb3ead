#include "analysis/sums/durations.h"

#include <math.h>

void hw_durations_add(struct hw_durations *durations, const struct hw_profile *profile,
		      uint32_t thread, uint64_t ns)
{
	if (ns <= UINT32_MAX)
		hw_vec_push(&durations->brief_ns, (uint32_t)ns);
	else
		hw_vec_push(&durations->long_ns, ns);
	if (durations->last_thread != thread + 1)
		hw_map_number(&durations->lanes, profile->threads.at[thread].lane);
	durations->last_thread = thread + 1;
}

/** Moves those below `limit` to the front, with no branch to mispredict. Returns their end. */
static size_t partition(uint32_t *values, size_t low, size_t end, uint64_t limit)
{
	for (size_t i = low; i < end; i++) {
		uint32_t value = values[i];
		values[i] = values[low];
		values[low] = value;
		low += value < limit;
	}
	return low;
}

/** The value at `rank` if they were sorted. */
static uint64_t select_rank(uint32_t *values, size_t count, size_t rank)
{
	uint64_t seed = count;
	for (size_t low = 0, end = count; end - low > 1;) {
		seed = seed * 6364136223846793005U + 1442695040888963407U;
		uint64_t pivot = values[low + (seed >> 16) % (end - low)];
		size_t below = partition(values, low, end, pivot);
		if (rank < below) {
			end = below;
			continue;
		}
		// Only a pivot that is the least would leave the range as it was.
		if (below == low && rank < (below = partition(values, low, end, pivot + 1)))
			return pivot;
		low = below;
	}
	return values[rank];
}

static double percentile_ns(struct hw_durations *durations, size_t percent)
{
	size_t rank = (hw_durations_count(durations) * percent - 1) / 100,
	       brief = durations->brief_ns.count;
	if (rank < brief)
		return (double)select_rank(durations->brief_ns.at, brief, rank);
	hw_vec_sort(&durations->long_ns, hw_by_leading_time);
	return (double)durations->long_ns.at[rank - brief];
}

static double ns_at(const struct hw_durations *durations, size_t index)
{
	size_t brief = durations->brief_ns.count;
	return index < brief ? durations->brief_ns.at[index]
			     : (double)durations->long_ns.at[index - brief];
}

void hw_durations_emit(struct hw_durations *durations, struct hw_table *table)
{
	size_t count = hw_durations_count(durations);
	hw_table_set_number(table, HW_COLUMN_COUNT_OF, (double)count);
	hw_table_set_number(table, HW_COLUMN_THREADS, (double)durations->lanes.count);
	if (!count)
		return;
	double total = 0, squares = 0, least = INFINITY, most = 0;
	for (size_t i = 0; i < count; i++) {
		double ns = ns_at(durations, i);
		total += ns;
		least = HW_MIN(least, ns);
		most = HW_MAX(most, ns);
	}
	double mean = total / (double)count;
	for (size_t i = 0; i < count; i++)
		squares += (ns_at(durations, i) - mean) * (ns_at(durations, i) - mean);
	hw_table_set_time(table, HW_COLUMN_TOTAL, total);
	hw_table_set_time(table, HW_COLUMN_MEAN, mean);
	hw_table_set_time(table, HW_COLUMN_STDDEV, sqrt(squares / (double)count));
	hw_table_set_time(table, HW_COLUMN_MIN, least);
	hw_table_set_time(table, HW_COLUMN_MAX, most);
	hw_table_set_time(table, HW_COLUMN_P50, percentile_ns(durations, 50));
	hw_table_set_time(table, HW_COLUMN_P99, percentile_ns(durations, 99));
}

void hw_durations_deinit(struct hw_durations *durations)
{
	hw_vec_deinit(&durations->brief_ns);
	hw_vec_deinit(&durations->long_ns);
	hw_map_deinit(&durations->lanes);
}
