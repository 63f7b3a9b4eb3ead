/** @file The summary's lines on who waited for whom. */
#pragma once
#include "analysis/summary/summary.h"
#include "report/terminal.h"

/** Each cycle with its locks, holders and stacks; nothing if there is none. */
void hw_print_deadlocks(struct hw_summary *summary, const struct hw_terminal *terminal);
/** A line each for the critical path and the contended locks, where they have something to say. */
void hw_print_waiting(struct hw_summary *summary, const struct hw_terminal *terminal);
