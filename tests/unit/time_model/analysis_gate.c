/** @file Comparisons of hand-built runs: series, renamed functions, and the gate. */
#include "diffs.h"

#define T_4_DEGREES 4.6040949

static enum hw_gate_outcome gate(double percent)
{
	return hw_judge_gate(&diff, percent).outcome;
}

/** Five runs of one function, which take `step` more or less than `seconds`. */
static void add_series(enum hw_side side, struct row row, double step, uint64_t first_start,
		       uint64_t between_starts)
{
	static const double steps[] = {-1, 1, 0, -1, 1}; // Their variance is 1.
	double seconds = row.seconds;
	for (size_t i = 0; i < HW_COUNT(steps); i++) {
		row.seconds = seconds + steps[i] * step;
		add(side, row);
		end_run(side, first_start + i * between_starts);
	}
}

static void a_series_is_judged_by_its_scatter(void **state)
{
	for (int is_more = 0; is_more < 2; is_more++) {
		begin("functions", HW_COLUMN_WALL_SELF, 0);
		add_series(HW_OLD, (struct row){"f", .seconds = 1}, 0, 0, 1);
		add_series(HW_NEW, (struct row){"f", .seconds = is_more ? 1.21 : 1.2}, 0.1, 10, 1);
		check_verdict(T_4_DEGREES * 0.1 / sqrt(5), is_more);
		assert_false(diff.in_turn);
		assert_int_equal(gate(10), is_more ? HW_GATE_WHOLE_GREW : HW_GATE_UNDECIDED);
		assert_int_equal(gate(45), HW_GATE_PASSED);
	}
}

static void runs_that_were_made_in_turn_are_pairs(void **state)
{
	for (int in_turn = 0; in_turn < 2; in_turn++) {
		begin("tasks", HW_COLUMN_TOTAL, 0);
		add_series(HW_OLD, (struct row){"step", 1, .count = 1}, 0.2, 0, 10);
		add_series(HW_NEW, (struct row){"step", 1.15, .count = 1}, 0.2, in_turn ? 9 : 10,
			   10);
		compare();
		assert_int_equal(diff.in_turn, in_turn);
		assert_int_equal(AT(0, SIGNIFICANT), in_turn);
		assert_int_equal(diff.whole.is_significant, in_turn);
	}
}

static void equal_counts_of_samples_still_have_their_noise(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	add_series(HW_OLD, (struct row){"f", .seconds = 0.02}, 0, 0, 1);
	add_series(HW_NEW, (struct row){"f", .seconds = 0.025}, 0, 10, 1);
	check_verdict(Z_ONE_ROW * sqrt(0.045 / 5 * 0.001), false);
}

static void queueing_is_noise_unless_the_runs_shared_the_machine(void **state)
{
	for (int in_turn = 0; in_turn < 2; in_turn++) {
		begin("functions", HW_COLUMN_WALL_SELF, 0);
		add_series(HW_OLD, (struct row){"f", .seconds = 1}, 0, 0, 10);
		add_series(HW_NEW, (struct row){"f", 1, .ready = 0.5}, 0, in_turn ? 5 : 50, 10);
		compare();
		assert_int_equal(AT(0, SIGNIFICANT), in_turn);
		assert_true(in_turn ? diff.whole.change.low > 49 : diff.whole.change.low < 1);
	}
}

static void a_run_without_the_row_counts_as_zero_but_has_no_mean(void **state)
{
	for (int is_mean = 0; is_mean < 2; is_mean++) {
		begin("tasks", is_mean ? HW_COLUMN_MEAN : HW_COLUMN_TOTAL, 0);
		OLD("a", 0.1, .count = 1), OLD("b", 0.4, .count = 1), end_run(HW_OLD, 0);
		OLD("b", 0.6, .count = 1), end_run(HW_OLD, 1);
		NEW("b", 0.51, .count = 1), NEW("a", 0.2, .count = 1);
		check_rows(is_mean ? "a 100>200, b 500>510" : "a 50>200, b 500>510");
	}
}

static void a_loss_that_is_spread_thinly_fails_the_gate(void **state)
{
	static char names[100][4];
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	for (unsigned i = 0; i < HW_COUNT(names); i++) {
		names[i][0] = (char)('a' + i / 10);
		names[i][1] = (char)('a' + i % 10);
		OLD(names[i], 0.010), NEW(names[i], 0.016);
	}
	compare();
	assert_int_equal(hw_judge_gate(&diff, 10).row_count, 0);
	assert_int_equal(gate(59), HW_GATE_WHOLE_GREW);
	assert_int_equal(gate(61), HW_GATE_PASSED);
}

static void a_row_fails_the_gate_though_another_makes_up_for_it(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("f", 1), OLD("g", 1), NEW("f", 0.4), NEW("g", 1.5);
	compare();
	struct hw_gate judged = hw_judge_gate(&diff, 10);
	assert_true(judged.outcome == HW_GATE_ROWS_GREW && judged.largest_row == 1);
}

static void more_instances_pass_a_gate_on_their_mean(void **state)
{
	begin("tasks", HW_COLUMN_MEAN, 0);
	OLD("step", 1, .count = 8), NEW("step", 2, .count = 16);
	compare();
	assert_true(diff.whole.is_significant && gate(10) == HW_GATE_PASSED);
}

