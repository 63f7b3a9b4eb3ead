/** @file Comparisons of hand-built tables: which rows match, and what counts as significant. */
#include "diffs.h"

static void critical_values_are_those_of_the_tables(void **state)
{
	static const struct {
		double chance;
		unsigned degrees;
		double value;
	} cases[] = {{0.05, 0, 1.960}, {0.001, 0, 3.291}, {0.05, 1, 12.706},  {0.05, 2, 4.303},
		     {0.01, 4, 4.604}, {0.01, 5, 4.032},  {0.001, 30, 3.646}, {0.01, 120, 2.617}};
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		assert_float_equal(hw_critical_value(cases[i].chance, cases[i].degrees),
				   cases[i].value, 0.0005);
}

static void samples_must_differ_by_more_than_their_noise(void **state)
{
	// 1,000 samples and 1,118 are 2.564 standard errors apart; 1,119 makes it 2.585.
	for (unsigned samples = 1118; samples <= 1119; samples++) {
		begin("functions", HW_COLUMN_WALL_SELF, 0);
		OLD("f", 1);
		NEW("f", samples / 1000.0);
		check_verdict(Z_ONE_ROW * sqrt(1000 + samples) / 1000, samples == 1119);
	}
	assert_near(AT(0, CHANGE), 0.119);
	assert_float_equal(AT(0, PERCENT), 11.9, 1e-5);
}

static void only_rows_that_could_be_significant_share_the_chance(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("f", 1), OLD("g", 0.010), OLD("tiny", 0.009);
	NEW("f", 1.119), NEW("g", 0.010), NEW("other", 0.001);
	check_verdict(Z_TWO_ROWS * sqrt(2119) / 1000, false);
}

static void the_coarser_run_sets_the_noise(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	diff.sides[HW_OLD].period = 0.004;
	NEW("missed", 0.016);
	check_verdict(Z_ONE_ROW * sqrt(0.016 * 0.004), false);
}

static void a_sample_among_many_threads_keeps_its_whole_weight(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("f", 4, .threads = 4);
	NEW("f", 4.8, .threads = 4);
	check_verdict(Z_ONE_ROW * sqrt(2.2 * 0.001), true);
}

static void blocked_time_has_no_sampling_noise(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("nap", 0.002, .wait = 0.5);
	NEW("nap", 0.002, .wait = 0.52);
	check_verdict(Z_ONE_ROW * 0.002, true);
}

static void time_that_drew_no_sample_is_coarse(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	NEW("[kernel]", 0.017);
	hw_table_set_number(&tables[HW_NEW], HW_COLUMN_SAMPLES, 0);
	check_verdict(Z_ONE_ROW * sqrt(0.017 * 0.010), false);
}

static void queueing_for_a_cpu_is_noise(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("f", 1);
	NEW("f", 1, .ready = 0.5);
	check_verdict(Z_ONE_ROW * sqrt(2.5 * 0.0015) + 0.5, false);

	begin("functions", HW_COLUMN_WALL_SELF, 0); // Too many threads, in both runs alike.
	OLD("f", 2, .ready = 2);
	NEW("f", 2.4, .ready = 2.4);
	check_verdict(Z_ONE_ROW * sqrt(8.8 * 0.002), true);

	begin("functions", HW_COLUMN_CPU_SELF, 0);
	OLD("f", 1);
	NEW("f", 1.2, .ready = 0.5);
	check_verdict(Z_ONE_ROW * sqrt(2.2 * 0.001), true);
}

static void a_change_must_be_large_enough_to_matter(void **state)
{
	static const struct {
		double length, least, change;
		bool counts;
	} cases[] = {{0.1, NAN, 0.009, false}, {0.1, NAN, 0.011, true}, {10, NAN, 0.099, false},
		     {10, NAN, 0.101, true},   {10, 0, 0.001, true},	{10, 0, 0, false}};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		begin("functions", HW_COLUMN_WALL_SELF, 0);
		length = cases[i].length;
		diff.least = cases[i].least;
		OLD("nap", .wait = 0.05);
		NEW("nap", .wait = 0.05 + cases[i].change);
		check_verdict(0, cases[i].counts);
	}
}

