/** @file `hotwait export`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_export_definition;
/** Those that apply to the page. */
extern const struct hw_option hw_page_option_table[];

/** Runs `command` as an export of the page. Gives its path, to be freed, if it saved a file. */
int hw_export_page(const struct hw_command *command, char **words, char **ret_path);
