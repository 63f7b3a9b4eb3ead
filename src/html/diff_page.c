#include "html/diff_page.h"

#include "analysis/table/suggest.h"
#include "base/clock.h"
#include "html/builder.h"
#include "html/document.h"
#include "report/diff.h"
#include "report/diff_verdict.h"
#include "report/run.h"

#include <math.h>

static const char *label_of(const struct hw_diff_side *side)
{
	const char *label = hw_profile_fact_text(side->profile, HW_FACT_LABEL);
	return *label ? label : side->path;
}

static void add_facts(struct hw_book *book, const struct hw_report *report, const char *filters)
{
	static const struct hw_terminal wide = {.width = 200, .has_utf8 = true};
	const struct hw_diff *diff = report->diff;
	const double *means = diff->whole.change.means;
	HW_AUTO_FREE char *old = hw_describe_side(diff, HW_OLD, &wide);
	HW_AUTO_FREE char *new = hw_describe_side(diff, HW_NEW, &wide);
	// As in text: one run of each does not bear a verdict on the whole.
	HW_AUTO_FREE char *verdict =
		diff->is_repeated
			? hw_describe_whole_change(diff, report->query->selection->filters)
			: NULL;
	HW_AUTO_FREE hw_buffer options = {0};
	hw_add_function_options(&options, report->query->selection->filters);
	hw_buffer_add_text(&options, filters);
	struct hw_sheet sheet = hw_sheet_of(
		"comparison",
		HW_FIELDS({"view", HW_TEXT}, {"metric", HW_TEXT}, {"filters", HW_TEXT},
			  {"oldLabel", HW_TEXT}, {"newLabel", HW_TEXT}, {"old", HW_TEXT},
			  {"new", HW_TEXT}, {"verdict", HW_TEXT}, {"noise", HW_TEXT},
			  {"caveat", HW_TEXT}, {"direction", HW_KEY}, {"least", HW_KEY}));
	hw_sheet_add(&sheet, hw_book_text(book, report->view->name),
		     hw_book_text(book, hw_columns[diff->terms.metric->column].name),
		     hw_book_text(book, hw_buffer_text(&options)),
		     hw_book_text(book, label_of(&diff->sides[HW_OLD])),
		     hw_book_text(book, label_of(&diff->sides[HW_NEW])), hw_book_text(book, old),
		     hw_book_text(book, new), hw_book_text(book, verdict),
		     hw_book_text(book, hw_meaning_of_noise(diff)),
		     hw_book_text(book, hw_diff_caveat(diff)),
		     diff->whole.is_significant ? HW_COMPARE(means[HW_NEW], means[HW_OLD]) : 0,
		     diff->least * (double)HW_SECOND);
	hw_book_take(book, &sheet);
}

static void add_warnings(struct hw_book *book, const struct hw_diff *diff)
{
	struct hw_sheet sheet =
		hw_sheet_of("warnings", HW_FIELDS({"side", HW_KEY}, {"text", HW_TEXT}));
	hw_vec_each(warning, &diff->table.warnings)
		hw_sheet_add(&sheet, -1, hw_book_text(book, *warning));
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		hw_vec_each(warning, hw_profile_warnings(diff->sides[side].profile))
			hw_sheet_add(&sheet, side, hw_book_text(book, *warning));
	hw_book_take(book, &sheet);
}

/** Its columns depend on the view and on --group-by, so each cell with a value is a row here. */
static void add_table(struct hw_book *book, const struct hw_table *table)
{
	struct hw_sheet columns = hw_sheet_of(
		"columns", HW_FIELDS({"name", HW_TEXT}, {"unit", HW_TEXT}, {"meaning", HW_TEXT}));
	struct hw_sheet cells =
		hw_sheet_of("cells", HW_FIELDS({"row", HW_KEY}, {"column", HW_KEY},
					       {"text", HW_TEXT}, {"number", HW_KEY}));
	hw_vec_each(id, &table->columns) {
		bool is_text = hw_column_is_text(*id);
		for (uint32_t row = 0; row < table->rows.count; row++) {
			struct hw_cell cell = hw_table_cell(table, row, *id);
			if (cell.is_set)
				hw_sheet_add(&cells, row, columns.rows,
					     hw_book_text(book, is_text ? cell.text : NULL),
					     is_text ? NAN : cell.number);
		}
		hw_sheet_add(&columns, hw_book_text(book, hw_columns[*id].name),
			     hw_book_text(book, hw_unit_of(hw_columns[*id].type)),
			     hw_book_text(book, hw_columns[*id].meaning));
	}
	hw_book_take(book, &columns);
	hw_book_take(book, &cells);
}

static double mean_ns(const struct hw_diff *diff, const double sums[HW_SIDES], enum hw_side side)
{
	return rint(sums[side] * (double)HW_SECOND / (double)diff->sides[side].runs.count);
}

static void add_calls(struct hw_book *book, const struct hw_diff *diff,
		      const struct hw_call_sums *given)
{
	hw_cleanup(hw_call_sums_deinit) struct hw_call_sums sums = {0};
	hw_call_sums_rename(given, diff, &sums);
	// By name: its first row, which is a significant one if any is.
	hw_cleanup(hw_map_deinit) struct hw_map rows = {0};
	for (uint32_t row = 0; row < diff->table.rows.count; row++) {
		const char *function = hw_table_text(&diff->table, row, HW_COLUMN_FUNCTION);
		uint32_t *kept = hw_map_at(&rows, hw_call_sums_name(&sums, function));
		if (*kept == HW_NONE ||
		    hw_table_number(&diff->table, row, HW_COLUMN_SIGNIFICANT) >
			    hw_table_number(&diff->table, *kept, HW_COLUMN_SIGNIFICANT))
			*kept = row;
	}
	struct hw_sheet sheet = hw_sheet_of(
		"calls", HW_FIELDS({"parent", HW_KEY}, {"name", HW_TEXT}, {"row", HW_KEY},
				   {"oldWall", HW_KEY}, {"newWall", HW_KEY}, {"oldCpu", HW_KEY},
				   {"newCpu", HW_KEY}));
	hw_vec_each(call, &sums.calls)
		hw_sheet_add(&sheet, hw_id(call->parent),
			     hw_book_text(book, hw_interned(&sums.names, call->name)),
			     hw_id(hw_map_get(&rows, call->name)),
			     mean_ns(diff, call->wall, HW_OLD), mean_ns(diff, call->wall, HW_NEW),
			     mean_ns(diff, call->cpu, HW_OLD), mean_ns(diff, call->cpu, HW_NEW));
	hw_book_take(book, &sheet);
}

void hw_write_diff_page(const struct hw_report *report, const char *filters,
			const struct hw_call_sums *calls, hw_buffer *to)
{
	struct hw_book book = {0};
	add_facts(&book, report, filters);
	add_warnings(&book, report->diff);
	add_table(&book, report->table);
	add_calls(&book, report->diff, calls);
	hw_write_document(&book, "diff/main.js", to);
}
