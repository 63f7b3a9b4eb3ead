#include "cli/commands/vtune.h"

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/process.h"
#include "base/text/strings.h"
#include "cli/commands/control.h"
#include "cli/common/output.h"
#include "cli/common/progress.h"
#include "profile/load.h"
#include "vtune/collect.h"
#include "vtune/folders.h"
#include "vtune/summary.h"
#include "vtune/tables.h"

#include <errno.h>

enum { WRONG_USAGE = 1, FAILURE = 2, TARGET_FAILURE = 4 };

static bool is_quiet, returns_programs_status;

/** Scripts tell these lines from the program's own by how they begin. */
HW_PRINTF(2, 3) static void say(const char *kind, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *text = hw_vformat(format, args);
	va_end(args);
	struct hw_terminal terminal = hw_terminal_for(stderr);
	if (*kind || !is_quiet)
		hw_print_line(&terminal, HW_PLAIN_INK, "vtune: %s%s", kind, text);
}

static void warn(const hw_texts *warnings)
{
	hw_vec_each(warning, warnings)
		say("Warning: ", "%s", *warning);
}

static int conclude(struct hw_error *err, int status_if_error)
{
	if (!err && (fflush(stdout) != 0 || ferror(stdout))) {
		err = hw_error_os(errno, "cannot write the output");
		status_if_error = FAILURE;
	}
	if (!err)
		return 0;
	say("Error: ", "%s", err->message);
	hw_error_destroy(err);
	return status_if_error;
}

static void name_result(const char *path)
{
	say("", "Using result path `%s'", path);
}

static struct hw_error *write_report(const struct hw_vtune_request *request,
				     const struct hw_profile *profile, const char *path)
{
	hw_cleanup(hw_vtune_sheet_deinit) struct hw_vtune_sheet sheet = {0};
	HW_AUTO_FREE hw_texts warnings = {0};
	bool is_summary = request->report == HW_VT_SUMMARY_REPORT;
	struct hw_error *err =
		is_summary ? NULL : hw_vtune_build_table(request, profile, &sheet, &warnings);
	if (!err && request->output)
		err = hw_redirect_report(request->output);
	if (err)
		return err;
	warn(&warnings);
	struct hw_terminal terminal = hw_terminal_for(stdout);
	if (is_summary)
		return hw_vtune_write_summary(request, profile, path, &terminal);
	if (!hw_vtune_asks(request->arguments, HW_VT_COLUMN))
		hw_vtune_write_sheet(&sheet, request->delimiter, &terminal);
	else
		hw_vec_each(column, &sheet.columns)
			puts(column->title);
	return NULL;
}

/** Gives the result's warnings, and the report if it is wanted. */
static struct hw_error *read_result(const struct hw_vtune_request *request, const char *path,
				    bool reports)
{
	name_result(path);
	hw_cleanup(hw_profile_destroyp) struct hw_profile *profile = NULL;
	struct hw_error *err = hw_profile_load(
		path, request->filters.splits_by_task ? HW_READ_ALL : HW_READ_FEW_TASKS,
		&request->naming, &profile);
	if (err)
		return err;
	warn(hw_profile_warnings(profile));
	return reports ? write_report(request, profile, path) : NULL;
}

static void announce_start(void)
{
	say("", "Collection started.");
}

static void tell(const char *sentence)
{
	hw_print_notice("vtune: Warning: ", sentence);
}

static int status_after_recording(const struct hw_recorded *recorded)
{
	return !recorded->path ? FAILURE : returns_programs_status ? recorded->exit_status : 0;
}

/** The result is safe by now, so a failure here is only worth a warning. */
static void sum_up(const struct hw_vtune_request *request, const struct hw_recorded *recorded,
		   const struct hw_vtune_folder *folder)
{
	const char *path = recorded->was_moved ? recorded->path : folder->path;
	hw_cleanup(hw_error_destroyp) struct hw_error *err = NULL;
	// Of a job's ranks, the last to finish sums up.
	if (recorded->rank.number == HW_NONE ||
	    (recorded->rank.size && recorded->ranks_done == recorded->rank.size))
		err = read_result(request, path, hw_vtune_wants_summary(request->arguments));
	else if (recorded->ranks_done == 1)
		name_result(path);
	if (err)
		say("Warning: ", "no summary: %s. Saved %s.", err->message, path);
}

static struct hw_error *enter_working_dir(const char *path)
{
	HW_AUTO_FREE char *absolute = hw_path_real(path);
	if (!absolute || !hw_folder_enter(absolute))
		return hw_error_os(errno, "cannot enter %s", path);
	hw_set_variable("PWD", absolute);
	return NULL;
}

