/** @file Writes a view's table as text, CSV or JSON. The caller checks the stream for errors. */
#pragma once
#include "analysis/table/view.h"
#include "report/terminal.h"

struct hw_diff;

struct hw_report {
	const struct hw_view *view;
	const struct hw_query *query;
	const struct hw_table *table;
	hw_column_ids columns; ///< Those to write, in order; empty for the format's own choice.
	enum hw_column_id sorted_by;
	size_t limit; ///< SIZE_MAX if the user gave none.
	bool all;
	const struct hw_diff *diff; ///< If the table is a comparison; else NULL.
};

/** Those that CSV and JSON have. */
static inline const hw_column_ids *hw_report_columns(const struct hw_report *report)
{
	return report->columns.count ? &report->columns : &report->table->columns;
}
