/** @file States and samples of a recording on Windows, which looks at each thread every 4 ms. */
#include "timeline.h"

enum { PERIOD_MS = 4 };

static double cpu_ms[MAX_ACTORS];

static int begin_on_windows(void **state)
{
	begin_timeline(state);
	memset(cpu_ms, 0, sizeof(cpu_ms));
	hw_result_set_text(&timeline.result, HW_FACT_SYSTEM, "windows");
	hw_result_set_number(&timeline.result, HW_FACT_PERIOD, PERIOD_MS * HW_MS);
	timeline.result.modules.at[LIBC_MODULE].path =
		hw_result_add_text(&timeline.result, "C:/Windows/System32/KERNELBASE.dll");
	return 0;
}

static void pass(uint32_t thread, double ms, double cpu_share)
{
	timeline.actors[thread].now += ns_of(ms);
	cpu_ms[thread] += ms * cpu_share;
}

static void look(uint32_t thread, enum hw_reading_kind kind)
{
	take_reading(thread, cpu_ms[thread], 0);
	hw_vec_last(&timeline.result.readings)->kind = (uint8_t)kind;
}

static void sample(uint32_t thread, const char *stack)
{
	look(thread, HW_READ_RUNNABLE);
	uint32_t id = stack_of(stack);
	hw_vec_push(&timeline.result.samples,
		    (struct hw_sample_row){timeline.actors[thread].now, thread, id,
					   PERIOD_MS * HW_MS, .source = HW_SAMPLED_TIMER});
}

/** With a sample in the middle of each `gap_ms`. */
static void run(uint32_t thread, int ms, int gap_ms, double cpu_share, const char *stack)
{
	for (int done = 0; done < ms; done += gap_ms) {
		pass(thread, gap_ms / 2.0, cpu_share);
		sample(thread, stack);
		pass(thread, gap_ms / 2.0, cpu_share);
	}
}

static void await_event(uint32_t thread, double ms, const char *stack)
{
	uint32_t object = new_object(NULL);
	add_sync(thread, HW_SYNC_WAIT, HW_LOCK_CONDITION, object, stack);
	pass(thread, ms, 0);
	add_sync(thread, HW_SYNC_WAITED, HW_LOCK_CONDITION, object, NULL);
}

static void finish(uint32_t thread)
{
	look(thread, HW_READ_TOTALS);
	add_event(thread, HW_EVENT_EXIT, NULL, HW_NONE);
}

static void a_late_recorder_does_not_shrink_what_it_sampled_less(void **state)
{
	run(MAIN, 120, 4, 1, "main early");
	run(MAIN, 120, 12, 1, "main late");
	run(MAIN, 120, 4, 1, "main early");
	finish(MAIN);
	weigh();
	// Each change is put half way between two samples, which are 2 and 6 ms from it.
	assert_ms(own_ms("late", HW_RUNNING), 116);
	assert_ms(own_ms("early", HW_RUNNING), 244);
}

static void time_far_from_any_sample_is_unsampled(void **state)
{
	run(MAIN, 40, 4, 1, "main before");
	pass(MAIN, 100, 1);
	run(MAIN, 40, 4, 1, "main after");
	finish(MAIN);
	weigh();
	assert_ms(own_ms("[unsampled]", HW_RUNNING), 104 - 2 * 4 * PERIOD_MS);
	assert_ms(own_ms("before", HW_RUNNING), 38 + 4 * PERIOD_MS);
}

static void the_runtimes_wait_is_exact_and_parts_two_long_runs(void **state)
{
	run(MAIN, 20, 4, 1, "main before");
	pass(MAIN, 1, 1);
	await_event(MAIN, 10.5, "main pause libc:wait");
	run(MAIN, 20, 4, 1, "main after");
	finish(MAIN);
	weigh();
	assert_ms(own_ms("pause", HW_BLOCKED), 10.5);
	assert_ms(own_ms("before", HW_RUNNING), 21);
	assert_ms(own_ms("after", HW_RUNNING), 20);
}

