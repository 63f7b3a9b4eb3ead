#include "cli/commands/control.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/process.h"
#include "base/text/strings.h"
#include "cli/common/exit.h"
#include "cli/common/results.h"
#include "record/control.h"
#include "record/output/deleted_result.h"
#include "record/output/output.h"
#include "report/terminal.h"
#include "result/job.h"
#include "wire/channel.h"

#include <assert.h>

struct settings {
	const char *result;
	bool help;
};

static const struct hw_option options[] = {
	{"result", 'r', "FILE",
	 "the recording to steer (default: the newest in this folder that is running)",
	 .offset = offsetof(struct settings, result)},
	{"help", 'h', .help = "show this", .offset = offsetof(struct settings, help)},
	{0},
};

static void add_actions(hw_entries *ret)
{
	hw_vec_push(ret,
		    (struct hw_entry){"pause", .meaning = "record nothing until it is resumed"});
	hw_vec_push(ret, (struct hw_entry){"resume", .meaning = "record again"});
	hw_vec_push(ret,
		    (struct hw_entry){"stop", .meaning = "end the recording but not the program, "
							 "and return once the result is whole"});
	hw_vec_push(ret, (struct hw_entry){"status", .meaning = "only print the state"});
	hw_vec_push(ret,
		    (struct hw_entry){"mark", .meaning = "put a mark called NAME on the timeline"});
}

static bool has_begun(const char *path)
{
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_result_read(&result, path, HW_READ_FACTS);
	return !err && result.truncated && hw_result_number(&result, HW_FACT_CONTROL_KEY);
}

/** One read may straddle the emptying of an older result, and take that for a running one. */
static bool has_surely_begun(const char *path)
{
	for (int reads = 0; reads < 2; reads++)
		if (!has_begun(path))
			return false;
	return true;
}

/** A recorder first writes once the program runs, so that a failed start spoils no older result. */
static void await_beginning(const char *path)
{
	uint64_t deadline = hw_now_ns() + 5 * HW_SECOND;
	while (hw_output_is_open(path) && !has_surely_begun(path) && hw_now_ns() < deadline)
		hw_sleep_ns(2 * HW_MS);
}

static struct hw_error *steer_file(const char *path, const char *request, char **ret)
{
	await_beginning(path);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	struct hw_error *err = hw_result_read(&result, path, HW_READ_FACTS);
	if (err)
		return err;
	struct hw_file_status status;
	if (!result.truncated || !hw_file_status_at(path, &status))
		err = hw_error_new("it is not being recorded");
	else
		err = hw_control_ask(hw_result_number(&result, HW_FACT_CONTROL_KEY), status.owner,
				     request, ret);
	return err ? hw_error_wrap(err, "cannot steer %s", path) : NULL;
}

struct hw_error *hw_control_result(const char *path, const char *request, char **ret)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_texts ranks = {0};
	hw_list_files(path, &arena, &ranks);
	if (ranks.count == 1 && !hw_output_is_open(ranks.at[0])) {
		hw_list_deleted_results(path, &arena, &ranks);
		if (ranks.count > 1) // The deleted results are the ones being recorded.
			ranks.at[0] = ranks.at[--ranks.count];
	}
	if (ranks.count == 1)
		return steer_file(ranks.at[0], request, ret);
	assert(request);
	HW_AUTO_FREE char *first = NULL;
	size_t steered = 0;
	hw_vec_each(rank, &ranks) { // Some may have ended, or be on other hosts.
		HW_AUTO_FREE char *reply = NULL;
		bool is_marked = steered && hw_starts_with(request, "mark "); // Once is enough.
		hw_cleanup(hw_error_destroyp) struct hw_error *err =
			steer_file(*rank, is_marked ? "status" : request, &reply);
		if (!err && !steered++)
			first = hw_move(reply);
	}
	if (!steered)
		return hw_error_new("cannot steer %s: no rank is being recorded on this host",
				    path);
	*ret = hw_format("%s (%zu of %zu ranks)", first, steered, ranks.count);
	return NULL;
}

static struct hw_error *ask_any(const char *request, char **ret)
{
	enum { MOST_TRIED = 20 };
	const char *own = getenv(HW_CHANNEL_VARIABLE);
	if (own)
		return hw_control_ask(strtoull(own, NULL, 16), hw_own_user(), request, ret);
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_texts paths = {0};
	hw_results_here(MOST_TRIED, &arena, &paths);
	hw_list_deleted_results(".", &arena, &paths);
	hw_vec_each(path, &paths) {
		struct hw_error *err = hw_control_result(*path, request, ret);
		if (!err || err->os_errno)
			return err;
		hw_error_destroy(err);
	}
	return hw_error_new("no recording is running in this folder; name its result with -r");
}

/** Sets `*request`, and the result if a word names one. */
static struct hw_error *read_words(const hw_texts *words, struct settings *settings, char **request)
{
	HW_AUTO_FREE hw_texts actions = {0};
	hw_first_words(&hw_control_definition, &actions);
	size_t action;
	if (!words->count)
		return hw_error_new(
			"control needs an action: pause, resume, stop, status or mark NAME");
	struct hw_error *err = hw_parse_choice("action", words->at[0], &actions, &action);
	if (err)
		return err;
	size_t needed = hw_equal(actions.at[action], "mark") ? 2 : 1;
	if (words->count < needed)
		return hw_error_new("mark needs a name");
	if (words->count > needed + !settings->result)
		return hw_error_new("control %s takes no '%s'", words->at[0], *hw_vec_last(words));
	if (words->count > needed)
		settings->result = hw_path_as_typed(words->at[needed]);
	*request = needed == 2 ? hw_format("mark %s", words->at[1]) : hw_strdup(words->at[0]);
	return NULL;
}

static int run(char **words)
{
	struct settings settings = {0};
	hw_cleanup(hw_arguments_deinit) struct hw_arguments arguments = {0};
	struct hw_error *err =
		hw_options_parse(options, words, HW_OPTIONS_ANYWHERE, &settings, &arguments);
	if (!err && settings.help)
		return hw_show_help(&hw_control_definition, NULL);
	HW_AUTO_FREE char *request = NULL;
	if (!err)
		err = read_words(&arguments.plain, &settings, &request);
	if (err)
		return hw_fail(err, HW_EXIT_USAGE);
	HW_AUTO_FREE char *reply = NULL;
	err = settings.result ? hw_control_result(settings.result, request, &reply)
			      : ask_any(request, &reply);
	if (err)
		return hw_fail(err, HW_EXIT_ERROR);
	struct hw_terminal terminal = hw_terminal_for(stdout);
	hw_print_line(&terminal, HW_PLAIN_INK, "%s", reply);
	return hw_finish_output();
}

const struct hw_command hw_control_definition = {
	.name = "control",
	.summary = "pause, resume or stop a running recording",
	.forms = {"control pause|resume|stop|status|mark NAME [RESULT]"},
	.description = "Steers a running recording, and prints its state. Run by the recorded "
		       "program itself, it steers that recording.",
	.list_title = "Actions",
	.add_list = add_actions,
	.lists_first_words = true,
	.options = options,
	.operands = HW_TAKES_RESULTS,
	.example = "mark 'warm-up done'",
	.run = run,
};
