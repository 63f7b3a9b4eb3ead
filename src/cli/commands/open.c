#include "cli/commands/open.h"

#include "base/os/desktop.h"
#include "base/os/path.h"
#include "base/os/process.h"
#include "cli/commands/export.h"
#include "cli/common/exit.h"
#include "report/terminal.h"

/** By convention $BROWSER is a list. Returns 0 or an errno, and the last that was tried. */
static int start_any(char *programs, char *page, const char **ret_program)
{
	int failure;
	do {
		char *program = strsep(&programs, hw_list_separator);
		*ret_program = program;
		failure = hw_start_detached((char *[]){program, page, NULL});
	} while (failure && programs);
	return failure;
}

static int run(char **words)
{
	HW_AUTO_FREE char *path = NULL;
	int status = hw_export_command(&hw_open_definition, words, &path);
	HW_AUTO_FREE char *whole = path ? hw_path_real(path) : NULL;
	if (!whole)
		return status;
	struct hw_terminal terminal = hw_terminal_for(stderr);
	HW_AUTO_FREE char *browsers = hw_strdup(getenv("BROWSER") ? getenv("BROWSER") : "");
	if (!*browsers && !hw_has_desktop()) {
		hw_print_line(&terminal, HW_PLAIN_INK,
			      "There is no display here. Open %s in any browser.", whole);
		return 0;
	}
	const char *program = hw_desktop_opener;
	int failure = *browsers ? start_any(browsers, whole, &program) : hw_open_on_desktop(whole);
	if (!failure)
		return 0;
	return hw_fail(hw_error_advise(hw_error_os(failure, "cannot start %s", program),
				       "set BROWSER, or open %s by hand", whole),
		       HW_EXIT_ERROR);
}

const struct hw_command hw_open_definition = {
	.name = "open",
	.summary = "show a result as a page, in a browser",
	.forms = {"open [OPTIONS] [RESULT]"},
	.description = "Writes the result as one HTML file, and shows it with $BROWSER or "
		       "the default browser. With no display, it says where the file is.",
	.options = hw_page_option_table,
	.operands = HW_TAKES_RESULTS,
	.example = "--time 2:5 --no-source",
	.run = run,
};
