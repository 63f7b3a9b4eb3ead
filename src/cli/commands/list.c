#include "cli/commands/list.h"

#include "cli/common/exit.h"
#include "cli/common/results.h"
#include "report/grid.h"
#include "report/run.h"
#include "result/job.h"
#include "result/series.h"

static const struct {
	struct hw_grid_column column;
	const char *meaning;
} columns[] = {
	{{"result", .is_needed = true}, "its name, for -r"},
	{{"started", .is_needed = true}, "when the recording began, in local time"},
	{{"elapsed", .right_aligned = true}, "how long it lasted"},
	{{"runs", .right_aligned = true},
	 "how many it holds, if it is a series; the other columns are of the one that reports "
	 "show"},
	{{"status", .right_aligned = true},
	 "the command's exit status; unknown if it ran on or was attached to; or the result is "
	 "unfinished or unreadable"},
	{{"command", .is_needed = true, .least_width = 16, .cut = HW_CUT_END}, "what was recorded"},
	{{"label", .least_width = 8, .cut = HW_CUT_END}, "the note from record --label"},
};

static void add_result(struct hw_grid *grid, const char *path)
{
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_read_facts(path, &result);
	const struct hw_fact_row *status = hw_result_fact(&result, HW_FACT_EXIT_STATUS);
	hw_grid_add(grid, HW_PLAIN_INK, path);
	hw_grid_add(grid, HW_PLAIN_INK,
		    err ? ""
			: hw_start_in_local_time(hw_result_number(&result, HW_FACT_STARTED)).text);
	hw_grid_add(grid, HW_PLAIN_INK,
		    err ? ""
			: hw_duration_ns((double)hw_result_number(&result, HW_FACT_RECORDED_UNTIL))
				    .text);
	hw_cleanup(hw_series_deinit) struct hw_series series = {0};
	hw_series_list(&series, path);
	hw_grid_add(grid, HW_PLAIN_INK,
		    series.runs.count ? hw_grouped(series.runs.count).text : "");
	hw_grid_add(grid, HW_PLAIN_INK,
		    err		       ? "unreadable"
		    : result.truncated ? "unfinished"
		    : status	       ? hw_grouped(status->number).text
				       : "unknown");
	hw_grid_add(grid, HW_PLAIN_INK, hw_result_fact_text(&result, HW_FACT_COMMAND));
	hw_grid_add(grid, HW_PLAIN_INK, hw_result_fact_text(&result, HW_FACT_LABEL));
}

static int run(char **words)
{
	int status;
	if (!hw_has_no_words(&hw_list_definition, words, &status))
		return status;
	struct hw_terminal terminal = hw_terminal_for(stdout);
	hw_cleanup(hw_grid_deinit) struct hw_grid grid = {.terminal = &terminal};
	HW_AUTO_FREE hw_texts paths = {0};
	hw_results_here(SIZE_MAX, &grid.arena, &paths);
	for (size_t i = 0; i < HW_COUNT(columns); i++)
		hw_vec_push(&grid.columns, columns[i].column);
	for (size_t i = paths.count; i-- > 0;)
		add_result(&grid, paths.at[i]);
	if (paths.count)
		hw_grid_print(&grid);
	else
		puts("There are no results in this folder. Make one with `hotwait COMMAND`.");
	return hw_finish_output();
}

static void add_columns(hw_entries *ret)
{
	for (size_t i = 0; i < HW_COUNT(columns); i++)
		hw_vec_push(ret, (struct hw_entry){columns[i].column.title,
						   .meaning = columns[i].meaning});
}

const struct hw_command hw_list_definition = {
	.name = "list",
	.summary = "list the results in this folder",
	.forms = {"list"},
	.description = "Shows the results in this folder, the newest last.",
	.list_title = "Columns",
	.add_list = add_columns,
	.options = hw_help_option,
	.example = "| tail -n 3",
	.run = run,
};
