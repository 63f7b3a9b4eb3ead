#include "analysis/footnotes.h"

#include "analysis/summary/rank_findings.h"
#include "analysis/summary/spin_findings.h"
#include "analysis/sums/subquery.h"
#include "analysis/view_list.h"
#include "analysis/views/region_sums.h"
#include "analysis/views/waits.h"
#include "base/clock.h"
#include "base/text/names.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"

enum { MOST_LISTED = 3, LONGEST_NAME = 48 };

struct writer {
	struct hw_query query; ///< With no groups.
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	const struct hw_table *table;
	struct hw_arena *arena;
	hw_texts *notes;
};

#define NOTE(writer, ...) \
	hw_vec_push((writer)->notes, hw_arena_format((writer)->arena, __VA_ARGS__))

static const char *brief(struct writer *writer, const char *name)
{
	HW_AUTO_FREE hw_buffer text = {0};
	hw_add_brief_name(&text, name,
			  writer->selection->filters->full_names ? SIZE_MAX : LONGEST_NAME);
	return hw_arena_strdup(writer->arena, hw_buffer_text(&text));
}

static double column_ns(const struct hw_table *table, enum hw_column_id column)
{
	double seconds = 0;
	for (size_t row = 0; row < table->rows.count; row++)
		seconds += hw_table_number(table, row, column);
	return seconds * (double)HW_SECOND;
}

static void add_totals(struct writer *writer, const enum hw_column_id *columns)
{
	HW_AUTO_FREE hw_buffer text = {0};
	for (; *columns != HW_END_OF_COLUMNS; columns++) {
		double ns = column_ns(writer->table, *columns);
		if (ns > 0)
			hw_buffer_printf(&text, "%s%s %s", text.count ? ", " : "",
					 hw_columns[*columns].name, hw_duration_ns(ns).text);
	}
	if (text.count && writer->table->rows.count > 1)
		NOTE(writer, "In all: %s.", hw_buffer_text(&text));
}

/** The one function that --function names, or HW_NONE. */
static uint32_t asked_function(const struct hw_selection *selection)
{
	uint32_t found = HW_NONE;
	for (uint32_t id = 0; id < selection->profile->calls.functions.count; id++) {
		if (!selection->is_asked_for[id])
			continue;
		if (found != HW_NONE && found != selection->shown_as[id])
			return HW_NONE;
		found = selection->shown_as[id];
	}
	return found;
}

static void on_function(struct writer *writer)
{
	uint32_t function = asked_function(writer->selection);
	if (function == HW_NONE)
		return;
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	free(hw_tally_functions(&tally, &writer->query));
	const struct hw_tally_row *row = hw_tally_find(&tally, function, 0);
	if (!row)
		return;
	HW_AUTO_FREE char *times = hw_describe_real_time(row);
	NOTE(writer, "%s has %s.", brief(writer, writer->selection->names[function]), times);
	if (tally.wall_ns - row->total.wall_ns > tally.wall_ns / 100)
		NOTE(writer,
		     "Another %s is in the kernel or blocked, and counts as its callers' own.",
		     hw_duration_ns(tally.wall_ns - row->total.wall_ns).text);
}

static void on_flat_profile(struct writer *writer)
{
	const struct hw_table *table = writer->table;
	for (size_t row = 0; row < table->rows.count; row++)
		if (hw_table_number(table, row, HW_COLUMN_WALL_SELF) >= HW_FLAT * table->wall)
			return;
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	free(hw_tally_functions(&tally, &writer->query));
	const struct hw_tally_row *top = NULL;
	hw_vec_each(row, &tally.rows)
		top = !top || row->self.wall_ns > top->self.wall_ns ? row : top;
	if (top)
		NOTE(writer, "The most that a function takes by itself is %s (%s), in %s.",
		     hw_duration_ns(top->self.wall_ns).text,
		     hw_percent(top->self.wall_ns, tally.wall_ns).text,
		     brief(writer, writer->selection->names[top->key]));
}

static void on_time_alone(struct writer *writer, uint32_t function)
{
	hw_cleanup(hw_subquery_deinit) struct hw_subquery alone;
	hw_subquery_init_alone(&alone, &writer->query);
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	free(hw_tally_functions(&tally, &alone.query));
	const struct hw_tally_row *row = hw_tally_find(&tally, function, 0);
	if (!row || row->total.wall_ns <= 0)
		return;
	HW_AUTO_FREE char *times = hw_describe_real_time(row);
	NOTE(writer, "While no other thread works, it has %s.", times);
}

