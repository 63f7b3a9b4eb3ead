/** @file Writes the parts of the man page and of completion that come from the commands' tables. */
#pragma once
#include "cli/command_list.h"

enum hw_shell { HW_BASH, HW_ZSH };

void hw_write_synopsis(FILE *file);
void hw_write_reference(FILE *file);
void hw_write_completion(FILE *file, enum hw_shell shell);
