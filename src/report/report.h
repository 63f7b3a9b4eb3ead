/** @file Writes a view's table as text, CSV or JSON. The caller checks the stream for errors. */
#pragma once
#include "analysis/table/view.h"
#include "report/terminal.h"

struct hw_report {
	const struct hw_view *view;
	const struct hw_query *query;
	const struct hw_table *table;
	hw_column_ids columns; ///< Those to write, in order; empty for the format's own choice.
	enum hw_column_id sorted_by;
	size_t limit; ///< SIZE_MAX if the user gave none.
	bool all;
	const struct hw_profile *old_profile; ///< What a comparison starts from; else NULL.
};

/** Those that CSV and JSON have. */
static inline const hw_column_ids *hw_report_columns(const struct hw_report *report)
{
	return report->columns.count ? &report->columns : &report->table->columns;
}

void hw_write_text(const struct hw_report *report, const struct hw_terminal *terminal);
/** Says how to see them, if there are any. */
void hw_print_hidden_rows(size_t count, const struct hw_terminal *terminal);
/** As text shows it. The caller frees it. */
char *hw_format_cell(enum hw_column_id column, struct hw_cell cell);
/** For a table that is a listing. */
void hw_write_listing(const struct hw_report *report, const struct hw_terminal *terminal);
void hw_write_csv(const struct hw_report *report, FILE *file);
/** One cell. It is quoted if it holds `delimiter`, or with NULL any usual one. */
void hw_write_csv_text(FILE *file, const char *text, const char *delimiter);
void hw_write_json(const struct hw_report *report, FILE *file);
/** The cell must be set. */
void hw_write_json_cell(FILE *file, enum hw_column_id column, struct hw_cell cell);

/** The summary as one screen. `saved_as` names the result if it was just recorded, else is NULL. */
void hw_write_summary(const struct hw_query *query, size_t limit, const char *saved_as,
		      const struct hw_terminal *terminal);
