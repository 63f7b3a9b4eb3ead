/** @file The figures of each view, on timelines whose truth is known. */
#include "views.h"

/**
 *   0-20  main: setup, alone
 *  20-30  main: input, blocked
 *  30-50  three workers: even
 *  50-90  the workers: uneven, for 10, 10 and 40 ms
 */
static void fork_and_join(void)
{
	work(MAIN, 20, "main setup");
	block(MAIN, 10, HW_WAIT_PIPE, "main input@7 libc:fgets libc:read");
	for (int i = 0; i < 3; i++) {
		uint32_t worker = spawn(MAIN, "main", "worker");
		work(worker, 20, "worker even");
		work(worker, i == 2 ? 40 : 10, "worker uneven");
		leave(worker);
	}
	join(MAIN, 3, 60, "main libc:pthread_join");
	leave(MAIN);
	weigh();
}

static void functions_rank_by_their_own_wall(void **state)
{
	fork_and_join();
	ASK(all, &hw_functions_view, 0);
	assert_string_equal(TEXT_AT(all, 0, FUNCTION), "uneven");
	assert_ms(FIGURE(all, "uneven", WALL_SELF), 40);
	assert_ms(FIGURE(all, "even", WALL_SELF), 20);
	assert_ms(FIGURE(all, "even", CPU), 60);
	assert_ms(FIGURE(all, "even", SAMPLES), 60);
	assert_ms(FIGURE(all, "main", WALL), 30);
	assert_ms(FIGURE(all, "main", WALL_SELF), 0);
	assert_ms(FIGURE(all, "main", WAIT), 70);
	assert_ms(FIGURE(all, "main", ELAPSED), 90);
}

static void figures_across_threads(void **state)
{
	fork_and_join();
	ASK(all, &hw_functions_view, 0);
	assert_ms(FIGURE(all, "uneven", THREADS), 3);
	assert_ms(FIGURE(all, "uneven", THREAD_MEAN), 20);
	assert_ms(FIGURE(all, "uneven", THREAD_MIN), 10);
	assert_ms(FIGURE(all, "uneven", THREAD_MAX), 40);
	assert_ms(FIGURE(all, "uneven", THREAD_DEV), 20);
	assert_ms(FIGURE(all, "uneven", ELAPSED), 40);
	assert_ms(FIGURE(all, "even", THREAD_DEV), 0);
}

static void elapsed_is_the_union_over_threads(void **state)
{
	uint32_t worker = spawn(MAIN, "main", "worker");
	work(worker, 10, "worker");
	work(worker, 20, "worker f");
	work(worker, 10, "worker");
	block(worker, 5, HW_WAIT_SLEEP, "worker f libc:usleep");
	work(MAIN, 15, "main f");
	work(MAIN, 30, "main");
	weigh();
	ASK(all, &hw_functions_view, 0);
	assert_ms(FIGURE(all, "f", ELAPSED), 35);
}

static void threads_that_follow_each_other_count_once(void **state)
{
	for (int frame = 0; frame < 5; frame++) {
		uint32_t quick = spawn(MAIN, "main", "worker"),
			 slow = spawn(MAIN, "main", "worker");
		work(quick, 4, "worker f");
		leave(quick);
		work(slow, 10, "worker f");
		leave(slow);
		join(MAIN, slow, 10, "main libc:pthread_join");
		join(MAIN, quick, 0, NULL);
	}
	weigh();
	ASK(all, &hw_functions_view, 0);
	assert_ms(FIGURE(all, "f", THREADS), 2);
	assert_ms(FIGURE(all, "f", THREAD_MEAN), 35);
	assert_ms(FIGURE(all, "f", THREAD_DEV), 15);
	assert_ms(FIGURE(all, "f", ELAPSED), 50);
}

static void recursion_counts_once(void **state)
{
	work(MAIN, 10, "main walk visit walk visit walk");
	work(MAIN, 5, "main walk visit");
	weigh();
	ASK(all, &hw_functions_view, 0);
	assert_ms(FIGURE(all, "walk", WALL), 15);
	assert_ms(FIGURE(all, "walk", WALL_SELF), 10);
	assert_ms(FIGURE(all, "walk", THREAD_MEAN), 15);
	assert_ms(FIGURE(all, "visit", CPU), 15);
}

