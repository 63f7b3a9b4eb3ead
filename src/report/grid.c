#include "report/grid.h"

#include "base/text/names.h"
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

/** Each of a column's names, to be shortened to `width` less its indent. */
static hw_listed_names list_names(const struct hw_grid *grid, size_t column, size_t width)
{
	hw_listed_names names = {0};
	for (size_t i = column; i < grid->cells.count; i += grid->columns.count)
		hw_vec_push(&names,
			    (struct hw_listed_name){
				    grid->cells.at[i].text,
				    .width = width - HW_MIN(width, grid->cells.at[i].indent)});
	return names;
}

/** The width at which each function's own name is whole, within reason. */
static size_t width_for_names(struct hw_grid *grid, size_t index)
{
	const struct hw_grid_column *column = &grid->columns.at[index];
	size_t width = least_of(column), room = grid->terminal->width;
	if (column->cut != HW_CUT_TEMPLATES_FIRST || width == column->width)
		return width;
	HW_AUTO_FREE hw_listed_names names = list_names(grid, index, 0);
	hw_shorten_names(&names, false, &grid->arena);
	size_t most = HW_MIN(column->width, column->is_needed ? room * 3 / 4 : room * 2 / 5);
	for (size_t row = 0; row < names.count; row++) {
		size_t wanted = grid->cells.at[row * grid->columns.count + index].indent +
				hw_text_width(names.at[row].shown);
		width = HW_MAX(width, HW_MIN(wanted, most));
	}
	return width;
}

static size_t total_width(const struct hw_grid *grid)
{
	size_t total = 0;
	hw_vec_each(column, &grid->columns)
		total += column->width ? column->width + GAP : 0;
	return total;
}

/** `least` is by column. */
static void drop_columns(struct hw_grid *grid, const size_t *least, size_t room)
{
	size_t total = 0;
	for (size_t i = 0; i < grid->columns.count; i++)
		total += grid->columns.at[i].width ? least[i] + GAP : 0;
	for (int is_last_round = 0; is_last_round < 2; is_last_round++) {
		for (size_t i = grid->columns.count; i-- > 0 && total > room;) {
			struct hw_grid_column *column = &grid->columns.at[i];
			if (column->width && !column->is_needed &&
			    (is_last_round || !column->goes_last)) {
				total -= least[i] + GAP;
				column->width = 0;
			}
		}
	}
}

static void narrow_columns(struct hw_grid *grid, const size_t *least, size_t room)
{
	for (size_t total = total_width(grid); total > room; total--) {
		// A column that could have been dropped gives way before one that is needed.
		struct hw_grid_column *widest = NULL;
		hw_vec_each(column, &grid->columns)
			if (column->width > least[column - grid->columns.at] &&
			    (!widest || column->width << !column->is_needed >
						widest->width << !widest->is_needed))
				widest = column;
		if (!widest)
			return;
		widest->width--;
	}
}

static void fit(struct hw_grid *grid)
{
	size_t room = grid->terminal->width + GAP;
	if (total_width(grid) <= room)
		return;
	HW_AUTO_FREE size_t *least = hw_new_array(size_t, grid->columns.count);
	for (size_t i = 0; i < grid->columns.count; i++)
		least[i] = width_for_names(grid, i);
	drop_columns(grid, least, room);
	narrow_columns(grid, least, room);
	for (size_t i = 0; i < grid->columns.count; i++)
		least[i] = least_of(&grid->columns.at[i]);
	narrow_columns(grid, least, room);
}

static void shorten_names(struct hw_grid *grid, size_t column)
{
	size_t width = grid->columns.at[column].width;
	for (size_t i = column; i < grid->cells.count; i += grid->columns.count) {
		struct hw_grid_cell *cell = &grid->cells.at[i];
		if (!cell->indent || cell->indent + hw_text_width(cell->text) <= width)
			continue;
		HW_AUTO_FREE hw_buffer own = {0};
		hw_add_brief_name(&own, cell->text, 0);
		size_t own_width = HW_MIN(hw_text_width(hw_buffer_text(&own)), width * 2 / 3);
		cell->indent = HW_MIN(cell->indent, width - own_width);
	}
	HW_AUTO_FREE hw_listed_names names = list_names(grid, column, width);
	hw_shorten_names(&names, true, &grid->arena);
	for (size_t row = 0; row < names.count; row++)
		grid->cells.at[row * grid->columns.count + column].text = names.at[row].shown;
}

static void add_fitted(hw_buffer *to, const struct hw_grid_column *column, const char *text,
		       size_t width)
{
	bool is_path = column->cut == HW_CUT_FOLDERS_FIRST && hw_text_width(text) > width;
	if (column->cut == HW_CUT_END)
		hw_add_cut_off(to, text, width);
	else if (is_path && !strchr(text, '/')) // What a thread waits for may be a lock.
		hw_add_fitted_name(to, text, width);
	else
		hw_add_shortened(to, is_path ? hw_base_name(text) : text, width);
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
	for (size_t i = 0; i < grid->columns.count; i++)
		if (grid->columns.at[i].cut == HW_CUT_TEMPLATES_FIRST && grid->columns.at[i].width)
			shorten_names(grid, i);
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
