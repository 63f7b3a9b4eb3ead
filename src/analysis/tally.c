#include "analysis/tally.h"

#include "base/clock.h"
#include "base/sort.h"

#include "analysis/groups.h"
#include <assert.h>

/** Each is HW_NONE or 0 unless the query groups by it. */
struct group {
	uint32_t thread_key, task_key, module, function, lock_key, region_key;
};

struct row_state {
	uint32_t lane;
	double lane_ns, span_ns, via_ns;
};

/** How much of the clock a row's slices have covered so far. */
struct cover {
	uint64_t ns, until;
};

/** What is needed only while the rows are being summed. */
struct summing {
	struct hw_tally *tally;
	const struct hw_selection *selection;
	uint32_t *bucket_of_slice;
	hw_ids rows;		 ///< Each bucket's rows, one bucket's after another's.
	struct hw_span *rows_of; ///< By bucket: its part of `rows`.
	HW_VEC(struct row_state) states;
	struct cover *covers;
};

struct hw_bucket hw_bucket_for(const struct hw_selection *selection, const struct hw_slice *slice)
{
	const struct hw_wait *wait =
		slice->wait == HW_NONE ? NULL : &selection->profile->waits.at[slice->wait];
	return (struct hw_bucket){.thread = slice->thread,
				  .task = selection->filters->splits_by_task ? slice->task
									     : HW_NONE,
				  .node = hw_selection_node(selection, slice),
				  .innermost = hw_selection_innermost(selection, slice),
				  .caught = wait ? wait->caught : HW_NONE,
				  .object = wait ? wait->object : HW_NONE,
				  .lock = hw_slice_lock(selection->profile, slice),
				  .region = hw_selection_region(selection, slice),
				  .in_system = slice->in_system,
				  .is_blocked = wait,
				  .is_join = wait && wait->joined != HW_NONE};
}

static uint32_t manner_of(const struct hw_profile *profile, const struct hw_slice *slice,
			  struct hw_map *manners)
{
	if (slice->wait == HW_NONE)
		return slice->in_system;
	const struct hw_wait *wait = &profile->waits.at[slice->wait];
	uint32_t flags = (slice->in_system ? 3U : 2U) | (wait->joined != HW_NONE ? 4U : 0);
	if (wait->caught == HW_NONE)
		return flags;
	uint8_t kind = profile->result.catches.at[wait->caught].kind;
	return flags + 8 * (hw_map_number(manners, hw_pair(kind, wait->object)) + 1);
}

static uint32_t lock_key(const struct hw_selection *selection, uint32_t lock)
{
	return lock == HW_NONE || selection->filters->expands_locks
		       ? lock
		       : selection->profile->locks.all.at[lock].family;
}

/** Finds slices' buckets. */
struct sorter {
	struct hw_tally *tally;
	struct hw_map manners, places, buckets;
	/** By node: the bucket of its last plain slice, which the next is likely to share. */
	struct recent {
		uint32_t thread, bucket;
	} * recent;
};

static uint32_t find_bucket(struct sorter *sorter, const struct hw_slice *slice)
{
	const struct hw_query *query = &sorter->tally->query;
	const struct hw_selection *selection = query->selection;
	const struct hw_profile *profile = selection->profile;
	struct hw_map *places = &sorter->places;
	uint32_t manner = manner_of(profile, slice, &sorter->manners);
	uint32_t place =
		hw_map_number(places, hw_pair(query->skips_stacks ? 0 : slice->node, manner));
	uint32_t lock = lock_key(selection, hw_slice_lock(profile, slice));
	if (lock != HW_NONE)
		place = hw_map_number(places, hw_pair(place | 1U << 30, lock));
	uint32_t region = hw_region_key(query, hw_selection_region(selection, slice));
	if (region != HW_NONE)
		place = hw_map_number(places, hw_pair(place | 1U << 29, region));
	if (selection->filters->splits_by_task && slice->task != HW_NONE)
		place = hw_map_number(
			places,
			~hw_pair(place, selection->filters->numbers_tasks
						? slice->task
						: profile->annotations.tasks.at[slice->task].node));
	uint32_t id = hw_map_number(&sorter->buckets, hw_pair(place, slice->thread));
	if (id == sorter->tally->buckets.count) {
		struct hw_bucket empty = hw_bucket_for(selection, slice);
		empty.region = region == HW_NONE ? HW_NONE : empty.region;
		hw_vec_push(&sorter->tally->buckets, empty);
	}
	return id;
}