static void waking_another_parts_two_long_runs_too(void **state)
{
	uint32_t object = new_object(NULL);
	run(MAIN, 20, 4, 1, "main before");
	add_sync(MAIN, HW_SYNC_RELEASE_ALL, HW_LOCK_CONDITION, object, "main arrive");
	pass(MAIN, 0.1, 1);
	add_sync(MAIN, HW_SYNC_RELEASE, HW_LOCK_MUTEX, new_object(NULL), "main arrive");
	run(MAIN, 36, 12, 1, "main after");
	finish(MAIN);
	weigh();
	assert_ms(own_ms("before", HW_RUNNING), 20);
	assert_ms(own_ms("after", HW_RUNNING), 36.1);
}

static void a_long_run_that_was_missed_borrows_from_one_as_long(void **state)
{
	for (int round = 0; round < 3; round++) {
		run(MAIN, 40, 4, 1, "main compute");
		await_event(MAIN, 5, "main pause libc:wait");
		if (round == 0)
			run(MAIN, 10, 10, 1, "main exchange");
		else
			pass(MAIN, round == 1 ? 11 : 20, 1);
		await_event(MAIN, 5, "main pause libc:wait");
	}
	run(MAIN, 40, 4, 1, "main compute");
	finish(MAIN);
	weigh();
	assert_ms(own_ms("compute", HW_RUNNING), 160);
	assert_ms(own_ms("exchange", HW_RUNNING), 21);
	assert_ms(own_ms("[unsampled]", HW_RUNNING), 20);
}

static void a_32_bit_programs_cpu_time_is_unrecorded(void **state)
{
	pass(MAIN, 0.000001, 0);
	add_event(MAIN, HW_EVENT_ESCAPE, NULL, HW_NONE);
	pass(MAIN, 100, 0.5);
	look(MAIN, HW_READ_TOTALS);
	assert_ms((double)weigh()->cpu_total_ns / 1e6, 50);
	assert_ms(own_ms("[unrecorded]", HW_RUNNING), 50);
}

static void a_sample_inside_the_runtimes_wait_is_no_work(void **state)
{
	uint32_t object = new_object(NULL);
	run(MAIN, 20, 4, 1, "main compute");
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_CONDITION, object, "main pause libc:wait");
	run(MAIN, 20, 4, 0, "main pause libc:wait");
	add_sync(MAIN, HW_SYNC_WAITED, HW_LOCK_CONDITION, object, NULL);
	finish(MAIN);
	assert_int_equal(weigh()->sample_count, 5);
	assert_ms(own_ms("pause", HW_BLOCKED), 20);
	assert_ms(own_ms(NULL, HW_RUNNING), 20);
}

static void another_wait_ends_half_way_between_two_looks(void **state)
{
	run(MAIN, 20, 4, 1, "main compute");
	pass(MAIN, 2, 0);
	look(MAIN, HW_READ_BLOCKED);
	block(MAIN, 96, HW_WAIT_OTHER, "main idle libc:NtWaitForSingleObject");
	look(MAIN, HW_READ_BLOCKED);
	pass(MAIN, 2, 0);
	run(MAIN, 20, 4, 1, "main compute");
	finish(MAIN);
	weigh();
	assert_ms(own_ms("idle", HW_BLOCKED), 100);
	assert_ms(own_ms("compute", HW_RUNNING), 40);
}

static void two_waits_with_no_sample_between_stay_apart(void **state)
{
	static const char *const stacks[] = {"main gather libc:NtWaitForSingleObject",
					     "main nap libc:NtDelayExecution"};
	run(MAIN, 20, 4, 1, "main compute");
	for (uint32_t wait = 0; wait < 2; wait++) {
		pass(MAIN, 2, 0);
		look(MAIN, HW_READ_BLOCKED);
		hw_vec_last(&timeline.result.readings)->waits = wait;
		block(MAIN, 96, HW_WAIT_OTHER, stacks[wait]);
		look(MAIN, HW_READ_BLOCKED);
		hw_vec_last(&timeline.result.readings)->waits = wait;
		pass(MAIN, 2, 0);
	}
	weigh();
	assert_ms(own_ms("gather", HW_BLOCKED), 100);
	assert_ms(own_ms("nap", HW_BLOCKED), 100);
}

