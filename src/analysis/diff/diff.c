#include "analysis/diff/diff.h"

#include "analysis/diff/renames.h"
#include "base/text/strings.h"

#include <math.h>

static void sort_out_builds(const struct hw_diff *diff, enum hw_side side,
			    struct hw_matching *matching)
{
	hw_vec_each(build, &diff->sides[side].builds) {
		bool is_same = false;
		hw_vec_each(other, &diff->sides[hw_other_side(side)].builds)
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
	struct hw_rename_clues clues[HW_SIDES];
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_table *table = matching.tables[side] = &diff->sides[side].table;
		bool *is_large = hw_arena_alloc(&arena, table->rows.count + 1),
		     *is_weighty = hw_arena_alloc(&arena, table->rows.count + 1),
		     *is_left_out = hw_arena_alloc(&arena, table->rows.count + 1);
		for (uint32_t row = 0; row < table->rows.count; row++) {
			double mean = hw_side_mean(&diff->sides[side], row);
			is_large[row] = mean >= diff->least;
			is_weighty[row] = mean >= diff->least / 2; // Its partner may be just over.
			// More waiting for work is no loss, and a launcher's timing is not the
			// program's.
			is_left_out[row] = hw_table_number(table, row, HW_COLUMN_IDLE) != 0 ||
					   hw_equal(hw_table_text(table, row, HW_COLUMN_FUNCTION),
						    HW_NO_RANK_NAME);
		}
		sort_out_builds(diff, side, &matching);
		matching.programs[side] = diff->sides[side].program;
		matching.is_large[side] = is_large;
		matching.is_left_out[side] = is_left_out;
		clues[side] = (struct hw_rename_clues){diff->sides[side].callers.at, is_weighty};
	}
	hw_add_naming_columns(&diff->terms, &matching.names);
	hw_match_rows(&matching, ret);
	HW_AUTO_FREE const char **new_names = diff->terms.view == &hw_functions_diff
						      ? hw_find_renames(&matching, ret, clues)
						      : NULL;
	if (new_names) {
		matching.new_names = new_names;
		hw_matches_deinit(ret);
		hw_match_rows(&matching, ret);
	}
	hw_vec_deinit(&matching.names);
	hw_vec_deinit(&matching.same_builds);
	hw_vec_deinit(&matching.rebuilds);
}

struct verdict {
	const struct hw_match *match;
	struct hw_evidence runs[HW_SIDES]; ///< Each side's mean.
	double values[HW_SIDES], margin;   ///< NAN where there is none.
	double effect;			   ///< The size of the change, over all instances.
	bool is_significant;
};

/** Of those rows, or with NULL of the whole run. */
static struct hw_evidence mean_evidence(const struct hw_diff *diff, enum hw_side side,
					const hw_ids *rows)
{
	struct hw_evidence sum = {0};
	hw_vec_each(run, &diff->sides[side].runs) {
		struct hw_evidence own =
			rows ? hw_joint_evidence(run, diff->terms.metric, rows) : run->whole;
		hw_evidence_add(&sum, &own);
	}
	return hw_evidence_over(sum, diff->sides[side].runs.count);
}

static double value_of(const struct hw_diff *diff, struct hw_evidence evidence)
{
	if (diff->terms.metric->noise != HW_INSTANCES_MEAN)
		return evidence.value;
	return evidence.count > 0 ? evidence.value / evidence.count : NAN;
}

/** A machine that was busy all through one series leaves no trace in its scatter. */
static double unseen_queueing(const struct hw_diff *diff, const struct hw_evidence runs[HW_SIDES])
{
	return diff->in_turn ? 0 : hw_extra_queueing(&runs[HW_OLD], &runs[HW_NEW]);
}

static void measure_scatter(const struct hw_diff *diff, struct hw_noise *noise,
			    struct verdict *verdict)
{
	hw_figures figures[HW_SIDES] = {0};
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		hw_vec_each(run, &diff->sides[side].runs)
			hw_vec_push(&figures[side],
				    value_of(diff, hw_joint_evidence(run, diff->terms.metric,
								     &verdict->match->rows[side])));
	struct hw_change change = hw_change_between(figures, diff->in_turn, noise);
	memcpy(verdict->values, change.means, sizeof(change.means));
	// A few runs can draw equal numbers of samples by chance, and so seem to have no noise.
	struct hw_evidence old = hw_evidence_over(verdict->runs[HW_OLD], figures[HW_OLD].count),
			   new = hw_evidence_over(verdict->runs[HW_NEW], figures[HW_NEW].count);
	double least = hw_sampling_margin(noise, &old, &new);
	verdict->margin = (change.margin < least ? least : change.margin) +
			  unseen_queueing(diff, verdict->runs);
	hw_vec_deinit(&figures[HW_OLD]);
	hw_vec_deinit(&figures[HW_NEW]);
}

static void judge(const struct hw_diff *diff, struct hw_noise *noise, struct verdict *verdict)
{
	const struct hw_evidence *runs = verdict->runs;
	if (diff->is_repeated) {
		measure_scatter(diff, noise, verdict);
	} else {
		for (enum hw_side side = 0; side < HW_SIDES; side++)
			verdict->values[side] = value_of(diff, runs[side]);
		verdict->margin = hw_noise_margin(noise, &runs[HW_OLD], &runs[HW_NEW]);
	}
	double size = fabs(verdict->values[HW_NEW] - verdict->values[HW_OLD]);
	if (isnan(size)) {
		verdict->margin = NAN;
		return;
	}
	bool is_mean = diff->terms.metric->noise == HW_INSTANCES_MEAN;
	verdict->effect = size * (is_mean ? HW_MIN(runs[HW_OLD].count, runs[HW_NEW].count) : 1);
	verdict->is_significant =
		verdict->effect > 0 && verdict->effect >= diff->least && !(size <= verdict->margin);
}

