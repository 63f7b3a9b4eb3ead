/** @file Every command there is. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_record_definition, hw_report_definition, hw_open_definition,
	hw_export_definition, hw_diff_definition, hw_control_definition, hw_list_definition,
	hw_doctor_definition;
/** Ends with NULL. */
extern const struct hw_command *const hw_commands[];

extern const struct hw_option hw_open_options[], hw_help_option[];

/** `view` may be NULL. Returns the exit status. */
int hw_show_help(const struct hw_command *command, const struct hw_view *view);
/** For a command with no options. If there are words, it answers them and gives the exit status. */
bool hw_has_no_words(const struct hw_command *command, char **words, int *ret_status);
