#include "report/diff.h"

#include "analysis/view_list.h"
#include "base/clock.h"
#include "base/text/strings.h"
#include "profile/model/cores.h"
#include "report/diff_verdict.h"
#include "report/grid.h"
#include "report/run.h"
#include "report/text.h"

#include <math.h>

enum { USUAL_CHANGES = 25, USUAL_OTHERS = 8 };

static const char *const side_names[] = {[HW_OLD] = "old", [HW_NEW] = "new"};

static void warn_if_texts_differ(struct hw_diff *diff, enum hw_fact_key key, const char *what)
{
	const char *old = hw_profile_fact_text(diff->sides[HW_OLD].profile, key),
		   *new = hw_profile_fact_text(diff->sides[HW_NEW].profile, key);
	if (!hw_equal(old, new))
		hw_table_warn(&diff->table, "The runs had different %s: %s, then %s.", what, old,
			      new);
}

static void warn_if_numbers_differ(struct hw_diff *diff, enum hw_fact_key key, const char *what)
{
	uint64_t old = hw_profile_number(diff->sides[HW_OLD].profile, key),
		 new = hw_profile_number(diff->sides[HW_NEW].profile, key);
	if (old != new)
		hw_table_warn(&diff->table, "The runs had different %s: %s, then %s.", what,
			      hw_grouped(old).text, hw_grouped(new).text);
}

/** Of the time that threads could have run. */
static double queueing_share(const struct hw_profile *profile)
{
	double ready_ns = 0, awake_ns = 0;
	for (size_t i = 0; i < hw_slices_count(&profile->slices); i++) {
		const struct hw_slice *slice = hw_slices_get(&profile->slices, i);
		ready_ns += slice->state == HW_READY ? slice->thread_ns : 0;
		awake_ns += hw_is_awake(slice->state) ? slice->thread_ns : 0;
	}
	return awake_ns > 0.1 * (double)HW_SECOND ? ready_ns / awake_ns : NAN;
}

static void warn_if_quotas_differ(struct hw_diff *diff)
{
	const struct hw_profile *old = diff->sides[HW_OLD].profile,
				*new = diff->sides[HW_NEW].profile;
	if ((hw_is_held_by_quota(old) || hw_is_held_by_quota(new)) &&
	    hw_usable_cores(old) != hw_usable_cores(new))
		hw_table_warn(
			&diff->table,
			"The runs had different CPU quotas, which left them %g cores, then %g.",
			hw_usable_cores(old), hw_usable_cores(new));
}

void hw_warn_of_unlike_runs(struct hw_diff *diff)
{
	warn_if_numbers_differ(diff, HW_FACT_EXIT_STATUS, "exit statuses");
	warn_if_texts_differ(diff, HW_FACT_HOST, "hosts");
	warn_if_numbers_differ(diff, HW_FACT_CPUS, "numbers of CPUs");
	warn_if_quotas_differ(diff);
	warn_if_texts_differ(diff, HW_FACT_ENGINE, "engines");
	double old = queueing_share(diff->sides[HW_OLD].profile),
	       new = queueing_share(diff->sides[HW_NEW].profile);
	if (fabs(new - old) > 0.05 && !hw_metric_is_cpu(diff->terms.metric) && !diff->in_turn)
		hw_table_warn(&diff->table,
			      "Threads queued for a CPU for %.0f%% of their working time in the "
			      "old run, and %.0f%% in the new. If the machine was busy, record "
			      "again, or compare functions with --metric cpu_self.",
			      100 * old, 100 * new);
}

void hw_print_diff_warnings(const struct hw_diff *diff, const struct hw_terminal *terminal)
{
	enum { MOST_SHOWN = 3 };
	hw_vec_each(warning, &diff->table.warnings)
		hw_print_wrapped(terminal, HW_YELLOW, "Warning: ", "%s", *warning);
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		HW_AUTO_FREE char *lead = hw_format("Warning (%s): ", side_names[side]);
		hw_print_first_warnings(hw_profile_warnings(diff->sides[side].profile), MOST_SHOWN,
					lead, "`hotwait report` lists them", terminal);
	}
}

static char *format_cell(const struct hw_table *table, size_t row, enum hw_column_id column)
{
	struct hw_cell cell = hw_table_cell(table, row, column);
	bool is_gone = hw_table_number(table, row, HW_COLUMN_NEW) == 0;
	if (column == HW_COLUMN_PERCENT && (is_gone || !cell.is_set))
		return hw_strdup(is_gone ? "gone" : "new");
	if (column == HW_COLUMN_PERCENT)
		return hw_format("%+.*f%%", fabs(cell.number) < 9.95, cell.number);
	if (column == HW_COLUMN_CHANGE && cell.is_set && cell.number != 0)
		return hw_format("%c%s", cell.number < 0 ? '-' : '+',
				 hw_duration(fabs(cell.number)).text);
	return hw_format_cell(column, cell);
}

