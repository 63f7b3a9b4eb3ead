#include "cli/repeating/turns.h"

#include "analysis/diff/stopping.h"
#include "base/clock.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/terminal.h"
#include "base/text/strings.h"
#include "cli/common/progress.h"

#include <errno.h>

/** The last line that is not empty, or its end if it is long. The caller frees it. */
static char *last_line(int fd)
{
	char tail[512];
	struct hw_file_status status = {0};
	hw_file_status(fd, &status);
	int64_t size = hw_file_read_at(fd, tail, sizeof(tail) - 1,
				       status.size - HW_MIN(status.size, sizeof(tail) - 1));
	for (size = HW_MAX(size, 0); size && strchr("\r\n ", tail[size - 1]);)
		size--;
	tail[size] = '\0';
	const char *line = strrchr(tail, '\n');
	line = line ? line + 1 : tail;
	return hw_strdup(line + (hw_starts_with(line, "hotwait: ") ? strlen("hotwait: ") : 0));
}

static struct hw_error *explain_failure(struct hw_turns *turns, enum hw_side side, uint32_t number,
					int errors_fd)
{
	const char *name = side == HW_OLD ? "old" : "new";
	struct hw_series_folder *folder = &turns->repeaters[side].folder;
	HW_AUTO_FREE char *said = last_line(errors_fd);
	HW_AUTO_FREE char *file = hw_series_folder_file(folder, number);
	int status = turns->end.exit_status;
	// A shell says so too, of a program that it cannot start.
	if (!hw_is_result(file) || status == HW_EXIT_NOT_FOUND || status == HW_EXIT_CANNOT_RUN)
		return hw_error_new("the %s command was not recorded%s%s", name, *said ? ": " : "",
				    said);
	turns->has_failed_run = true;
	struct hw_error *err = hw_series_folder_settle(folder);
	return err ? err
		   : hw_error_new("the %s command ended with status %d%s%s%s; for that run, see "
				  "`hotwait "
				  "report %s`",
				  name, status, *said ? " and said \"" : "", said,
				  *said ? "\"" : "", folder->path);
}

static struct hw_error *record_and_measure(struct hw_turns *turns, enum hw_side side,
					   uint32_t number)
{
	struct hw_repeater *repeater = &turns->repeaters[side];
	hw_cleanup(hw_closep) int errors_fd = hw_file_open_unnamed("errors");
	if (errors_fd < 0)
		return hw_error_os(errno, "cannot make a file for the commands' errors");
	struct hw_error *err = hw_repeater_record(repeater, number, errors_fd, &turns->end);
	if (err || turns->end.ending_signal)
		return err;
	if (turns->end.exit_status)
		return explain_failure(turns, side, number, errors_fd);
	HW_AUTO_FREE char *file = hw_series_folder_file(&repeater->folder, number);
	hw_cleanup(hw_command_input_deinit) struct hw_command_input input;
	err = hw_comparison_read(turns->comparison, file, &input);
	hw_progress_hide(); // It has a thread, which the next recorder must not be forked from.
	if (!err)
		hw_vec_push(
			&turns->figures[side],
			hw_whole_evidence(&input.selection, turns->comparison->diff.terms.metric)
				.value);
	return err;
}

static void drop_run(struct hw_turns *turns, enum hw_side side, uint32_t number)
{
	HW_AUTO_FREE char *file = hw_series_folder_file(&turns->repeaters[side].folder, number);
	hw_path_remove(file);
	turns->figures[side].count = number - 1;
}

/** The two take turns to go first, so that neither gains from its place, or from a steady drift. */
static struct hw_error *record_pair(struct hw_turns *turns, uint32_t number)
{
	enum hw_side side = number % 2 ? HW_OLD : HW_NEW;
	struct hw_error *err = record_and_measure(turns, side, number);
	if (!err && !turns->end.ending_signal) {
		side = hw_other_side(side);
		err = record_and_measure(turns, side, number);
	}
	if (err || turns->end.ending_signal) {
		drop_run(turns, hw_other_side(side), number);
		if (!turns->has_failed_run)
			drop_run(turns, side, number);
	}
	return err;
}

static void show_progress(const char *text)
{
	if (hw_is_terminal(stderr) && !hw_terminal_is_taken(stderr))
		fprintf(stderr, "\r%s\033[K", text);
}

static bool is_over(struct hw_turns *turns, uint64_t began_at)
{
	size_t pairs = turns->figures[HW_OLD].count;
	struct hw_change change = hw_change_between(turns->figures, true, &(struct hw_noise){0});
	// A stop for time takes the place of the looks that were still to come.
	bool is_late = pairs >= HW_FEWEST_PAIRS && hw_now_ns() - began_at >= turns->most_ns;
	if (turns->end.ending_signal)
		turns->stop = HW_TURNS_SIGNALLED;
	else if ((is_late || hw_is_time_to_look(pairs, turns->most_pairs)) &&
		 hw_change_is_clear(&change, turns->comparison->fail_above))
		turns->stop = HW_TURNS_CLEAR;
	else if (pairs == turns->most_pairs)
		turns->stop = HW_TURNS_OUT_OF_RUNS;
	else if (is_late)
		turns->stop = HW_TURNS_OUT_OF_TIME;
	else
		return false;
	return true;
}

static struct hw_error *record_pairs(struct hw_turns *turns)
{
	uint64_t began_at = hw_now_ns();
	show_progress("hotwait: warming up");
	struct hw_error *err = record_pair(turns, 1);
	if (err)
		return err;
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		drop_run(turns, side, 1); // It has filled the caches.
	for (uint32_t number = 1; !err && !is_over(turns, began_at); number++) {
		HW_AUTO_FREE char *progress = hw_format("hotwait: run %u of at most %u", number,
							(unsigned)turns->most_pairs);
		show_progress(progress);
		err = record_pair(turns, number);
		// Only now are both known to work, and older results may go.
		for (enum hw_side side = 0; !err && turns->figures[HW_OLD].count && side < HW_SIDES;
		     side++)
			err = hw_series_folder_settle(&turns->repeaters[side].folder);
	}
	return err;
}

struct hw_error *hw_take_turns(struct hw_turns *turns)
{
	struct hw_error *err = NULL;
	for (enum hw_side side = 0; !err && side < HW_SIDES; side++) {
		turns->repeaters[side].has_no_input = true;
		err = hw_repeater_init(&turns->repeaters[side]);
	}
	if (err)
		return err;
	err = record_pairs(turns);
	show_progress("");
	// `diff` takes the newest result for the new one.
	hw_path_touch(turns->repeaters[HW_NEW].folder.path);
	return err;
}

void hw_turns_deinit(struct hw_turns *turns)
{
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		hw_repeater_deinit(&turns->repeaters[side]);
		hw_vec_deinit(&turns->figures[side]);
	}
}
