/** @file When a prediction is one figure, and how the summary ranks and merges its findings. */
#include "replays.h"

static size_t row_named(const struct answer *answer, const char *name)
{
	for (size_t row = 0; row < answer->table.rows.count; row++)
		if (hw_equal(TEXT_AT(*answer, row, NAME), name))
			return row;
	return SIZE_MAX;
}

static void assert_says(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static void a_gain_ranks_above_more_time_that_nothing_needs(void **state)
{
	work(MAIN, 100, "main setup");
	uint32_t left = spawn(MAIN, "main", "left"), right = spawn(MAIN, "main", "right");
	work(left, 900, "left heavy");
	work(right, 880, "right light");
	finish_and_join(left);
	finish_and_join(right);
	end_run();
	ASK(summary, &hw_summary_view, 0, 0);
	size_t setup = row_named(&summary, "setup"), heavy = row_named(&summary, "left-1");
	assert_true(setup < heavy && heavy < row_named(&summary, "light"));
	assert_says(TEXT_AT(summary, setup, TEXT), "twice as fast, the run would take 0.95 s (");
	assert_says(TEXT_AT(summary, row_named(&summary, "light"), TEXT),
		    "would still take 1.00 s (");
	ASK(changes, &hw_what_if_view, 0, 0);
	assert_string_equal(TEXT_AT(changes, 0, EDITS), "--faster setup=2");
	assert_true(fabs(figure_at(&changes, 0, HW_COLUMN_PREDICTED) - 950) < 0.1);
	assert_true(figure_at(&changes, 0, HW_COLUMN_LOW) < 920);
	assert_true(figure_at(&changes, 0, HW_COLUMN_HIGH) > 980);
}

static void a_merged_finding_makes_one_prediction_once(void **state)
{
	work(MAIN, 500, "main load libc:inflate");
	uint32_t left = spawn(MAIN, "main", "worker"), right = spawn(MAIN, "main", "worker");
	work(left, 500, "worker solve");
	work(right, 500, "worker solve");
	finish_and_join(left);
	finish_and_join(right);
	end_run();
	ASK(summary, &hw_summary_view, 0, 0);
	const char *text = TEXT_AT(summary, row_named(&summary, "load"), TEXT);
	assert_says(text, "runs alone for 0.50 s (50%). inflate");
	assert_says(text, "twice as fast, the run would take 0.75 s (");
}

static void a_wait_is_not_credited_with_the_waits_of_its_functions_callees(void **state)
{
	work(MAIN, 200, "main@2");
	nap(MAIN, 200, "main@3 libc:usleep");
	nap(MAIN, 600, "main@4 settle@9 libc:usleep");
	end_run();
	ASK(summary, &hw_summary_view, 0, 0);
	assert_says(TEXT_AT(summary, 0, TEXT), "If it never waited, the run would take 0.40 s");
	assert_says(TEXT_AT(summary, 1, TEXT), "Without that wait, the run would take 0.80 s");
	assert_ms(REPLAY(.waits = NAMED("app.c:3")), 800);
	assert_ms(REPLAY(.waits = NAMED("main")), 200);
}

static void the_calls_after_a_sync_may_get_cheaper_without_it(void **state)
{
	work(MAIN, 400, "main");
	work_in_kernel(MAIN, 200, "main append libc:write");
	block_in_call(MAIN, 400, HW_WAIT_FILE, HW_OUTCOME_UNKNOWN, 0, "main commit libc:fsync");
	end_run();
	ASK(changes, &hw_what_if_view, 0, 0);
	assert_string_equal(TEXT_AT(changes, 0, EDITS), "--without-wait commit");
	// Each side is widened by 4% of the run and 8% of the gain.
	assert_ms(round(figure_at(&changes, 0, HW_COLUMN_LOW)), 400 - 80);
	assert_ms(round(figure_at(&changes, 0, HW_COLUMN_PREDICTED)), 500);
	assert_ms(round(figure_at(&changes, 0, HW_COLUMN_HIGH)), 600 + 80);
}

static void assert_only_ranges(const char *reason)
{
	ASK(changes, &hw_what_if_view, 0, 0);
	assert_true(changes.table.rows.count > 0);
	for (size_t row = 0; row < changes.table.rows.count; row++) {
		assert_false(hw_table_cell(&changes.table, row, HW_COLUMN_PREDICTED).is_set);
		assert_false(hw_table_cell(&changes.table, row, HW_COLUMN_SAVES).is_set);
		assert_true(figure_at(&changes, row, HW_COLUMN_LOW) <
			    figure_at(&changes, row, HW_COLUMN_HIGH));
	}
	assert_says(changes.table.warnings.at[0], reason);
	ASK(summary, &hw_summary_view, 0, 0);
	assert_says(summary.table.assumptions, reason);
	for (size_t row = 0; row < summary.table.rows.count; row++) {
		const char *prediction = strstr(TEXT_AT(summary, row, TEXT), "would take");
		assert_true(!prediction || !strchr(prediction, '('));
	}
}

static void a_replay_that_misses_the_run_gives_only_ranges(void **state)
{
	work(MAIN, 440, "main solve");
	queue(MAIN, 120);
	work(MAIN, 440, "main solve");
	end_run();
	assert_only_ranges("no change takes 0.88 s, against the 1.00 s");
}

static void so_does_an_unknown_path(void **state)
{
	uint32_t other = launch(MAIN, "other");
	work(other, 700, "main solve");
	leave(other);
	block(MAIN, 800, HW_WAIT_SOCKET, "main libc:read");
	work(MAIN, 200, "main show");
	end_run();
	assert_only_ranges("For 70% of the run it is unknown");
}

static void a_lock_that_spins_by_itself_hides_what_cores_would_gain(void **state)
{
	hw_result_set_number(&timeline.result, HW_FACT_CPUS, 1);
	uint32_t parked = new_object(NULL);
	uint32_t holder = spawn(MAIN, "main", "first"), waiter = spawn(MAIN, "main", "second");
	work(waiter, 200, "run ObjectMonitor::enter ObjectMonitor::TrySpin");
	await(waiter, 400, HW_LOCK_CONDITION, parked, "run ObjectMonitor::enter libc:wait");
	work(waiter, 400, "run update");
	queue(holder, 200);
	work(holder, 400, "run update");
	add_sync(holder, HW_SYNC_RELEASE, HW_LOCK_CONDITION, parked,
		 "run ObjectMonitor::ExitEpilog libc:signal");
	finish_and_join(holder);
	finish_and_join(waiter);
	end_run();
	assert_ms(REPLAY(.locks = NAMED("a Java monitor")), 800);
	ASK(changes, &hw_what_if_view, 0, 0);
	size_t cores = row_named(&changes, "2");
	assert_false(hw_table_cell(&changes.table, cores, HW_COLUMN_PREDICTED).is_set);
	assert_true(figure_at(&changes, cores, HW_COLUMN_HIGH) >= 1000);
	assert_true(
		hw_table_cell(&changes.table, row_named(&changes, "update"), HW_COLUMN_PREDICTED)
			.is_set);
	assert_says(changes.table.warnings.at[0], "whose holds are unknown");
}

static void a_lock_and_what_its_holder_does_are_one_finding(void **state)
{
	uint32_t lock = new_object("table");
	uint32_t threads[] = {spawn(MAIN, "main", "first"), spawn(MAIN, "main", "second")};
	for (int turn = 0; turn < 20; turn++) {
		uint32_t thread = threads[turn % 2];
		work(thread, 4, "worker prepare");
		if (turn)
			await(thread, now_ms(threads[1 - turn % 2]) - now_ms(thread), HW_LOCK_MUTEX,
			      lock, "worker libc:pthread_mutex_lock");
		work(thread, 10, "worker update");
		add_sync(thread, HW_SYNC_RELEASE, HW_LOCK_MUTEX, lock,
			 "worker libc:pthread_mutex_unlock");
	}
	finish_and_join(threads[0]);
	finish_and_join(threads[1]);
	end_run();
	ASK(summary, &hw_summary_view, 0, 0);
	assert_string_equal(TEXT_AT(summary, 0, KIND), "lock");
	assert_says(TEXT_AT(summary, 0, TEXT),
		    "If no thread had to wait for it, the run would take 0.14 s");
	assert_says(TEXT_AT(summary, 0, TEXT), "update");
	assert_int_equal(row_named(&summary, "update"), SIZE_MAX);
	assert_int_not_equal(row_named(&summary, "prepare"), SIZE_MAX);
}

/** In each of five phases, main works for 20 ms, and a helper is busy for 100. */
static void assert_balancing_says(double helper_sleeps_ms, const char *text)
{
	uint32_t barrier = new_object("phase"), helper = spawn(MAIN, "main", "helper");
	for (int phase = 0; phase < 5; phase++) {
		work(MAIN, 20, "main step");
		await(MAIN, 80.001, HW_LOCK_BARRIER, barrier, "main libc:pthread_barrier_wait");
		if (helper_sleeps_ms > 0)
			nap(helper, helper_sleeps_ms, "helper libc:usleep");
		work(helper, 100 - helper_sleeps_ms, "helper step");
		await(helper, 0.001, HW_LOCK_BARRIER, barrier, "helper libc:pthread_barrier_wait");
	}
	finish_and_join(helper);
	end_run();
	ASK(summary, &hw_summary_view, 0, 0);
	assert_int_not_equal(row_named(&summary, "phase"), SIZE_MAX);
	assert_says(TEXT_AT(summary, row_named(&summary, "phase"), TEXT), text);
}

static void uneven_work_can_be_balanced(void **state)
{
	assert_balancing_says(0, "shared evenly, the run would take 0.30 s");
}

static void a_sleep_cannot(void **state)
{
	assert_balancing_says(90, "shared evenly, the run would take 0.45 s");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_gain_ranks_above_more_time_that_nothing_needs),
		timeline_test(a_merged_finding_makes_one_prediction_once),
		timeline_test(a_wait_is_not_credited_with_the_waits_of_its_functions_callees),
		timeline_test(the_calls_after_a_sync_may_get_cheaper_without_it),
		timeline_test(a_replay_that_misses_the_run_gives_only_ranges),
		timeline_test(so_does_an_unknown_path),
		timeline_test(a_lock_that_spins_by_itself_hides_what_cores_would_gain),
		timeline_test(a_lock_and_what_its_holder_does_are_one_finding),
		timeline_test(uneven_work_can_be_balanced),
		timeline_test(a_sleep_cannot),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
