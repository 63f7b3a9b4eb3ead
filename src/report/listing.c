#include "report/listing.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "report/listing_layout.h"
#include "report/run.h"

#include <math.h>

enum {
	SHOWN_WHOLE = 90, ///< A longer listing shows only the rows around those that matter.
	CONTEXT = 2,
	MOST_PARTS = 3,
	MOST_CALLEES = 4,
	BAR_WIDTH = 6,
	TAB_WIDTH = 8,
};

struct part {
	const struct hw_report *report;
	const struct hw_table *table;
	size_t first, end;
	bool is_source, shows_cpu, has_text;
	double top_wall, wall;
	size_t common_indent, indent_scale;
	struct hw_grid grid;
	HW_VEC(bool) matters; ///< By row of the grid.
};

struct legend {
	double at_most_ms;
	bool moved, cpu, no_code;
};

static size_t indent_of(const char *source)
{
	size_t column = 0;
	for (; *source == ' ' || *source == '\t'; source++)
		column += *source == ' ' ? 1 : TAB_WIDTH - column % TAB_WIDTH;
	return column;
}

static void measure(struct part *part)
{
	double difference = 0;
	size_t deepest = 0;
	bool has_tabs = false;
	part->common_indent = SIZE_MAX;
	for (size_t row = part->first; row < part->end; row++) {
		double wall = hw_table_number(part->table, row, HW_COLUMN_WALL);
		part->top_wall = fmax(part->top_wall, wall);
		part->wall += wall;
		difference += fabs(hw_table_number(part->table, row, HW_COLUMN_CPU_SELF) -
				   hw_table_number(part->table, row, HW_COLUMN_WALL_SELF));
		const char *source = hw_table_text(part->table, row, HW_COLUMN_SOURCE);
		if (source[strspn(source, " \t")]) {
			part->common_indent = HW_MIN(part->common_indent, indent_of(source));
			deepest = HW_MAX(deepest, indent_of(source));
			part->has_text = true;
		}
		has_tabs |= *source == '\t';
	}
	part->shows_cpu = difference > part->wall / 10;
	// Indentation only has to show the nesting, and columns are scarce.
	part->indent_scale = has_tabs ? 4 : deepest > part->common_indent + 8 ? 2 : 1;
}

static void add_columns(struct part *part)
{
	const struct hw_grid_column columns[HW_LISTING_COLUMNS] = {
		{part->is_source ? "line" : "address", .right_aligned = true, .is_needed = true},
		{"self", .right_aligned = true, .is_needed = true},
		{"total", .right_aligned = true, .is_needed = true},
		{"cpu", .right_aligned = true},
		{.title = ""},
		{part->is_source ? "source" : "instruction", .is_needed = true, .least_width = 20,
		 .cut = HW_CUT_END},
		{"from", .least_width = 12},
		{"why", .least_width = 11, .cut = HW_CUT_END}};
	for (size_t i = 0; i < HW_COUNT(columns); i++)
		hw_vec_push(&part->grid.columns, columns[i]);
}

static void add_time(struct part *part, size_t row, enum hw_column_id column, struct legend *legend)
{
	double seconds = hw_table_number(part->table, row, column),
	       at_most = hw_table_number(part->table, row, HW_COLUMN_AT_MOST);
	double bound_ms =
		at_most < 0.001 ? ceil(at_most * 1e4 - 0.1) / 10 : ceil(at_most * 1e3 - 0.1);
	HW_AUTO_FREE char *bound =
		at_most > 0 && column != HW_COLUMN_CPU_SELF ? hw_format("<%g ms", bound_ms) : NULL;
	legend->at_most_ms = fmax(legend->at_most_ms, bound ? bound_ms : 0);
	const char *status = hw_table_text(part->table, row, HW_COLUMN_STATUS);
	const char *nothing = !part->is_source ? "" : hw_equal(status, "no-code") ? "-" : "0";
	if (seconds > 0)
		hw_grid_add(&part->grid, HW_PLAIN_INK, hw_duration(seconds).text);
	else
		hw_grid_add(&part->grid, HW_DIM, bound ? bound : at_most > 0 ? "" : nothing);
}

static void add_source(struct part *part, size_t row)
{
	const char *source = hw_table_text(part->table, row, HW_COLUMN_SOURCE);
	HW_AUTO_FREE char *text = hw_squeeze_spaces(source);
	bool has_line = hw_table_cell(part->table, row, HW_COLUMN_LINE).is_set;
	bool has_code = !hw_equal(hw_table_text(part->table, row, HW_COLUMN_STATUS), "no-code");
	bool is_left_out =
		part->has_text && !hw_table_cell(part->table, row, HW_COLUMN_SOURCE).is_set;
	hw_grid_add(&part->grid, has_code && !(has_line && is_left_out) ? HW_PLAIN_INK : HW_DIM,
		    !has_line	  ? "(no line)"
		    : is_left_out ? "(not stored)"
				  : text)
		->indent =
		*text ? (indent_of(source) - part->common_indent) / part->indent_scale : 0;
}