static int record(const struct hw_vtune_request *request, const struct hw_record_options *options,
		  const struct hw_vtune_folder *folder)
{
	const struct hw_vtune_arguments *arguments = request->arguments;
	const char *working_dir = hw_vtune_value(arguments, HW_VT_APP_WORKING_DIR);
	// The recorder gives up its standard output, which the summary needs.
	hw_cleanup(hw_closep) int output = hw_file_duplicate(HW_STDOUT);
	struct hw_recorded recorded = {.exit_status = HW_EXIT_FAILED};
	struct hw_error *err = working_dir ? enter_working_dir(working_dir) : NULL;
	if (!err)
		err = hw_record(options, &recorded);
	if (err && folder->is_new)
		hw_folder_remove(folder->path);
	bool could_start = !err || recorded.exit_status == HW_EXIT_FAILED;
	if (!err) {
		say("", "Collection stopped.");
		hw_file_redirect(HW_STDOUT, output);
		sum_up(request, &recorded, folder);
	}
	int status = conclude(err, could_start ? FAILURE : TARGET_FAILURE);
	hw_record_await(&recorded);
	free(recorded.path);
	if (status != FAILURE && returns_programs_status)
		return recorded.exit_status;
	if (!status && recorded.exit_status)
		say("Warning: ", "The program's exit status was %d.", recorded.exit_status);
	return status;
}

static int collect(struct hw_vtune_arguments *arguments, const struct hw_vtune_request *request)
{
	struct hw_record_options options = {.naming = request->naming,
					    .owns_folder = true,
					    .on_ready = announce_start,
					    .tell = tell,
					    .conclude = status_after_recording};
	returns_programs_status = hw_vtune_switch(arguments, HW_VT_RETURN_APP_EXITCODE, false);
	struct hw_error *err = hw_vtune_plan_collection(arguments, &options);
	if (err)
		return conclude(err, WRONG_USAGE);
	struct hw_vtune_folder folder;
	struct hw_own_rank rank =
		options.pid ? (struct hw_own_rank){.number = HW_NONE} : hw_find_own_rank();
	err = hw_vtune_make_folder(arguments, &rank, &folder);
	if (err)
		return conclude(err, FAILURE);
	warn(&arguments->warnings);
	options.output = folder.output;
	return record(request, &options, &folder);
}

static struct hw_error *steer(const char *command, const char *path)
{
	const char *request = hw_equal(command, "mark")	    ? "mark mark"
			      : hw_equal(command, "detach") ? "stop"
							    : command;
	HW_AUTO_FREE char *reply = NULL;
	struct hw_error *err = hw_control_result(path, request, &reply);
	struct hw_terminal terminal = hw_terminal_for(stdout);
	if (!err && hw_equal(command, "status"))
		hw_print_line(&terminal, HW_PLAIN_INK, "%s", reply);
	else if (!err)
		say("", "%s", reply);
	return err;
}

static int act(struct hw_vtune_arguments *arguments)
{
	hw_cleanup(hw_vtune_request_deinit) struct hw_vtune_request request = {0};
	struct hw_error *err = hw_vtune_request_parse(&request, arguments);
	if (err)
		return conclude(err, WRONG_USAGE);
	if (arguments->action == HW_VT_COLLECT)
		return collect(arguments, &request);
	warn(&arguments->warnings);
	const char *path;
	err = hw_vtune_find_result(arguments, &path);
	if (!err && arguments->action == HW_VT_COMMAND)
		err = steer(hw_vtune_value(arguments, HW_VT_COMMAND), path);
	else if (!err)
		err = read_result(&request, path, arguments->action == HW_VT_REPORT);
	return conclude(err, FAILURE);
}

static void list_keys(void)
{
	for (const char *at = HW_VTUNE_KEYS "|"; *at; at++)
		putchar(*at == '|' ? '\n' : *at);
}

int hw_vtune_command(char **words, const char *version)
{
	hw_cleanup(hw_vtune_arguments_deinit) struct hw_vtune_arguments arguments = {0};
	struct hw_error *err = hw_vtune_parse(&arguments, words);
	if (err)
		return conclude(err, WRONG_USAGE);
	is_quiet = hw_vtune_switch(&arguments, HW_VT_QUIET, false);
	struct hw_terminal terminal = hw_terminal_for(stdout);
	if (arguments.action == HW_VT_VERSION)
		printf("hotwait %s\n", version);
	else if (arguments.action == HW_VT_HELP)
		err = hw_vtune_print_help(&arguments, &terminal);
	else if (hw_vtune_asks(&arguments, HW_VT_GROUP_BY) ||
		 hw_vtune_asks(&arguments, HW_VT_FILTER))
		list_keys();
	else
		return act(&arguments);
	return conclude(err, WRONG_USAGE);
}
