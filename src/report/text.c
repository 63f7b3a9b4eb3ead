#include "report/text.h"

#include "analysis/footnotes.h"
#include "analysis/table/suggest.h"
#include "analysis/view_list.h"
#include "base/clock.h"
#include "base/text/names.h"
#include "base/text/strings.h"
#include "report/grid.h"
#include "report/run.h"

enum { USUAL_ROWS = 25, USUAL_TREE_ROWS = 60 };

static bool lists_instances(const struct hw_report *report)
{
	return report->view->instance_columns && report->query->group_by & 1U << HW_BY_INSTANCE;
}

/** A column that repeats a group's, or that has its most usual value in every row. */
static bool says_nothing(const struct hw_report *report, enum hw_column_id column)
{
	unsigned group_by = report->query->group_by;
	if (column != HW_COLUMN_LOCK_COUNT && column != HW_COLUMN_SPIN)
		return (column == HW_COLUMN_TOP_HOLDER && group_by & 1U << HW_BY_HOLDER) ||
		       (column == HW_COLUMN_TOP_WAITER && group_by & 1U << HW_BY_FUNCTION);
	for (size_t row = 0; row < report->table->rows.count; row++)
		if (hw_table_number(report->table, row, column) != (column == HW_COLUMN_LOCK_COUNT))
			return false;
	return true;
}

/** Returns how many come first that must not be dropped. */
static size_t choose_columns(const struct hw_report *report, struct hw_table *chosen)
{
	hw_vec_each(column, &report->columns)
		hw_table_add_column(chosen, *column);
	if (chosen->columns.count)
		return chosen->columns.count;
	const struct hw_selection *selection = report->query->selection;
	const enum hw_column_id *usual = lists_instances(report) ? report->view->instance_columns
								 : report->view->text_columns;
	hw_table_add_column(chosen, usual[0]);
	hw_table_add_column(chosen, usual[1]);
	for (enum hw_group_key key = 0; key < HW_GROUP_KEY_COUNT; key++) {
		if (report->query->group_by & 1U << key)
			hw_table_add_column(chosen, hw_group_columns[key]);
		if (report->query->group_by & 1U << key && key == HW_BY_PROCESS)
			hw_table_add_column(chosen, HW_COLUMN_PID);
	}
	if (report->table->slots[HW_COLUMN_RANK] && selection->profile->rank_count)
		hw_table_add_column(chosen, HW_COLUMN_RANK);
	if (selection->filters->expands_locks && report->view->has_holders)
		hw_table_add_column(chosen, HW_COLUMN_LOCK_ADDRESS);
	if (report->sorted_by != report->view->sort)
		hw_table_add_column(chosen, report->sorted_by);
	if (selection->filters->locks.count && !says_nothing(report, HW_COLUMN_SPIN))
		hw_table_add_column(chosen, HW_COLUMN_SPIN);
	size_t needed = chosen->columns.count;
	for (; *usual != HW_END_OF_COLUMNS; usual++)
		if (!says_nothing(report, *usual))
			hw_table_add_column(chosen, *usual);
	return needed;
}

/** How much a row matters, in seconds. In a tree, a parent matters at least as much as its child.
 */
static double weight_of(const struct hw_report *report, size_t row)
{
	const struct hw_table *table = report->table;
	double weight = hw_table_number(table, row,
					table->slots[HW_COLUMN_ELAPSED] ||
							!table->slots[HW_COLUMN_CRITICAL_SELF]
						? HW_COLUMN_WALL
						: HW_COLUMN_CRITICAL);
	if (hw_columns[report->sorted_by].type == HW_TYPE_SECONDS &&
	    report->sorted_by != report->view->sort)
		weight = HW_MAX(weight, hw_table_number(table, row, report->sorted_by));
	return HW_MAX(weight, hw_table_number(table, row, HW_COLUMN_TOTAL));
}

static int descending(const void *a, const void *b)
{
	return HW_COMPARE(*(const double *)b, *(const double *)a);
}

