#include "export/folded.h"

#include "analysis/sums/paths.h"
#include "base/clock.h"

#include <inttypes.h>

static void add_frame(hw_buffer *to, const char *name)
{
	size_t begin = to->count;
	hw_add_name(to, name);
	size_t number = to->count;
	while (number > begin && strchr("0123456789.", to->at[number - 1]))
		number--;
	// A reader would take the 7 of "worker 7" for the first of two counts.
	if (number > begin && to->at[number - 1] == ' ')
		to->at[number - 1] = '_';
	for (size_t i = begin; i < to->count; i++)
		if (to->at[i] == ';')
			to->at[i] = ':';
}

static void add_line(hw_buffer *to, const struct hw_paths *paths, uint32_t path, uint64_t amount)
{
	HW_AUTO_FREE hw_ids outwards = {0};
	for (; path != HW_NONE; path = paths->all.at[path].parent)
		hw_vec_push(&outwards, paths->all.at[path].function);
	while (outwards.count) {
		add_frame(to, paths->selection->names[outwards.at[--outwards.count]]);
		hw_vec_push(to, outwards.count ? ';' : ' ');
	}
	hw_buffer_printf(to, "%" PRIu64 "\n", amount);
}

void hw_write_folded(const struct hw_export *export, hw_buffer *to)
{
	HW_AUTO_FREE hw_buckets buckets = {0};
	hw_fill_buckets(export->query, NULL, &buckets);
	hw_cleanup(hw_paths_deinit) struct hw_paths paths = {.selection = export->query->selection};
	HW_AUTO_VEC(double) sums = {0};
	hw_vec_each(bucket, &buckets) {
		uint32_t path = hw_paths_to(&paths, bucket->node);
		hw_vec_extend(&sums, (size_t)path + 1, 0);
		sums.at[path] += hw_weight_of(&bucket->times, export->weight);
	}
	double unit = export->weight == HW_WEIGHT_SAMPLES ? 1 : (double)HW_US;
	struct hw_rounder rounder = {0};
	for (uint32_t path = 0; path < sums.count; path++) {
		uint64_t amount = hw_round(&rounder, sums.at[path] / unit);
		if (amount)
			add_line(to, &paths, path, amount);
	}
}
