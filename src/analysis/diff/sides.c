#include "analysis/diff/sides.h"

#include "analysis/diff/renames.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/text/strings.h"

#include <inttypes.h>

static struct hw_evidence sampled_evidence(const struct hw_table *table, size_t row,
					   enum hw_column_id column)
{
	double value = hw_table_number(table, row, column),
	       samples = hw_table_number(table, row, HW_COLUMN_SAMPLES);
	bool is_real_time = column == HW_COLUMN_WALL || column == HW_COLUMN_WALL_SELF;
	double ready = is_real_time ? hw_table_number(table, row, HW_COLUMN_READY) : 0;
	double awake = hw_table_number(table, row, HW_COLUMN_CPU) +
		       hw_table_number(table, row, HW_COLUMN_SPIN) + ready;
	double sampled = HW_MIN(value, awake); // Time spent blocked is measured.
	// Time that drew no sample, such as [kernel], is placed only to a tick of the kernel.
	double longest_tick = 0.010,
	       weight = samples > 0 ? awake / samples : HW_MIN(awake, longest_tick);
	return (struct hw_evidence){value, sampled,
				    .queued = ready > 0 ? sampled * ready / awake : 0,
				    .weight = weight};
}

static struct hw_evidence evidence_of(const struct hw_metric *metric, const struct hw_table *table,
				      size_t row)
{
	if (metric->noise == HW_SAMPLED)
		return sampled_evidence(table, row, metric->column);
	bool are_waits = metric->noise == HW_CHANCE_EVENTS;
	double sum = hw_table_number(table, row, are_waits ? HW_COLUMN_WAITED : HW_COLUMN_TOTAL),
	       count = hw_table_number(table, row,
				       are_waits ? HW_COLUMN_LOCK_WAITS : HW_COLUMN_COUNT_OF),
	       stddev = hw_table_number(table, row, HW_COLUMN_STDDEV);
	double whole = HW_MAX(count, 1); // A wait may be counted in another row, where it began.
	return (struct hw_evidence){sum, .count = count,
				    .squares = whole * stddev * stddev + sum * sum / whole};
}

struct hw_evidence hw_whole_evidence(const struct hw_selection *selection,
				     const struct hw_metric *metric)
{
	const struct hw_profile *profile = selection->profile;
	bool is_cpu = hw_metric_is_cpu(metric);
	struct hw_evidence whole = {0};
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (!hw_selection_has(selection, slice) || (is_cpu && slice->state != HW_RUNNING))
			continue;
		double seconds = (is_cpu ? slice->thread_ns : slice->wall_ns) / (double)HW_SECOND;
		whole.value += seconds;
		whole.sampled += hw_is_awake(slice->state) ? seconds : 0;
		whole.queued += slice->state == HW_READY ? seconds : 0;
	}
	if (!is_cpu && hw_filters_select_all(selection->filters))
		whole.value = hw_seconds(profile->elapsed_ns - profile->paused_ns);
	return whole;
}

static void add_cell_to_key(hw_buffer *key, const struct hw_table *table, size_t row,
			    enum hw_column_id column)
{
	if (hw_column_is_text(column)) {
		const char *text = hw_table_text(table, row, column);
		hw_buffer_add(key, text, strlen(text) + 1);
	} else {
		hw_buffer_add(key, &(double){hw_table_number(table, row, column)}, sizeof(double));
	}
}

static bool is_plain(enum hw_column_id column)
{
	return !hw_column_is_list(column) && hw_columns[column].type != HW_TYPE_CALLEES &&
	       hw_columns[column].type != HW_TYPE_METADATA;
}

static void copy_row(struct hw_table *to, const struct hw_table *from, size_t row)
{
	hw_table_add_row(to, HW_NONE);
	hw_vec_each(column, &to->columns) {
		struct hw_cell cell = hw_table_cell(from, row, *column);
		if (cell.is_set && hw_column_is_text(*column))
			hw_table_copy_text(to, *column, cell.text);
		else if (cell.is_set && is_plain(*column))
			hw_table_set_number(to, *column, cell.number);
	}
}

/** Such as a thread's id, which is another in each run. */
static void drop_differing_cells(struct hw_table *to, uint32_t kept, const struct hw_table *from,
				 size_t row)
{
	for (size_t slot = 0; slot < to->columns.count; slot++) {
		enum hw_column_id column = to->columns.at[slot];
		struct hw_cell *cell = &to->rows.at[kept].cells[slot];
		if (cell->is_set &&
		    (hw_column_is_text(column)
			     ? !hw_equal(cell->text, hw_table_text(from, row, column))
			     : cell->number != hw_table_number(from, row, column)))
			cell->is_set = false;
	}
}

