#include "cli/common/commands.h"
#include "cli/common/definitions.h"
#include "report/terminal.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);
	return value && *value;
}

/** Returns an errno. The browser is left to itself, and may outlive the terminal. */
static int start_browser(char *program, char *path)
{
	posix_spawn_file_actions_t files;
	posix_spawn_file_actions_init(&files);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	int failure = posix_spawnp(NULL, program, &files, &attributes,
				   (char *[]){program, path, NULL}, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	return failure;
}

static int run(char **words)
{
	HW_AUTO_FREE char *path = NULL;
	int status = hw_save_page(words, &path);
	HW_AUTO_FREE char *whole = path ? realpath(path, NULL) : NULL;
	if (!whole)
		return status;
	struct hw_terminal terminal = hw_terminal_for(stderr);
	if (!is_set("BROWSER") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")) {
		hw_print_line(&terminal, HW_PLAIN_INK,
			      "There is no display here. Open %s in any browser.", whole);
		return 0;
	}
	// By convention $BROWSER is a list.
	HW_AUTO_FREE char *programs = hw_strdup(is_set("BROWSER") ? getenv("BROWSER") : "xdg-open");
	char *program = programs;
	int failure = 0;
	for (char *rest = programs; rest;) {
		program = strsep(&rest, ":");
		if (!(failure = start_browser(program, whole)))
			return 0;
	}
	return hw_fail(hw_error_advise(hw_error_os(failure, "cannot start %s", program),
				       "set BROWSER, or open %s by hand", whole),
		       HW_EXIT_ERROR);
}

const struct hw_command hw_open_definition = {
	.name = "open",
	.summary = "show a result as a page, in a browser",
	.forms = {"open [OPTIONS] [RESULT]"},
	.description = "Writes the result as one HTML file, and shows it with $BROWSER or "
		       "xdg-open. With no display, it says where the file is.",
	.options = hw_open_options,
	.operands = HW_TAKES_RESULTS,
	.example = "--time 2:5 --no-source",
	.run = run,
};
