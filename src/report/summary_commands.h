#pragma once
#include "analysis/summary/summary.h"
#include "report/terminal.h"

/** The table of processes that leads a summary, if it has one. */
void hw_print_commands(struct hw_summary *summary, const struct hw_terminal *terminal);