static void inlined_functions_have_rows(void **state)
{
	work(MAIN, 6, "main outer+middle+inner");
	work(MAIN, 3, "main outer+middle leaf");
	work(MAIN, 1, "main middle");
	weigh();
	ASK(all, &hw_functions_view, 0);
	assert_ms(FIGURE(all, "inner", WALL_SELF), 6);
	assert_ms(FIGURE(all, "inner", INLINED), true);
	assert_ms(FIGURE(all, "middle", WALL), 10);
	assert_ms(FIGURE(all, "middle", INLINED), false);
	assert_ms(FIGURE(all, "outer", WALL), 9);
	assert_ms(FIGURE(all, "outer", WALL_SELF), 0);
}

static void via_names_the_call_that_the_program_made(void **state)
{
	block(MAIN, 30, HW_WAIT_PIPE, "main input libc:fgets libc:read");
	block(MAIN, 10, HW_WAIT_SLEEP, "main input libc:usleep");
	weigh();
	ASK(all, &hw_functions_view, 0);
	assert_string_equal(TEXT_AT(all, 0, FUNCTION), "input");
	assert_string_equal(TEXT_AT(all, 0, VIA), "fgets");
	assert_ms(FIGURE(all, "input", WALL_SELF), 40);
	ASK(raw, &hw_functions_view, 0, .system_frames = true);
	assert_ms(FIGURE(raw, "read", WALL_SELF), 30);
	assert_ms(FIGURE(raw, "input", WALL_SELF), 0);
}

static void assert_tree(const struct answer *answer, const char *expected)
{
	HW_AUTO_FREE hw_buffer text = {0};
	for (size_t row = 0; row < answer->table.rows.count; row++)
		hw_buffer_printf(&text, "%.*s%s=%.0f ", (int)answer->table.rows.at[row].depth,
				 "........", TEXT_AT(*answer, row, FUNCTION),
				 figure_at(answer, row, HW_COLUMN_WALL));
	assert_string_equal(hw_buffer_text(&text), expected);
}

static void trees_merge_call_sites_and_sort_siblings(void **state)
{
	work(MAIN, 4, "main@1 a leaf");
	work(MAIN, 3, "main@2 b leaf");
	work(MAIN, 2, "main@3 b leaf");
	work(MAIN, 1, "main@3 b");
	weigh();
	ASK(down, &hw_tree_view, 0);
	assert_tree(&down, "start=10 .main=10 ..b=6 ...leaf=5 ..a=4 ...leaf=4 ");
	assert_ms(figure_at(&down, 4, HW_COLUMN_PARENT), 1);
	ASK(up, &hw_callers_view, 0, .functions = NAMED("leaf"));
	assert_tree(&up, "leaf=9 .b=5 ..main=5 ...start=5 .a=4 ..main=4 ...start=4 ");
}

/** Every function here is declared on line 1. */
static void the_parts_of_a_split_function_are_no_recursion(void **state)
{
	work(MAIN, 4, "main whole@1+whole@5");
	work(MAIN, 3, "main+head@1 head@5");
	work(MAIN, 2, "main deep@7+deep@5");
	work(MAIN, 1, "main terse@1 terse@1");
	weigh();
	ASK(tree, &hw_tree_view, 0);
	assert_tree(&tree, "start=10 .main=10 ..whole=4 ..head=3 ..deep=2 ...deep=2 ..terse=1 "
			   "...terse=1 ");
}

static void waits_are_listed_by_site(void **state)
{
	fork_and_join();
	ASK(waits, &hw_waits_view, 0);
	assert_int_equal(waits.table.rows.count, 2);
	assert_string_equal(TEXT_AT(waits, 0, KIND), "pipe");
	assert_string_equal(TEXT_AT(waits, 1, KIND), "join");
	assert_ms(FIGURE(waits, "input", LINE), 7);
	assert_ms(FIGURE(waits, "input", WAIT_COUNT), 1);
	assert_ms(FIGURE(waits, "input", WALL), 10);
	assert_ms(FIGURE(waits, "main", WAIT), 60);
	assert_ms(FIGURE(waits, "main", WALL), 0);
}