static void on_sharing(struct writer *writer)
{
	uint32_t function = asked_function(writer->selection);
	if (function == HW_NONE)
		return;
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	free(hw_tally_functions(&tally, &writer->query));
	HW_AUTO_FREE struct hw_peers *all = hw_find_peers(&tally);
	const struct hw_peers *peers = &all[function];
	if (peers->count < 2)
		return;
	NOTE(writer, "One thread spends %s in %s, against a mean of %s for the %u that share it.",
	     hw_duration_ns(peers->max_ns).text, brief(writer, writer->selection->names[function]),
	     hw_duration_ns(peers->mean_ns).text, peers->count);
	if (!writer->selection->filters->by_working && !writer->profile->rank_count)
		on_time_alone(writer, function);
}

static void on_threads(struct writer *writer)
{
	const struct hw_selection *selection = writer->selection;
	add_totals(writer,
		   HW_COLUMN_LIST(HW_COLUMN_CPU, HW_COLUMN_SPIN, HW_COLUMN_READY, HW_COLUMN_WAIT));
	double working_ns = 0;
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (slice->state == HW_READY && slice->wall_ns > 0 &&
		    hw_selection_has(selection, slice))
			working_ns += slice->thread_ns;
	}
	if (hw_durations_differ(working_ns, column_ns(writer->table, HW_COLUMN_READY)))
		NOTE(writer, "%s of ready is of threads that have work to do.",
		     hw_duration_ns(working_ns).text);
}

/** A call that waits for several files or locks has a row for each. */
static void on_split_waits(struct writer *writer)
{
	const struct hw_selection *selection = writer->selection;
	const struct hw_table *table = writer->table;
	hw_cleanup(hw_tally_deinit) struct hw_tally sites;
	free(hw_tally_waits(&sites, &writer->query, false));
	hw_vec_each(site, &sites.rows) {
		bool needs_note = site->total.wall_ns > 0 &&
				  site->total.wall_ns >= HW_WORTH_SAYING * sites.wall_ns;
		for (size_t row = 0; needs_note && row < table->rows.count; row++)
			needs_note = hw_durations_differ(
				site->total.wall_ns,
				hw_table_number(table, row, HW_COLUMN_WALL) * (double)HW_SECOND);
		const struct hw_bucket *bucket = &sites.buckets.at[site->bucket];
		const char *via = hw_bucket_via(selection, bucket);
		if (needs_note)
			NOTE(writer, "The rows of one call%s%s in %s add up to a wall of %s.",
			     via ? " of " : "", via ? brief(writer, via) : "",
			     brief(writer, hw_selection_name(selection, bucket->node)),
			     hw_duration_ns(site->total.wall_ns).text);
	}
}

static void on_waits(struct writer *writer)
{
	add_totals(writer, HW_COLUMN_LIST(HW_COLUMN_WALL, HW_COLUMN_WAIT, HW_COLUMN_SPIN));
	double spin_ns = column_ns(writer->table, HW_COLUMN_SPIN),
	       idle_ns = spin_ns > 0 ? hw_idle_spin_ns(writer->selection) : 0;
	if (idle_ns > 0 && hw_durations_differ(idle_ns, spin_ns))
		NOTE(writer, "%s of spin is for work to come, and not for a lock or another rank.",
		     hw_duration_ns(idle_ns).text);
	if (hw_can_blame_ranks(writer->selection))
		NOTE(writer, "Waiting for ranks that work costs %s.",
		     hw_duration_ns(hw_cost_of_rank_ns(writer->selection, HW_NONE)).text);
}

static void on_locks(struct writer *writer)
{
	if (writer->selection->filters->locks.count)
		add_totals(writer, HW_COLUMN_LIST(HW_COLUMN_WAITED, HW_COLUMN_LOCK_CRITICAL));
}

static void on_rank(struct writer *writer)
{
	struct hw_filters filters = *writer->selection->filters;
	uint32_t rank = HW_NONE;
	for (uint32_t thread = 0; filters.ranks.count && thread < writer->profile->threads.count;
	     thread++) {
		if (!writer->selection->has_thread[thread])
			continue;
		if (rank != HW_NONE && rank != hw_rank_of(writer->profile, thread))
			return;
		rank = hw_rank_of(writer->profile, thread);
	}
	filters.ranks.count = 0;
	if (rank == HW_NONE || !hw_filters_select_only_time(&filters))
		return;
	hw_cleanup(hw_subquery_deinit) struct hw_subquery job;
	hw_subquery_init(&job, &writer->query, &filters);
	double ns = hw_cost_of_rank_ns(&job.selection, rank);
	if (ns > 0)
		NOTE(writer, "The others wait for rank %u, which costs %s.", rank,
		     hw_duration_ns(ns).text);
}

