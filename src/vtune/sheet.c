#include "vtune/sheet.h"

#include "base/text/nearest.h"
#include "base/text/strings.h"
#include "report/csv.h"

void hw_vtune_add_column(struct hw_vtune_sheet *sheet, const char *title, enum hw_vtune_unit unit,
			 bool is_key)
{
	hw_vec_push(&sheet->columns, (struct hw_vtune_column){hw_arena_strdup(&sheet->arena, title),
							      unit, is_key, false});
}

uint32_t hw_vtune_add_row(struct hw_vtune_sheet *sheet, uint32_t parent, uint32_t indent)
{
	hw_vec_push(&sheet->order, (uint32_t)sheet->rows.count);
	hw_vec_push(&sheet->rows, (struct hw_vtune_row){parent, indent});
	return *hw_vec_last(&sheet->order);
}

void hw_vtune_add_text(struct hw_vtune_sheet *sheet, const char *text)
{
	hw_vec_push(&sheet->cells, (struct hw_vtune_cell){hw_arena_strdup(&sheet->arena, text), 0});
}

void hw_vtune_add_number(struct hw_vtune_sheet *sheet, double number)
{
	hw_vec_push(&sheet->cells, (struct hw_vtune_cell){NULL, number});
}

void hw_vtune_sheet_deinit(struct hw_vtune_sheet *sheet)
{
	hw_vec_deinit(&sheet->columns);
	hw_vec_deinit(&sheet->rows);
	hw_vec_deinit(&sheet->cells);
	hw_vec_deinit(&sheet->order);
	hw_arena_deinit(&sheet->arena);
}

static struct hw_vtune_cell cell_at(const struct hw_vtune_sheet *sheet, size_t row, size_t column)
{
	return sheet->cells.at[row * sheet->columns.count + column];
}

/** A flat report shows "CPU Time" for what scripts may call "CPU Time:Self". */
static const char *long_title(struct hw_vtune_sheet *sheet, const struct hw_vtune_column *column)
{
	return column->unit == HW_VT_SECONDS && !hw_ends_with(column->title, ":Self")
		       ? hw_arena_format(&sheet->arena, "%s:Self", column->title)
		       : column->title;
}

static struct hw_error *no_column(const struct hw_vtune_sheet *sheet, const char *typed)
{
	HW_AUTO_FREE hw_texts titles = {0};
	hw_vec_each(column, &sheet->columns)
		hw_vec_push(&titles, column->title);
	HW_AUTO_FREE char *list = hw_nearest_names(typed, &titles, titles.count);
	return hw_error_new("this report has no column '%s'; use %s", typed, list);
}

struct hw_error *hw_vtune_keep_columns(struct hw_vtune_sheet *sheet, const hw_texts *parts)
{
	hw_vec_each(column, &sheet->columns)
		column->is_hidden = parts->count && !column->is_key;
	hw_vec_each(part, parts) {
		bool is_found = false;
		hw_vec_each(column, &sheet->columns) {
			bool is_named = strcasestr(long_title(sheet, column), *part);
			column->is_hidden &= !is_named;
			is_found |= is_named;
		}
		if (!is_found)
			return no_column(sheet, *part);
	}
	return NULL;
}

struct ordering {
	const struct hw_vtune_sheet *sheet;
	hw_ids columns;
	size_t descending; ///< So many of the first columns are.
};

static int compare_rows(const void *a_id, const void *b_id, void *context)
{
	const struct ordering *ordering = context;
	uint32_t a = *(const uint32_t *)a_id, b = *(const uint32_t *)b_id;
	for (size_t i = 0; i < ordering->columns.count; i++) {
		struct hw_vtune_cell first = cell_at(ordering->sheet, a, ordering->columns.at[i]),
				     second = cell_at(ordering->sheet, b, ordering->columns.at[i]);
		int order = first.text && second.text ? strverscmp(first.text, second.text)
						      : HW_COMPARE(first.number, second.number);
		if (order)
			return i < ordering->descending ? -order : order;
	}
	return HW_COMPARE(a, b);
}

/** A whole title wins over the first that contains the text. */
static uint32_t find_column(struct hw_vtune_sheet *sheet, const char *typed)
{
	uint32_t found = HW_NONE;
	for (uint32_t i = 0; i < sheet->columns.count; i++) {
		if (strcasecmp(sheet->columns.at[i].title, typed) == 0)
			return i;
		if (found == HW_NONE && strcasestr(long_title(sheet, &sheet->columns.at[i]), typed))
			found = i;
	}
	return found;
}

/** Puts each row's descendants right after it. Siblings keep their order. */
static void nest(struct hw_vtune_sheet *sheet)
{
	size_t count = sheet->rows.count; // Also the slot for the parent of the roots.
	HW_AUTO_FREE uint32_t *sizes = hw_new_array(uint32_t, count + 1);
	HW_AUTO_FREE uint32_t *taken = hw_new_array(uint32_t, count + 1);
	HW_AUTO_FREE uint32_t *places = hw_new_array(uint32_t, count);
	for (size_t row = count; row-- > 0;)
		sizes[HW_MIN(sheet->rows.at[row].parent, count)] += ++sizes[row];
	hw_vec_each(row, &sheet->order) {
		uint32_t *by_siblings = &taken[HW_MIN(sheet->rows.at[*row].parent, count)];
		places[*row] = *by_siblings;
		*by_siblings += sizes[*row];
	}
	for (uint32_t row = 0; row < count; row++) {
		uint32_t parent = sheet->rows.at[row].parent;
		places[row] += parent == HW_NONE ? 0 : places[parent] + 1;
		sheet->order.at[places[row]] = row;
	}
}

