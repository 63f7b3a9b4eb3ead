#include "cli/commands/compare.h"

#include "analysis/diff/stopping.h"
#include "base/clock.h"
#include "base/os/desktop.h"
#include "base/os/signals.h"
#include "base/text/strings.h"
#include "cli/common/exit.h"
#include "cli/repeating/command_line.h"
#include "cli/repeating/turns.h"
#include "result/series.h"

#include <math.h>

#define USUAL_MOST_NS (300 * HW_SECOND)

struct settings {
	struct hw_comparison comparison;
	struct hw_record_options record;
	const char *max_runs, *max_time, *rate, *engine;
};

#define AT(field) .offset = offsetof(struct settings, field)
static const struct hw_option options[] = {
	{"max-runs", 0, "N", "run each at most N times (default 30)", AT(max_runs)},
	{"max-time", 0, "TIME", "after five runs of each, start no more past TIME (default 300s)",
	 AT(max_time)},
	{"result", 'r', "FILE",
	 "where to save the runs of OLD, and if repeated of NEW (default hotwait-001.hw, counting "
	 "up)",
	 AT(comparison.results), .is_repeatable = true},
	{"force", .help = "replace those results if they exist", AT(record.force)},
	{"rate", 'F', "HZ", "as for record", AT(rate)},
	{"engine", 0, "NAME", "as for record", AT(engine), .choices = &hw_engine_names},
	{"start-paused", .help = "as for record", AT(record.schedule.starts_paused)},
	{"no-source", .help = "as for record", AT(record.naming.no_source)},
	{.name = "", .included = hw_comparison_options, AT(comparison)},
	{0},
};

static struct hw_error *check_words(const hw_texts *commands, const hw_texts *results)
{
	HW_AUTO_FREE char *old = hw_quote_for_shell("./old input"),
			  *new = hw_quote_for_shell("./new input");
	if (commands->count != HW_SIDES)
		return hw_error_new(
			"compare takes two commands, not %zu; put each in quotes, as in "
			"`hotwait compare %s %s`",
			commands->count, old, new);
	hw_vec_each(command, commands) {
		if (!(*command)[strspn(*command, " \t\n")])
			return hw_error_new("one of the two commands is empty");
		if (hw_is_series(*command) || hw_is_result(*command))
			return hw_error_new("%s is a result, and no command; use `hotwait diff`",
					    *command);
	}
	if (results->count &&
	    (results->count != HW_SIDES || hw_equal(results->at[0], results->at[1])))
		return hw_error_new("give -r twice, with a name for each command's result");
	return NULL;
}

/** An error is wrong usage. */
static struct hw_error *complete(struct settings *settings, struct hw_turns *turns)
{
	struct hw_comparison *comparison = &settings->comparison;
	comparison->request.report.view = hw_compare_definition.sole_view;
	struct hw_error *err = hw_comparison_complete(comparison);
	if (!err)
		err = hw_parse_count("--max-runs", settings->max_runs, 2, HW_MOST_RUNS,
				     &turns->most_pairs);
	if (!err)
		err = hw_parse_time("--max-time", settings->max_time, 0, &turns->most_ns);
	if (!err)
		err = hw_parse_sampling(settings->rate, settings->engine, &settings->record);
	settings->record.naming.search_dirs = comparison->request.input.naming.search_dirs;
	settings->record.naming.source_maps = comparison->request.input.naming.source_maps;
	return err ? err : check_words(&comparison->request.arguments.plain, &comparison->results);
}

static int print_comparison(struct hw_turns *turns)
{
	static const char *const causes[] = {[HW_TURNS_OUT_OF_RUNS] = "--max-runs",
					     [HW_TURNS_OUT_OF_TIME] = "--max-time",
					     [HW_TURNS_SIGNALLED] = "A signal"};
	if (turns->stop != HW_TURNS_CLEAR)
		hw_table_warn(&turns->comparison->diff.table,
			      "%s ended the runs; more would narrow the interval.",
			      causes[turns->stop]);
	return hw_comparison_run(turns->comparison,
				 (const char *[]){turns->repeaters[HW_OLD].folder.path,
						  turns->repeaters[HW_NEW].folder.path});
}

static int compare(struct hw_turns *turns)
{
	struct hw_error *err = hw_take_turns(turns);
	bool is_gate = !isnan(turns->comparison->fail_above);
	if (err)
		return hw_fail(err,
			       is_gate && turns->has_failed_run ? HW_EXIT_GATE : HW_EXIT_ERROR);
	if (turns->stop != HW_TURNS_SIGNALLED)
		return print_comparison(turns);
	if (turns->figures[HW_OLD].count)
		print_comparison(turns);
	hw_turns_deinit(turns);
	if (turns->end.was_interrupted)
		hw_end_as_interrupted();
	return 128 + turns->end.ending_signal;
}

static void release(struct settings *settings)
{
	hw_comparison_deinit(&settings->comparison);
}

static int run(char **words)
{
	hw_cleanup(release) struct settings settings = {0};
	struct hw_comparison *comparison = &settings.comparison;
	hw_cleanup(hw_turns_deinit) struct hw_turns turns = {comparison, HW_USUAL_MOST_PAIRS,
							     .most_ns = USUAL_MOST_NS};
	struct hw_arguments *arguments = &comparison->request.arguments;
	struct hw_error *err =
		hw_options_parse(options, words, HW_OPTIONS_ANYWHERE, &settings, arguments);
	if (!err && comparison->request.help)
		return hw_show_help(&hw_compare_definition, NULL);
	if (err || (err = complete(&settings, &turns)))
		return hw_fail(err, HW_EXIT_USAGE);
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	const char *const *lines = arguments->plain.at;
	char **split[] = {hw_split_command(lines[HW_OLD], &arena),
			  hw_split_command(lines[HW_NEW], &arena)};
	bool uses_shell = !split[HW_OLD] || !split[HW_NEW]; // If one pays for starting it, both do.
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		struct hw_record_options *record = &turns.repeaters[side].options;
		*record = settings.record;
		record->command = uses_shell ? hw_shell_command(lines[side], &arena) : split[side];
		record->output = comparison->results.count ? comparison->results.at[side] : NULL;
	}
	return compare(&turns);
}

const struct hw_command hw_compare_definition = {
	.name = "compare",
	.summary = "run two commands in turn, and say which is faster and why",
	.forms = {"compare [OPTIONS] 'OLD COMMAND' 'NEW COMMAND'"},
	.description =
		"Records the two commands in turn until the difference is clear, or a limit is "
		"reached. Prints the change in run time, with an interval that holds it at least "
		"95 "
		"times in 100, and the functions that explain it.\n"
		"Each command is one argument, which may use the shell's syntax. They get no "
		"input, "
		"their output is thrown away, and they must exit with 0. The runs are saved as two "
		"results, for `hotwait diff` and `hotwait report`.",
	.sole_view = &hw_functions_diff.view,
	.options = options,
	.operands = HW_TAKES_COMMAND,
	.example = "'base/solver input' 'head/solver input' --fail-above 10",
	.run = run,
};