/** For source, only a line from another file needs it. For code, it is said where it changes. */
static void add_origin(struct part *part, size_t row, size_t previous)
{
	const struct hw_table *table = part->table;
	const char *file = hw_table_text(table, row, HW_COLUMN_FILE);
	double line = hw_table_number(table, row, HW_COLUMN_LINE);
	size_t other = part->is_source ? part->first : previous;
	bool is_new = other == SIZE_MAX ||
		      !hw_equal(file, hw_table_text(table, other, HW_COLUMN_FILE)) ||
		      (!part->is_source && line != hw_table_number(table, other, HW_COLUMN_LINE));
	HW_AUTO_FREE char *place =
		*file && is_new ? hw_format("%s:%.0f", hw_base_name(file), line) : NULL;
	hw_grid_add(&part->grid, HW_DIM, place ? place : "");
}

static void add_aside(struct part *part, const char *total, const char *text, size_t indent)
{
	const char *cells[] = {"", "", total, "", "", text, "", ""};
	for (size_t i = 0; i < HW_COUNT(cells); i++)
		hw_grid_add(&part->grid, HW_DIM, cells[i])->indent =
			i == HW_LISTING_TEXT ? indent : 0;
	hw_vec_push(&part->matters, false);
}

/** A line's one callee is in its note, unless the line has time of its own. */
static void add_callees(struct part *part, size_t row, size_t indent)
{
	struct hw_cell cell = hw_table_cell(part->table, row, HW_COLUMN_CALLEES);
	if (!cell.is_set || (cell.callees->count == 1 &&
			     hw_table_number(part->table, row, HW_COLUMN_WALL_SELF) <= 0))
		return;
	double rest = 0;
	size_t rest_count = 0;
	hw_vec_each(callee, cell.callees) {
		double wall = callee->wall_ns / (double)HW_SECOND;
		bool is_only_one_left = !rest_count && callee == hw_vec_last(cell.callees);
		if (!part->report->all && !is_only_one_left &&
		    (callee >= cell.callees->at + MOST_CALLEES ||
		     (callee > cell.callees->at && wall < part->wall / 100))) {
			rest += wall;
			rest_count++;
			continue;
		}
		HW_AUTO_FREE char *text =
			hw_format("-> %s%s", callee->function, callee->inlined ? " (inlined)" : "");
		add_aside(part, hw_duration(wall).text, text, indent + 2);
	}
	HW_AUTO_FREE char *more = hw_format("-> %zu more", rest_count);
	if (rest_count)
		add_aside(part, hw_duration(rest).text, more, indent + 2);
}

static void add_row(struct part *part, size_t row, size_t previous, struct legend *legend)
{
	const struct hw_table *table = part->table;
	struct hw_grid *grid = &part->grid;
	double line = hw_table_number(table, row, HW_COLUMN_LINE),
	       wall = hw_table_number(table, row, HW_COLUMN_WALL);
	HW_AUTO_FREE char *number = line > 0 ? hw_format("%.0f", line) : hw_strdup("");
	hw_grid_add(grid, HW_DIM,
		    part->is_source ? number : hw_table_text(table, row, HW_COLUMN_ADDRESS));
	add_time(part, row, HW_COLUMN_WALL_SELF, legend);
	add_time(part, row, HW_COLUMN_WALL, legend);
	if (part->shows_cpu)
		add_time(part, row, HW_COLUMN_CPU_SELF, legend);
	else
		hw_grid_add(grid, HW_PLAIN_INK, "");
	hw_grid_add_bar(grid, grid->terminal->width < 100 ? BAR_WIDTH / 2 : BAR_WIDTH,
			wall > 0 ? wall / part->top_wall : 0,
			wall > 0 ? 1 - hw_table_number(table, row, HW_COLUMN_WALL_SELF) / wall : 0);
	if (part->is_source)
		add_source(part, row);
	else
		hw_grid_add(grid, wall > 0 ? HW_PLAIN_INK : HW_DIM,
			    hw_table_text(table, row, HW_COLUMN_INSTRUCTION));
	size_t indent = hw_vec_last(&grid->cells)->indent;
	add_origin(part, row, previous);
	hw_grid_add(grid, wall > 0 ? HW_YELLOW : HW_DIM, hw_table_text(table, row, HW_COLUMN_NOTE));
	hw_vec_push(&part->matters,
		    wall > part->wall / 20 ||
			    hw_table_number(table, row, HW_COLUMN_WAIT) > part->wall / 20);
	add_callees(part, row, indent);
	legend->no_code |= hw_equal(hw_table_text(table, row, HW_COLUMN_STATUS), "no-code");
	legend->moved |= hw_table_cell(table, row, HW_COLUMN_MOVED_TO).is_set;
	legend->cpu |= part->shows_cpu;
}