struct hw_error *hw_vtune_sort(struct hw_vtune_sheet *sheet, const hw_texts *descending,
			       const hw_texts *ascending)
{
	HW_AUTO_FREE hw_ids columns = {0};
	for (size_t i = 0; i < descending->count + ascending->count; i++) {
		const char *typed = i < descending->count ? descending->at[i]
							  : ascending->at[i - descending->count];
		hw_vec_push(&columns, find_column(sheet, typed));
		if (*hw_vec_last(&columns) == HW_NONE)
			return no_column(sheet, typed);
	}
	if (sheet->order.count)
		qsort_r(sheet->order.at, sheet->order.count, sizeof(uint32_t), compare_rows,
			&(struct ordering){sheet, columns, descending->count});
	nest(sheet);
	return NULL;
}

const char *hw_vtune_amount(struct hw_arena *arena, double number, enum hw_vtune_unit unit,
			    const char *delimiter)
{
	if (unit == HW_VT_COUNT)
		return hw_arena_format(arena, "%.0f", number);
	if (delimiter)
		return number > 0 ? hw_arena_format(arena, "%.6f", number) : "0.0";
	if (unit == HW_VT_PERCENT)
		return hw_arena_format(arena, "%.1f%%", number);
	return number > 0 ? hw_arena_format(arena, "%.3fs", number) : "0s";
}

/** Line 0 is the header. */
static const char *text_at(struct hw_vtune_sheet *sheet, size_t line, size_t column,
			   const char *delimiter)
{
	if (!line)
		return sheet->columns.at[column].title;
	struct hw_vtune_cell cell = cell_at(sheet, sheet->order.at[line - 1], column);
	return cell.text ? cell.text
			 : hw_vtune_amount(&sheet->arena, cell.number,
					   sheet->columns.at[column].unit, delimiter);
}

static int indent_at(const struct hw_vtune_sheet *sheet, size_t line, size_t column)
{
	return line && !column ? (int)sheet->rows.at[sheet->order.at[line - 1]].indent : 0;
}

static void write_csv(struct hw_vtune_sheet *sheet, const hw_ids *shown, const char *delimiter,
		      FILE *file)
{
	for (size_t line = 0; line <= sheet->order.count; line++) {
		hw_vec_each(column, shown) {
			fprintf(file, "%*s", indent_at(sheet, line, *column), "");
			hw_write_csv_text(file, text_at(sheet, line, *column, delimiter),
					  delimiter);
			fputs(column == hw_vec_last(shown) ? "\n" : delimiter, file);
		}
	}
}

static void write_text(struct hw_vtune_sheet *sheet, const hw_ids *shown,
		       const struct hw_terminal *terminal)
{
	HW_AUTO_FREE size_t *widths = hw_new_array(size_t, shown->count);
	HW_AUTO_FREE hw_texts texts = {0};
	HW_AUTO_FREE hw_buffer text = {0};
	for (size_t line = 0; line <= sheet->order.count; line++) {
		for (size_t i = 0; i < shown->count; i++) {
			text.count = 0;
			hw_buffer_printf(&text, "%*s", indent_at(sheet, line, shown->at[i]), "");
			hw_add_printable(terminal, &text, text_at(sheet, line, shown->at[i], NULL));
			hw_vec_push(&texts, hw_arena_strdup(&sheet->arena, hw_buffer_text(&text)));
			widths[i] = HW_MAX(widths[i], hw_text_width(*hw_vec_last(&texts)));
		}
	}
	for (size_t at = 0; at < texts.count; at++) {
		size_t i = at % shown->count;
		bool is_last = i + 1 == shown->count,
		     is_left = at < shown->count ||
			       sheet->columns.at[shown->at[i]].unit == HW_VT_TEXT;
		int gap = (int)(widths[i] - hw_text_width(texts.at[at]));
		fprintf(terminal->file, "%*s%s%*s%s", is_left ? 0 : gap, "", texts.at[at],
			is_left && !is_last ? gap : 0, "", is_last ? "\n" : "  ");
		for (size_t ruled = 0; at + 1 == shown->count && ruled < shown->count; ruled++) {
			for (size_t dash = 0; dash < widths[ruled]; dash++)
				fputc('-', terminal->file);
			fputs(ruled == i ? "\n" : "  ", terminal->file);
		}
	}
}

void hw_vtune_write_sheet(struct hw_vtune_sheet *sheet, const char *delimiter,
			  const struct hw_terminal *terminal)
{
	HW_AUTO_FREE hw_ids shown = {0};
	for (uint32_t i = 0; i < sheet->columns.count; i++)
		if (!sheet->columns.at[i].is_hidden)
			hw_vec_push(&shown, i);
	if (delimiter)
		write_csv(sheet, &shown, delimiter, terminal->file);
	else if (shown.count)
		write_text(sheet, &shown, terminal);
}
