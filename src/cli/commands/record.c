#include "cli/commands/record.h"

#include "base/os/terminal.h"
#include "base/text/phrases.h"
#include "cli/common/exit.h"
#include "cli/common/options.h"
#include "cli/common/progress.h"
#include "cli/common/results.h"
#include "cli/repeating/repeater.h"
#include "profile/load.h"
#include "report/summary.h"
#include "result/series.h"

struct settings {
	struct hw_record_options record;
	const char *pid, *rate, *engine, *resume_after, *duration, *pause_scope, *repeat;
	uint64_t runs; ///< 0 for one that is no series.
	bool quiet, help;
};

static const hw_texts pause_scopes = HW_TEXTS("process", "thread");

#define AT(field) .offset = offsetof(struct settings, field)
static const struct hw_option options[] = {
	{"pid", 'p', "PID", "attach to this running process, in place of a COMMAND", AT(pid)},
	{"output", 'o', "FILE", "where to save the result (default hotwait-001.hw, counting up)",
	 AT(record.output)},
	{"force", .help = "replace FILE if it exists", AT(record.force)},
	{"quiet", 'q', .help = "print no summary", AT(quiet)},
	{"label", 0, "TEXT", "a note to keep with the result", AT(record.label)},
	{"repeat", 0, "N", "record N runs as one result, whose noise diff can then judge by",
	 AT(repeat)},
	{"rate", 'F', "HZ",
	 "samples for each second of a thread's CPU time (default 1000; on Windows 250)", AT(rate)},
	{"engine", 0, "NAME",
	 "the sampler: perf, timer, or auto (the default) for perf where it is allowed", AT(engine),
	 .choices = &hw_engine_names},
	{"start-paused", .help = "record nothing until the program, or `hotwait control`, resumes",
	 AT(record.schedule.starts_paused)},
	{"resume-after", 0, "TIME", "start paused, and resume after TIME, such as 2, 2.5s or 500ms",
	 AT(resume_after)},
	{"duration", 0, "TIME",
	 "end the recording, but not the program, TIME after the first resume", AT(duration)},
	{"pause-scope", 0, "NAME",
	 "what the program's own pauses and resumes act on: process (the default) or thread",
	 AT(pause_scope), .choices = &pause_scopes},
	{"lock-stats", .help = "also count and time every hold of a lock, which costs more",
	 AT(record.lock_stats)},
	{"search-dir", 0, "DIR", "also look here for debug files and source",
	 AT(record.naming.search_dirs), .is_repeatable = true},
	{"source-map", 0, "OLD=NEW", "source that was compiled under OLD is under NEW",
	 AT(record.naming.source_maps), .is_repeatable = true},
	{"no-source", .help = "store no source text in the result", AT(record.naming.no_source)},
	{"keep-arguments", .help = "store COMMAND as it is, without masking passwords and tokens",
	 AT(record.keep_arguments)},
	{"help", 'h', .help = "show this", AT(help)},
	{0},
};

static struct hw_error *check_steering(struct settings *settings)
{
	struct hw_record_schedule *plan = &settings->record.schedule;
	struct hw_error *err =
		hw_parse_time("--resume-after", settings->resume_after, 0, &plan->resume_after_ns);
	if (settings->resume_after)
		plan->starts_paused = plan->resume_after_ns;
	if (!err)
		err = hw_parse_time("--duration", settings->duration, 1, &plan->duration_ns);
	size_t scope = 0;
	if (!err)
		err = hw_parse_choice("pause scope", settings->pause_scope, &pause_scopes, &scope);
	plan->pauses_by_thread = scope;
	return err;
}

static struct hw_error *check_target(struct settings *settings, const hw_texts *command)
{
	if (!settings->pid)
		return command->count ? NULL
				      : hw_error_new("no command to record; try `hotwait "
						     "./program`, or see --help");
	if (command->count)
		return hw_error_new("give --pid or a command, not both");
	if (settings->record.lock_stats)
		return hw_error_new("--lock-stats needs a command that hotwait starts, not --pid");
	if (settings->repeat)
		return hw_error_new("--repeat needs a command that hotwait starts, not --pid");
	uint64_t pid = 0;
	struct hw_error *err = hw_parse_count("--pid", settings->pid, 1, INT32_MAX, &pid);
	settings->record.pid = (uint32_t)pid;
	return err;
}