/** In each trial, 2,000 samples fall at random on 20 functions. */
static void chance_alone_seldom_raises_an_alarm(void **state)
{
	enum { TRIALS = 400, FUNCTIONS = 20, SAMPLES = 2000 };
	uint64_t seed = 1;
	unsigned alarms = 0;
	for (unsigned trial = 0; trial < TRIALS; trial++) {
		begin("functions", HW_COLUMN_WALL_SELF, 0);
		for (enum hw_side side = 0; side < HW_SIDES; side++) {
			unsigned counts[FUNCTIONS] = {0};
			for (unsigned i = 0; i < SAMPLES; i++)
				counts[random_below(&seed, 1 + random_below(&seed, FUNCTIONS))]++;
			for (unsigned i = 0; i < FUNCTIONS; i++)
				add(side, (struct row){&"abcdefghijklmnopqrst"[i],
						       .seconds = counts[i] / 1000.0});
		}
		compare();
		alarms += AT(0, SIGNIFICANT) != 0;
	}
	assert_in_range(alarms, 0, TRIALS / 100);
}

static void instances_are_judged_by_their_scatter(void **state)
{
	double variances = (0.003 * 0.003 + 0.004 * 0.004) * 10 / 9;
	begin("tasks", HW_COLUMN_TOTAL, 0);
	OLD("frame/draw", 0.2, .count = 10, .stddev = 0.003);
	NEW("frame/draw", 0.25, .count = 10, .stddev = 0.004);
	check_verdict(T_9_DEGREES * sqrt(variances * 10), false);

	begin("regions", HW_COLUMN_MEAN, 0);
	OLD("solve", 0.2, .count = 10, .stddev = 0.003);
	NEW("solve", 0.26, .count = 10, .stddev = 0.004);
	check_verdict(T_9_DEGREES * sqrt(variances / 10), true);
	assert_near(AT(0, CHANGE), 0.006);
}

static void more_instances_change_the_total_but_not_the_mean(void **state)
{
	for (int is_mean = 0; is_mean < 2; is_mean++) {
		begin("tasks", is_mean ? HW_COLUMN_MEAN : HW_COLUMN_TOTAL, 0);
		OLD("step", 0.25, .count = 8);
		NEW("step", 0.5, .count = 16);
		check_verdict(0, !is_mean);
		assert_int_equal(AT(0, NEW_COUNT), 16);
	}
}

static void few_instances_have_no_known_noise(void **state)
{
	begin("tasks", HW_COLUMN_TOTAL, 0);
	OLD("load", 0.4, .count = 4, .stddev = 0.05);
	NEW("load", 0.42, .count = 4, .stddev = 0.05);
	compare();
	assert_true(!HAS(0, NOISE) && AT(0, SIGNIFICANT) != 0);

	begin("tasks", HW_COLUMN_MEAN, 0);
	NEW("load", 0.4, .count = 10);
	compare();
	assert_false(HAS(0, OLD) || HAS(0, CHANGE) || AT(0, SIGNIFICANT) != 0);
}

static void the_number_of_waits_is_chance_too(void **state)
{
	begin("locks", HW_COLUMN_WAITED, 0);
	OLD("work_ready", 0.1, .count = 100, .idle = true);
	NEW("work_ready", 0.9, .count = 100, .idle = true);
	NEW("unlucky", 0.03, .count = 3);
	check_verdict(Z_ONE_ROW * sqrt(3 * 0.01 * 0.01), false);
	assert_int_equal(diff.table.rows.count, 1);

	begin("locks", HW_COLUMN_WAITED, 0);
	OLD("db", 0.1, .count = 100, .stddev = 0.001);
	NEW("db", 0.2, .count = 100);
	check_verdict(Z_ONE_ROW * sqrt(100 * (2e-6 + 4e-6)), true);
}

