/** @file Turns a command that is given as one text into the words that start it. */
#pragma once
#include "base/arena.h"

/** Its words, and then NULL, in `arena`. NULL if it takes a shell: for more than words and quotes.
 */
char **hw_split_command(const char *line, struct hw_arena *arena);
/** The words that have a shell run it, and then NULL, in `arena`. */
char **hw_shell_command(const char *line, struct hw_arena *arena);