static void threads_and_modules_have_rows(void **state)
{
	fork_and_join();
	ASK(threads, &hw_threads_view, 0);
	assert_string_equal(TEXT_AT(threads, 0, THREAD), "worker-3");
	assert_ms(figure_at(&threads, 0, HW_COLUMN_WALL), 40);
	assert_ms(figure_at(&threads, 0, HW_COLUMN_BEGIN), 30);
	assert_ms(sum_where(&threads, HW_COLUMN_THREAD, "app", HW_COLUMN_SWITCHES), 2);
	ASK(modules, &hw_modules_view, 0);
	assert_ms(sum_where(&modules, HW_COLUMN_MODULE, "app", HW_COLUMN_WALL_SELF), 90);
	assert_ms(sum_where(&modules, HW_COLUMN_MODULE, "libc.so.6", HW_COLUMN_WALL_SELF), 0);
}

static void filters_select_after_wall_is_handed_out(void **state)
{
	fork_and_join();
	ASK(one, &hw_functions_view, 0, .threads = NAMED("worker-1"));
	assert_ms(FIGURE(one, "even", WALL), 20.0 / 3);
	ASK(by_tid, &hw_functions_view, 0, .threads = NAMED("103"));
	assert_ms(FIGURE(by_tid, "uneven", CPU), 40);
	ASK(exact, &hw_functions_view, 0, .functions = NAMED("app.c:even"));
	assert_ms(FIGURE(exact, NULL, WALL_SELF), 20);
	ASK(glob, &hw_functions_view, 0, .functions = NAMED("*even"));
	assert_ms(FIGURE(glob, NULL, WALL_SELF), 60);
	ASK(rest, &hw_functions_view, 0, .excluded_functions = NAMED("worker"));
	assert_ms(FIGURE(rest, NULL, WALL_SELF), 30);
}

static void a_filter_that_matches_nothing_names_the_nearest(void **state)
{
	fork_and_join();
	struct hw_filters filters = {.functions = NAMED("steup")};
	hw_cleanup(hw_selection_deinit) struct hw_selection selection;
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_selection_init(&selection, timeline.profile, &filters);
	assert_true(err && strstr(err->message, "matches 'steup'; did you mean setup, "));
}

static void time_cuts_select_samples_and_cut_waits(void **state)
{
	fork_and_join();
	ASK(early, &hw_functions_view, 0, .by_time = true, .time = {ns_of(15), ns_of(22.5)});
	assert_ms(FIGURE(early, "setup", WALL), 5);
	assert_ms(FIGURE(early, "input", WAIT), 2.5);
	assert_ms(FIGURE(early, NULL, WALL_SELF), 7.5);
	ASK(serial, &hw_functions_view, 0, .by_working = true, .working = 1);
	assert_ms(FIGURE(serial, "setup", WALL), 20);
	assert_ms(FIGURE(serial, "uneven", WALL), 30);
	assert_ms(FIGURE(serial, NULL, WALL_SELF), 50);
}

static void group_keys_split_rows(void **state)
{
	fork_and_join();
	ASK(by_thread, &hw_functions_view, 1U << HW_BY_THREAD, .functions = NAMED("uneven"));
	assert_string_equal(TEXT_AT(by_thread, 0, THREAD), "worker-3");
	assert_ms(figure_at(&by_thread, 0, HW_COLUMN_WALL_SELF), 30 + 10.0 / 3);
	ASK(by_pool, &hw_functions_view, 1U << HW_BY_POOL);
	assert_ms(sum_where(&by_pool, HW_COLUMN_POOL, "worker", HW_COLUMN_WALL_SELF), 60);
	ASK(by_function, &hw_threads_view, 1U << HW_BY_FUNCTION, .threads = NAMED("app"));
	assert_int_equal(by_function.table.rows.count, 3);
	assert_ms(FIGURE(by_function, "setup", CPU), 20);
}

