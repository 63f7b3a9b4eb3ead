#include "record/observe/observation.h"

static size_t sorted_run(const struct hw_observation *seen, size_t first, size_t count)
{
	size_t end = first + 1;
	while (end < count && seen[end - 1].time <= seen[end].time)
		end++;
	return HW_MIN(end, count);
}

// Each ring is in order already, so merging neighbouring runs takes few passes.
void hw_observations_sort(struct hw_observation *seen, size_t count)
{
	HW_AUTO_FREE struct hw_observation *left = NULL;
	while (sorted_run(seen, 0, count) < count) {
		for (size_t first = 0, end; first < count; first = end) {
			size_t right = sorted_run(seen, first, count);
			end = sorted_run(seen, right, count);
			size_t left_count = right - first;
			left = left ? left : hw_realloc(NULL, count, sizeof(*seen));
			memcpy(left, seen + first, left_count * sizeof(*seen));
			for (size_t taken = 0, to = first; taken < left_count; to++) {
				bool from_right =
					right < end && seen[right].time < left[taken].time;
				seen[to] = from_right ? seen[right++] : left[taken++];
			}
		}
	}
}

void hw_batch_destroy(struct hw_batch *batch)
{
	if (!batch)
		return;
	hw_vec_deinit(&batch->seen);
	hw_vec_each(copy, &batch->copies)
		free(*copy);
	hw_vec_deinit(&batch->copies);
	hw_arena_deinit(&batch->arena);
	free(batch);
}
