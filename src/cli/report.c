#include "base/progress.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/request.h"
#include "cli/results.h"
#include "report/run.h"

#include <errno.h>

static struct hw_error *redirect_output(const char *output)
{
	if (hw_is_result(output))
		return hw_error_new(
			"%s is a result, which a report would destroy; name another file with -o",
			output);
	return freopen(output, "we", stdout) ? NULL : hw_error_os(errno, "cannot write %s", output);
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
	struct hw_error *err = request->output ? redirect_output(request->output) : NULL;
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
	if (request->format == HW_AS_CSV) { // It has no place of its own for them.
		terminal = hw_terminal_for(stderr);
		hw_print_warnings(&query->selection->profile->result, &table.warnings, &terminal);
	}
	return NULL;
}

static struct hw_error *report_on(struct hw_request *request, const char *path)
{
	hw_cleanup(hw_profile_destroyp) struct hw_profile *profile = NULL;
	struct hw_error *err = hw_profile_load(path, &request->naming, &profile);
	if (err)
		return err;
	hw_cleanup(hw_selection_deinit) struct hw_selection selection;
	err = hw_selection_init(&selection, profile, &request->filters);
	if (err)
		return err;
	hw_buffer *repeated = &request->arguments.filters;
	if (request->result)
		hw_add_result_argument(repeated, path);
	return write_report(request,
			    &(struct hw_query){&selection, request->group_by,
					       hw_buffer_text(repeated), &request->naming});
}

int hw_report_command(char **words)
{
	hw_cleanup(hw_request_deinit) struct hw_request request = {0};
	struct hw_error *err = hw_request_parse(&request, words);
	if (err)
		return hw_fail(err, HW_EXIT_USAGE);
	if (request.help) {
		hw_request_print_help(&request);
		return hw_finish_output();
	}
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_texts paths = {0};
	if (request.result)
		hw_vec_push(&paths, request.result);
	else
		hw_results_here(1, &arena, &paths);
	hw_progress_show();
	err = paths.count ? report_on(&request, paths.at[0])
			  : hw_error_new("no result in this folder; make one with `hotwait "
					 "COMMAND`, or name one with -r");
	return err ? hw_fail(err, HW_EXIT_ERROR) : hw_finish_output();
}