static bool is_shown(const struct part *part, size_t row)
{
	if (row - part->first >= part->report->limit)
		return false;
	if (part->report->all || part->report->limit != SIZE_MAX ||
	    part->end - part->first <= SHOWN_WHOLE || row == part->first)
		return true;
	for (size_t near = HW_MAX(row, part->first + CONTEXT) - CONTEXT;
	     near < HW_MIN(row + CONTEXT + 1, part->end); near++)
		if (hw_table_number(part->table, near, HW_COLUMN_WALL) > part->wall / 100)
			return true;
	return false;
}

static void print_part(struct part *part, struct legend *legend)
{
	measure(part);
	// In a whole file, one line's total may hold another's.
	bool is_file = !part->report->query->selection->filters->functions.count;
	add_columns(part);
	for (size_t row = part->first, previous = SIZE_MAX; row < part->end;) {
		size_t skipped = row;
		double wall = 0;
		for (; row < part->end && !is_shown(part, row); row++)
			wall += hw_table_number(part->table, row,
						is_file ? HW_COLUMN_WALL_SELF : HW_COLUMN_WALL);
		if (row > skipped) {
			HW_AUTO_FREE char *text =
				hw_format("... %s more (--all)", hw_grouped(row - skipped).text);
			add_aside(part, wall > 0 ? hw_duration(wall).text : "", text, 0);
			previous = SIZE_MAX;
		} else {
			add_row(part, row, previous, legend);
			previous = row++;
		}
	}
	if (part->is_source)
		hw_print_annotated_source(&part->grid, part->matters.at);
	else
		hw_grid_print(&part->grid);
	hw_vec_deinit(&part->matters);
	hw_grid_deinit(&part->grid);
}

static void print_legend(const struct legend *legend, bool is_source,
			 const struct hw_terminal *terminal)
{
	hw_print_wrapped(terminal, HW_DIM, "",
			 "self (%s) is the real time in the %s; total adds what it calls (%s)%s.%s",
			 terminal->has_utf8 ? "█" : "#",
			 is_source ? "line's own instructions and waits" : "instruction itself",
			 terminal->has_utf8 ? "░" : ".", is_source ? ", inlined or not" : "",
			 legend->cpu ? " cpu is self as CPU time, summed over threads." : "");
	if (legend->at_most_ms > 0)
		hw_print_wrapped(terminal, HW_DIM, "",
				 "<%g ms: has code but drew no sample (95%% sure). It was quick or "
				 "never ran; executions are not counted.",
				 legend->at_most_ms);
	if (legend->no_code)
		hw_print_wrapped(terminal, HW_DIM, "", "-: the line has no code.");
	if (legend->moved)
		hw_print_wrapped(terminal, HW_DIM, "",
				 "moved: samples fall just after a slow instruction, and are "
				 "moved back to it.");
}

void hw_write_listing(const struct hw_report *report, const struct hw_terminal *terminal)
{
	const struct hw_table *table = report->table;
	bool is_source = table->slots[HW_COLUMN_SOURCE];
	struct legend legend = {0};
	size_t parts = 0;
	for (size_t first = 0, end; first < table->rows.count; first = end) {
		for (end = first + 1; end < table->rows.count && !table->rows.at[end].heading;)
			end++;
		if (++parts > MOST_PARTS && !report->all)
			continue;
		if (first)
			fputc('\n', terminal->file);
		if (table->rows.at[first].heading)
			hw_print_wrapped(terminal, HW_BOLD, "", "%s",
					 table->rows.at[first].heading);
		print_part(&(struct part){report, table, first, end, is_source,
					  .grid.terminal = terminal},
			   &legend);
	}
	if (parts > MOST_PARTS && !report->all)
		hw_print_wrapped(terminal, HW_PLAIN_INK, "", "%zu more match: add --all.",
				 parts - MOST_PARTS);
	if (parts)
		print_legend(&legend, is_source, terminal);
	hw_print_trust(report->query->selection->profile, &table->warnings, terminal);
	hw_vec_each(command, &table->next_commands)
		hw_print_line(terminal, HW_CYAN, "%s%s",
			      command == table->next_commands.at ? "Next: " : "      ", *command);
}
