#include "analysis/diff/diff.h"

#include "base/clock.h"
#include "base/text/strings.h"

#include <inttypes.h>
#include <math.h>

void hw_diff_add_run(struct hw_diff *diff, enum hw_side side, const struct hw_query *query)
{
	struct hw_diff_run *run = &diff->runs[side];
	const struct hw_profile *profile = run->profile = query->selection->profile;
	hw_table_add_column(&run->table, HW_COLUMN_STDDEV);
	hw_view_build(diff->view->source, query, &run->table);
	hw_vec_each(warning, &run->table.warnings)
		hw_table_warn(&diff->table, "%s", *warning);
	hw_vec_each(module, hw_stored_modules(profile)) {
		const char *id = hw_profile_text(profile, module->build_id);
		if (!*id)
			id = hw_arena_format(&run->table.arena, "%" PRIu64 " %" PRIu64,
					     module->size, module->modified);
		hw_vec_push(&run->builds,
			    (struct hw_build){hw_base_name(hw_profile_text(profile, module->path)),
					      id});
	}
	run->program = profile->processes.count ? profile->processes.at[0].name : "";
	run->period = hw_seconds(profile->period_ns);
	run->length = run->table.wall > 0 ? run->table.wall
					  : hw_seconds(profile->elapsed_ns - profile->paused_ns);
}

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

static struct hw_evidence evidence_of(const struct hw_diff *diff, enum hw_side side, size_t row)
{
	const struct hw_table *table = &diff->runs[side].table;
	if (diff->metric->noise == HW_SAMPLED)
		return sampled_evidence(table, row, diff->metric->column);
	bool are_waits = diff->metric->noise == HW_CHANCE_EVENTS;
	double sum = hw_table_number(table, row, are_waits ? HW_COLUMN_WAITED : HW_COLUMN_TOTAL),
	       count = hw_table_number(table, row,
				       are_waits ? HW_COLUMN_LOCK_WAITS : HW_COLUMN_COUNT_OF),
	       stddev = hw_table_number(table, row, HW_COLUMN_STDDEV);
	double whole = HW_MAX(count, 1); // A wait may be counted in another row, where it began.
	return (struct hw_evidence){sum, .count = count,
				    .squares = whole * stddev * stddev + sum * sum / whole};
}

static struct hw_evidence joint_evidence(const struct hw_diff *diff, enum hw_side side,
					 const struct hw_match *match)
{
	struct hw_evidence joint = {0};
	hw_vec_each(row, &match->rows[side]) {
		struct hw_evidence own = evidence_of(diff, side, *row);
		if (!diff->metric->has_callees)
			hw_evidence_add(&joint, &own);
		else if (own.value > joint.value) // One may call another, so no sum is right.
			joint = own;
	}
	return joint;
}

static void sort_out_builds(const struct hw_diff *diff, enum hw_side side,
			    struct hw_matching *matching)
{
	hw_vec_each(build, &diff->runs[side].builds) {
		bool is_same = false;
		hw_vec_each(other, &diff->runs[side == HW_OLD ? HW_NEW : HW_OLD].builds)
			is_same |= hw_equal(build->module, other->module) &&
				   hw_equal(build->identity, other->identity);
		hw_texts *list = is_same ? &matching->same_builds : &matching->rebuilds;
		hw_vec_push(list, build->module);
	}
}

static void find_matches(const struct hw_diff *diff, hw_matches *ret)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	struct hw_matching matching = {0};
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_table *table = matching.tables[side] = &diff->runs[side].table;
		bool *is_large = hw_arena_alloc(&arena, table->rows.count + 1),
		     *is_left_out = hw_arena_alloc(&arena, table->rows.count + 1);
		for (size_t row = 0; row < table->rows.count; row++) {
			is_large[row] = evidence_of(diff, side, row).value >= diff->least;
			// More waiting for work is no loss, and a launcher's timing is not the
			// program's.
			is_left_out[row] = hw_table_number(table, row, HW_COLUMN_IDLE) != 0 ||
					   hw_equal(hw_table_text(table, row, HW_COLUMN_FUNCTION),
						    HW_NO_RANK_NAME);
		}
		sort_out_builds(diff, side, &matching);
		matching.programs[side] = diff->runs[side].program;
		matching.is_large[side] = is_large;
		matching.is_left_out[side] = is_left_out;
	}
	for (const enum hw_column_id *name = diff->view->names; *name != HW_END_OF_COLUMNS; name++)
		hw_vec_push(&matching.names, *name);
	for (enum hw_group_key key = 0; key < HW_GROUP_KEY_COUNT; key++)
		if (diff->group_by & ~diff->view->source->own_keys & 1U << key)
			hw_vec_push(&matching.names, key == HW_BY_TASK ? HW_COLUMN_TASK_PATH
								       : hw_group_columns[key]);
	hw_match_rows(&matching, ret);
	hw_vec_deinit(&matching.names);
	hw_vec_deinit(&matching.same_builds);
	hw_vec_deinit(&matching.rebuilds);
}

struct verdict {
	const struct hw_match *match;
	struct hw_evidence runs[HW_SIDES];
	double values[HW_SIDES], margin; ///< NAN where there is none.
	double effect;			 ///< The size of the change, over all instances.
	bool is_significant;
};