static void judge_whole(struct hw_diff *diff, double period)
{
	struct hw_whole *whole = &diff->whole;
	struct hw_evidence means[HW_SIDES];
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		means[side] = mean_evidence(diff, side, NULL);
		hw_vec_each(run, &diff->sides[side].runs)
			hw_vec_push(&whole->figures[side], run->whole.value);
	}
	struct hw_noise noise = {HW_SAMPLED, period, .tests = 1};
	struct hw_change *change = &whole->change;
	*change = hw_change_between(whole->figures, diff->in_turn, &noise);
	if (diff->is_repeated) {
		double queueing = unseen_queueing(diff, means);
		change->margin += queueing;
		change->low -= 100 * queueing / change->means[HW_OLD];
		change->low = change->low < -100 ? -100 : change->low;
		change->high += 100 * queueing / change->means[HW_OLD];
	} else { // With nothing better to go by, it is allowed what a row of its size is.
		change->margin = hw_noise_margin(&noise, &means[HW_OLD], &means[HW_NEW]);
	}
	double size = fabs(change->means[HW_NEW] - change->means[HW_OLD]);
	whole->is_significant = size >= diff->least && size > change->margin;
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
		describe(&diff->sides[side].table, &rows[side], *column, table);
	if (verdict->match->is_renamed)
		hw_table_set_text(table, HW_COLUMN_OLD_NAME,
				  hw_table_text(&diff->sides[HW_OLD].table, rows[HW_OLD].at[0],
						HW_COLUMN_FUNCTION));
	double old = verdict->values[HW_OLD], new = verdict->values[HW_NEW];
	set_known(table, HW_COLUMN_OLD, old);
	set_known(table, HW_COLUMN_NEW, new);
	set_known(table, HW_COLUMN_CHANGE, new - old);
	set_known(table, HW_COLUMN_PERCENT, old > 0 ? 100 * (new - old) / old : NAN);
	set_known(table, HW_COLUMN_NOISE, verdict->margin);
	hw_table_set_number(table, HW_COLUMN_SIGNIFICANT, verdict->is_significant);
	size_t summed = HW_MAX(rows[HW_OLD].count, rows[HW_NEW].count);
	set_known(table, HW_COLUMN_SUMMED, summed > 1 ? (double)summed : NAN);
	hw_table_set_number(table, HW_COLUMN_OLD_COUNT, round(verdict->runs[HW_OLD].count));
	hw_table_set_number(table, HW_COLUMN_NEW_COUNT, round(verdict->runs[HW_NEW].count));
}

/** Whether both runs of each pair began before either of the next. */
static bool were_made_in_turn(const struct hw_diff *diff)
{
	size_t count = diff->sides[HW_OLD].runs.count;
	const struct hw_diff_run *old = diff->sides[HW_OLD].runs.at,
				 *new = diff->sides[HW_NEW].runs.at;
	if (count < 2 || count != diff->sides[HW_NEW].runs.count)
		return false;
	for (size_t i = 1; i < count; i++)
		if (HW_MAX(old[i - 1].started_ns, new[i - 1].started_ns) >=
		    HW_MIN(old[i].started_ns, new[i].started_ns))
			return false;
	return true;
}

static double usual_least(const struct hw_diff *diff)
{
	double sum = 0;
	hw_vec_each(run, &diff->sides[HW_OLD].runs)
		sum += run->length;
	// One preemption can take about 10 ms. Repeated runs show that in their scatter.
	return HW_MAX(sum / (double)diff->sides[HW_OLD].runs.count / 100,
		      diff->is_repeated ? 0 : 0.010);
}

void hw_diff_compare(struct hw_diff *diff)
{
	const struct hw_diff_side *old = &diff->sides[HW_OLD], *new = &diff->sides[HW_NEW];
	diff->is_repeated = old->runs.count > 1 || new->runs.count > 1;
	diff->in_turn = were_made_in_turn(diff);
	if (isnan(diff->least))
		diff->least = usual_least(diff);
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		hw_vec_each(warning, &diff->sides[side].table.warnings)
			hw_table_warn(&diff->table, "%s", *warning);
	hw_cleanup(hw_matches_deinit) hw_matches matches = {0};
	find_matches(diff, &matches);
	struct hw_noise noise = {diff->terms.metric->noise,
				 .period = HW_MAX(old->period, new->period)};
	judge_whole(diff, noise.period);
	HW_AUTO_VEC(struct verdict) verdicts = {0};
	hw_vec_each(match, &matches) {
		struct verdict verdict = {
			match, .runs = {mean_evidence(diff, HW_OLD, &match->rows[HW_OLD]),
					mean_evidence(diff, HW_NEW, &match->rows[HW_NEW])}};
		double larger = HW_MAX(verdict.runs[HW_OLD].value, verdict.runs[HW_NEW].value);
		noise.tests += larger > 0 && larger >= diff->least; // No other can raise an alarm.
		if (larger > 0)
			hw_vec_push(&verdicts, verdict);
	}
	hw_vec_each(verdict, &verdicts)
		judge(diff, &noise, verdict);
	hw_vec_sort(&verdicts, compare_verdicts);
	hw_view_add_columns(&diff->terms.view->view, diff->terms.group_by, &(struct hw_filters){0},
			    &diff->table);
	hw_vec_each(verdict, &verdicts)
		add_row(diff, verdict);
}

void hw_diff_deinit(struct hw_diff *diff)
{
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		hw_side_deinit(&diff->sides[side]);
		hw_vec_deinit(&diff->whole.figures[side]);
	}
	hw_table_deinit(&diff->table);
}