/** The weight of the row that is the `rank`th heaviest, from 1; or 0 if there are no more. */
static double weight_at_rank(const struct hw_report *report, size_t rank, bool with_scaffolding)
{
	const struct hw_table *table = report->table;
	HW_AUTO_VEC(double) weights = {0};
	for (size_t row = 0; row < table->rows.count; row++)
		if (with_scaffolding || !table->rows.at[row].is_scaffolding)
			hw_vec_push(&weights, weight_of(report, row));
	hw_vec_sort(&weights, descending);
	return rank && weights.count > rank ? weights.at[rank - 1] : 0;
}

/** Without --all or --limit, a tree keeps its heaviest rows and a list its first. */
static double least_weight(const struct hw_report *report)
{
	const struct hw_table *table = report->table;
	if (lists_instances(report) ||
	    (report->view->needs_tasks && table->rows.count <= USUAL_TREE_ROWS))
		return 0;
	if (!report->view->is_tree)
		return table->rows.count > USUAL_ROWS / 2 && table->slots[HW_COLUMN_WALL_SELF]
			       ? table->wall / 1000
			       : 0;
	return HW_MAX(table->wall / 200, weight_at_rank(report, USUAL_TREE_ROWS, false));
}

struct shown_row {
	size_t row, depth;
};

typedef HW_VEC(struct shown_row) shown_rows;

static void choose_rows(const struct hw_report *report, shown_rows *shown)
{
	const struct hw_table *table = report->table;
	bool picks = !report->all && report->limit == SIZE_MAX && !table->is_listing;
	size_t limit = !picks		       ? report->limit
		       : report->view->is_tree ? 2 * USUAL_TREE_ROWS
					       : USUAL_ROWS;
	// The first rows of a tree would all be in one branch.
	bool prunes = !picks && report->view->is_tree && !report->view->needs_tasks &&
		      limit < table->rows.count;
	double least = picks	? least_weight(report)
		       : prunes ? weight_at_rank(report, limit, true)
				: 0;
	HW_AUTO_FREE size_t *child_depth = hw_new_array(size_t, table->rows.count);
	size_t in_section = 0;
	for (size_t row = 0; row < table->rows.count && shown->count < limit; row++) {
		const struct hw_row *at = &table->rows.at[row];
		size_t depth = child_depth[row] =
			at->parent == HW_NONE ? 0 : child_depth[at->parent];
		bool is_noise = at->is_scaffolding &&
				!report->query->selection->filters->system_frames &&
				hw_table_number(table, row, HW_COLUMN_WALL_SELF) <= least;
		in_section = row && at->section == at[-1].section ? in_section : 0;
		if ((at->is_minor && !report->all) ||
		    (least > 0 && weight_of(report, row) < least) || (picks && is_noise) ||
		    (picks && table->sections &&
		     in_section++ >= (at->section ? USUAL_ROWS / 3 : USUAL_ROWS * 2 / 3)))
			continue;
		hw_vec_push(shown, (struct shown_row){row, depth});
		child_depth[row]++;
	}
}

