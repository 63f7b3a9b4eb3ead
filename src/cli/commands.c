#include "cli/commands.h"

#include "cli/options.h"
#include "cli/progress.h"
#include "report/terminal.h"

#include <errno.h>

int hw_fail(struct hw_error *err, int status)
{
	hw_progress_hide();
	struct hw_terminal terminal = hw_terminal_for(stderr);
	hw_print_line(&terminal, HW_PLAIN_INK, "hotwait: %s", err->message);
	hw_error_destroy(err);
	return status;
}

int hw_finish_output(void)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return 0;
	return hw_fail(hw_error_os(errno, "cannot write the output"), HW_EXIT_ERROR);
}

bool hw_takes_nothing(const char *command, char **words, const char *help, int *ret_status)
{
	static const struct hw_option options[] = {{"help", 'h', .help = "show this"}, {0}};
	bool wants_help = false;
	hw_cleanup(hw_arguments_deinit) struct hw_arguments arguments = {0};
	struct hw_error *err =
		hw_options_parse(options, words, HW_OPTIONS_ANYWHERE, &wants_help, &arguments);
	if (!err && arguments.plain.count)
		err = hw_error_new("%s takes no argument", command);
	if (!err && wants_help)
		printf("Usage: hotwait %s\n\n%s\n", command, help);
	*ret_status = err ? hw_fail(err, HW_EXIT_USAGE) : hw_finish_output();
	return !err && !wants_help;
}
