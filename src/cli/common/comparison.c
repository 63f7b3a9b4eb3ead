#include "cli/common/comparison.h"

#include "base/clock.h"
#include "base/os/terminal.h"
#include "base/progress.h"
#include "base/text/strings.h"
#include "cli/common/exit.h"
#include "cli/common/output.h"
#include "cli/common/progress.h"
#include "html/diff_page.h"
#include "profile/load.h"
#include "report/csv.h"
#include "report/diff.h"
#include "report/diff_verdict.h"
#include "report/json.h"
#include "result/series.h"

#include <ctype.h>
#include <math.h>

static void add_metrics(const struct hw_view *view, hw_texts *ret)
{
	for (const struct hw_metric *metric = hw_diff_view_of(view)->metrics;
	     metric->column != HW_END_OF_COLUMNS; metric++)
		hw_vec_push(ret, hw_columns[metric->column].name);
}

#define AT(field) .offset = offsetof(struct hw_comparison, field)
const struct hw_option hw_comparison_options[] = {
	{"fail-above", 0, "PERCENT",
	 "exit with 3 if the whole run or a row grew by more, beyond the noise; or if a run "
	 "crashed, failed or is cut short",
	 AT(typed.fail_above)},
	{"format", 0, "NAME", "text (the default), csv, json, or html: a page with a flame graph",
	 AT(request.typed.format), .choices = &hw_comparison_formats},
	{"metric", 0, "COLUMN", "what to compare, of those that the view names", AT(typed.metric),
	 .add_choices = add_metrics},
	{"min-change", 0, "TIME",
	 "the least change that is significant (default: 1% of the old run, and with one run of "
	 "each at least 10ms)",
	 AT(typed.min_change)},
	{"result", 'r', "FILE", "OLD, and if repeated NEW", AT(results), .is_repeatable = true},
	{.name = "", .included = hw_table_options, AT(request)},
	{0},
};

static struct hw_error *parse_percent(const char *typed, double *ret)
{
	char *rest = NULL;
	*ret = typed ? strtod(typed, &rest) : NAN;
	if (!typed ||
	    (isdigit((unsigned char)*typed) && isfinite(*ret) && (!*rest || hw_equal(rest, "%"))))
		return NULL;
	return hw_error_new("--fail-above takes a percentage such as 10 or 2.5, not '%s'", typed);
}

static struct hw_error *check_page(const struct hw_request *request)
{
	if (request->typed.columns.count || request->typed.limit)
		return hw_error_new("%s does not apply to html, which has the whole table",
				    request->typed.limit ? "--limit" : "--columns");
	if ((!request->output || hw_is_standard_output(request->output)) && hw_is_terminal(stdout))
		return hw_error_new("html is not for a terminal; name a file with -o");
	return NULL;
}

struct hw_error *hw_comparison_complete(struct hw_comparison *comparison)
{
	struct hw_request *request = &comparison->request;
	const struct hw_diff_view *view = hw_diff_view_of(request->report.view);
	HW_AUTO_FREE hw_texts metrics = {0};
	add_metrics(&view->view, &metrics);
	size_t metric = 0;
	uint64_t least_ns = 0;
	struct hw_error *err = hw_request_complete(request, &hw_comparison_formats);
	if (!err && request->format == HW_AS_HTML)
		err = check_page(request);
	if (!err)
		err = hw_parse_choice("metric", comparison->typed.metric, &metrics, &metric);
	if (!err)
		err = parse_percent(comparison->typed.fail_above, &comparison->fail_above);
	if (!err)
		err = hw_parse_time("--min-change", comparison->typed.min_change, 0, &least_ns);
	comparison->filters = hw_strdup(hw_buffer_text(&request->arguments.filters));
	hw_view_prepare_filters(view->source, request->group_by, &request->input.filters);
	comparison->diff = (struct hw_diff){
		{view, &view->metrics[metric], request->group_by},
		.least = comparison->typed.min_change ? hw_seconds(least_ns) : NAN};
	return err;
}

struct hw_error *hw_comparison_read(struct hw_comparison *comparison, const char *path,
				    struct hw_command_input *ret)
{
	struct hw_request *request = &comparison->request;
	request->input.result = path;
	struct hw_error *err = hw_command_input_init(ret, &request->input, &request->arguments);
	request->input.result = NULL;
	ret->query.group_by = request->group_by;
	ret->query.repeated_arguments = "";
	return err && ret->profile ? hw_error_wrap(err, "in %s", path) : err;
}

static struct hw_error *add_run(struct hw_comparison *comparison, struct hw_diff_side *side,
				const char *path, struct hw_command_input *ret)
{
	struct hw_error *err = hw_comparison_read(comparison, path, ret);
	if (err)
		return err;
	hw_progress_begin("comparing", 0);
	hw_side_add_run(side, &comparison->diff.terms, &ret->query);
	hw_side_add_ending(side, ret->profile, path);
	if (comparison->request.format == HW_AS_HTML &&
	    comparison->diff.terms.view == &hw_functions_diff)
		hw_call_sums_add_run(&comparison->calls,
				     (enum hw_side)(side - comparison->diff.sides),
				     &ret->selection);
	return NULL;
}

