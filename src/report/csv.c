#include "report/csv.h"

#include "report/json.h"

void hw_write_csv_text(FILE *file, const char *text, const char *delimiter)
{
	HW_AUTO_FREE hw_buffer printable = {0};
	// A spreadsheet would run a cell that begins with one of these.
	char first = text[strspn(text, " \t")];
	if (first && strchr("=+-@", first))
		hw_buffer_add_text(&printable, "'");
	hw_add_printable(&(struct hw_terminal){.has_utf8 = true, .keeps_tabs = true}, &printable,
			 text);
	const char *cell = hw_buffer_text(&printable);
	if (!strchr(cell, '"') && !(delimiter ? strstr(cell, delimiter) : strpbrk(cell, ",;\t"))) {
		fputs(cell, file);
		return;
	}
	fputc('"', file);
	for (; *cell; cell++) {
		if (*cell == '"')
			fputc('"', file);
		fputc(*cell, file);
	}
	fputc('"', file);
}

/** Lists and objects are JSON within the cell. */
static void write_csv_cell(FILE *file, enum hw_column_id column, struct hw_cell cell)
{
	enum hw_column_type type = hw_columns[column].type;
	HW_AUTO_FREE char *json = NULL;
	size_t size;
	FILE *nested =
		type == HW_TYPE_CALLEES || type == HW_TYPE_METADATA || hw_column_is_list(column)
			? open_memstream(&json, &size)
			: NULL;
	if (nested) {
		hw_write_json_cell(nested, column, cell);
		fclose(nested);
	}
	if (json || hw_column_is_text(column))
		hw_write_csv_text(file, json ? json : cell.text, NULL);
	else
		hw_write_json_cell(file, column, cell);
}

void hw_write_csv(const struct hw_report *report, FILE *file)
{
	const hw_column_ids *columns = hw_report_columns(report);
	hw_vec_each(column, columns)
		fprintf(file, "%s%c", hw_columns[*column].name,
			column == hw_vec_last(columns) ? '\n' : ',');
	for (size_t row = 0; row < HW_MIN(report->table->rows.count, report->limit); row++) {
		hw_vec_each(column, columns) {
			struct hw_cell cell = hw_table_cell(report->table, row, *column);
			if (cell.is_set)
				write_csv_cell(file, *column, cell);
			else if (columns->count == 1)
				fputs("\"\"", file); // Readers skip an empty line.
			fputc(column == hw_vec_last(columns) ? '\n' : ',', file);
		}
	}
}
