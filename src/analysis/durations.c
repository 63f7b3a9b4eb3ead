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

/** The value that would be at `rank` if they were sorted (Hoare's selection). */
static uint64_t select_rank(uint64_t *values, size_t count, size_t rank)
{
	uint64_t seed = count;
	for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
		seed = seed * 6364136223846793005U + 1442695040888963407U;
		uint64_t pivot =
			values[low + (ptrdiff_t)((seed >> 16) % (uint64_t)(high - low + 1))];
		ptrdiff_t left = low, right = high;
		while (left <= right) {
			while (values[left] < pivot)
				left++;
			while (values[right] > pivot)
				right--;
			if (left <= right) {
				uint64_t moved = values[left];
				values[left++] = values[right];
				values[right--] = moved;
			}
		}
		low = right < (ptrdiff_t)rank ? left : low;
		high = (ptrdiff_t)rank < left ? right : high;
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
	hw_table_set_time(table, HW_COLUMN_P50,
			  (double)select_rank(durations->ns.at, count, (count * 50 - 1) / 100));
	hw_table_set_time(table, HW_COLUMN_P99,
			  (double)select_rank(durations->ns.at, count, (count * 99 - 1) / 100));
}

void hw_durations_deinit(struct hw_durations *durations)
{
	hw_vec_deinit(&durations->ns);
	hw_map_deinit(&durations->lanes);
}