static void describe_region(struct writer *writer, const struct hw_region_row *row)
{
	const struct hw_annotations *all = &writer->profile->annotations;
	const struct hw_region *region = &all->regions.at[row->first->region];
	const char *name = brief(writer, region->name);
	size_t count = hw_durations_count(&row->durations);
	if (row->barrier_wait_ns > 0)
		NOTE(writer, "Threads wait %s for the last of them, in %s instance%s of %s.",
		     hw_duration_ns(row->barrier_wait_ns).text, hw_grouped(count).text,
		     hw_plural(count), name);
	double excess_ns = 0;
	const struct hw_region_instance *worst = hw_worst_outlier(all, row, &excess_ns);
	if (worst)
		NOTE(writer, "%s loses %s to outliers. Instance %u takes %s, against a usual %s.",
		     name, hw_duration_ns(hw_per_rank(writer->profile, excess_ns)).text,
		     worst->number, hw_duration_ns((double)(worst->end - worst->begin)).text,
		     hw_duration_ns((double)region->usual_ns).text);
}

/** Under --instance too it is about all instances, which that one is to be compared with. */
static void on_regions(struct writer *writer)
{
	struct hw_filters filters = *writer->selection->filters;
	if (!filters.regions.count)
		return;
	filters.instance = filters.tasks.count ? filters.instance : 0;
	hw_cleanup(hw_subquery_deinit) struct hw_subquery whole;
	hw_subquery_init(&whole, &writer->query, &filters);
	hw_cleanup(hw_region_rows_deinit) hw_region_rows rows = {0};
	hw_sum_regions(&whole.query, &rows);
	for (size_t i = 0; i < HW_MIN(rows.count, MOST_LISTED); i++)
		describe_region(writer, &rows.at[i]);
}

static void on_path(struct writer *writer)
{
	const struct hw_selection *selection = writer->selection;
	const struct hw_profile *profile = writer->profile;
	HW_AUTO_FREE double *by_pool = hw_new_array(double, profile->pools.count);
	double wall_ns = 0;
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (!hw_selection_has(selection, slice))
			continue;
		by_pool[profile->threads.at[slice->thread].pool] += slice->critical_ns;
		wall_ns += slice->wall_ns;
	}
	HW_AUTO_FREE hw_keyed_ids ranking = {0};
	for (uint32_t pool = 0; pool < profile->pools.count; pool++)
		if (by_pool[pool] > wall_ns / 100)
			hw_vec_push(&ranking, (struct hw_keyed_id){~(uint64_t)by_pool[pool], pool});
	hw_sort_by_key(&ranking);
	HW_AUTO_FREE const char **names = hw_name_wakers(profile);
	HW_AUTO_FREE hw_buffer text = {0};
	for (size_t i = 0; i < HW_MIN(ranking.count, MOST_LISTED); i++)
		hw_buffer_printf(&text, "%s%s %s", i ? ", " : "",
				 brief(writer, names[ranking.at[i].id]),
				 hw_duration_ns(by_pool[ranking.at[i].id]).text);
	if (text.count && profile->pools.count > 1)
		NOTE(writer, "The path by thread: %s.", hw_buffer_text(&text));
}

void hw_add_footnotes(const struct hw_view *view, const struct hw_query *query,
		      const struct hw_table *table, struct hw_arena *arena, hw_texts *ret)
{
	static const struct {
		const struct hw_view *view;
		void (*add)(struct writer *writer);
	} notes[] = {
		{&hw_functions_view, on_regions},  {&hw_functions_view, on_rank},
		{&hw_tree_view, on_function},	   {&hw_tree_view, on_flat_profile},
		{&hw_callers_view, on_function},   {&hw_threads_view, on_threads},
		{&hw_threads_view, on_sharing},	   {&hw_waits_view, on_waits},
		{&hw_waits_view, on_split_waits},  {&hw_locks_view, on_locks},
		{&hw_critical_path_view, on_path},
	};
	struct writer writer = {*query, query->selection, query->selection->profile, table, arena,
				ret};
	writer.query.group_by = 0;
	writer.query.skips_elapsed = true;
	for (size_t i = 0; table->rows.count && i < HW_COUNT(notes); i++)
		if (notes[i].view == view)
			notes[i].add(&writer);
}
