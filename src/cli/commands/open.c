#include "cli/commands/open.h"

#include "base/os/path.h"
#include "base/os/process.h"
#include "cli/commands/export.h"
#include "cli/common/exit.h"
#include "report/terminal.h"

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);
	return value && *value;
}

static int run(char **words)
{
	HW_AUTO_FREE char *path = NULL;
	int status = hw_export_command(&hw_open_definition, words, &path);
	HW_AUTO_FREE char *whole = path ? hw_path_real(path) : NULL;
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
		if (!(failure = hw_start_detached((char *[]){program, whole, NULL})))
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
	.options = hw_page_option_table,
	.operands = HW_TAKES_RESULTS,
	.example = "--time 2:5 --no-source",
	.run = run,
};
