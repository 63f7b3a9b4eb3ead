/** @file Writes a comparison as one HTML file (docs/comparing.md). */
#pragma once
#include "analysis/diff/call_sums.h"
#include "report/report.h"

/** The report is of a comparison. `filters` are as typed, but for --function. With no `calls`, the
 * page has no flame graph. */
void hw_write_diff_page(const struct hw_report *report, const char *filters,
			const struct hw_call_sums *calls, hw_buffer *to);
