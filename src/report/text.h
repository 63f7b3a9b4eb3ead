/** @file A table for people: a few columns, and the rows that matter. */
#pragma once
#include "report/report.h"

void hw_write_text(const struct hw_report *report, const struct hw_terminal *terminal);
/** A cell as text shows it. The caller frees it. */
char *hw_format_cell(enum hw_column_id column, struct hw_cell cell);
/** Says how to see them, if there are any. */
void hw_print_hidden_rows(size_t count, const struct hw_terminal *terminal);
