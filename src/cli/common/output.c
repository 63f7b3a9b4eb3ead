#include "cli/common/output.h"

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/signals.h"
#include "base/os/terminal.h"
#include "base/text/strings.h"
#include "result/result.h"

#include <errno.h>
#include <stdio.h>

/** An error if `path` is a result. `writer`, such as "a report", is what would destroy it. */
static struct hw_error *spare_result(const char *path, const char *writer)
{
	struct hw_file_status status; // To look into a pipe would take from it.
	if (!hw_file_status_at(path, &status) || status.kind != HW_FILE_REGULAR ||
	    !hw_is_result(path))
		return NULL;
	return hw_error_new("%s is a result, which %s would destroy; name another file with -o",
			    path, writer);
}

/** Such as a pipe or a device. */
static bool is_special(const char *path)
{
	struct hw_file_status status;
	return hw_file_status_at(path, &status) && status.kind != HW_FILE_REGULAR;
}

bool hw_is_standard_output(const char *path)
{
	return hw_equal(path, "-") || hw_is_stdout(path);
}

/** Returns 0 or an errno. */
static int write_and_close(int fd, const hw_buffer *contents)
{
	if (fd < 0)
		return errno;
	int failure = hw_write_all(fd, contents->at, contents->count);
	return !hw_file_close(fd) && !failure ? errno : failure;
}

/** Returns 0 or an errno. */
static int replace(const char *path, const hw_buffer *contents)
{
	// A rename asks for no right to the old file, which may be a result that we cannot read.
	if (!hw_path_may_read_and_write(path) && errno != ENOENT)
		return errno;
	HW_AUTO_FREE char *linked = hw_path_real(path);
	const char *target = linked ? linked : path;
	HW_AUTO_FREE char *draft =
		hw_format("%.*s.hotwait-XXXXXX", (int)(hw_base_name(target) - target), target);
	hw_hold_signals(); // So that none leaves the draft behind.
	int fd = hw_file_open_unique(draft);
	int failure = write_and_close(fd, contents);
	if (!failure && !hw_path_replace(draft, target))
		failure = errno;
	if (failure && fd >= 0)
		hw_path_remove(draft);
	hw_release_signals();
	return failure;
}

struct hw_error *hw_save_privately(const char *path, const hw_buffer *contents)
{
	bool is_dash = hw_equal(path, "-");
	struct hw_error *err = is_dash ? NULL : spare_result(path, "an export");
	if (err)
		return err;
	hw_survive_size_limit(true);
	int failure;
	if (hw_is_standard_output(path))
		failure = write_and_close(hw_file_duplicate(HW_STDOUT), contents);
	else if (is_special(path))
		failure =
			write_and_close(hw_file_open(path, HW_OPEN_WRITE | HW_OPEN_WAIT), contents);
	else
		failure = replace(path, contents);
	hw_survive_size_limit(false);
	return failure ? hw_error_os(failure, "cannot write %s", is_dash ? "the output" : path)
		       : NULL;
}

/** Creates the file if need be. Returns 0 or an errno. */
static int make_private(const char *path)
{
	if (hw_is_stdout(path) || is_special(path))
		return 0;
	hw_cleanup(hw_closep) int fd =
		hw_file_open(path, HW_OPEN_WRITE | HW_OPEN_CREATE | HW_OPEN_WAIT);
	if (fd < 0)
		return errno;
	// Only its owner can change a file's mode.
	return hw_file_make_private(fd) ? 0 : replace(path, &(hw_buffer){0});
}

struct hw_error *hw_redirect_report(const char *path)
{
	struct hw_error *err = spare_result(path, "a report");
	if (err)
		return err;
	int failure = make_private(path);
	if (!failure && !freopen(path, "w", stdout))
		failure = errno;
	return failure ? hw_error_os(failure, "cannot write %s", path) : NULL;
}
