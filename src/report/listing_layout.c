#include "report/listing_layout.h"

#include "base/text/names.h"
#include "base/text/strings.h"

enum {
	GAP = 2,
	NARROW_WHY = 21, ///< Fits "memory load, +/-47 ms".
	LEAST_ROOM = 36, ///< For source and note. The bar, and then cpu, go to make it.
};

struct layout {
	const struct hw_terminal *terminal;
	size_t starts[HW_LISTING_COLUMNS], widths[HW_LISTING_COLUMNS];
	bool is_narrow;
	size_t column; ///< How far the line that is being printed has got.
};

static size_t less(size_t a, size_t b)
{
	return a - HW_MIN(a, b);
}

static void set_starts(struct layout *layout)
{
	for (size_t i = 0; i <= HW_LISTING_TEXT; i++)
		layout->starts[i + 1] =
			layout->starts[i] + (layout->widths[i] ? layout->widths[i] + GAP : 0);
}

static struct layout lay_out(const struct hw_grid *grid)
{
	struct layout layout = {.terminal = grid->terminal};
	size_t *widths = layout.widths, width = grid->terminal->width;
	for (size_t i = 0; i < grid->cells.count; i++) {
		const struct hw_grid_cell *cell = &grid->cells.at[i];
		size_t column = i % HW_LISTING_COLUMNS;
		// A row with no note, such as a callee's, may run on under the notes.
		if (*cell->text &&
		    (column != HW_LISTING_TEXT || *cell[HW_LISTING_WHY - column].text))
			widths[column] =
				HW_MAX(widths[column], cell->indent + hw_text_width(cell->text));
	}
	for (size_t i = 0; i <= HW_LISTING_TEXT; i++)
		if (widths[i] || i <= HW_LISTING_TOTAL)
			widths[i] = HW_MAX(widths[i], strlen(grid->columns.at[i].title));
	set_starts(&layout);
	for (size_t i = HW_LISTING_BAR;
	     i >= HW_LISTING_CPU && layout.starts[HW_LISTING_TEXT] + LEAST_ROOM > width; i--) {
		widths[i] = 0;
		set_starts(&layout);
	}
	size_t room = less(width, layout.starts[HW_LISTING_TEXT]);
	layout.is_narrow = widths[HW_LISTING_TEXT] + GAP + widths[HW_LISTING_WHY] > room;
	size_t why_width = HW_MIN(HW_MAX(NARROW_WHY, room / 3), room / 2);
	layout.starts[HW_LISTING_WHY] = HW_MIN(layout.starts[HW_LISTING_TEXT + 1],
					       width - HW_MIN(widths[HW_LISTING_WHY], why_width));
	return layout;
}

/** Prints as much of the text as fits from `start` to `end`. */
static void put(struct layout *layout, size_t start, size_t end, enum hw_ink ink, const char *text)
{
	if (!*text)
		return;
	HW_AUTO_FREE hw_buffer cut = {0};
	hw_add_cut_off(&cut, text, less(end, start));
	size_t spaces = less(start, layout->column);
	fprintf(layout->terminal->file, "%*s", (int)spaces, "");
	hw_print_inked(layout->terminal, ink, hw_buffer_text(&cut));
	layout->column += spaces + hw_text_width(hw_buffer_text(&cut));
}

static void end_line(struct layout *layout)
{
	fputc('\n', layout->terminal->file);
	layout->column = 0;
}

/** Shortens the name in a few words, such as "all in ns::f", if they are wider than `room`. */
static char *abridged(const char *words, size_t room)
{
	static const char *const leads[] = {"-> ", "belongs to "};
	size_t lead = 0;
	for (size_t i = 0; i < HW_COUNT(leads); i++)
		lead = hw_starts_with(words, leads[i]) ? strlen(leads[i]) : lead;
	HW_AUTO_FREE hw_buffer brief = {0};
	hw_buffer_add(&brief, words, lead);
	hw_add_brief_name(&brief, words + lead,
			  lead || strstr(words, " in ") ? less(room, lead) : SIZE_MAX);
	return hw_strdup(hw_buffer_text(&brief));
}

