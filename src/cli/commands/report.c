#include "cli/commands/report.h"

#include "analysis/view_list.h"
#include "base/progress.h"
#include "cli/common/exit.h"
#include "cli/common/output.h"
#include "cli/common/progress.h"
#include "cli/common/request.h"
#include "report/csv.h"
#include "report/json.h"
#include "report/listing.h"
#include "report/run.h"
#include "report/summary.h"
#include "report/text.h"

static bool shows_column(const struct hw_request *request, enum hw_column_id column)
{
	const struct hw_report *report = &request->report;
	bool is_shown = report->sorted_by == column ||
			(!report->columns.count && request->format != HW_AS_TEXT);
	hw_vec_each(asked, &report->columns)
		is_shown |= *asked == column;
	for (const enum hw_column_id *usual = report->view->text_columns;
	     *usual != HW_END_OF_COLUMNS; usual++)
		is_shown |= *usual == column;
	return is_shown;
}

static struct hw_error *write_report(struct hw_request *request, const struct hw_query *query)
{
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	struct hw_report report = request->report;
	bool is_screen = report.view == &hw_summary_view && request->format == HW_AS_TEXT &&
			 !report.columns.count;
	hw_progress_begin("summing", 0);
	if (!is_screen)
		hw_view_build(report.view, query, &table);
	if (request->typed.sort)
		hw_table_sort(&table, report.sorted_by, report.view->sort);
	report.query = query;
	report.table = &table;
	hw_progress_hide();
	struct hw_error *err = request->output ? hw_redirect_report(request->output) : NULL;
	if (err)
		return err;
	struct hw_terminal terminal = hw_terminal_for(stdout);
	if (is_screen)
		hw_write_summary(query, report.all ? UINT32_MAX : report.limit, NULL, &terminal);
	else if (request->format == HW_AS_TEXT && table.is_listing && !report.columns.count)
		hw_write_listing(&report, &terminal);
	else if (request->format == HW_AS_TEXT)
		hw_write_text(&report, &terminal);
	else if (request->format == HW_AS_CSV)
		hw_write_csv(&report, stdout);
	else
		hw_write_json(&report, stdout);
	if (request->format == HW_AS_CSV) { // It has no room for them.
		terminal = hw_terminal_for(stderr);
		hw_print_warnings(query->selection->profile, &table.warnings, &terminal);
		if (table.assumptions)
			hw_print_wrapped(&terminal, HW_PLAIN_INK, "", "%s", table.assumptions);
	}
	return NULL;
}

static enum hw_detail detail_for(const struct hw_request *request)
{
	const struct hw_view *view = request->report.view;
	if (view == &hw_what_if_view)
		return HW_WHOLE_TIMELINE;
	// The list of a region's instances needs no slices.
	return request->group_by & 1U << HW_BY_INSTANCE && !view->lists_regions
		       ? HW_SELECTED_TIMELINE
		       : HW_TOTALS;
}

static int run(char **words)
{
	hw_cleanup(hw_request_deinit) struct hw_request request = {0};
	struct hw_error *err = hw_options_parse(hw_report_options, words, HW_OPTIONS_ANYWHERE,
						&request, &request.arguments);
	if (!err)
		err = hw_request_take_words(&request, &hw_report_definition, NULL);
	if (!err && !request.help)
		err = hw_request_complete(&request, &hw_table_formats);
	if (err)
		return hw_fail(err, HW_EXIT_USAGE);
	if (request.help)
		return hw_show_help(&hw_report_definition,
				    request.names_view ? request.report.view : NULL);
	request.input.detail = detail_for(&request);
	hw_cleanup(hw_command_input_deinit) struct hw_command_input input;
	err = hw_command_input_init(&input, &request.input, &request.arguments);
	input.query.group_by = request.group_by;
	input.query.skips_elapsed = !shows_column(&request, HW_COLUMN_ELAPSED);
	hw_cleanup(hw_what_if_deinit) struct hw_what_if what_if = {0};
	input.query.what_if = &what_if;
	if (!err && request.report.view == &hw_what_if_view)
		err = hw_what_if_init(&what_if, &input.selection, &request.edits);
	if (!err)
		err = write_report(&request, &input.query);
	return err ? hw_fail(err, HW_EXIT_ERROR) : hw_finish_output();
}

const struct hw_command hw_report_definition = {
	.name = "report",
	.summary = "print a table from a result",
	.forms = {"report [VIEW] [OPTIONS] [RESULT]"},
	.description =
		"Prints a view of a result: by default the summary of the newest in this folder. "
		"Times are in seconds, and include callees unless they end in _self.",
	.views = hw_views,
	.options = hw_report_options,
	.operands = HW_TAKES_RESULTS,
	.example = "functions --thread worker --sort cpu_self",
	.run = run,
};