static uint32_t bucket_of(struct sorter *sorter, const struct hw_slice *slice)
{
	if (!sorter->recent || slice->in_system || slice->wait != HW_NONE ||
	    slice->lock_wait != HW_NONE)
		return find_bucket(sorter, slice);
	struct recent *recent = &sorter->recent[slice->node];
	if (recent->thread != slice->thread + 1)
		*recent = (struct recent){slice->thread + 1, find_bucket(sorter, slice)};
	return recent->bucket;
}

static void fill_buckets(struct summing *summing)
{
	const struct hw_selection *selection = summing->selection;
	struct hw_tally *tally = summing->tally;
	enum { AHEAD = 16 };
	struct sorter sorter = {.tally = tally};
	if (!selection->filters->splits_by_task && !selection->regions.changes)
		sorter.recent = hw_new_array(struct recent, selection->profile->calls.nodes.count);
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (!hw_selection_has(selection, slice))
			continue;
		tally->wall_ns += slice->wall_ns;
		if (tally->query.skips_work && !hw_is_waiting(selection->profile, slice))
			continue;
		// A thread's tasks lie far apart among all, and would each be waited for.
		if (selection->is_cut && i + AHEAD < selection->slice_count &&
		    selection->kept.at[i + AHEAD].task != HW_NONE)
			__builtin_prefetch(&selection->profile->annotations.tasks
						    .at[selection->kept.at[i + AHEAD].task]
						    .node);
		uint32_t id = bucket_of(&sorter, slice);
		struct hw_bucket *bucket = &tally->buckets.at[id];
		bucket->times.wall_ns += slice->wall_ns;
		bucket->times.critical_ns += slice->critical_ns;
		if (slice->state == HW_HOLDING_UP)
			continue;
		if (summing->bucket_of_slice)
			summing->bucket_of_slice[i] = id;
		bucket->times.in_state_ns[slice->state] += slice->thread_ns;
		bucket->span_ns += (double)(slice->end - slice->begin);
		*(slice->state == HW_BLOCKED ? &bucket->times.waits : &bucket->times.samples) +=
			slice->is_first;
	}
	hw_map_deinit(&sorter.manners);
	hw_map_deinit(&sorter.places);
	hw_map_deinit(&sorter.buckets);
	free(sorter.recent);
}

static uint32_t group_of(struct hw_tally *tally, const struct hw_bucket *bucket)
{
	const struct hw_query *query = &tally->query;
	struct group group = {
		hw_thread_key(query, bucket->thread), hw_task_key(query, bucket->task), 0, 0, 0,
		hw_region_key(query, bucket->region)};
	if (query->group_by & 1U << HW_BY_LOCK)
		group.lock_key = lock_key(query->selection, bucket->lock);
	if (query->group_by & 1U << HW_BY_MODULE)
		group.module = hw_function_at(query->selection->profile, bucket->node)->module;
	if (query->group_by & 1U << HW_BY_FUNCTION)
		group.function = hw_selection_function(query->selection, bucket->node);
	return hw_intern_bytes(&tally->groups, &group, sizeof(group));
}

uint32_t hw_tally_thread_group(struct hw_tally *tally, uint32_t thread)
{
	return group_of(tally, &(struct hw_bucket){.thread = thread,
						   .task = HW_NONE,
						   .lock = HW_NONE,
						   .region = HW_NONE});
}

void hw_add_times(struct hw_times *sum, const struct hw_times *times)
{
	sum->wall_ns += times->wall_ns;
	sum->critical_ns += times->critical_ns;
	for (size_t state = 0; state < HW_COUNT(sum->in_state_ns); state++)
		sum->in_state_ns[state] += times->in_state_ns[state];
	sum->samples += times->samples;
	sum->waits += times->waits;
}

static void close_lane(struct hw_tally_row *row, struct row_state *state)
{
	if (state->lane == HW_NONE)
		return;
	row->lane_min_ns = row->lanes++ ? HW_MIN(row->lane_min_ns, state->lane_ns) : state->lane_ns;
	row->lane_max_ns = HW_MAX(row->lane_max_ns, state->lane_ns);
	state->lane_ns = 0;
}

