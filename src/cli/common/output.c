#include "cli/common/output.h"

#include "base/text/strings.h"
#include "cli/common/results.h"
#include "result/result.h"

#include "base/os/file.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/** An error if `path` is a result. `writer`, such as "a report", is what would destroy it. */
static struct hw_error *spare_result(const char *path, const char *writer)
{
	struct stat status; // To look into a pipe would take from it.
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || !hw_is_result(path))
		return NULL;
	return hw_error_new("%s is a result, which %s would destroy; name another file with -o",
			    path, writer);
}

bool hw_is_standard_output(const char *path)
{
	return hw_equal(path, "-") || hw_is_same_file(path, "/dev/stdout");
}

/** Returns 0 or an errno. */
static int write_and_close(int fd, const hw_buffer *contents)
{
	if (fd < 0)
		return errno;
	int failure = hw_write_all(fd, contents->at, contents->count);
	return close(fd) < 0 && !failure ? errno : failure;
}

/** Returns 0 or an errno. */
static int replace(const char *path, const hw_buffer *contents)
{
	// A rename asks for no right to the old file, which may be a result that we cannot read.
	if (access(path, R_OK | W_OK) < 0 && errno != ENOENT)
		return errno;
	HW_AUTO_FREE char *linked = realpath(path, NULL);
	const char *target = linked ? linked : path;
	HW_AUTO_FREE char *draft =
		hw_format("%.*s.hotwait-XXXXXX", (int)(hw_base_name(target) - target), target);
	sigset_t all, before; // So that no signal leaves the draft behind.
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	int fd = mkostemp(draft, O_CLOEXEC);
	int failure = write_and_close(fd, contents);
	if (!failure && rename(draft, target) < 0)
		failure = errno;
	if (failure && fd >= 0)
		unlink(draft);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return failure;
}

struct hw_error *hw_save_privately(const char *path, const hw_buffer *contents)
{
	bool is_dash = hw_equal(path, "-");
	struct hw_error *err = is_dash ? NULL : spare_result(path, "an export");
	if (err)
		return err;
	sighandler_t on_size_limit = signal(SIGXFSZ, SIG_IGN);
	struct stat status;
	int failure;
	if (hw_is_standard_output(path))
		failure = write_and_close(dup(STDOUT_FILENO), contents);
	else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		failure = write_and_close(open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY), contents);
	else
		failure = replace(path, contents);
	signal(SIGXFSZ, on_size_limit);
	return failure ? hw_error_os(failure, "cannot write %s", is_dash ? "the output" : path)
		       : NULL;
}

/** Creates the file if need be. Returns 0 or an errno. */
static int make_private(const char *path)
{
	struct stat status;
	if (hw_is_same_file(path, "/dev/stdout") ||
	    (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
		return 0;
	hw_cleanup(hw_closep) int fd =
		open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (fd < 0)
		return errno;
	// Only its owner can change a file's mode.
	return fchmod(fd, S_IRUSR | S_IWUSR) == 0 ? 0 : replace(path, &(hw_buffer){0});
}

struct hw_error *hw_redirect_report(const char *path)
{
	struct hw_error *err = spare_result(path, "a report");
	if (err)
		return err;
	int failure = make_private(path);
	if (!failure && !freopen(path, "we", stdout))
		failure = errno;
	return failure ? hw_error_os(failure, "cannot write %s", path) : NULL;
}
