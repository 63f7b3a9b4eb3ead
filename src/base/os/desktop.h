/** @file The user's shell and desktop. */
#pragma once
#include <stdbool.h>

/** Between the programs or folders that one variable lists. */
extern const char hw_list_separator[];

/** A word of a command that is printed for pasting, quoted if the shell needs that. To be freed. */
char *hw_quote_for_shell(const char *word);

bool hw_has_desktop(void);
/** What hw_open_on_desktop starts, for messages. */
extern const char hw_desktop_opener[];
/** Shows a file in the user's program for its kind. Returns 0 or an errno. */
int hw_open_on_desktop(char *path);