static void choose_columns(const struct hw_diff *diff, const struct hw_report *report,
			   hw_column_ids *ret, size_t *ret_needed)
{
	struct hw_table chosen = {0};
	hw_vec_each(column, &report->columns)
		hw_table_add_column(&chosen, *column);
	*ret_needed = chosen.columns.count;
	for (const enum hw_column_id *column = report->view->text_columns;
	     !report->columns.count && *column != HW_END_OF_COLUMNS; column++) {
		hw_table_add_column(&chosen, *column);
		for (enum hw_group_key key = 0;
		     *column == diff->terms.view->names[0] && key < HW_GROUP_KEY_COUNT; key++)
			if (diff->terms.group_by & 1U << key)
				hw_table_add_column(&chosen, hw_group_columns[key]);
		*ret_needed = *column == HW_COLUMN_NEW ? chosen.columns.count : *ret_needed;
	}
	*ret = chosen.columns;
}

static void print_rows(const struct hw_diff *diff, const struct hw_report *report,
		       const hw_ids *rows, const struct hw_terminal *terminal)
{
	HW_AUTO_FREE hw_column_ids columns = {0};
	size_t needed;
	choose_columns(diff, report, &columns, &needed);
	hw_cleanup(hw_grid_deinit) struct hw_grid grid = {.terminal = terminal};
	for (size_t i = 0; i < columns.count; i++) {
		enum hw_column_id id = columns.at[i];
		bool is_whole =
			!hw_column_is_text(id) || report->query->selection->filters->full_names;
		hw_vec_push(&grid.columns,
			    (struct hw_grid_column){
				    hw_columns[id].name, .right_aligned = !hw_column_is_text(id),
				    .is_needed = i < needed,
				    .least_width = is_whole			      ? 0
						   : id == diff->terms.view->names[0] ? 28
										      : 16,
				    .cut = hw_columns[id].type == HW_TYPE_PATH
						   ? HW_CUT_FOLDERS_FIRST
						   : HW_CUT_TEMPLATES_FIRST});
	}
	const struct hw_table *table = &diff->table;
	hw_vec_each(row, rows) {
		enum hw_ink ink = hw_table_number(table, *row, HW_COLUMN_SIGNIFICANT) == 0
					  ? HW_PLAIN_INK
				  : hw_table_number(table, *row, HW_COLUMN_CHANGE) > 0 ? HW_YELLOW
										       : HW_GREEN;
		hw_vec_each(column, &columns) {
			HW_AUTO_FREE char *text = format_cell(table, *row, *column);
			hw_grid_add(&grid,
				    hw_columns[*column].type == HW_TYPE_CHANGE ? ink : HW_PLAIN_INK,
				    text);
		}
	}
	hw_grid_print(&grid);
}

static bool picks_rows(const struct hw_report *report)
{
	return !report->all && report->limit == SIZE_MAX;
}

/** Prints up to `limit` of the rows that are significant, or of the others. Returns how many. */
static size_t print_section(const struct hw_diff *diff, const struct hw_report *report,
			    bool is_significant, size_t limit, const struct hw_terminal *terminal)
{
	HW_AUTO_FREE hw_ids rows = {0};
	size_t count = 0;
	for (uint32_t row = 0; row < diff->table.rows.count; row++) {
		if ((hw_table_number(&diff->table, row, HW_COLUMN_SIGNIFICANT) != 0) !=
			    is_significant ||
		    (picks_rows(report) && diff->table.rows.at[row].is_minor))
			continue;
		if (count++ < limit)
			hw_vec_push(&rows, row);
	}
	if (!rows.count && !is_significant)
		return 0;
	fputc('\n', terminal->file);
	if (is_significant)
		hw_print_line(terminal, HW_BOLD, "Significant changes in %s%s",
			      hw_columns[diff->terms.metric->column].name, count ? "" : ": none");
	else
		hw_print_line(terminal, HW_BOLD, "Within the noise, or under %s%s",
			      hw_duration(diff->least).text,
			      diff->terms.metric->noise == HW_INSTANCES_MEAN ? " in all" : "");
	if (rows.count)
		print_rows(diff, report, &rows, terminal);
	return rows.count;
}

