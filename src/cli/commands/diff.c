#include "cli/commands/diff.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/progress.h"
#include "base/text/strings.h"
#include "cli/common/exit.h"
#include "cli/common/output.h"
#include "cli/common/progress.h"
#include "cli/common/request.h"
#include "cli/common/results.h"
#include "report/csv.h"
#include "report/diff.h"
#include "report/json.h"

#include <ctype.h>
#include <math.h>

enum { EXIT_GREW = 3 };

struct settings {
	struct hw_request request;
	hw_texts results;
	struct hw_diff diff;
	double fail_above; ///< In percent; NAN for never.
	struct {
		const char *metric, *fail_above, *min_change;
	} typed;
};

static void add_metrics(const struct hw_view *view, hw_texts *ret)
{
	for (const struct hw_metric *metric = hw_diff_view_of(view)->metrics;
	     metric->column != HW_END_OF_COLUMNS; metric++)
		hw_vec_push(ret, hw_columns[metric->column].name);
}

#define AT(field) .offset = offsetof(struct settings, field)
static const struct hw_option options[] = {
	{"fail-above", 0, "PERCENT", "exit with 3 if a significant row grew by more, or is new",
	 AT(typed.fail_above)},
	{"metric", 0, "COLUMN", "what to compare, of those that the view names", AT(typed.metric),
	 .add_choices = add_metrics},
	{"min-change", 0, "TIME",
	 "the least change that is significant (default: 1% of the old run, and at least 10ms)",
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

/** An error is wrong usage. */
static struct hw_error *complete(struct settings *settings)
{
	struct hw_request *request = &settings->request;
	const struct hw_diff_view *view = hw_diff_view_of(request->report.view);
	HW_AUTO_FREE hw_texts metrics = {0};
	add_metrics(&view->view, &metrics);
	size_t metric = 0;
	uint64_t least_ns = 0;
	struct hw_error *err = hw_request_complete(request);
	if (!err)
		err = hw_parse_choice("metric", settings->typed.metric, &metrics, &metric);
	if (!err)
		err = parse_percent(settings->typed.fail_above, &settings->fail_above);
	if (!err)
		err = hw_parse_time("--min-change", settings->typed.min_change, 0, &least_ns);
	hw_view_prepare_filters(view->source, request->group_by, &request->input.filters);
	settings->diff =
		(struct hw_diff){view, &view->metrics[metric], request->group_by,
				 .least = settings->typed.min_change ? hw_seconds(least_ns) : NAN};
	return err;
}

/** Those not named are the newest here. Their names live in `arena`. */
static struct hw_error *find_results(hw_texts *results, struct hw_arena *arena)
{
	HW_AUTO_FREE hw_texts newest = {0};
	if (results->count < HW_SIDES)
		hw_results_here(HW_SIDES, arena, &newest);
	if (!results->count && newest.count == HW_SIDES)
		hw_vec_push(results, newest.at[1]);
	if (results->count == 1 && newest.count && !hw_is_same_file(results->at[0], newest.at[0]))
		hw_vec_push(results, newest.at[0]);
	if (results->count == 1)
		return hw_error_new("this folder has no result that is newer than %s; name two, "
				    "the old one first",
				    results->at[0]);
	if (!results->count)
		return hw_error_new(
			"diff needs two results, and this folder has %s; record %s, or name two",
			newest.count ? "one" : "none", newest.count ? "another" : "them");
	return NULL;
}

static void write_table(const struct settings *settings, const struct hw_query *query)
{
	const struct hw_diff *diff = &settings->diff;
	struct hw_report report = settings->request.report;
	report.query = query;
	report.table = &diff->table;
	report.old_profile = diff->runs[HW_OLD].profile;
	enum hw_format format = settings->request.format;
	struct hw_terminal terminal = hw_terminal_for(format == HW_AS_TEXT ? stdout : stderr);
	if (format == HW_AS_TEXT) {
		hw_write_diff(diff, &report, settings->results.at, &terminal);
	} else if (format == HW_AS_JSON) {
		hw_write_json(&report, stdout);
	} else {
		hw_write_csv(&report, stdout);
		hw_print_diff_warnings(diff, &terminal);
	}
}

/** The error names the largest of the rows that grew too much, whether shown or not. */
static struct hw_error *check_growth(const struct hw_diff *diff, double percent)
{
	HW_AUTO_FREE hw_ids rows = {0};
	for (uint32_t row = 0; row < diff->table.rows.count; row++)
		if (hw_diff_exceeds(diff, row, percent))
			hw_vec_push(&rows, row);
	if (!rows.count)
		return NULL;
	HW_AUTO_FREE char *growth = hw_describe_growth(diff, rows.at[0]);
	return hw_error_new("%zu row%s above --fail-above %g: %s%s", rows.count,
			    rows.count == 1 ? " is" : "s are", percent, growth,
			    rows.count == 1 ? "" : ", and more");
}

static int compare(struct settings *settings, const struct hw_command_input inputs[HW_SIDES])
{
	struct hw_diff *diff = &settings->diff;
	hw_progress_begin("comparing", 0);
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		hw_diff_add_run(diff, side, &inputs[side].query);
	hw_diff_compare(diff);
	hw_warn_of_unlike_runs(diff);
	hw_cleanup(hw_error_destroyp) struct hw_error *grew =
		check_growth(diff, settings->fail_above);
	if (settings->request.typed.sort)
		hw_table_sort(&diff->table, settings->request.report.sorted_by, HW_COLUMN_CHANGE);
	hw_progress_hide();
	struct hw_error *err =
		settings->request.output ? hw_redirect_report(settings->request.output) : NULL;
	if (err)
		return hw_fail(err, HW_EXIT_ERROR);
	write_table(settings, &inputs[HW_NEW].query);
	int status = hw_finish_output();
	return status || !grew ? status : hw_fail(hw_move(grew), EXIT_GREW);
}

static int load_and_compare(struct settings *settings)
{
	struct hw_command_input inputs[HW_SIDES] = {0};
	struct hw_input_settings *input = &settings->request.input;
	struct hw_error *err = NULL;
	for (enum hw_side side = 0; !err && side < HW_SIDES; side++) {
		input->result = settings->results.at[side];
		err = hw_command_input_init(&inputs[side], input, &settings->request.arguments);
		if (err && inputs[side].profile)
			err = hw_error_wrap(err, "in %s", input->result);
		inputs[side].query.group_by = settings->request.group_by;
		inputs[side].query.repeated_arguments = "";
	}
	int status = err ? hw_fail(err, HW_EXIT_ERROR) : compare(settings, inputs);
	hw_command_input_deinit(&inputs[HW_OLD]);
	hw_command_input_deinit(&inputs[HW_NEW]);
	return status;
}

static void release(struct settings *settings)
{
	hw_diff_deinit(&settings->diff);
	hw_vec_deinit(&settings->results);
	hw_request_deinit(&settings->request);
}

static int run(char **words)
{
	hw_cleanup(release) struct settings settings = {0};
	struct hw_request *request = &settings.request;
	struct hw_error *err = hw_options_parse(options, words, HW_OPTIONS_ANYWHERE, &settings,
						&request->arguments);
	if (!err)
		err = hw_request_take_words(request, &hw_diff_definition, &settings.results);
	if (!err && settings.results.count > HW_SIDES)
		err = hw_error_new("diff compares two results, not %zu", settings.results.count);
	if (!err && request->help)
		return hw_show_help(&hw_diff_definition,
				    request->names_view ? request->report.view : NULL);
	if (err || (err = complete(&settings)))
		return hw_fail(err, HW_EXIT_USAGE);
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	err = find_results(&settings.results, &arena);
	return err ? hw_fail(err, HW_EXIT_ERROR) : load_and_compare(&settings);
}

const struct hw_command hw_diff_definition = {
	.name = "diff",
	.summary = "say what changed between two results, and whether it is more than noise",
	.forms = {"diff [VIEW] [OPTIONS] [OLD [NEW]]"},
	.description = "Compares two results: by default the functions of the last two in this "
		       "folder. Rows are matched across rebuilds, and filters apply to both runs. "
		       "Times are in seconds.\n"
		       "A change is significant if it exceeds the noise that the two runs show "
		       "within themselves. One run of each cannot show run-to-run noise, so set "
		       "--fail-above over what two runs of one build differ by.",
	.views = hw_diff_views,
	.options = options,
	.operands = HW_TAKES_RESULTS,
	.example = "before.hw after.hw --fail-above 10",
	.run = run,
};