static void the_gate_takes_significant_growth_only(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("faster", 2), OLD("slower", 2), OLD("noisy", 0.02);
	NEW("faster", 1), NEW("slower", 2.5), NEW("noisy", 0.04), NEW("added", 0.1);
	check_rows("faster 2000>1000, slower 2000>2500, added 0>100, noisy 20>40");
	assert_false(hw_diff_exceeds(&diff, 0, 0) || hw_diff_exceeds(&diff, 3, 0));
	assert_true(hw_diff_exceeds(&diff, 1, 24.9) && !hw_diff_exceeds(&diff, 1, 25));
	assert_true(hw_diff_exceeds(&diff, 2, 1e9) && !HAS(2, PERCENT));
}

static void names_lose_what_a_rebuild_changes(void **state)
{
	static const char *const cases[][2] = {
		{"call<main::{lambda:70}, f::{lambda#2}>", "call<main::{lambda}, f::{lambda}>"},
		{"run(int)::{lambda(double)#2}::operator()(double)",
		 "run(int)::{lambda(double)}::operator()(double)"},
		{"mutex in queue_create (queue.c:30)", "mutex in queue_create (queue.c)"},
		{"mutex at memcached+0x1a2f3", "mutex at memcached+?"},
		{"demo::step::h7fd2a2486f1c995f", "demo::step"},
		{"demo::hash", "demo::hash"},
		{"Grid<3>::operator+(int)", "Grid<3>::operator+(int)"},
		{"shards[3].lock", "shards[3].lock"},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *stable = hw_stable_name(cases[i][0]);
		assert_string_equal(stable, cases[i][1]);
	}
}

static void rows_match_though_lines_folders_and_modules_move(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("init", 0.1, .file = "/main/net/util.c", .line = 10);
	OLD("init", 0.2, .file = "/main/disk/util.c", .line = 20);
	OLD("moved", 0.3, .file = "a.c");
	OLD("step", 0.4, "libx.so.1"), OLD("step", 0.5, "liby.so.1.0");
	NEW("init", 0.204, "app2", "/branch/disk/util.c", .line = 5);
	NEW("init", 0.105, "app2", "/branch/net/util.c", .line = 30);
	NEW("moved", 0.303, .file = "b.c");
	NEW("step", 0.501, "liby.so.1.1"), NEW("step", 0.402, "libx.so.2");
	check_rows("init 100>105, init 200>204, moved 300>303, step 400>402, step 500>501");
}

static void namesakes_pair_in_the_order_of_their_lines(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("main::{lambda:65}", 0.1, .line = 65), OLD("main::{lambda:70}", 0.5, .line = 70);
	OLD("main::{lambda:60}", 0.001, .line = 60); // The new run happens to miss it.
	NEW("main::{lambda:75}", 0.503, .line = 75), NEW("main::{lambda:70}", 0.102, .line = 70);
	check_rows("main::{lambda:75} 500>503, main::{lambda:70} 100>102, main::{lambda:60} 1>0");
}

static void namesakes_that_cannot_be_paired_are_summed(void **state)
{
	for (int has_callees = 0; has_callees < 2; has_callees++) {
		begin("functions", has_callees ? HW_COLUMN_WALL : HW_COLUMN_WALL_SELF, 0);
		OLD("f::{lambda:10}", 0.3, .line = 10);
		NEW("f::{lambda:10}", 0.1, .line = 10), NEW("f::{lambda:20}", 0.25, .line = 20);
		check_rows(has_callees ? "f::{lambda} 300>250" : "f::{lambda} 300>350");
		assert_true(AT(0, SUMMED) == 2 && !HAS(0, LINE));
	}
}

