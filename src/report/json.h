/** @file A table and its run as JSON. */
#pragma once
#include "report/report.h"

void hw_write_json(const struct hw_report *report, FILE *file);
/** The cell must be set. */
void hw_write_json_cell(FILE *file, enum hw_column_id column, struct hw_cell cell);
