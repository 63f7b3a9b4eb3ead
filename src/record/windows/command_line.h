/** @file A command as Windows has it: one line, which each program splits for itself. */
#pragma once
#include "base/arena.h"

#include <wchar.h>

/** As Microsoft's C library would. The words end with NULL. */
char **hw_split_command_line(const wchar_t *line, struct hw_arena *arena);
/**
 * If `words` end our own command line, that part of it, just as it was typed. Else a line that
 * splits into them. The caller frees it.
 */
wchar_t *hw_join_command_line(char *const *words);