static void a_thread_that_is_found_waiting_has_waited_all_along(void **state)
{
	pass(MAIN, 30, 0);
	look(MAIN, HW_READ_BLOCKED);
	block(MAIN, 70, HW_WAIT_SLEEP, "main idle libc:Sleep");
	weigh();
	assert_ms(own_ms("idle", HW_BLOCKED), 100);
}

static void a_wait_that_never_ends_lasts_to_the_end(void **state)
{
	run(MAIN, 20, 4, 1, "main compute");
	pass(MAIN, 2, 0);
	look(MAIN, HW_READ_BLOCKED);
	block(MAIN, 98, HW_WAIT_SLEEP, "main idle libc:Sleep");
	weigh();
	assert_ms(own_ms("idle", HW_BLOCKED), 100);
}

static void long_runs_queue_for_what_their_cpu_time_lacks(void **state)
{
	run(MAIN, 1000, 4, 0.5, "main compute");
	finish(MAIN);
	weigh();
	// Half a tick is allowed for, by which a total lags on average.
	assert_true(fabs(own_ms("compute", HW_RUNNING) - (500 + 15.625 / 2)) < 1e-3);
	assert_ms(own_ms("compute", WALL), 1000);
}

/** Windows charges nothing to a thread that wakes at a tick and waits again before the next. */
static void brief_runs_are_not_judged_by_their_cpu_time(void **state)
{
	for (int round = 0; round < 100; round++) {
		run(MAIN, 4, 4, 0, "main compute");
		await_event(MAIN, 11, "main pause libc:wait");
	}
	finish(MAIN);
	weigh();
	assert_ms(own_ms("compute", HW_RUNNING), 400);
}

static void brief_runs_queue_where_threads_outnumber_cpus(void **state)
{
	hw_result_set_number(&timeline.result, HW_FACT_CPUS, 1);
	const uint32_t threads[] = {MAIN, spawn(MAIN, "main libc:create", "worker")};
	for (size_t i = 0; i < HW_COUNT(threads); i++) {
		for (int round = 0; round < 10; round++) {
			run(threads[i], 8, 4, 0, "worker compute");
			await_event(threads[i], 7, "worker pause libc:wait");
		}
		finish(threads[i]);
	}
	weigh();
	assert_ms(own_ms("compute", HW_RUNNING), 80);
	assert_ms(own_ms("compute", HW_READY), 80);
}

#define windows_test(test) cmocka_unit_test_setup_teardown(test, begin_on_windows, end_timeline)

int main(void)
{
	const struct CMUnitTest tests[] = {
		windows_test(a_late_recorder_does_not_shrink_what_it_sampled_less),
		windows_test(time_far_from_any_sample_is_unsampled),
		windows_test(the_runtimes_wait_is_exact_and_parts_two_long_runs),
		windows_test(waking_another_parts_two_long_runs_too),
		windows_test(a_long_run_that_was_missed_borrows_from_one_as_long),
		windows_test(a_32_bit_programs_cpu_time_is_unrecorded),
		windows_test(a_sample_inside_the_runtimes_wait_is_no_work),
		windows_test(another_wait_ends_half_way_between_two_looks),
		windows_test(two_waits_with_no_sample_between_stay_apart),
		windows_test(a_thread_that_is_found_waiting_has_waited_all_along),
		windows_test(a_wait_that_never_ends_lasts_to_the_end),
		windows_test(long_runs_queue_for_what_their_cpu_time_lacks),
		windows_test(brief_runs_are_not_judged_by_their_cpu_time),
		windows_test(brief_runs_queue_where_threads_outnumber_cpus),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
