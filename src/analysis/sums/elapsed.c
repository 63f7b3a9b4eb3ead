#include "analysis/sums/elapsed.h"

#include "base/workers.h"

#include <math.h>

/** How much of the clock a row's slices have covered so far. */
struct cover {
	uint64_t ns, until;
};

/** Slices that lie side by side and begin in order. */
struct streak {
	uint64_t begin; ///< Of the first that is left.
	uint32_t next, end;
};

typedef HW_VEC(struct streak) streaks;

/** The run is cut into stretches of time, each of which is measured by itself. */
struct measurer {
	const struct hw_selection *selection;
	size_t row_count;
	struct hw_interner lists; ///< Of rows. Few enough to stay in the cache, unlike the buckets.
	uint32_t *list_of_slice;
	uint64_t stretch_ns;
	streaks in_stretch[HW_PARTS];
	uint64_t *covered_ns; ///< By row.
};

/** Each bucket's list of the rows that several lanes share, or HW_NONE. The caller frees it. */
static uint32_t *list_shared_rows(const struct hw_tally *tally, const struct hw_row_index *index,
				  struct hw_interner *lists)
{
	uint32_t *list_of_bucket = hw_new_ids(tally->buckets.count);
	HW_AUTO_FREE bool *is_shared = hw_new_array(bool, tally->rows.count);
	for (size_t id = 0; id < tally->rows.count; id++)
		is_shared[id] = tally->rows.at[id].lanes > 1;
	HW_AUTO_FREE hw_ids rows = {0};
	for (size_t id = 0; id < tally->buckets.count; id++) {
		rows.count = 0;
		for (uint64_t i = index->rows_of[id].begin; i < index->rows_of[id].end; i++)
			if (is_shared[index->rows.at[i]])
				hw_vec_push(&rows, index->rows.at[i]);
		if (rows.count)
			list_of_bucket[id] =
				hw_intern_bytes(lists, rows.at, rows.count * sizeof(*rows.at));
	}
	return list_of_bucket;
}

static uint64_t end_of_stretch(const struct measurer *measurer, size_t stretch)
{
	return stretch + 1 < HW_PARTS ? (stretch + 1) * measurer->stretch_ns : UINT64_MAX;
}

static void find_streaks(struct measurer *measurer, const uint32_t *list_of_bucket)
{
	struct streak *open = NULL;
	uint64_t last_begin = 0;
	size_t stretch = 0;
	for (uint32_t i = 0; i < measurer->selection->slice_count; i++) {
		uint32_t *list = &measurer->list_of_slice[i];
		*list = *list == HW_NONE ? HW_NONE : list_of_bucket[*list];
		if (*list == HW_NONE)
			continue;
		const struct hw_slice *slice = hw_selection_slice(measurer->selection, i);
		if (!open || slice->begin < last_begin ||
		    slice->begin >= end_of_stretch(measurer, stretch)) {
			stretch = HW_MIN(slice->begin / measurer->stretch_ns, HW_PARTS - 1);
			open = hw_vec_add(&measurer->in_stretch[stretch]);
			*open = (struct streak){slice->begin, i, i};
		}
		open->end = i + 1;
		last_begin = slice->begin;
		// What is left of it is a streak of its own in each later stretch.
		for (size_t later = stretch; slice->end > end_of_stretch(measurer, later); later++)
			hw_vec_push(&measurer->in_stretch[later + 1],
				    (struct streak){end_of_stretch(measurer, later), i, i + 1});
	}
}

/** Restores a heap, earliest first, of which only this item may be out of place. */
static void sink(streaks *heap, size_t at)
{
	struct streak moved = heap->at[at];
	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count &&
			 heap->at[child + 1].begin < heap->at[child].begin;
		if (heap->at[child].begin >= moved.begin)
			break;
		heap->at[at] = heap->at[child];
	}
	heap->at[at] = moved;
}

static void cover_rows(struct cover *covers, struct hw_bytes list, uint64_t begin, uint64_t end)
{
	const uint32_t *rows = (const uint32_t *)list.at;
	for (size_t i = 0; i < list.size / sizeof(*rows); i++) {
		struct cover *cover = &covers[rows[i]];
		uint64_t until = HW_MAX(end, cover->until);
		cover->ns += until - HW_MAX(begin, cover->until);
		cover->until = until;
	}
}

static void *cover_stretch(void *context, struct hw_part part)
{
	const struct measurer *measurer = context;
	const uint32_t *lists = measurer->list_of_slice;
	struct cover *covers = hw_new_array(struct cover, measurer->row_count);
	uint64_t limit = end_of_stretch(measurer, part.index);
	HW_AUTO_FREE streaks heap = measurer->in_stretch[part.index];
	for (size_t at = heap.count / 2; at-- > 0;)
		sink(&heap, at);
	while (heap.count) {
		struct streak *first = heap.at;
		uint64_t end = hw_selection_slice(measurer->selection, first->next)->end;
		cover_rows(covers, measurer->lists.items.at[lists[first->next]], first->begin,
			   HW_MIN(end, limit));
		do
			first->next++;
		while (first->next < first->end && lists[first->next] == HW_NONE);
		if (first->next < first->end) {
			first->begin = hw_selection_slice(measurer->selection, first->next)->begin;
			// It is wanted once the other streaks have had a turn.
			__builtin_prefetch(measurer->lists.items.at[lists[first->next]].at);
		} else {
			*first = heap.at[--heap.count];
		}
		sink(&heap, 0);
	}
	return covers;
}

static void add_stretch(void *context, struct hw_part part, void *made)
{
	const struct measurer *measurer = context;
	HW_AUTO_FREE struct cover *covers = made;
	for (size_t id = 0; id < measurer->row_count; id++)
		measurer->covered_ns[id] += covers[id].ns;
}

/** Sums do not say how they overlap. The time is known only where there is no room for doubt. */
static void bound_elapsed(struct hw_tally *tally)
{
	hw_vec_each(row, &tally->rows) {
		double most_ns = HW_MIN(row->lanes_ns, (double)tally->query.selection->time_ns);
		row->elapsed_ns = row->lane_max_ns >= 0.999 * most_ns ? row->lane_max_ns : NAN;
	}
}

/** A row's elapsed time is its threads' time, less the share in which their slices overlap. */
void hw_measure_elapsed(struct hw_tally *tally, struct hw_row_index *index)
{
	const struct hw_selection *selection = tally->query.selection;
	if (selection->profile->condensed) {
		bound_elapsed(tally);
		return;
	}
	HW_AUTO_FREE uint64_t *covered_ns = hw_new_array(uint64_t, tally->rows.count);
	struct measurer measurer = {selection, tally->rows.count,
				    .list_of_slice = index->bucket_of_slice,
				    .stretch_ns = selection->profile->elapsed_ns / HW_PARTS + 1,
				    .covered_ns = covered_ns};
	HW_AUTO_FREE uint32_t *list_of_bucket = list_shared_rows(tally, index, &measurer.lists);
	find_streaks(&measurer, list_of_bucket);
	hw_work_in_parts(selection->slice_count, cover_stretch, add_stretch, &measurer);
	hw_interner_deinit(&measurer.lists);
	for (size_t id = 0; id < tally->rows.count; id++) {
		struct hw_tally_row *row = &tally->rows.at[id];
		double estimate_ns = row->span_ns > 0
					     ? row->lanes_ns * (double)covered_ns[id] / row->span_ns
					     : 0;
		row->elapsed_ns = HW_MIN(HW_MAX(estimate_ns, row->lane_max_ns),
					 (double)selection->profile->elapsed_ns);
	}
}