char *hw_describe_side(const struct hw_diff *diff, enum hw_side which,
		       const struct hw_terminal *terminal)
{
	const struct hw_diff_side *side = &diff->sides[which];
	struct hw_diff_run mean = {0};
	double shortest = INFINITY, longest = 0, count = (double)side->runs.count;
	hw_vec_each(run, &side->runs) {
		mean.elapsed += run->elapsed / count;
		mean.paused += run->paused / count;
		mean.cpu += run->cpu / count;
		mean.samples += run->samples / count;
		shortest = HW_MIN(shortest, run->elapsed);
		longest = HW_MAX(longest, run->elapsed);
	}
	const char *label = hw_profile_fact_text(side->profile, HW_FACT_LABEL);
	HW_AUTO_FREE char *command = hw_brief_command(side->profile, terminal);
	HW_AUTO_FREE hw_buffer line = {0};
	hw_buffer_printf(&line, *label ? "%s (%s)" : "%s%s", side->path, label);
	hw_buffer_printf(&line, ": %s took %s", command, hw_duration(mean.elapsed).text);
	double old = diff->sides[HW_OLD].runs.at[0].elapsed;
	if (side->runs.count > 1)
		hw_buffer_printf(&line, " (the mean of %zu runs, from %s to %s)", side->runs.count,
				 hw_duration(shortest).text, hw_duration(longest).text);
	else if (which == HW_NEW && !diff->is_repeated && old > 0)
		hw_buffer_printf(&line, " (%+.1f%%)", 100 * (mean.elapsed / old - 1));
	if (mean.paused > 0)
		hw_buffer_printf(&line, ", %s of it paused", hw_duration(mean.paused).text);
	uint64_t samples = (uint64_t)round(mean.samples);
	return hw_format("%s; %s of CPU, %s sample%s.", hw_buffer_text(&line),
			 hw_duration(mean.cpu).text, hw_grouped(samples).text, hw_plural(samples));
}

const char *hw_meaning_of_noise(const struct hw_diff *diff)
{
	enum hw_noise_kind kind = diff->terms.metric->noise;
	if (diff->is_repeated)
		return "old and new are means. noise is the most that differences from run to run "
		       "would explain.";
	if (kind == HW_SAMPLED)
		return "noise is the most that sampling, and queueing for a CPU, would explain.";
	if (kind == HW_CHANCE_EVENTS)
		return "noise is the most that chance in the number and length of waits would "
		       "explain.";
	return "noise is the most that scatter among the instances would explain; it takes five to "
	       "tell.";
}

const char *hw_diff_caveat(const struct hw_diff *diff)
{
	if (!diff->is_repeated)
		return "One run of each cannot show run-to-run noise. To judge by that, "
		       "use `hotwait compare`, or record with --repeat.";
	return diff->in_turn ? NULL
			     : "These runs cannot show a change in the machine from one result to "
			       "the other. `hotwait compare` runs both in turn.";
}

static bool has_sums(const struct hw_table *table)
{
	for (size_t row = 0; row < table->rows.count; row++)
		if (!table->rows.at[row].is_minor &&
		    hw_table_cell(table, row, HW_COLUMN_SUMMED).is_set)
			return true;
	return false;
}

void hw_write_diff(const struct hw_diff *diff, const struct hw_report *report,
		   const struct hw_terminal *terminal)
{
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		HW_AUTO_FREE char *lead = hw_format("%s  ", side_names[side]);
		HW_AUTO_FREE char *text = hw_describe_side(diff, side, terminal);
		hw_print_wrapped(terminal, HW_PLAIN_INK, lead, "%s", text);
	}
	if (diff->is_repeated) {
		fputc('\n', terminal->file);
		hw_print_whole_change(diff, report->query->selection->filters, terminal);
	}
	size_t count = diff->table.rows.count;
	if (count) {
		bool picks = picks_rows(report);
		size_t shown = print_section(diff, report, true,
					     picks ? USUAL_CHANGES : report->limit, terminal);
		shown += print_section(diff, report, false,
				       picks ? USUAL_OTHERS : report->limit - shown, terminal);
		fputc('\n', terminal->file);
		hw_print_hidden_rows(count - shown, terminal);
		hw_print_wrapped(terminal, HW_DIM, "", "%s", hw_meaning_of_noise(diff));
		if (has_sums(&diff->table))
			hw_print_wrapped(terminal, HW_DIM, "",
					 "summed counts rows that are compared as one, since a "
					 "rebuild leaves them no name to tell them apart by: "
					 "overloads, lambdas, or stripped code (+?).");
		if (hw_diff_caveat(diff))
			hw_print_wrapped(terminal, HW_PLAIN_INK, "", "%s", hw_diff_caveat(diff));
	} else {
		hw_print_wrapped(
			terminal, HW_PLAIN_INK, "",
			"There is nothing to compare: neither run has any %s%s with time to show.",
			diff->terms.view->source == &hw_locks_view ? "contended " : "",
			report->view->name);
	}
	hw_print_diff_warnings(diff, terminal);
}