static struct hw_grid_column grid_column(const struct hw_report *report, enum hw_column_id id,
					 bool is_needed, bool is_narrow)
{
	struct hw_grid_column column = {.title = hw_columns[id].name,
					.right_aligned = !hw_column_is_text(id),
					.is_needed = is_needed};
	const char *prefix =
		id == HW_COLUMN_WAIT_COUNT || id == HW_COLUMN_LOCK_WAITS ? "wait_" : "thread_";
	if (!is_needed && is_narrow && hw_starts_with(column.title, prefix))
		column.title += strlen(prefix);
	bool is_lock_user =
		id == HW_COLUMN_HOLDER || id == HW_COLUMN_TOP_HOLDER || id == HW_COLUMN_TOP_WAITER;
	bool is_name = id == HW_COLUMN_FUNCTION || id == HW_COLUMN_VIA || id == HW_COLUMN_THREAD ||
		       id == HW_COLUMN_POOL || id == HW_COLUMN_LOCK || id == HW_COLUMN_ASKED_BY ||
		       id == HW_COLUMN_WAKER || id == HW_COLUMN_REGION ||
		       id == HW_COLUMN_CREATED_AT || is_lock_user;
	bool is_subject = id == report->view->text_columns[1] && id != HW_COLUMN_THREAD &&
			  report->view != &hw_lines_view;
	if (hw_column_is_text(id) && !(is_name && report->query->selection->filters->full_names))
		column.least_width =
			(is_subject && report->view->is_tree) || id == HW_COLUMN_BRIEF_COMMAND ? 40
			: id == HW_COLUMN_LOCK						       ? 32
			: is_lock_user || id == HW_COLUMN_CREATED_AT			       ? 26
			: is_subject							       ? 24
											       : 16;
	column.cut = is_name				   ? HW_CUT_TEMPLATES_FIRST
		     : hw_columns[id].type == HW_TYPE_PATH ? HW_CUT_FOLDERS_FIRST
							   : HW_CUT_MIDDLE;
	if (id == HW_COLUMN_SOURCE || id == HW_COLUMN_NOTE || id == HW_COLUMN_WHY ||
	    id == HW_COLUMN_CALLEES || id == HW_COLUMN_METADATA || hw_column_is_list(id)) {
		column.cut = HW_CUT_END;
		column.least_width = 20;
		column.right_aligned = false;
	}
	return column;
}

static char *format_list(enum hw_column_type type, struct hw_cell cell)
{
	HW_AUTO_FREE hw_buffer list = {0};
	if (type == HW_TYPE_CALLEES)
		hw_vec_each(callee, cell.callees)
			hw_buffer_printf(&list, "%s%s %.3f", list.count ? ", " : "",
					 callee->function, callee->wall_ns / (double)HW_SECOND);
	else if (type == HW_TYPE_METADATA)
		hw_vec_each(entry, cell.metadata)
			hw_buffer_printf(&list, "%s%s=%s", list.count ? ", " : "", entry->key,
					 entry->value);
	else
		hw_vec_each(text, cell.list)
			hw_buffer_printf(&list, "%s%s", list.count ? ", " : "", *text);
	return hw_strdup(hw_buffer_text(&list));
}

char *hw_format_cell(enum hw_column_id column, struct hw_cell cell)
{
	if (!cell.is_set)
		return hw_strdup("");
	switch (hw_columns[column].type) {
	case HW_TYPE_TEXT:
		return column == HW_COLUMN_SOURCE ? hw_squeeze_spaces(cell.text)
						  : hw_strdup(cell.text);
	case HW_TYPE_PATH:
		return hw_strdup(column == HW_COLUMN_FILE ? hw_base_name(cell.text) : cell.text);
	case HW_TYPE_METADATA:
	case HW_TYPE_CALLEES:
	case HW_TYPE_TEXTS:
	case HW_TYPE_NUMBERS:
		return format_list(hw_columns[column].type, cell);
	case HW_TYPE_DURATION:
		return hw_strdup(cell.number > 0 ? hw_duration(cell.number).text : "0");
	case HW_TYPE_VALUE:
		return hw_format("%.10g", cell.number);
	case HW_TYPE_FLAG:
		return hw_strdup(cell.number != 0 ? "yes" : "no");
	case HW_TYPE_COUNT:
		return hw_strdup(hw_grouped((uint64_t)cell.number).text);
	case HW_TYPE_ID:
		return hw_format("%.0f", cell.number);
	default:
		return hw_format("%.3f", cell.number);
	}
}

/** The list is cut at its end, so its first names must leave room for more. */
static char *format_functions(const hw_texts *functions, struct hw_arena *arena)
{
	enum { LONGEST = 24 };
	HW_AUTO_FREE hw_listed_names names = {0};
	hw_vec_each(function, functions)
		hw_vec_push(&names, (struct hw_listed_name){*function, .width = LONGEST});
	hw_shorten_names(&names, false, arena);
	HW_AUTO_FREE hw_buffer list = {0};
	hw_vec_each(name, &names)
		hw_buffer_printf(&list, "%s%s", list.count ? ", " : "", name->shown);
	return hw_strdup(hw_buffer_text(&list));
}