/** It would spoil the means, but the gate must know of it. */
static void leave_out(struct hw_comparison *comparison, struct hw_diff_side *side,
		      const struct hw_series_run *run)
{
	hw_table_warn(&side->table, "%s %s, and is left out.", run->path,
		      run->state == HW_RUN_CUT ? "is cut short" : "failed");
	hw_cleanup(hw_profile_destroyp) struct hw_profile *profile = NULL;
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_profile_load(
		run->path, HW_READ_FEW_TASKS, &comparison->request.input.naming, &profile);
	if (!err)
		hw_side_add_ending(side, profile, run->path);
	else
		hw_vec_push(&side->endings,
			    (struct hw_run_ending){hw_arena_strdup(&side->table.arena, run->path),
						   .is_cut = true});
}

/** Keeps only the median run in memory, in `ret`. */
static struct hw_error *add_series(struct hw_comparison *comparison, struct hw_diff_side *side,
				   const struct hw_series *series, struct hw_command_input *ret)
{
	const struct hw_series_run *median = hw_series_median(series);
	size_t warned = 0;
	HW_AUTO_FREE char *example = NULL;
	hw_vec_each(run, &series->runs) {
		if (run->state != HW_RUN_WHOLE && run != median) {
			leave_out(comparison, side, run);
			continue;
		}
		hw_cleanup(hw_command_input_deinit) struct hw_command_input other = {0};
		struct hw_error *err =
			add_run(comparison, side, run->path, run == median ? ret : &other);
		if (err)
			return err;
		if (other.profile && hw_profile_warnings(other.profile)->count && !warned++)
			example = hw_format("%s: %s", run->path,
					    hw_profile_warnings(other.profile)->at[0]);
	}
	if (warned && !hw_profile_warnings(ret->profile)->count)
		hw_table_warn(&side->table, "%zu of %zu runs %s a warning, as in %s", warned,
			      side->runs.count, warned == 1 ? "has" : "have", example);
	return NULL;
}

static struct hw_error *add_side(struct hw_comparison *comparison, struct hw_diff_side *side,
				 struct hw_command_input *ret)
{
	hw_cleanup(hw_series_deinit) struct hw_series series = {0};
	hw_series_survey(&series, side->path);
	struct hw_error *err = series.runs.count ? add_series(comparison, side, &series, ret)
						 : add_run(comparison, side, side->path, ret);
	ret->path = side->path;
	side->profile = ret->profile;
	return err;
}

static void write_page(const struct hw_comparison *comparison, const struct hw_report *report)
{
	HW_AUTO_FREE hw_buffer page = {0};
	hw_write_diff_page(report, comparison->filters, &comparison->calls, &page);
	fwrite(page.at, 1, page.count, stdout);
}

static void write_table(const struct hw_comparison *comparison, const struct hw_query *query)
{
	const struct hw_diff *diff = &comparison->diff;
	struct hw_report report = comparison->request.report;
	report.query = query;
	report.table = &diff->table;
	report.diff = diff;
	enum hw_format format = comparison->request.format;
	struct hw_terminal terminal = hw_terminal_for(format == HW_AS_TEXT ? stdout : stderr);
	if (format == HW_AS_TEXT) {
		hw_write_diff(diff, &report, &terminal);
	} else if (format == HW_AS_JSON) {
		hw_write_json(&report, stdout);
	} else {
		if (format == HW_AS_CSV)
			hw_write_csv(&report, stdout);
		else
			write_page(comparison, &report);
		if (diff->is_repeated)
			hw_print_whole_change(diff, query->selection->filters, &terminal);
		hw_print_diff_warnings(diff, &terminal);
	}
}

static int conclude(struct hw_comparison *comparison, const struct hw_query *query)
{
	struct hw_diff *diff = &comparison->diff;
	const struct hw_request *request = &comparison->request;
	hw_diff_compare(diff);
	hw_warn_of_unlike_runs(diff);
	hw_cleanup(hw_error_destroyp) struct hw_error *failure =
		isnan(comparison->fail_above)
			? NULL
			: hw_apply_gate(diff, &request->input.filters, comparison->fail_above);
	if (request->typed.sort)
		hw_table_sort(&diff->table, request->report.sorted_by, HW_COLUMN_CHANGE);
	hw_progress_hide();
	struct hw_error *err = request->output ? hw_redirect_report(request->output) : NULL;
	if (err)
		return hw_fail(err, HW_EXIT_ERROR);
	write_table(comparison, query);
	int status = hw_finish_output();
	return status || !failure ? status : hw_fail(hw_move(failure), HW_EXIT_GATE);
}

int hw_comparison_run(struct hw_comparison *comparison, const char *const paths[HW_SIDES])
{
	struct hw_command_input inputs[HW_SIDES] = {0};
	struct hw_error *err = NULL;
	for (enum hw_side side = 0; !err && side < HW_SIDES; side++) {
		comparison->diff.sides[side].path = paths[side];
		err = add_side(comparison, &comparison->diff.sides[side], &inputs[side]);
	}
	int status =
		err ? hw_fail(err, HW_EXIT_ERROR) : conclude(comparison, &inputs[HW_NEW].query);
	hw_command_input_deinit(&inputs[HW_OLD]);
	hw_command_input_deinit(&inputs[HW_NEW]);
	return status;
}

void hw_comparison_deinit(struct hw_comparison *comparison)
{
	hw_diff_deinit(&comparison->diff);
	free(comparison->filters);
	hw_call_sums_deinit(&comparison->calls);
	hw_vec_deinit(&comparison->results);
	hw_request_deinit(&comparison->request);
}