/** Buckets come lane by lane, so a row has only one lane open. HW_NONE for a foreign key. */
static uint32_t count_for_row(struct summing *summing, uint32_t bucket_id, uint32_t key,
			      uint32_t group)
{
	struct hw_tally *tally = summing->tally;
	const struct hw_bucket *bucket = &tally->buckets.at[bucket_id];
	uint32_t id =
		hw_map_number(&tally->by_key_and_group, hw_pair(key & ~HW_FOREIGN_KEY, group));
	assert(id <= tally->rows.count && summing->states.count == tally->rows.count);
	if (id == tally->rows.count) {
		hw_vec_push(&tally->rows, (struct hw_tally_row){.key = key & ~HW_FOREIGN_KEY,
								.group = group,
								.bucket = bucket_id,
								.via_bucket = HW_NONE});
		hw_vec_push(&summing->states, (struct row_state){.lane = HW_NONE});
	}
	hw_add_times(&tally->rows.at[id].total, &bucket->times);
	if (key & HW_FOREIGN_KEY)
		return HW_NONE;
	struct row_state *state = &summing->states.at[id];
	uint32_t lane = summing->selection->profile->threads.at[bucket->thread].lane;
	if (state->lane != lane)
		close_lane(&tally->rows.at[id], state);
	state->lane = lane;
	state->lane_ns += hw_thread_ns(&bucket->times);
	state->span_ns += bucket->span_ns;
	tally->rows.at[id].lanes_ns += hw_thread_ns(&bucket->times);
	return id;
}

struct via_sums {
	struct hw_interner names;
	struct hw_map by_row_and_name;
	HW_VEC(double) ns;
};

static void count_as_own(struct summing *summing, struct via_sums *vias, uint32_t bucket_id,
			 uint32_t row_id)
{
	const struct hw_bucket *bucket = &summing->tally->buckets.at[bucket_id];
	struct hw_tally_row *row = &summing->tally->rows.at[row_id];
	hw_add_times(&row->self, &bucket->times);
	const char *via = hw_bucket_via(summing->selection, bucket);
	if (!via)
		return;
	uint32_t id = hw_map_number(&vias->by_row_and_name,
				    hw_pair(row_id, hw_intern(&vias->names, via)));
	hw_vec_extend(&vias->ns, (size_t)id + 1, 0);
	// A call that held the run up says more than one that idled for longer.
	vias->ns.at[id] += bucket->times.wall_ns + hw_thread_ns(&bucket->times) / 100;
	if (vias->ns.at[id] > summing->states.at[row_id].via_ns) {
		summing->states.at[row_id].via_ns = vias->ns.at[id];
		row->via_bucket = bucket_id;
	}
}

static void fill_rows(struct summing *summing, hw_keys_fn *keys_of, void *context)
{
	struct hw_tally *tally = summing->tally;
	HW_AUTO_FREE hw_keyed_ids by_lane = {0};
	for (uint32_t id = 0; id < tally->buckets.count; id++)
		hw_vec_push(&by_lane, (struct hw_keyed_id){summing->selection->profile->threads
								   .at[tally->buckets.at[id].thread]
								   .lane,
							   id});
	hw_sort_by_key(&by_lane);
	struct via_sums vias = {0};
	HW_AUTO_FREE hw_ids keys = {0};
	hw_vec_each(item, &by_lane) {
		keys.count = 0;
		uint32_t group = tally->buckets.at[item->id].group =
			group_of(tally, &tally->buckets.at[item->id]);
		bool is_own = keys_of(context, &tally->buckets.at[item->id], &keys);
		size_t first = summing->rows.count;
		hw_vec_each(key, &keys) {
			uint32_t row = count_for_row(summing, item->id, *key, group);
			if (row != HW_NONE)
				hw_vec_push(&summing->rows, row);
		}
		summing->rows_of[item->id] = (struct hw_span){first, summing->rows.count};
		if (is_own && summing->rows.count > first)
			count_as_own(summing, &vias, item->id, summing->rows.at[first]);
	}
	for (size_t id = 0; id < summing->states.count; id++)
		close_lane(&tally->rows.at[id], &summing->states.at[id]);
	hw_interner_deinit(&vias.names);
	hw_map_deinit(&vias.by_row_and_name);
	hw_vec_deinit(&vias.ns);
}