static struct hw_error *check(struct settings *settings, const struct hw_arguments *arguments)
{
	struct hw_error *err =
		hw_parse_sampling(settings->rate, settings->engine, &settings->record);
	if (!err)
		err = hw_parse_count("--repeat", settings->repeat, 1, HW_MOST_RUNS,
				     &settings->runs);
	if (!err && settings->pid && settings->record.engine == HW_ENGINE_TIMER)
		err = hw_error_new("--engine timer needs a command that hotwait starts, not --pid");
	if (!err)
		err = check_steering(settings);
	if (!err)
		err = hw_check_source_maps(&settings->record.naming.source_maps);
	if (!err)
		err = check_target(settings, &arguments->plain);
	if (!err)
		hw_warn_of_search_dirs(&settings->record.naming.search_dirs);
	return err;
}

static struct hw_error *print_summary(const char *path, const struct settings *settings)
{
	hw_cleanup(hw_profile_destroyp) struct hw_profile *profile = NULL;
	struct hw_filters everything = {0};
	struct hw_reading_plan plan = {HW_READ_FEW_TASKS, &settings->record.naming, HW_TOTALS,
				       &everything, HW_USUAL_MEMORY};
	struct hw_error *err = hw_profile_load_as(path, &plan, &profile);
	if (err)
		return err;
	hw_cleanup(hw_selection_deinit) struct hw_selection selection;
	err = hw_selection_init(&selection, profile, &everything);
	if (err)
		return err;
	HW_AUTO_FREE hw_buffer repeated = {0};
	hw_add_result_argument(&repeated, path);
	hw_progress_hide();
	static char buffer[BUFSIZ]; // One write, so that a process left running cannot cut into it.
	setvbuf(stderr, buffer, _IOFBF, sizeof(buffer));
	struct hw_terminal terminal = hw_terminal_for(stderr);
	hw_write_summary(&(struct hw_query){.selection = &selection,
					    .repeated_arguments = hw_buffer_text(&repeated)},
			 SIZE_MAX, path, &terminal);
	fflush(stderr);
	return NULL;
}

/** The ranks of a job share a terminal: the first to finish says where, and the last sums up. */
static struct hw_error *tell_outcome(const struct hw_recorded *recorded,
				     const struct settings *settings)
{
	enum { MOST_RANKS_SUMMED = 64 }; // Beyond that, the whole allocation would wait too long.
	uint32_t size = recorded->rank.size;
	if (recorded->rank.number == HW_NONE ||
	    (size && size <= MOST_RANKS_SUMMED && recorded->ranks_done == size))
		return print_summary(recorded->path, settings);
	if (recorded->ranks_done != 1)
		return NULL;
	HW_AUTO_FREE hw_buffer path = {0};
	hw_buffer_add_typed_word(&path, recorded->path);
	struct hw_terminal terminal = hw_terminal_for(stderr);
	hw_print_line(&terminal, HW_PLAIN_INK,
		      "hotwait: saving each rank as it ends, for `hotwait report -r %s`.",
		      hw_buffer_text(&path));
	return NULL;
}

static void announce_attachment(void)
{
	fputs("hotwait: attached; Ctrl-C ends the recording, and not the process.\n", stderr);
	hw_progress_show();
}

static void sum_up(const struct hw_recorded *recorded, const struct settings *settings)
{
	struct hw_error *err = settings->quiet ? NULL : tell_outcome(recorded, settings);
	if (err)
		hw_fail(hw_error_advise(hw_error_wrap(err, "no summary"),
					"the result is saved as %s", recorded->path),
			0);
}

