#include "analysis/durations.h"

#include <math.h>

void hw_durations_add(struct hw_durations *durations, const struct hw_profile *profile,
		      uint32_t thread, uint64_t ns)
{
	hw_vec_push(&durations->ns, ns);
	if (durations->last_thread != thread + 1)
		hw_map_number(&durations->lanes, profile->threads.at[thread].lane);
	durations->last_thread = thread + 1;
}

/** Moves those below `limit` to the front, with no branch to mispredict. Returns their end. */
static size_t partition(uint64_t *values, size_t low, size_t end, uint64_t limit)
{
	for (size_t i = low; i < end; i++) {
		uint64_t value = values[i];
		values[i] = values[low];
		values[low] = value;
		low += value < limit;
	}
	return low;
}

/** The value at `rank` if they were sorted. It leaves no smaller one after that place. */
static uint64_t select_rank(uint64_t *values, size_t count, size_t rank)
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

void hw_durations_emit(struct hw_durations *durations, struct hw_table *table)
{
	size_t count = durations->ns.count;
	hw_table_set_number(table, HW_COLUMN_COUNT_OF, (double)count);
	hw_table_set_number(table, HW_COLUMN_THREADS, (double)durations->lanes.count);
	if (!count)
		return;
	double total = 0, squares = 0, least = INFINITY, most = 0;
	hw_vec_each(ns, &durations->ns) {
		total += (double)*ns;
		least = HW_MIN(least, (double)*ns);
		most = HW_MAX(most, (double)*ns);
	}
	double mean = total / (double)count;
	hw_vec_each(ns, &durations->ns)
		squares += ((double)*ns - mean) * ((double)*ns - mean);
	hw_table_set_time(table, HW_COLUMN_TOTAL, total);
	hw_table_set_time(table, HW_COLUMN_MEAN, mean);
	hw_table_set_time(table, HW_COLUMN_STDDEV, sqrt(squares / (double)count));
	hw_table_set_time(table, HW_COLUMN_MIN, least);
	hw_table_set_time(table, HW_COLUMN_MAX, most);
	size_t p50 = (count * 50 - 1) / 100, p99 = (count * 99 - 1) / 100;
	hw_table_set_time(table, HW_COLUMN_P50, (double)select_rank(durations->ns.at, count, p50));
	hw_table_set_time(table, HW_COLUMN_P99,
			  (double)select_rank(durations->ns.at + p50, count - p50, p99 - p50));
}

void hw_durations_deinit(struct hw_durations *durations)
{
	hw_vec_deinit(&durations->ns);
	hw_map_deinit(&durations->lanes);
}
