#include "html/what_if_sheets.h"

#include "analysis/view_list.h"
#include "analysis/what_if/candidates.h"
#include "analysis/what_if/what_if.h"
#include "base/clock.h"

#include <assert.h>
#include <math.h>

/**
 * The budget is in steps, each a cue or a part of the work on samples, so that a page is the same
 * on every machine. A run with more events than MOST_EVENTS could pay for no table, and is spared
 * the making of its script.
 */
enum { MOST_STEPS = 6000000, SAMPLES_A_STEP = 16, MOST_EVENTS = 400000 };

struct lister {
	struct hw_builder *builder;
	struct hw_predictor predictor;
	struct hw_sheet tables, rows;
	size_t steps_left;
};

static size_t steps_of_a_row(const struct hw_script *script)
{
	size_t outlooks = (size_t)__builtin_popcount(HW_IF_LIKELY | script->distinct);
	return outlooks * (script->cue_count + script->sample_order.count / SAMPLES_A_STEP) +
	       script->profile->calls.nodes.count / SAMPLES_A_STEP;
}

static double time_of(const struct hw_table *table, size_t row, enum hw_column_id column)
{
	struct hw_cell cell = hw_table_cell(table, row, column);
	return cell.is_set ? cell.number * (double)HW_SECOND : NAN;
}

static void add_rows(struct lister *lister, const struct hw_table *table)
{
	struct hw_builder *builder = lister->builder;
	for (size_t row = 0; row < table->rows.count; row++)
		hw_sheet_add(&lister->rows, lister->tables.rows,
			     hw_text(builder, hw_table_text(table, row, HW_COLUMN_EDITS)),
			     hw_text(builder, hw_table_text(table, row, HW_COLUMN_KIND)),
			     hw_text(builder, hw_table_text(table, row, HW_COLUMN_NAME)),
			     time_of(table, row, HW_COLUMN_PREDICTED),
			     time_of(table, row, HW_COLUMN_LOW),
			     time_of(table, row, HW_COLUMN_HIGH),
			     time_of(table, row, HW_COLUMN_SAVES));
}

/** `function` is the edit that a curve varies, or NULL. */
static void add_heading(struct lister *lister, enum hw_what_if_form form,
			const struct hw_edit *function, const struct hw_table *table)
{
	struct hw_builder *builder = lister->builder;
	HW_AUTO_FREE hw_buffer warnings = {0};
	hw_vec_each(warning, &table->warnings)
		hw_buffer_printf(&warnings, "%s\n", *warning);
	hw_sheet_add(&lister->tables, form == HW_CURVE,
		     hw_text(builder, function ? hw_edit_option(function->kind) : NULL),
		     hw_text(builder, function ? function->name : NULL),
		     hw_text(builder, hw_buffer_text(&warnings)),
		     hw_text(builder, table->assumptions));
}

/** One that is too dear gets no rows. */
static void add_table(struct lister *lister, const hw_edits *edits, enum hw_what_if_form form)
{
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	size_t steps = hw_what_if_row_count(edits, form) * steps_of_a_row(lister->predictor.script);
	if (steps <= lister->steps_left) {
		lister->steps_left -= steps;
		hw_view_add_columns(&hw_what_if_view, 0, lister->predictor.selection->filters,
				    &table);
		hw_add_what_if_rows(&lister->predictor, edits, form, &table);
	}
	add_rows(lister, &table);
	add_heading(lister, form, form == HW_CURVE && edits->count ? edits->at : NULL, &table);
}

/** The most useful first. */
static void add_tables(struct lister *lister)
{
	// The page's selection is split by task, which moves samples' weights, and the view's is
	// not.
	struct hw_filters filters = *lister->builder->selection->filters;
	hw_view_prepare_filters(&hw_what_if_view, 0, &filters);
	hw_cleanup(hw_selection_deinit) struct hw_selection selection;
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_selection_init(&selection, lister->builder->profile, &filters);
	assert(!err); // The same filters have matched before.
	hw_predictor_init(&lister->predictor, &selection);
	HW_AUTO_FREE hw_edits candidates = {0};
	hw_list_candidates(&(struct hw_query){.selection = &selection}, &lister->predictor.arena,
			   &candidates);
	add_table(lister, &candidates, HW_EACH_ALONE);
	add_table(lister, &(hw_edits){0}, HW_CURVE);
	hw_vec_each(edit, &candidates)
		if (edit->kind <= HW_EDIT_LINE)
			add_table(lister, &(hw_edits){.at = edit, .count = 1}, HW_CURVE);
	hw_predictor_deinit(&lister->predictor);
}

void hw_add_what_if_sheets(struct hw_builder *builder)
{
	const struct hw_profile *profile = builder->profile;
	struct lister lister = {builder, .steps_left = MOST_STEPS};
	lister.tables = hw_sheet_of("whatIfs", HW_FIELDS({"isCurve", HW_KEY}, {"option", HW_TEXT},
							 {"name", HW_TEXT}, {"warnings", HW_TEXT},
							 {"assumptions", HW_TEXT}));
	lister.rows = hw_sheet_of("predictions", HW_FIELDS({"table", HW_KEY}, {"change", HW_TEXT},
							   {"kind", HW_TEXT}, {"name", HW_TEXT},
							   {"predicted", HW_KEY}, {"low", HW_KEY},
							   {"high", HW_KEY}, {"saves", HW_KEY}));
	if (hw_can_predict(profile) &&
	    hw_slices_count(&profile->slices) + profile->locks.waits.count <= MOST_EVENTS) {
		add_tables(&lister);
	} else if (hw_can_predict(profile)) {
		add_heading(&lister, HW_EACH_ALONE, NULL, &(struct hw_table){0});
		add_heading(&lister, HW_CURVE, NULL, &(struct hw_table){0});
	}
	hw_book_take(&builder->book, &lister.tables);
	hw_book_take(&builder->book, &lister.rows);
}
