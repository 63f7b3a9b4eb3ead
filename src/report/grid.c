#include "report/grid.h"

#include "base/text/phrases.h"
#include "base/text/strings.h"

#include <math.h>

enum { GAP = 2 };

struct hw_grid_cell *hw_grid_add(struct hw_grid *grid, enum hw_ink ink, const char *text)
{
	HW_AUTO_FREE hw_buffer printable = {0};
	hw_add_printable(grid->terminal, &printable, text);
	hw_vec_push(&grid->cells,
		    (struct hw_grid_cell){hw_arena_strdup(&grid->arena, hw_buffer_text(&printable)),
					  0, ink});
	return hw_vec_last(&grid->cells);
}

void hw_grid_add_bar(struct hw_grid *grid, size_t full_width, double share, double hollow)
{
	long length = lround(fmin(share, 1) * (double)full_width);
	long solid = length - lround(hollow * (double)length);
	bool utf8 = grid->terminal->has_utf8;
	HW_AUTO_FREE hw_buffer bar = {0};
	for (long i = 0; i < length; i++)
		hw_buffer_add_text(&bar, i < solid ? (utf8 ? "█" : "#") : (utf8 ? "░" : "."));
	hw_grid_add(grid, 2 * solid >= length ? HW_GREEN : HW_YELLOW, hw_buffer_text(&bar));
}

static void measure(struct hw_grid *grid)
{
	for (size_t i = 0; i < grid->cells.count; i++) {
		const struct hw_grid_cell *cell = &grid->cells.at[i];
		struct hw_grid_column *column = &grid->columns.at[i % grid->columns.count];
		column->width = HW_MAX(column->width, cell->indent + hw_text_width(cell->text));
	}
	hw_vec_each(column, &grid->columns)
		if (column->width || column->is_needed)
			column->width = HW_MAX(column->width, hw_text_width(column->title));
}

static size_t least_of(const struct hw_grid_column *column)
{
	return column->least_width ? HW_MIN(column->least_width, column->width) : column->width;
}

static void fit(struct hw_grid *grid)
{
	size_t room = grid->terminal->width + GAP, least = 0, total = 0;
	hw_vec_each(column, &grid->columns)
		least += column->width ? least_of(column) + GAP : 0;
	for (size_t i = grid->columns.count; i-- > 0 && least > room;) {
		struct hw_grid_column *column = &grid->columns.at[i];
		if (column->width && !column->is_needed) {
			least -= least_of(column) + GAP;
			column->width = 0;
		}
	}
	hw_vec_each(column, &grid->columns)
		total += column->width ? column->width + GAP : 0;
	for (; total > room; total--) {
		// A column that could have been dropped gives way before one that is needed.
		struct hw_grid_column *widest = NULL;
		hw_vec_each(column, &grid->columns)
			if (column->width > least_of(column) &&
			    (!widest || column->width << !column->is_needed >
						widest->width << !widest->is_needed))
				widest = column;
		if (!widest)
			return;
		widest->width--;
	}
}

static void add_fitted(hw_buffer *to, const struct hw_grid_column *column, const char *text,
		       size_t width)
{
	HW_AUTO_FREE hw_buffer brief = {0};
	if (hw_text_width(text) > width &&
	    (column->cut == HW_CUT_TEMPLATES_FIRST || column->cut == HW_CUT_TEMPLATES_THEN_END)) {
		hw_buffer_add_without_templates(&brief, text, "...");
		text = hw_buffer_text(&brief);
	} else if (hw_text_width(text) > width && column->cut == HW_CUT_FOLDERS_FIRST) {
		text = hw_base_name(text);
	}
	if (column->cut >= HW_CUT_END)
		hw_add_cut_off(to, text, width);
	else
		hw_add_shortened(to, text, width);
}

static void print_row(const struct hw_grid *grid, const struct hw_grid_cell *cells)
{
	HW_AUTO_FREE hw_buffer text = {0};
	size_t spaces = 0; // Owed, so that no line ends in them.
	for (size_t i = 0; i < grid->columns.count; i++) {
		const struct hw_grid_column *column = &grid->columns.at[i];
		if (!column->width)
			continue;
		size_t indent = cells[i].indent + hw_text_width(cells[i].text) <= column->width
					? cells[i].indent
					: HW_MIN(cells[i].indent, column->width * 2 / 3);
		text.count = 0;
		add_fitted(&text, column, cells[i].text, column->width - indent);
		size_t used = indent + hw_text_width(hw_buffer_text(&text));
		size_t padding = column->width - HW_MIN(used, column->width);
		spaces += indent + (column->right_aligned ? padding : 0);
		if (text.count) {
			fprintf(grid->terminal->file, "%*s", (int)spaces, "");
			hw_print_inked(grid->terminal, cells[i].ink, text.at);
			spaces = 0;
		}
		spaces += GAP + (column->right_aligned ? 0 : padding);
	}
	fputc('\n', grid->terminal->file);
}

void hw_grid_print(struct hw_grid *grid)
{
	measure(grid);
	fit(grid);
	HW_AUTO_VEC(struct hw_grid_cell) titles = {0};
	hw_vec_each(column, &grid->columns)
		hw_vec_push(&titles, (struct hw_grid_cell){column->title, 0, HW_BOLD});
	if (titles.count)
		print_row(grid, titles.at);
	for (size_t i = 0; i < grid->cells.count; i += grid->columns.count)
		print_row(grid, &grid->cells.at[i]);
}

void hw_grid_deinit(struct hw_grid *grid)
{
	hw_vec_deinit(&grid->columns);
	hw_vec_deinit(&grid->cells);
	hw_arena_deinit(&grid->arena);
}
