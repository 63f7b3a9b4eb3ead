#include "analysis/elapsed.h"

/** How much of the clock a row's slices have covered so far. */
struct cover {
	uint64_t ns, until;
};

/** Leaves each bucket only the rows that several lanes share. */
static void keep_shared_rows(const struct hw_tally *tally, struct hw_row_index *index)
{
	for (size_t id = 0; id < tally->buckets.count; id++) {
		struct hw_span *part = &index->rows_of[id];
		uint64_t end = part->begin;
		for (uint64_t i = part->begin; i < part->end; i++)
			if (tally->rows.at[index->rows.at[i]].lanes > 1)
				index->rows.at[end++] = index->rows.at[i];
		part->end = end;
	}
}

/** Slices that lie side by side and begin in order. */
struct streak {
	uint64_t begin; ///< Of the first that is left.
	uint32_t next, end;
};

typedef HW_VEC(struct streak) streaks;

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

static void find_streaks(const struct hw_selection *selection, const struct hw_row_index *index,
			 streaks *heap)
{
	uint64_t last_begin = 0;
	for (uint32_t i = 0; i < selection->slice_count; i++) {
		if (index->bucket_of_slice[i] == HW_NONE)
			continue;
		uint64_t begin = hw_selection_slice(selection, i)->begin;
		if (!heap->count || begin < last_begin)
			hw_vec_push(heap, (struct streak){begin, i, i});
		hw_vec_last(heap)->end = i + 1;
		last_begin = begin;
	}
	for (size_t at = heap->count / 2; at-- > 0;)
		sink(heap, at);
}

static void cover_rows(struct cover *covers, const struct hw_row_index *index, uint32_t bucket,
		       uint64_t begin, uint64_t end)
{
	struct hw_span part = index->rows_of[bucket];
	const uint32_t *rows = index->rows.at;
	for (uint64_t i = part.begin; i < part.end; i++) {
		struct cover *cover = &covers[rows[i]];
		uint64_t until = HW_MAX(end, cover->until);
		cover->ns += until - HW_MAX(begin, cover->until);
		cover->until = until;
	}
}

/** A row's elapsed time is its threads' time, less the share in which their slices overlap. */
void hw_measure_elapsed(struct hw_tally *tally, struct hw_row_index *index)
{
	const struct hw_selection *selection = tally->query.selection;
	keep_shared_rows(tally, index);
	HW_AUTO_FREE struct cover *covers = hw_new_array(struct cover, tally->rows.count);
	HW_AUTO_FREE streaks heap = {0};
	find_streaks(selection, index, &heap);
	while (heap.count) {
		struct streak *first = heap.at;
		cover_rows(covers, index, index->bucket_of_slice[first->next], first->begin,
			   hw_selection_slice(selection, first->next)->end);
		do
			first->next++;
		while (first->next < first->end && index->bucket_of_slice[first->next] == HW_NONE);
		if (first->next < first->end)
			first->begin = hw_selection_slice(selection, first->next)->begin;
		else
			*first = heap.at[--heap.count];
		// It is wanted once the other streaks have had a turn.
		if (first->next < first->end)
			__builtin_prefetch(
				&index->rows.at[index->rows_of[index->bucket_of_slice[first->next]]
							.begin]);
		sink(&heap, 0);
	}
	for (size_t id = 0; id < tally->rows.count; id++) {
		struct hw_tally_row *row = &tally->rows.at[id];
		double estimate_ns =
			row->span_ns > 0 ? row->lanes_ns * (double)covers[id].ns / row->span_ns : 0;
		row->elapsed_ns = HW_MIN(HW_MAX(estimate_ns, row->lane_max_ns),
					 (double)selection->profile->elapsed_ns);
	}
}
