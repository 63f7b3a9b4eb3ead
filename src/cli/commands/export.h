/** @file `hotwait export`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_export_definition;
/** Those that apply to the page. */
extern const struct hw_option hw_page_option_table[];

/** With `ret_path` the format is the page, and it gives the path, to be freed, of a saved file. */
int hw_export_command(const struct hw_command *command, char **words, char **ret_path);