static void runs_must_be_whole_and_end_alike(void **state)
{
#define EXITED(with) .has_status = true, .status = with
	static const struct {
		struct hw_run_ending old, new;
		enum hw_gate_outcome outcome;
	} cases[] = {
		{{EXITED(0)}, {EXITED(0)}, HW_GATE_PASSED},
		{{EXITED(1)}, {EXITED(1)}, HW_GATE_PASSED},
		{{EXITED(128 + 15)}, {EXITED(128 + 15)}, HW_GATE_PASSED},
		{{.has_status = false}, {.has_status = false}, HW_GATE_PASSED},
		{{EXITED(0), .crash_count = 2}, {EXITED(0), .crash_count = 2}, HW_GATE_PASSED},
		{{EXITED(0)}, {EXITED(0), .crash_count = 1}, HW_GATE_CRASHED},
		{{EXITED(0)}, {EXITED(128 + 4)}, HW_GATE_CRASHED},
		{{EXITED(128 + 11)}, {EXITED(128 + 11)}, HW_GATE_CRASHED},
		{{EXITED(0)}, {EXITED(1)}, HW_GATE_ENDED_UNLIKE},
		{{EXITED(1)}, {EXITED(0)}, HW_GATE_ENDED_UNLIKE},
		{{EXITED(0)}, {.has_status = false}, HW_GATE_ENDED_UNLIKE},
		{{.is_cut = true}, {EXITED(0)}, HW_GATE_CUT},
		{{EXITED(0)}, {EXITED(0), .is_cut = true}, HW_GATE_CUT},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		begin("functions", HW_COLUMN_WALL_SELF, 0);
		OLD("f", 1), NEW("f", 0.1);
		hw_vec_push(&diff.sides[HW_OLD].endings, cases[i].old);
		hw_vec_push(&diff.sides[HW_NEW].endings, cases[i].new);
		compare();
		assert_int_equal(gate(10), cases[i].outcome);
	}
}

static void a_renamed_function_is_paired_by_its_caller(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("solve", 0.5, .caller = "main"), OLD("step", 0.3, .caller = "solve");
	NEW("solve_system", 0.502, .caller = "main"),
		NEW("advance", 0.301, .caller = "solve_system");
	check_rows("solve_system 500>502, advance 300>301");
	assert_string_equal(hw_table_text(&diff.table, 1, HW_COLUMN_OLD_NAME), "step");
	assert_int_equal(gate(10), HW_GATE_PASSED);
}

static void several_under_one_caller_pair_in_the_order_of_their_lines(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("a::read", 0.1, .caller = "main", .line = 10),
		OLD("a::sort", 0.5, .caller = "main", .line = 20);
	NEW("b::sort", 0.502, .caller = "main", .line = 30),
		NEW("b::read", 0.101, .caller = "main", .line = 20);
	check_rows("b::sort 500>502, b::read 100>101");
}

static void a_rename_beside_a_new_function_is_paired_by_its_line(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("solve", 0.5, .caller = "main", .file = "/base/a.c", .line = 10);
	NEW("solve_system", 0.501, .caller = "main", .file = "/head/a.c", .line = 10);
	NEW("check", 0.2, .caller = "main", .file = "/head/a.c", .line = 5);
	check_rows("check 0>200, solve_system 500>501");
	assert_false(HAS(0, OLD_NAME));
}

static void what_only_may_be_a_rename_is_none(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("inflate", 0.1, "libz.so.1", .caller = "zip"),
		NEW("deflate", 0.11, "libz.so.1", .caller = "zip");
	OLD("load", 0.2, .caller = "start"), NEW("save", 0.21, .caller = "stop");
	OLD("a", 0.3, .caller = "main"), NEW("x", 0.31, .caller = "main"); // With no lines.
	OLD("b", 0.4, .caller = "main"), NEW("y", 0.41, .caller = "main");
	check_rows("y 0>410, b 400>0, x 0>310, a 300>0, save 0>210, load 200>0, deflate 0>110, "
		   "inflate 100>0");
}

static void a_rename_holds_in_every_group(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 1U << HW_BY_THREAD);
	OLD("f", 0.1, .thread = "reader", .caller = "run"),
		OLD("f", 0.5, .thread = "writer", .caller = "run");
	NEW("g", 0.501, .thread = "writer", .caller = "run"),
		NEW("g", 0.102, .thread = "reader", .caller = "run");
	check_rows("g 100>102, g 500>501");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_series_is_judged_by_its_scatter),
		cmocka_unit_test(runs_that_were_made_in_turn_are_pairs),
		cmocka_unit_test(equal_counts_of_samples_still_have_their_noise),
		cmocka_unit_test(queueing_is_noise_unless_the_runs_shared_the_machine),
		cmocka_unit_test(a_run_without_the_row_counts_as_zero_but_has_no_mean),
		cmocka_unit_test(a_loss_that_is_spread_thinly_fails_the_gate),
		cmocka_unit_test(a_row_fails_the_gate_though_another_makes_up_for_it),
		cmocka_unit_test(more_instances_pass_a_gate_on_their_mean),
		cmocka_unit_test(runs_must_be_whole_and_end_alike),
		cmocka_unit_test(a_renamed_function_is_paired_by_its_caller),
		cmocka_unit_test(several_under_one_caller_pair_in_the_order_of_their_lines),
		cmocka_unit_test(a_rename_beside_a_new_function_is_paired_by_its_line),
		cmocka_unit_test(what_only_may_be_a_rename_is_none),
		cmocka_unit_test(a_rename_holds_in_every_group),
	};
	return cmocka_run_group_tests(tests, NULL, end);
}
