/** @file Writes the parts of the man page and of completion that come from the commands' tables. */
#pragma once
#include "cli/command_list.h"

void hw_write_synopsis(FILE *file);
void hw_write_reference(FILE *file);
void hw_write_bash_completion(FILE *file);
void hw_write_zsh_completion(FILE *file);