/** The line, without the comment that ends it if it is wider than `room`. */
static char *uncommented(const struct hw_grid_cell *cells, size_t room)
{
	const char *from = cells[HW_LISTING_FROM].text;
	char *text = hw_format("%s%s%s", from, *from ? ": " : "", cells[HW_LISTING_TEXT].text);
	if (hw_text_width(text) <= room)
		return text;
	for (char *at = text; *at && *at != '"'; at++) {
		const char *close = hw_starts_with(at, " /*") ? strstr(at, "*/") : NULL;
		if (hw_starts_with(at, " //") || (close && !close[2])) {
			*at = '\0';
			break;
		}
	}
	return text;
}

static void print_times(struct layout *layout, const struct hw_grid_cell *cells)
{
	for (size_t i = 0; i < HW_LISTING_TEXT; i++) {
		size_t start = layout->starts[i], end = start + layout->widths[i];
		if (end > start)
			put(layout,
			    i == HW_LISTING_BAR ? start : less(end, hw_text_width(cells[i].text)),
			    end, cells[i].ink, cells[i].text);
	}
}

static void print_row(struct layout *layout, const struct hw_grid_cell *cells, bool matters)
{
	const struct hw_grid_cell *source = &cells[HW_LISTING_TEXT], *why = &cells[HW_LISTING_WHY];
	size_t width = layout->terminal->width, why_start = layout->starts[HW_LISTING_WHY];
	size_t start = layout->starts[HW_LISTING_TEXT];
	start += HW_MIN(source->indent, less(width, start) / 4);
	// Its dashes say as much.
	bool is_obvious = layout->is_narrow && hw_starts_with(why->text, "no code: ");
	HW_AUTO_FREE char *note = abridged(why->text + (is_obvious ? strlen("no code: ") : 0),
					   less(width, why_start));
	bool is_callee = !*note && hw_starts_with(source->text, "-> ");
	HW_AUTO_FREE char *text =
		*note ? uncommented(cells, less(why_start, start + GAP))
		      : abridged(source->text, is_callee ? less(width, start) : SIZE_MAX);
	size_t text_end = *text ? start + hw_text_width(text) + GAP : start;
	size_t last_start = less(width, hw_text_width(note)); // At which the note is whole.

	print_times(layout, cells);
	if (!*note || text_end <= last_start) {
		put(layout, start, width, source->ink, text);
		put(layout, HW_MAX(text_end, HW_MIN(why_start, last_start)), width, why->ink, note);
	} else if (matters && *text) {
		put(layout, start, width, source->ink, text);
		end_line(layout);
		put(layout, HW_MAX(start, HW_MIN(why_start, last_start)), width, why->ink, note);
	} else {
		size_t note_start = HW_MIN(why_start, text_end);
		put(layout, start, less(note_start, GAP), source->ink, text);
		put(layout, note_start, width, why->ink, note);
	}
	end_line(layout);
}

void hw_print_annotated_source(const struct hw_grid *grid, const bool *matters)
{
	struct layout layout = lay_out(grid);
	struct hw_grid_cell titles[HW_LISTING_COLUMNS];
	for (size_t i = 0; i < HW_LISTING_COLUMNS; i++) {
		bool has_title = layout.widths[i] && i != HW_LISTING_FROM;
		titles[i] = (struct hw_grid_cell){has_title ? grid->columns.at[i].title : "", 0,
						  HW_BOLD};
	}
	print_row(&layout, titles, false);
	for (size_t row = 0; row < grid->cells.count / HW_LISTING_COLUMNS; row++)
		print_row(&layout, &grid->cells.at[row * HW_LISTING_COLUMNS], matters[row]);
}
