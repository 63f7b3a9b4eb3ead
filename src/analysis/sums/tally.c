#include "analysis/sums/tally.h"

#include "analysis/sums/elapsed.h"
#include "base/clock.h"
#include "base/sort.h"

#include <assert.h>
#include <math.h>

/** Each is HW_NONE or 0 unless the query groups by it. */
struct group {
	uint32_t thread_key, task_key, module, function, lock_key, region_key;
};

struct row_state {
	uint32_t lane;
	double lane_ns, via_ns;
};

/** What is needed only while the rows are being summed. */
struct summing {
	struct hw_tally *tally;
	const struct hw_selection *selection;
	struct hw_row_index index;
	HW_VEC(struct row_state) states;
	hw_ids last_rows; ///< By key. Its next bucket is likely to be in the same group.
};

static uint32_t group_of(struct hw_tally *tally, const struct hw_bucket *bucket)
{
	const struct hw_query *query = &tally->query;
	struct group group = {
		hw_thread_key(query, bucket->thread), hw_task_key(query, bucket->task), 0, 0, 0,
		hw_region_key(query, bucket->region)};
	if (query->group_by & 1U << HW_BY_LOCK)
		group.lock_key = hw_key_of_lock(query->selection, bucket->lock);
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

static void close_lane(struct hw_tally_row *row, struct row_state *state)
{
	if (state->lane == HW_NONE)
		return;
	row->lane_min_ns = row->lanes++ ? HW_MIN(row->lane_min_ns, state->lane_ns) : state->lane_ns;
	row->lane_max_ns = HW_MAX(row->lane_max_ns, state->lane_ns);
	state->lane_ns = 0;
}

static uint32_t row_for(struct summing *summing, uint32_t bucket, uint32_t key, uint32_t group)
{
	struct hw_tally *tally = summing->tally;
	hw_vec_extend(&summing->last_rows, (size_t)key + 1, 0xff);
	uint32_t *id = &summing->last_rows.at[key];
	if (*id == HW_NONE || tally->rows.at[*id].group != group)
		*id = hw_map_number(&tally->by_key_and_group, hw_pair(key, group));
	if (*id == tally->rows.count) {
		hw_vec_push(&tally->rows, (struct hw_tally_row){.key = key,
								.group = group,
								.bucket = bucket,
								.via_bucket = HW_NONE});
		hw_vec_push(&summing->states, (struct row_state){.lane = HW_NONE});
	}
	return *id;
}

/** Buckets come lane by lane, so a row has only one lane open. HW_NONE for a foreign key. */
static uint32_t count_for_row(struct summing *summing, uint32_t bucket_id, uint32_t key,
			      uint32_t group)
{
	struct hw_tally *tally = summing->tally;
	const struct hw_bucket *bucket = &tally->buckets.at[bucket_id];
	uint32_t id = row_for(summing, bucket_id, key & ~HW_FOREIGN_KEY, group);
	hw_add_times(&tally->rows.at[id].total, &bucket->times);
	if (key & HW_FOREIGN_KEY)
		return HW_NONE;
	assert(summing->states.at && id < summing->states.count);
	struct row_state *state = &summing->states.at[id];
	uint32_t lane = summing->selection->profile->threads.at[bucket->thread].lane;
	if (state->lane != lane)
		close_lane(&tally->rows.at[id], state);
	state->lane = lane;
	state->lane_ns += hw_thread_ns(&bucket->times);
	tally->rows.at[id].span_ns += bucket->span_ns;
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
	double most_ns = summing->states.at[row_id].via_ns;
	bool wins_tie = most_ns > 0 && vias->ns.at[id] == most_ns &&
			strcmp(via, hw_row_via(summing->tally, row)) < 0;
	if (vias->ns.at[id] > most_ns || wins_tie) {
		summing->states.at[row_id].via_ns = vias->ns.at[id];
		row->via_bucket = bucket_id;
	}
}

static void fill_rows(struct summing *summing, hw_keys_fn *keys_of, void *context)
{
	struct hw_tally *tally = summing->tally;
	const struct hw_thread *threads = summing->selection->profile->threads.at;
	HW_AUTO_FREE hw_keyed_ids by_lane = {0};
	for (uint32_t id = 0; id < tally->buckets.count; id++)
		hw_vec_push(&by_lane,
			    (struct hw_keyed_id){threads[tally->buckets.at[id].thread].lane, id});
	hw_sort_by_key(&by_lane);
	struct via_sums vias = {0};
	HW_AUTO_FREE hw_ids keys = {0};
	hw_vec_each(item, &by_lane) {
		keys.count = 0;
		uint32_t group = tally->buckets.at[item->id].group =
			group_of(tally, &tally->buckets.at[item->id]);
		bool is_own = keys_of(context, &tally->buckets.at[item->id], &keys);
		size_t first = summing->index.rows.count;
		hw_vec_each(key, &keys) {
			uint32_t row = count_for_row(summing, item->id, *key, group);
			if (row != HW_NONE)
				hw_vec_push(&summing->index.rows, row);
		}
		summing->index.rows_of[item->id] =
			(struct hw_span){first, summing->index.rows.count};
		if (is_own && summing->index.rows.count > first)
			count_as_own(summing, &vias, item->id, summing->index.rows.at[first]);
		if (tally->query.skips_elapsed) // Nothing else reads the index.
			summing->index.rows.count = 0;
	}
	for (size_t id = 0; id < summing->states.count; id++)
		close_lane(&tally->rows.at[id], &summing->states.at[id]);
	hw_interner_deinit(&vias.names);
	hw_map_deinit(&vias.by_row_and_name);
	hw_vec_deinit(&vias.ns);
}

void hw_tally_init(struct hw_tally *tally, const struct hw_query *query, hw_keys_fn *keys_of,
		   void *context)
{
	*tally = (struct hw_tally){.query = *query};
	struct summing summing = {
		.tally = tally,
		.selection = query->selection,
		.index.bucket_of_slice =
			query->skips_elapsed ? NULL : hw_new_ids(query->selection->slice_count)};
	tally->wall_ns = hw_fill_buckets(query, summing.index.bucket_of_slice, &tally->buckets);
	summing.index.rows_of = hw_new_array(struct hw_span, tally->buckets.count);
	fill_rows(&summing, keys_of, context);
	if (summing.index.rows.count && !query->skips_elapsed)
		hw_measure_elapsed(tally, &summing.index);
	free(summing.index.bucket_of_slice);
	free(summing.index.rows_of);
	hw_vec_deinit(&summing.index.rows);
	hw_vec_deinit(&summing.states);
	hw_vec_deinit(&summing.last_rows);
}

void hw_tally_deinit(struct hw_tally *tally)
{
	hw_vec_deinit(&tally->buckets);
	hw_vec_deinit(&tally->rows);
	hw_map_deinit(&tally->by_key_and_group);
	hw_interner_deinit(&tally->groups);
}

const struct hw_tally_row *hw_tally_find(const struct hw_tally *tally, uint32_t key, uint32_t group)
{
	uint32_t id = hw_map_get(&tally->by_key_and_group, hw_pair(key, group));
	return id == HW_NONE ? NULL : &tally->rows.at[id];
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
	hw_emit_function(selection, HW_COLUMN_FUNCTION,
			 hw_selection_function(selection, bucket->node), table);
	hw_table_set_text(table, HW_COLUMN_MODULE, hw_module_at(profile, bucket->node)->name);
}

void hw_tally_emit(const struct hw_tally *tally, const struct hw_tally_row *row, uint32_t parent,
		   struct hw_table *table)
{
	static const enum hw_column_id amounts[] = {
		HW_COLUMN_WALL,	      HW_COLUMN_WALL_SELF, HW_COLUMN_CPU,  HW_COLUMN_CPU_SELF,
		HW_COLUMN_CPU_KERNEL, HW_COLUMN_READY,	   HW_COLUMN_WAIT, HW_COLUMN_SAMPLES};
	hw_table_add_row(table, parent);
	if (!row) {
		for (size_t i = 0; i < HW_COUNT(amounts); i++)
			hw_table_set_number(table, amounts[i], 0);
		return;
	}
	table->wall = tally->wall_ns / (double)HW_SECOND;
	set_names(tally->query.selection, &tally->buckets.at[row->bucket], table);
	hw_table_set_text(table, HW_COLUMN_VIA, hw_row_via(tally, row));
	hw_table_set_time(table, HW_COLUMN_WALL, row->total.wall_ns);
	hw_table_set_time(table, HW_COLUMN_WALL_SELF, row->self.wall_ns);
	hw_table_set_time(table, HW_COLUMN_CRITICAL, row->total.critical_ns);
	hw_table_set_time(table, HW_COLUMN_CRITICAL_SELF, row->self.critical_ns);
	if (!tally->query.skips_elapsed && !isnan(row->elapsed_ns))
		// A sample's slice can reach beyond the selected time.
		hw_table_set_time(table, HW_COLUMN_ELAPSED,
				  HW_MIN(row->elapsed_ns, (double)tally->query.selection->time_ns));
	hw_table_set_number(table, HW_COLUMN_THREADS, row->lanes);
	if (row->lanes) {
		hw_table_set_time(table, HW_COLUMN_THREAD_MEAN, hw_thread_mean_ns(row));
		hw_table_set_time(table, HW_COLUMN_THREAD_MIN, row->lane_min_ns);
		hw_table_set_time(table, HW_COLUMN_THREAD_MAX, row->lane_max_ns);
		hw_table_set_time(table, HW_COLUMN_THREAD_DEV, hw_thread_dev_ns(row));
	}
	hw_table_set_time(table, HW_COLUMN_CPU, row->total.in_state_ns[HW_RUNNING]);
	hw_table_set_time(table, HW_COLUMN_CPU_SELF, row->self.in_state_ns[HW_RUNNING]);
	hw_table_set_time(table, HW_COLUMN_CPU_KERNEL, row->total.kernel_ns);
	hw_table_set_time(table, HW_COLUMN_SPIN, row->total.in_state_ns[HW_SPINNING]);
	hw_table_set_time(table, HW_COLUMN_READY, row->total.in_state_ns[HW_READY]);
	hw_table_set_time(table, HW_COLUMN_WAIT, row->total.in_state_ns[HW_BLOCKED]);
	hw_table_set_number(table, HW_COLUMN_SAMPLES, (double)row->total.samples);
	hw_table_set_number(table, HW_COLUMN_WAIT_COUNT, (double)row->total.waits);
}
