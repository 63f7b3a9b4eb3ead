#include "cli/commands/diff.h"

#include "base/os/file.h"
#include "cli/common/comparison.h"
#include "cli/common/exit.h"
#include "cli/common/results.h"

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

static int run(char **words)
{
	hw_cleanup(hw_comparison_deinit) struct hw_comparison comparison = {0};
	struct hw_request *request = &comparison.request;
	hw_texts *results = &comparison.results;
	struct hw_error *err = hw_options_parse(hw_comparison_options, words, HW_OPTIONS_ANYWHERE,
						&comparison, &request->arguments);
	if (!err)
		err = hw_request_take_words(request, &hw_diff_definition, results);
	if (!err && results->count > HW_SIDES)
		err = hw_error_new("diff compares two results, not %zu", results->count);
	if (!err && request->help)
		return hw_show_help(&hw_diff_definition,
				    request->names_view ? request->report.view : NULL);
	if (err || (err = hw_comparison_complete(&comparison)))
		return hw_fail(err, HW_EXIT_USAGE);
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	err = find_results(results, &arena);
	return err ? hw_fail(err, HW_EXIT_ERROR) : hw_comparison_run(&comparison, results->at);
}

const struct hw_command hw_diff_definition = {
	.name = "diff",
	.summary = "say what changed between two results, and whether it is more than noise",
	.forms = {"diff [VIEW] [OPTIONS] [OLD [NEW]]"},
	.description =
		"Compares two results: by default the functions of the last two in this "
		"folder. Rows are matched across rebuilds, and filters apply to every run. "
		"Times are in seconds.\n"
		"A change is significant if it exceeds the noise from run to run, in results "
		"of `record --repeat` or `compare`. One run of each shows only the noise "
		"within it, so set --fail-above over what two runs of one build differ by.",
	.views = hw_diff_views,
	.options = hw_comparison_options,
	.operands = HW_TAKES_RESULTS,
	.example = "before.hw after.hw --fail-above 10",
	.run = run,
};