void hw_side_add_table(struct hw_diff_side *side, const struct hw_diff_terms *terms,
		       const struct hw_table *table, const char *const *callers,
		       struct hw_diff_run run)
{
	for (size_t i = 0; !side->runs.count && i < table->columns.count; i++)
		hw_table_add_column(&side->table, table->columns.at[i]);
	HW_AUTO_FREE hw_column_ids names = {0};
	hw_add_naming_columns(terms, &names);
	static const enum hw_column_id more[] = {HW_COLUMN_MODULE, HW_COLUMN_FILE, HW_COLUMN_LINE,
						 HW_COLUMN_IDLE};
	for (size_t i = 0; i < HW_COUNT(more); i++)
		hw_vec_push(&names, more[i]);
	hw_cleanup(hw_interner_deinit) struct hw_interner seen = {0};
	HW_AUTO_FREE hw_ids namesakes = {0};
	HW_AUTO_FREE hw_buffer key = {0};
	for (size_t row = 0; row < table->rows.count; row++) {
		key.count = 0;
		hw_vec_each(column, &names)
			add_cell_to_key(&key, table, row, *column);
		// Rows of one run stay apart, however alike they are.
		uint32_t name = hw_intern_bytes(&seen, key.at, key.count);
		hw_vec_extend(&namesakes, name + 1, 0);
		hw_buffer_add_varint(&key, namesakes.at[name]++);
		uint32_t kept = hw_intern_bytes(&side->keys, key.at, key.count);
		if (kept < side->table.rows.count) {
			drop_differing_cells(&side->table, kept, table, row);
		} else {
			copy_row(&side->table, table, row);
			hw_vec_push(&side->callers,
				    callers ? hw_arena_strdup(&side->table.arena, callers[row])
					    : "");
		}
		hw_vec_extend(&run.rows, kept + 1, 0);
		run.rows.at[kept] = evidence_of(terms->metric, table, row);
	}
	hw_vec_push(&side->runs, run);
}

static void add_builds(struct hw_diff_side *side, const struct hw_profile *profile)
{
	struct hw_arena *arena = &side->table.arena;
	size_t earlier = side->builds.count;
	hw_vec_each(module, hw_stored_modules(profile)) {
		const char *path = hw_profile_text(profile, module->path),
			   *build_id = hw_profile_text(profile, module->build_id);
		HW_AUTO_FREE char *identity = *build_id ? hw_strdup(build_id)
							: hw_format("%" PRIu64 " %" PRIu64,
								    module->size, module->modified);
		bool has_path = false, is_known = false;
		for (size_t i = 0; i < earlier; i++) {
			bool is_there = hw_equal(side->builds.at[i].path, path);
			has_path |= is_there;
			is_known |= is_there && hw_equal(side->builds.at[i].identity, identity);
		}
		if (is_known)
			continue;
		if (has_path && *build_id)
			hw_table_warn(&side->table,
				      "%s was rebuilt between the runs of one result.", path);
		path = hw_arena_strdup(arena, path);
		hw_vec_push(&side->builds,
			    (struct hw_build){hw_base_name(path), hw_arena_strdup(arena, identity),
					      path});
	}
}

void hw_side_add_run(struct hw_diff_side *side, const struct hw_diff_terms *terms,
		     const struct hw_query *query)
{
	const struct hw_profile *profile = query->selection->profile;
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	hw_table_add_column(&table, HW_COLUMN_STDDEV);
	hw_view_build(terms->view->source, query, &table);
	for (size_t i = 0; !side->runs.count && i < table.warnings.count; i++)
		hw_table_warn(&side->table, "%s", table.warnings.at[i]);
	add_builds(side, profile);
	side->program = hw_arena_strdup(
		&side->table.arena, profile->processes.count ? profile->processes.at[0].name : "");
	side->period = HW_MAX(side->period, hw_seconds(profile->period_ns));
	HW_AUTO_FREE const char **callers = terms->view == &hw_functions_diff
						    ? hw_find_callers(query->selection, &table)
						    : NULL;
	hw_side_add_table(side, terms, &table, callers,
			  (struct hw_diff_run){
				  .started_ns = hw_profile_number(profile, HW_FACT_STARTED),
				  .elapsed = hw_seconds(profile->elapsed_ns),
				  .paused = hw_seconds(profile->paused_ns),
				  .cpu = hw_seconds(profile->cpu_total_ns),
				  .samples = (double)profile->sample_count,
				  .length = table.wall > 0 ? table.wall
							   : hw_seconds(profile->elapsed_ns -
									profile->paused_ns),
				  .whole = hw_whole_evidence(query->selection, terms->metric),
			  });
}

void hw_side_add_ending(struct hw_diff_side *side, const struct hw_profile *profile,
			const char *path)
{
	hw_vec_push(&side->endings,
		    (struct hw_run_ending){
			    .path = hw_arena_strdup(&side->table.arena, path),
			    .is_cut = hw_profile_is_truncated(profile) ||
				      hw_profile_has_dropped(profile, HW_DROPPED_REST),
			    .has_status = hw_profile_fact(profile, HW_FACT_EXIT_STATUS),
			    .status = hw_profile_number(profile, HW_FACT_EXIT_STATUS),
			    .crash_count = profile->crash_count,
		    });
}

struct hw_evidence hw_joint_evidence(const struct hw_diff_run *run, const struct hw_metric *metric,
				     const hw_ids *rows)
{
	struct hw_evidence joint = {0};
	hw_vec_each(row, rows) {
		if (*row >= run->rows.count)
			continue;
		const struct hw_evidence *own = &run->rows.at[*row];
		if (!metric->has_callees)
			hw_evidence_add(&joint, own);
		else if (own->value > joint.value) // One may call another, so no sum is right.
			joint = *own;
	}
	return joint;
}

double hw_side_mean(const struct hw_diff_side *side, uint32_t row)
{
	double sum = 0;
	hw_vec_each(run, &side->runs)
		sum += row < run->rows.count ? run->rows.at[row].value : 0;
	return sum / (double)side->runs.count;
}

void hw_side_deinit(struct hw_diff_side *side)
{
	hw_vec_each(run, &side->runs)
		hw_vec_deinit(&run->rows);
	hw_vec_deinit(&side->runs);
	hw_vec_deinit(&side->callers);
	hw_vec_deinit(&side->endings);
	hw_vec_deinit(&side->builds);
	hw_interner_deinit(&side->keys);
	hw_table_deinit(&side->table);
}
