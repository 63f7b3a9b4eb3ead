/** @file Carries out a command line that is written for VTune. */
#pragma once
#include "vtune/arguments.h"

/** Takes the words after the program's name, and returns the exit status. */
int hw_vtune_command(char **words, const char *version);