/** Leaves each bucket only the rows that several lanes share. */
static void keep_shared_rows(struct summing *summing)
{
	for (size_t id = 0; id < summing->tally->buckets.count; id++) {
		struct hw_span *part = &summing->rows_of[id];
		uint64_t end = part->begin;
		for (uint64_t i = part->begin; i < part->end; i++)
			if (summing->tally->rows.at[summing->rows.at[i]].lanes > 1)
				summing->rows.at[end++] = summing->rows.at[i];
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

static void find_streaks(const struct summing *summing, streaks *heap)
{
	uint64_t last_begin = 0;
	for (uint32_t i = 0; i < summing->selection->slice_count; i++) {
		if (summing->bucket_of_slice[i] == HW_NONE)
			continue;
		uint64_t begin = hw_selection_slice(summing->selection, i)->begin;
		if (!heap->count || begin < last_begin)
			hw_vec_push(heap, (struct streak){begin, i, i});
		hw_vec_last(heap)->end = i + 1;
		last_begin = begin;
	}
	for (size_t at = heap->count / 2; at-- > 0;)
		sink(heap, at);
}

static void cover_rows(struct summing *summing, uint32_t bucket, uint64_t begin, uint64_t end)
{
	struct hw_span part = summing->rows_of[bucket];
	struct cover *covers = summing->covers;
	const uint32_t *rows = summing->rows.at;
	for (uint64_t i = part.begin; i < part.end; i++) {
		struct cover *cover = &covers[rows[i]];
		uint64_t until = HW_MAX(end, cover->until);
		cover->ns += until - HW_MAX(begin, cover->until);
		cover->until = until;
	}
}

/** A row's elapsed time is its threads' time, less the share in which their slices overlap. */
static void measure_elapsed(struct summing *summing)
{
	const struct hw_selection *selection = summing->selection;
	if (!summing->rows.count || !summing->bucket_of_slice)
		return;
	keep_shared_rows(summing);
	HW_AUTO_FREE struct cover *covers = hw_new_array(struct cover, summing->states.count);
	summing->covers = covers;
	HW_AUTO_FREE streaks heap = {0};
	find_streaks(summing, &heap);
	while (heap.count) {
		struct streak *first = heap.at;
		cover_rows(summing, summing->bucket_of_slice[first->next], first->begin,
			   hw_selection_slice(selection, first->next)->end);
		do
			first->next++;
		while (first->next < first->end &&
		       summing->bucket_of_slice[first->next] == HW_NONE);
		if (first->next < first->end)
			first->begin = hw_selection_slice(selection, first->next)->begin;
		else
			*first = heap.at[--heap.count];
		if (first->next <
		    first->end) // It is wanted once the other streaks have had a turn.
			__builtin_prefetch(
				&summing->rows
					 .at[summing->rows_of[summing->bucket_of_slice[first->next]]
						     .begin]);
		sink(&heap, 0);
	}
	for (size_t id = 0; id < summing->tally->rows.count; id++) {
		struct hw_tally_row *row = &summing->tally->rows.at[id];
		const struct row_state *state = &summing->states.at[id];
		double estimate_ns =
			state->span_ns > 0 ? row->lanes_ns * (double)covers[id].ns / state->span_ns
					   : 0;
		row->elapsed_ns = HW_MIN(HW_MAX(estimate_ns, row->lane_max_ns),
					 (double)selection->profile->elapsed_ns);
	}
}

void hw_tally_init(struct hw_tally *tally, const struct hw_query *query, hw_keys_fn *keys_of,
		   void *context)
{
	*tally = (struct hw_tally){.query = *query};
	struct summing summing = {
		.tally = tally,
		.selection = query->selection,
		.bucket_of_slice =
			query->skips_elapsed ? NULL : hw_new_ids(query->selection->slice_count)};
	fill_buckets(&summing);
	summing.rows_of = hw_new_array(struct hw_span, tally->buckets.count);
	fill_rows(&summing, keys_of, context);
	measure_elapsed(&summing);
	free(summing.bucket_of_slice);
	free(summing.rows_of);
	hw_vec_deinit(&summing.rows);
	hw_vec_deinit(&summing.states);
}

void hw_tally_deinit(struct hw_tally *tally)
{
	hw_vec_deinit(&tally->buckets);
	hw_vec_deinit(&tally->rows);
	hw_map_deinit(&tally->by_key_and_group);
	hw_interner_deinit(&tally->groups);
}

uint32_t hw_tally_find(const struct hw_tally *tally, uint32_t key, uint32_t group)
{
	return hw_map_get(&tally->by_key_and_group, hw_pair(key, group));
}

const char *hw_bucket_object(const struct hw_selection *selection, const struct hw_bucket *bucket)
{
	const struct hw_locks *locks = &selection->profile->locks;
	if (bucket->lock == HW_NONE)
		return hw_result_text(&selection->profile->result, bucket->object);
	const struct hw_lock *lock = &locks->all.at[bucket->lock];
	return selection->filters->expands_locks ? lock->name
						 : locks->families.at[lock->family].name;
}

const char *hw_bucket_via(const struct hw_selection *selection, const struct hw_bucket *bucket)
{
	const struct hw_profile *profile = selection->profile;
	const struct hw_node *innermost = &profile->calls.nodes.at[bucket->innermost];
	bool looked_through = bucket->in_system && !selection->filters->system_frames &&
			      innermost->asker != HW_NONE;
	if (looked_through && innermost->import)
		return innermost->import;
	if (looked_through && innermost->via != HW_NONE)
		return selection->names[innermost->via];
	if (bucket->caught == HW_NONE || profile->result.catches.at[bucket->caught].call == HW_NONE)
		return NULL;
	return hw_result_text(&profile->result, profile->result.catches.at[bucket->caught].call);
}

/** Every bucket of a row agrees on whatever the table has a column for. */
static void set_names(const struct hw_selection *selection, const struct hw_bucket *bucket,
		      struct hw_table *table)
{
	const struct hw_profile *profile = selection->profile;
	hw_emit_thread(profile, bucket->thread, table);
	hw_emit_task(selection, bucket->task, table);
	hw_emit_region(profile, bucket->region, table);
	if (bucket->lock != HW_NONE)
		hw_table_set_text(table, HW_COLUMN_LOCK, hw_bucket_object(selection, bucket));
	hw_table_set_text(table, HW_COLUMN_FUNCTION,
			  selection->names[hw_selection_function(selection, bucket->node)]);
	hw_table_set_text(table, HW_COLUMN_MODULE, hw_module_at(profile, bucket->node)->name);
}

struct hw_row *hw_tally_emit(const struct hw_tally *tally, const struct hw_tally_row *row,
			     uint32_t parent, struct hw_table *table)
{
	const struct hw_selection *selection = tally->query.selection;
	struct hw_row *added = hw_table_add_row(table, parent);
	table->wall = tally->wall_ns / (double)HW_SECOND;
	set_names(selection, &tally->buckets.at[row->bucket], table);
	if (row->via_bucket != HW_NONE)
		hw_table_set_text(table, HW_COLUMN_VIA,
				  hw_bucket_via(selection, &tally->buckets.at[row->via_bucket]));
	hw_table_set_time(table, HW_COLUMN_WALL, row->total.wall_ns);
	hw_table_set_time(table, HW_COLUMN_WALL_SELF, row->self.wall_ns);
	hw_table_set_time(table, HW_COLUMN_CRITICAL, row->total.critical_ns);
	hw_table_set_time(table, HW_COLUMN_CRITICAL_SELF, row->self.critical_ns);
	if (!tally->query.skips_elapsed)
		hw_table_set_time(table, HW_COLUMN_ELAPSED, row->elapsed_ns);
	hw_table_set_number(table, HW_COLUMN_THREADS, row->lanes);
	if (row->lanes) {
		hw_table_set_time(table, HW_COLUMN_THREAD_MEAN, hw_thread_mean_ns(row));
		hw_table_set_time(table, HW_COLUMN_THREAD_MIN, row->lane_min_ns);
		hw_table_set_time(table, HW_COLUMN_THREAD_MAX, row->lane_max_ns);
		hw_table_set_time(table, HW_COLUMN_THREAD_DEV, hw_thread_dev_ns(row));
	}
	hw_table_set_time(table, HW_COLUMN_CPU, row->total.in_state_ns[HW_RUNNING]);
	hw_table_set_time(table, HW_COLUMN_CPU_SELF, row->self.in_state_ns[HW_RUNNING]);
	hw_table_set_time(table, HW_COLUMN_SPIN, row->total.in_state_ns[HW_SPINNING]);
	hw_table_set_time(table, HW_COLUMN_READY, row->total.in_state_ns[HW_READY]);
	hw_table_set_time(table, HW_COLUMN_WAIT, row->total.in_state_ns[HW_BLOCKED]);
	hw_table_set_number(table, HW_COLUMN_SAMPLES, (double)row->total.samples);
	hw_table_set_number(table, HW_COLUMN_WAIT_COUNT, (double)row->total.waits);
	return added;
}

struct hw_row *hw_tally_emit_or_zeros(const struct hw_tally *tally, const struct hw_tally_row *row,
				      uint32_t parent, struct hw_table *table)
{
	static const enum hw_column_id amounts[] = {
		HW_COLUMN_WALL,	 HW_COLUMN_WALL_SELF, HW_COLUMN_CPU,	HW_COLUMN_CPU_SELF,
		HW_COLUMN_READY, HW_COLUMN_WAIT,      HW_COLUMN_SAMPLES};
	if (row)
		return hw_tally_emit(tally, row, parent, table);
	struct hw_row *added = hw_table_add_row(table, parent);
	for (size_t i = 0; i < HW_COUNT(amounts); i++)
		hw_table_set_number(table, amounts[i], 0);
	return added;
}