/** Adds the name to show for each cell that has a function, row by row. */
static void name_functions(const struct hw_report *report, const shown_rows *shown,
			   const hw_column_ids *columns, struct hw_arena *arena, hw_texts *ret)
{
	HW_AUTO_FREE hw_ids functions = {0};
	hw_vec_each(row, shown) {
		hw_vec_each(column, columns) {
			struct hw_cell cell = hw_table_cell(report->table, row->row, *column);
			if (cell.names_function)
				hw_vec_push(&functions, cell.function);
		}
	}
	hw_name_apart(report->query->selection, &functions, arena, ret);
}

static void print_rows(const struct hw_report *report, const shown_rows *shown,
		       const struct hw_terminal *terminal)
{
	const struct hw_table *table = report->table;
	struct hw_table chosen = {0};
	size_t needed = choose_columns(report, &chosen), deepest = 0;
	HW_AUTO_FREE hw_column_ids columns = chosen.columns;
	bool has_share = !report->columns.count &&
			 (columns.at[0] == HW_COLUMN_WALL || columns.at[0] == HW_COLUMN_WALL_SELF ||
			  columns.at[0] == HW_COLUMN_CRITICAL_SELF);
	hw_cleanup(hw_grid_deinit) struct hw_grid grid = {.terminal = terminal};
	for (size_t i = 0; i < columns.count; i++) {
		hw_vec_push(&grid.columns,
			    grid_column(report, columns.at[i], i < needed, terminal->width < 120));
		if (i == 0 && has_share)
			hw_vec_push(&grid.columns, (struct hw_grid_column){.title = "share",
									   .right_aligned = true,
									   .is_needed = true});
	}
	hw_vec_each(row, shown)
		deepest = HW_MAX(deepest, row->depth);
	HW_AUTO_FREE hw_texts names = {0};
	name_functions(report, shown, &columns, &grid.arena, &names);
	size_t named = 0;
	hw_vec_each(row, shown) {
		hw_vec_each(column, &columns) {
			struct hw_cell cell = hw_table_cell(table, row->row, *column);
			if (cell.names_function && named < names.count)
				cell.text = names.at[named++];
			HW_AUTO_FREE char *text =
				*column == HW_COLUMN_FUNCTIONS && cell.is_set &&
						!report->query->selection->filters->full_names
					? format_functions(cell.list, &grid.arena)
					: hw_format_cell(*column, cell);
			hw_grid_add(&grid, hw_equal(text, "0.000") ? HW_DIM : HW_PLAIN_INK, text);
			if (*column == report->view->text_columns[1])
				hw_vec_last(&grid.cells)->indent =
					deepest <= 8 ? 2 * row->depth : row->depth;
			if (column == columns.at && has_share)
				hw_grid_add(&grid, HW_PLAIN_INK,
					    hw_percent(hw_table_number(table, row->row, *column),
						       table->wall)
						    .text);
		}
	}
	hw_grid_print(&grid);
}

static void print_stacks(const struct hw_report *report, size_t row,
			 const struct hw_terminal *terminal)
{
	const struct hw_table *table = report->table;
	bool is_first = true;
	for (const enum hw_column_id *column = report->view->stack_columns;
	     *column != HW_END_OF_COLUMNS; column++) {
		struct hw_cell cell = hw_table_cell(table, row, *column);
		if (!cell.is_set)
			continue;
		if (is_first) {
			fputc('\n', terminal->file);
			hw_print_line(terminal, HW_BOLD, "%s",
				      hw_table_text(table, row, report->view->text_columns[1]));
		}
		is_first = false;
		hw_vec_each(frame, cell.list)
			hw_print_line(terminal, HW_PLAIN_INK, "  %-15s %s",
				      frame == cell.list->at ? hw_columns[*column].name : "",
				      *frame);
	}
}

