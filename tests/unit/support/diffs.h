/** @file Builds the runs of a comparison by hand, a row at a time. */
#pragma once
#include "analysis/diff/gate.h"
#include "base/buffer.h"
#include "base/text/strings.h"
#include "unit.h"

#include <math.h>

// From tables of the normal distribution and of Student's t, for a chance of 1 in 100.
#define Z_ONE_ROW 2.5758293035
#define Z_TWO_ROWS 2.8070337683
#define T_9_DEGREES 3.2498355416

#define assert_near(actual, expected) assert_float_equal(actual, expected, 1e-6)

static struct hw_diff diff;
/** The run that each side is being given. */
static struct hw_table tables[HW_SIDES];
static hw_texts callers[HW_SIDES];
static double length;

static inline void clear_run(enum hw_side side)
{
	hw_table_deinit(&tables[side]);
	tables[side] = (struct hw_table){0};
	hw_vec_deinit(&callers[side]);
}

static inline void begin_run(enum hw_side side)
{
	clear_run(side);
	hw_table_add_column(&tables[side], HW_COLUMN_STDDEV);
	hw_view_add_columns(diff.terms.view->source, diff.terms.group_by, &(struct hw_filters){0},
			    &tables[side]);
}

/** Runs of 1 s at 1000 Hz. `app` was rebuilt between the sides, and `libz.so.1` was not. */
static inline void begin(const char *view, enum hw_column_id metric, unsigned group_by)
{
	hw_diff_deinit(&diff);
	const struct hw_view *const *found = hw_diff_views;
	while (!hw_equal((*found)->name, view))
		found++;
	diff = (struct hw_diff){
		{hw_diff_view_of(*found), hw_diff_view_of(*found)->metrics, group_by},
		.least = NAN};
	while (diff.terms.metric->column != metric)
		diff.terms.metric++;
	length = 1;
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		struct hw_diff_side *runs = &diff.sides[side];
		*runs = (struct hw_diff_side){.period = 0.001,
					      .program = side == HW_OLD ? "app" : "app2"};
		hw_vec_push(&runs->builds,
			    (struct hw_build){"app", .identity = side == HW_OLD ? "1" : "2"});
		hw_vec_push(&runs->builds, (struct hw_build){"libz.so.1", .identity = "3"});
		begin_run(side);
	}
}

/** Makes a run of the rows that were added. The whole is their sum. */
static inline void end_run(enum hw_side side, uint64_t started_ns)
{
	struct hw_diff_run run = {started_ns, .length = length};
	for (size_t row = 0; row < tables[side].rows.count; row++) {
		run.whole.value += hw_table_number(&tables[side], row, HW_COLUMN_WALL_SELF);
		run.whole.value += hw_table_number(&tables[side], row, HW_COLUMN_TOTAL);
		run.whole.queued += hw_table_number(&tables[side], row, HW_COLUMN_READY);
	}
	run.whole.sampled = run.whole.value;
	hw_side_add_table(&diff.sides[side], &diff.terms, &tables[side], callers[side].at, run);
	begin_run(side);
}

static inline void compare(void)
{
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		if (!diff.sides[side].runs.count)
			end_run(side, 0);
	hw_diff_compare(&diff);
}

static inline int end(void **state)
{
	hw_diff_deinit(&diff);
	clear_run(HW_OLD);
	clear_run(HW_NEW);
	return 0;
}

struct row {
	const char *name;
	double seconds; ///< On a CPU, or of all instances or waits.
	const char *module, *file, *thread, *caller;
	double line, ready, wait, threads, count, stddev;
	bool idle;
};

#define OLD(...) add(HW_OLD, (struct row){.name = __VA_ARGS__})
#define NEW(...) add(HW_NEW, (struct row){.name = __VA_ARGS__})

static inline void add(enum hw_side side, struct row row)
{
	struct hw_table *table = &tables[side];
	hw_table_add_row(table, HW_NONE);
	hw_vec_push(&callers[side], row.caller ? row.caller : "");
	hw_table_set_text(table, diff.terms.view->names[0], row.name);
	hw_table_set_text(table, HW_COLUMN_MODULE, row.module ? row.module : "app");
	hw_table_set_text(table, HW_COLUMN_FILE, row.file);
	hw_table_set_text(table, HW_COLUMN_THREAD, row.thread);
	double wall = (row.seconds + row.ready + row.wait) / HW_MAX(row.threads, 1);
	const struct {
		enum hw_column_id column;
		double number;
	} cells[] = {
		{HW_COLUMN_LINE, row.line},
		{HW_COLUMN_WALL, wall},
		{HW_COLUMN_WALL_SELF, wall},
		{HW_COLUMN_CPU, row.seconds},
		{HW_COLUMN_CPU_SELF, row.seconds},
		{HW_COLUMN_READY, row.ready},
		{HW_COLUMN_SAMPLES, row.seconds / diff.sides[side].period},
		{HW_COLUMN_TOTAL, row.seconds},
		{HW_COLUMN_WAITED, row.seconds},
		{HW_COLUMN_COUNT_OF, row.count},
		{HW_COLUMN_LOCK_WAITS, row.count},
		{HW_COLUMN_STDDEV, row.stddev},
		{HW_COLUMN_IDLE, row.idle},
	};
	for (size_t i = 0; i < HW_COUNT(cells); i++)
		if (cells[i].number != 0)
			hw_table_set_number(table, cells[i].column, cells[i].number);
}

#define AT(row, column) hw_table_number(&diff.table, row, HW_COLUMN_##column)
#define HAS(row, column) hw_table_cell(&diff.table, row, HW_COLUMN_##column).is_set

static inline void check_verdict(double noise, bool is_significant)
{
	compare();
	assert_near(AT(0, NOISE), noise);
	assert_int_equal(AT(0, SIGNIFICANT), is_significant);
}

/** Each row as "name old>new", in milliseconds and in order. */
static inline void check_rows(const char *expected)
{
	compare();
	HW_AUTO_FREE hw_buffer rows = {0};
	for (size_t row = 0; row < diff.table.rows.count; row++)
		hw_buffer_printf(&rows, "%s%s %.0f>%.0f", row ? ", " : "",
				 hw_table_text(&diff.table, row, diff.terms.view->names[0]),
				 AT(row, OLD) * 1000, AT(row, NEW) * 1000);
	assert_string_equal(hw_buffer_text(&rows), expected);
}