static void addresses_count_only_within_one_build(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 0);
	OLD("app+0x10", 0.1), OLD("app+0x20", 0.5);
	NEW("app+0x20", 0.1), NEW("app+0x30", 0.503);
	OLD("libz.so.1+0x10", 0.1, "libz.so.1"), OLD("libz.so.1+0x20", 0.5, "libz.so.1");
	NEW("libz.so.1+0x20", 0.502, "libz.so.1"), NEW("libz.so.1+0x10", 0.101, "libz.so.1");
	check_rows("app+? 600>603, libz.so.1+0x20 500>502, libz.so.1+0x10 100>101");
}

static void stripped_code_matches_in_a_renamed_binary(void **state)
{
	begin("locks", HW_COLUMN_WAITED, 0);
	hw_vec_push(&diff.sides[HW_NEW].builds, (struct hw_build){"app2", .identity = "4"});
	OLD("mutex at app+0x10", 0.1), OLD("snapp+0x8", 0.2), OLD("[app]", 0.3);
	NEW("mutex at app2+0x30", 0.103, "app2"), NEW("snapp+0x10", 0.202, "app2");
	NEW("app2+0x50", 0.301, "app2");
	check_rows("mutex at app2+0x30 100>103, snapp+0x10 200>202, app2+0x50 300>301");
}

static void threads_match_though_they_are_called_after_code(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 1U << HW_BY_THREAD);
	OLD("deflate", 0.1, "libz.so.1", .thread = "app");
	OLD("deflate", 0.5, "libz.so.1", .thread = "main::{lambda:20}-1");
	NEW("deflate", 0.501, "libz.so.1", .thread = "main::{lambda:30}-1");
	NEW("deflate", 0.102, "libz.so.1", .thread = "app2");
	check_rows("deflate 100>102, deflate 500>501");
}

static void groups_keep_rows_apart(void **state)
{
	begin("functions", HW_COLUMN_WALL_SELF, 1U << HW_BY_THREAD);
	OLD("f", 0.1, .thread = "reader"), OLD("f", 0.5, .thread = "writer");
	NEW("f", 0.501, .thread = "writer"), NEW("f", 0.102, .thread = "reader");
	check_rows("f 100>102, f 500>501");
	assert_string_equal(hw_table_text(&diff.table, 0, HW_COLUMN_THREAD), "reader");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(critical_values_are_those_of_the_tables),
		cmocka_unit_test(samples_must_differ_by_more_than_their_noise),
		cmocka_unit_test(only_rows_that_could_be_significant_share_the_chance),
		cmocka_unit_test(the_coarser_run_sets_the_noise),
		cmocka_unit_test(a_sample_among_many_threads_keeps_its_whole_weight),
		cmocka_unit_test(blocked_time_has_no_sampling_noise),
		cmocka_unit_test(time_that_drew_no_sample_is_coarse),
		cmocka_unit_test(queueing_for_a_cpu_is_noise),
		cmocka_unit_test(a_change_must_be_large_enough_to_matter),
		cmocka_unit_test(chance_alone_seldom_raises_an_alarm),
		cmocka_unit_test(instances_are_judged_by_their_scatter),
		cmocka_unit_test(more_instances_change_the_total_but_not_the_mean),
		cmocka_unit_test(few_instances_have_no_known_noise),
		cmocka_unit_test(the_number_of_waits_is_chance_too),
		cmocka_unit_test(the_gate_takes_significant_growth_only),
		cmocka_unit_test(names_lose_what_a_rebuild_changes),
		cmocka_unit_test(rows_match_though_lines_folders_and_modules_move),
		cmocka_unit_test(namesakes_pair_in_the_order_of_their_lines),
		cmocka_unit_test(namesakes_that_cannot_be_paired_are_summed),
		cmocka_unit_test(addresses_count_only_within_one_build),
		cmocka_unit_test(stripped_code_matches_in_a_renamed_binary),
		cmocka_unit_test(threads_match_though_they_are_called_after_code),
		cmocka_unit_test(groups_keep_rows_apart),
	};
	return cmocka_run_group_tests(tests, NULL, end);
}