static void the_summary_finds_imbalance_serial_code_and_waits(void **state)
{
	fork_and_join();
	ASK(summary, &hw_summary_view, 0);
	static const struct {
		const char *kind;
		double ms;
	} findings[] = {{"imbalance", 30}, {"serial", 20}, {"function", 20}, {"wait", 10}};
	assert_int_equal(summary.table.rows.count, HW_COUNT(findings));
	assert_string_equal(TEXT_AT(summary, 0, NAME), "uneven");
	for (size_t i = 0; i < HW_COUNT(findings); i++)
		assert_ms(sum_where(&summary, HW_COLUMN_KIND, findings[i].kind, HW_COLUMN_SECONDS),
			  findings[i].ms);
}

static void an_unrecorded_child_is_not_said_to_be_idle(void **state)
{
	work(MAIN, 10, "main setup");
	add_event(launch(MAIN, "sudo"), HW_EVENT_ESCAPE, NULL, HW_NONE);
	block(MAIN, 90, HW_WAIT_CHILD, "main install libc:waitpid");
	leave(MAIN);
	weigh();
	ASK(summary, &hw_summary_view, 0);
	assert_true(hw_starts_with(TEXT_AT(summary, 0, TEXT), "No recorded thread runs for 90 ms"));
}

static void queueing_after_a_wait_makes_no_function_costly(void **state)
{
	work(MAIN, 30, "main job");
	take_reading(MAIN, 30, 0);
	block(MAIN, 42, HW_WAIT_SLEEP, "main await libc:usleep");
	work(MAIN, 30, "main job");
	take_reading(MAIN, 60, 40);
	weigh();
	ASK(summary, &hw_summary_view, 0);
	assert_ms(sum_where(&summary, HW_COLUMN_KIND, "ready", HW_COLUMN_SECONDS), 40);
	assert_ms(sum_where(&summary, HW_COLUMN_KIND, "function", HW_COLUMN_SECONDS), 60);
}

static void a_file_is_listed_across_a_jump_in_its_line_numbers(void **state)
{
	work(MAIN, 2, "f@3");
	work(MAIN, 5, "f@2000000000");
	uint32_t file = hw_result_add_text(&timeline.result, "/src/app.c");
	hw_vec_push(&timeline.result.sources,
		    (struct hw_source_row){APP_MODULE, file, HW_NONE, HW_NONE, HW_NONE, 0});
	weigh();
	ASK(lines, &hw_lines_view, 0, .files = NAMED("app.c"));
	assert_int_equal(lines.table.rows.count, 4);
	assert_ms(figure_at(&lines, 2, HW_COLUMN_CPU_SELF), 2);
	assert_ms(figure_at(&lines, 3, HW_COLUMN_LINE), 2000000000);
	assert_ms(figure_at(&lines, 3, HW_COLUMN_CPU_SELF), 5);
}

static void code_for_another_cpu_is_not_decoded(void **state)
{
	hw_result_set_text(&timeline.result, HW_FACT_CPU_KIND, "aarch64");
	work(MAIN, 5, "main solve");
	weigh();
	ASK(code, &hw_asm_view, 0, .functions = NAMED("solve"));
	assert_int_equal(code.table.warnings.count, 1);
	assert_non_null(strstr(code.table.warnings.at[0], "the code is for aarch64"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(functions_rank_by_their_own_wall),
		timeline_test(figures_across_threads),
		timeline_test(elapsed_is_the_union_over_threads),
		timeline_test(threads_that_follow_each_other_count_once),
		timeline_test(recursion_counts_once),
		timeline_test(inlined_functions_have_rows),
		timeline_test(via_names_the_call_that_the_program_made),
		timeline_test(trees_merge_call_sites_and_sort_siblings),
		timeline_test(the_parts_of_a_split_function_are_no_recursion),
		timeline_test(waits_are_listed_by_site),
		timeline_test(threads_and_modules_have_rows),
		timeline_test(filters_select_after_wall_is_handed_out),
		timeline_test(a_filter_that_matches_nothing_names_the_nearest),
		timeline_test(time_cuts_select_samples_and_cut_waits),
		timeline_test(group_keys_split_rows),
		timeline_test(an_unrecorded_child_is_not_said_to_be_idle),
		timeline_test(queueing_after_a_wait_makes_no_function_costly),
		timeline_test(a_file_is_listed_across_a_jump_in_its_line_numbers),
		timeline_test(code_for_another_cpu_is_not_decoded),
		timeline_test(the_summary_finds_imbalance_serial_code_and_waits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
