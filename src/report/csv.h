/** @file A table as CSV (RFC 4180). */
#pragma once
#include "report/report.h"

void hw_write_csv(const struct hw_report *report, FILE *file);
/** One cell. It is quoted if it holds `delimiter`, or with NULL any usual one. */
void hw_write_csv_text(FILE *file, const char *text, const char *delimiter);