static void judge(const struct hw_diff *diff, struct hw_noise *noise, struct verdict *verdict)
{
	const struct hw_evidence *runs = verdict->runs;
	bool is_mean = diff->metric->noise == HW_INSTANCES_MEAN;
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		verdict->values[side] = !is_mean	       ? runs[side].value
					: runs[side].count > 0 ? runs[side].value / runs[side].count
							       : NAN;
	double size = fabs(verdict->values[HW_NEW] - verdict->values[HW_OLD]);
	verdict->margin = isnan(size) ? NAN : hw_noise_margin(noise, &runs[HW_OLD], &runs[HW_NEW]);
	verdict->effect =
		isnan(size) ? 0
			    : size * (is_mean ? HW_MIN(runs[HW_OLD].count, runs[HW_NEW].count) : 1);
	verdict->is_significant =
		verdict->effect > 0 && verdict->effect >= diff->least && !(size <= verdict->margin);
}

static int compare_verdicts(const void *first, const void *second)
{
	const struct verdict *a = first, *b = second;
	if (a->is_significant != b->is_significant)
		return HW_COMPARE(b->is_significant, a->is_significant);
	return a->effect != b->effect ? HW_COMPARE(b->effect, a->effect)
				      : HW_COMPARE(a->match, b->match);
}

/** Sets a cell to what the rows have in common. */
static void describe(const struct hw_table *from, const hw_ids *rows, enum hw_column_id column,
		     struct hw_table *table)
{
	struct hw_cell first = hw_table_cell(from, rows->at[0], column);
	bool is_text = hw_column_is_text(column), is_common = true;
	hw_vec_each(row, rows)
		is_common &= is_text ? hw_equal(hw_table_text(from, *row, column),
						hw_table_text(from, rows->at[0], column))
				     : hw_table_number(from, *row, column) ==
					       hw_table_number(from, rows->at[0], column);
	if (!first.is_set ||
	    (!is_common && (!is_text || column == HW_COLUMN_FILE || column == HW_COLUMN_MODULE ||
			    column == HW_COLUMN_KIND)))
		return;
	if (!is_text) {
		hw_table_set_number(table, column, first.number);
	} else if (is_common) {
		hw_table_set_text(table, column, first.text);
	} else {
		HW_AUTO_FREE char *stable = hw_stable_name(first.text);
		hw_table_copy_text(table, column, stable);
	}
}

static void set_known(struct hw_table *table, enum hw_column_id column, double number)
{
	if (isfinite(number))
		hw_table_set_number(table, column, number);
}

static void add_row(struct hw_diff *diff, const struct verdict *verdict)
{
	struct hw_table *table = &diff->table;
	const hw_ids *rows = verdict->match->rows;
	enum hw_side side = rows[HW_NEW].count ? HW_NEW : HW_OLD;
	hw_table_add_row(table, HW_NONE)->is_minor =
		HW_MAX(verdict->runs[HW_OLD].value, verdict->runs[HW_NEW].value) < diff->least;
	hw_vec_each(column, &table->columns)
		describe(&diff->runs[side].table, &rows[side], *column, table);
	double old = verdict->values[HW_OLD], new = verdict->values[HW_NEW];
	set_known(table, HW_COLUMN_OLD, old);
	set_known(table, HW_COLUMN_NEW, new);
	set_known(table, HW_COLUMN_CHANGE, new - old);
	set_known(table, HW_COLUMN_PERCENT, old > 0 ? 100 * (new - old) / old : NAN);
	set_known(table, HW_COLUMN_NOISE, verdict->margin);
	hw_table_set_number(table, HW_COLUMN_SIGNIFICANT, verdict->is_significant);
	size_t summed = HW_MAX(rows[HW_OLD].count, rows[HW_NEW].count);
	set_known(table, HW_COLUMN_SUMMED, summed > 1 ? (double)summed : NAN);
	hw_table_set_number(table, HW_COLUMN_OLD_COUNT, verdict->runs[HW_OLD].count);
	hw_table_set_number(table, HW_COLUMN_NEW_COUNT, verdict->runs[HW_NEW].count);
}

void hw_diff_compare(struct hw_diff *diff)
{
	if (isnan(diff->least)) // One preemption can take about 10 ms.
		diff->least = HW_MAX(diff->runs[HW_OLD].length / 100, 0.010);
	hw_cleanup(hw_matches_deinit) hw_matches matches = {0};
	find_matches(diff, &matches);
	struct hw_noise noise = {diff->metric->noise, .period = HW_MAX(diff->runs[HW_OLD].period,
								       diff->runs[HW_NEW].period)};
	HW_AUTO_VEC(struct verdict) verdicts = {0};
	hw_vec_each(match, &matches) {
		struct verdict verdict = {match, .runs = {joint_evidence(diff, HW_OLD, match),
							  joint_evidence(diff, HW_NEW, match)}};
		double larger = HW_MAX(verdict.runs[HW_OLD].value, verdict.runs[HW_NEW].value);
		noise.tests += larger > 0 && larger >= diff->least; // No other can raise an alarm.
		if (larger > 0)
			hw_vec_push(&verdicts, verdict);
	}
	hw_vec_each(verdict, &verdicts)
		judge(diff, &noise, verdict);
	hw_vec_sort(&verdicts, compare_verdicts);
	hw_view_add_columns(&diff->view->view, diff->group_by, &(struct hw_filters){0},
			    &diff->table);
	hw_vec_each(verdict, &verdicts)
		add_row(diff, verdict);
}

bool hw_diff_exceeds(const struct hw_diff *diff, size_t row, double percent)
{
	const struct hw_table *table = &diff->table;
	return hw_table_number(table, row, HW_COLUMN_SIGNIFICANT) != 0 &&
	       hw_table_number(table, row, HW_COLUMN_CHANGE) >
		       hw_table_number(table, row, HW_COLUMN_OLD) * percent / 100;
}

void hw_diff_deinit(struct hw_diff *diff)
{
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		hw_table_deinit(&diff->runs[side].table);
		hw_vec_deinit(&diff->runs[side].builds);
	}
	hw_table_deinit(&diff->table);
}