static void print_sections(const struct hw_report *report, const shown_rows *shown,
			   const struct hw_terminal *terminal)
{
	const struct hw_table *table = report->table;
	for (size_t first = 0, end = 0; first < shown->count; first = end) {
		uint8_t section = table->rows.at[shown->at[first].row].section;
		while (end < shown->count && table->rows.at[shown->at[end].row].section == section)
			end++;
		if (table->sections && !first && section)
			hw_print_line(terminal, HW_BOLD, "%s: none", table->sections[0]);
		if (table->sections) {
			fputc('\n', terminal->file);
			hw_print_line(terminal, HW_BOLD, "%s", table->sections[section]);
		}
		print_rows(report, &(shown_rows){shown->at + first, end - first, 0}, terminal);
	}
	for (size_t i = 0; report->query->selection->filters->shows_stacks && i < shown->count; i++)
		print_stacks(report, shown->at[i].row, terminal);
}

void hw_print_hidden_rows(size_t count, const struct hw_terminal *terminal)
{
	if (count)
		hw_print_wrapped(terminal, HW_DIM, "",
				 "%s more row%s: add --all. For what the columns mean, add --help.",
				 hw_grouped(count).text, hw_plural(count));
}

static void print_footnotes(const struct hw_report *report, const struct hw_terminal *terminal)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_texts notes = {0};
	hw_add_footnotes(report->view, report->query, report->table, &arena, &notes);
	hw_vec_each(note, &notes)
		hw_print_wrapped(terminal, HW_PLAIN_INK, "", "%s", *note);
}

void hw_write_text(const struct hw_report *report, const struct hw_terminal *terminal)
{
	const struct hw_table *table = report->table;
	const struct hw_profile *profile = report->query->selection->profile;
	HW_AUTO_FREE char *command = hw_brief_command(profile, terminal);
	HW_AUTO_FREE hw_buffer parts = {0};
	if (profile->paused_ns)
		hw_buffer_printf(&parts, ", %s of it paused",
				 hw_duration_ns((double)profile->paused_ns).text);
	if (table->wall > 0 && report->view != &hw_critical_path_view &&
	    table->wall < hw_seconds(profile->elapsed_ns - profile->paused_ns) * 0.9999)
		hw_buffer_printf(&parts, "; %s is selected", hw_duration(table->wall).text);
	hw_print_wrapped(terminal, HW_PLAIN_INK, "", "%s took %s%s. Times are in seconds.", command,
			 hw_duration_ns((double)profile->elapsed_ns).text, hw_buffer_text(&parts));
	HW_AUTO_FREE shown_rows shown = {0};
	choose_rows(report, &shown);
	print_sections(report, &shown, terminal);
	bool has_only_minor_rows = !shown.count && table->rows.count && table->rows.at[0].is_minor;
	bool is_empty = !table->rows.count || has_only_minor_rows;
	if (is_empty && hw_profile_has_dropped(profile, report->view->needs))
		hw_print_wrapped(terminal, HW_PLAIN_INK, "",
				 "Not known: hotwait dropped these events for lack of memory.");
	else if (is_empty && hw_filters_select_all(report->query->selection->filters))
		hw_print_wrapped(terminal, HW_PLAIN_INK, "", "%s",
				 report->view->when_empty ? report->view->when_empty
							  : "Nothing was recorded.");
	else if (!table->rows.count)
		hw_print_wrapped(terminal, HW_PLAIN_INK, "",
				 "Nothing for this view passes all of the filters.");
	hw_print_hidden_rows(table->rows.count - shown.count, terminal);
	if (!report->columns.count)
		print_footnotes(report, terminal);
	if (table->assumptions)
		hw_print_wrapped(terminal, HW_PLAIN_INK, "", "%s", table->assumptions);
	hw_print_trust(profile, &table->warnings, terminal);
}
