#include "cli/command_list.h"

#include "cli/common/exit.h"

const struct hw_command *const hw_commands[] = {
	&hw_record_definition, &hw_report_definition, &hw_open_definition,
	&hw_export_definition, &hw_diff_definition,   &hw_control_definition,
	&hw_list_definition,   &hw_doctor_definition, NULL,
};

const struct hw_option hw_help_option[] = {{"help", 'h', .help = "show this"}, {0}};

int hw_show_help(const struct hw_command *command, const struct hw_view *view)
{
	hw_print_help(command, view);
	return hw_finish_output();
}

bool hw_has_no_words(const struct hw_command *command, char **words, int *ret_status)
{
	bool wants_help = false;
	hw_cleanup(hw_arguments_deinit) struct hw_arguments arguments = {0};
	struct hw_error *err = hw_options_parse(hw_help_option, words, HW_OPTIONS_ANYWHERE,
						&wants_help, &arguments);
	if (!err && arguments.plain.count)
		err = hw_error_new("%s takes no argument", command->name);
	*ret_status = err	   ? hw_fail(err, HW_EXIT_USAGE)
		      : wants_help ? hw_show_help(command, NULL)
				   : 0;
	return !err && !wants_help;
}