static int record(struct settings *settings, const char *hint)
{
	if (!settings->quiet && (settings->pid || hw_find_own_rank().number == HW_NONE))
		settings->record.on_ready = settings->pid ? announce_attachment : hw_progress_show;
	struct hw_recorded recorded;
	struct hw_error *err = hw_record_with_advice(&settings->record, hint, &recorded);
	if (err)
		hw_fail(err, 0);
	else
		sum_up(&recorded, settings);
	hw_record_await(&recorded);
	free(recorded.path);
	return hw_conclude_recording(&recorded);
}

/** Until a run fails, or hotwait is asked to end. `ret` has a path if any run was kept. */
static struct hw_error *record_runs(struct hw_repeater *repeater, uint64_t count,
				    struct hw_recorded *ret)
{
	int64_t input = hw_input_position();
	repeater->has_no_input = input < 0 && !hw_is_terminal(stdin) && count > 1;
	if (repeater->has_no_input)
		hw_print_notice("hotwait: ", "a pipe can be read only once, so the runs get no "
					     "input; if they need it, redirect it from a file.");
	struct hw_recorder_end end = {0};
	for (uint32_t number = 1; number <= count && !ret->exit_status; number++) {
		if (input >= 0)
			hw_rewind_input(input);
		struct hw_error *err = hw_repeater_record(repeater, number, -1, &end);
		HW_AUTO_FREE char *file = hw_series_folder_file(&repeater->folder, number);
		if (!err && !ret->path && hw_is_result(file) &&
		    !(err = hw_series_folder_settle(&repeater->folder)))
			ret->path = repeater->folder.path;
		if (err)
			return err;
		ret->exit_status = end.exit_status;
		// The program may take the signal well, but runs are missing all the same.
		if (!end.exit_status && end.ending_signal && number < count)
			ret->exit_status = 128 + end.ending_signal;
	}
	ret->was_interrupted = end.was_interrupted;
	return NULL;
}

static int record_series(struct settings *settings, const char *hint)
{
	hw_cleanup(hw_repeater_deinit) struct hw_repeater repeater = {settings->record,
								      .hint = hint};
	struct hw_recorded recorded = {.rank.number = HW_NONE};
	struct hw_error *err = hw_repeater_init(&repeater);
	if (err || (err = record_runs(&repeater, settings->runs, &recorded)))
		return hw_fail(err, HW_EXIT_FAILED);
	if (recorded.path)
		sum_up(&recorded, settings);
	hw_repeater_deinit(&repeater);
	return hw_conclude_recording(&recorded);
}

int hw_record_command(char **words, const char *hint)
{
	struct settings settings = {0};
	hw_cleanup(hw_arguments_deinit) struct hw_arguments arguments = {0};
	struct hw_error *err =
		hw_options_parse(options, words, HW_OPTIONS_FIRST, &settings, &arguments);
	if (!err && !settings.help)
		err = check(&settings, &arguments);
	if (err)
		return hw_fail(err, HW_EXIT_FAILED);
	if (settings.help)
		return hw_show_help(&hw_record_definition, NULL);
	settings.record.command = (char *const *)arguments.plain.at;
	return settings.runs ? record_series(&settings, hint) : record(&settings, hint);
}

static int run(char **words)
{
	return hw_record_command(words, NULL);
}

const struct hw_command hw_record_definition = {
	.name = "record",
	.summary = "record a program, then print the summary",
	.forms = {"[record] [OPTIONS] [--] COMMAND...", "[record] [OPTIONS] --pid PID"},
	.description =
		"Runs COMMAND, records all its threads and child processes, and prints a summary "
		"on standard error. Exits with COMMAND's status: 128+N for signal N, 127 if it is "
		"not found, 126 if it cannot run, and 125 if hotwait itself failed.\n"
		"Under mpirun or srun, FILE is a folder that gets a file for each rank. With "
		"--repeat it gets one for each run, until a run fails.\n"
		"With --pid, records until Ctrl-C, --duration, `hotwait control stop` or the "
		"process's exit, leaves it as it was, and exits with 0.",
	.options = options,
	.operands = HW_TAKES_COMMAND,
	.example = "-o before.hw -- ./solver --steps 100",
	.run = run,
};
