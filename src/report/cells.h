/** @file A cell as text shows it. */
#pragma once
#include "analysis/table/table.h"

/** As text shows it. The caller frees it. */
char *hw_format_cell(enum hw_column_id column, struct hw_cell cell);
