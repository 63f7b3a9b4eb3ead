/** @file Loops that keep step with the tick, and threads that would all be sampled alike. */
#include "views.h"

enum { CYCLES = 64 };

static void add_sample(uint32_t thread, double at_ms, const char *stack, double worth_ms,
		       enum hw_sample_source source, bool in_kernel)
{
	hw_vec_push(&timeline.result.samples,
		    (struct hw_sample_row){ns_of(at_ms), thread, stack_of(stack),
					   (uint32_t)ns_of(worth_ms), (uint8_t)source,
					   .in_kernel = in_kernel});
}

static double now_ms(uint32_t thread)
{
	return (double)timeline.actors[thread].now / 1e6;
}

/**
 * Runs 3 ms in the kernel in each cycle, where every tick finds `load`. Every second cycle leaves
 * one sample of perf events: of `store` if it is in the later half, or if `mingles` at any point.
 */
static void run_cycles(double cycle_ms, bool mingles)
{
	hw_result_set_number(&timeline.result, HW_FACT_TICK, 4 * HW_MS);
	for (int cycle = 0; cycle < CYCLES; cycle++) {
		block(MAIN, cycle_ms - 3, HW_WAIT_SLEEP, "main libc:usleep");
		double age_ms = 3 * (cycle + 0.5) / CYCLES;
		bool stores = mingles ? cycle % 4 : age_ms > 1.5;
		if (cycle % 2 == 0)
			add_sample(MAIN, now_ms(MAIN) + age_ms,
				   stores ? "main store libc:write" : "main load libc:read", 1,
				   HW_SAMPLED_PERF, true);
		add_sample(MAIN, now_ms(MAIN) + 1, "main load libc:read", 4,
			   HW_SAMPLED_KERNEL_TIMER, true);
		work(MAIN, 3, NULL);
	}
	block(MAIN, 1, HW_WAIT_SLEEP, "main libc:usleep");
	weigh();
}

static void paced_kernel_time_goes_by_the_time_since_waking(void **state)
{
	run_cycles(4, false);
	assert_ms(own_ms("load", HW_RUNNING) + own_ms("store", HW_RUNNING), 3 * CYCLES);
	assert_true(fabs(own_ms("store", HW_RUNNING) - 1.5 * CYCLES) < 0.15 * CYCLES);
}

static void calls_that_mingle_leave_it_unplaced(void **state)
{
	run_cycles(4, true);
	assert_true(own_ms("[kernel]", HW_RUNNING) > 2.4 * CYCLES);
}

static void a_loop_that_drifts_keeps_its_ticks(void **state)
{
	run_cycles(4.137, true);
	assert_ms(own_ms("[kernel]", HW_RUNNING), 0);
}

static void run_cycles_under_the_timer(double drift_ms)
{
	hw_result_set_number(&timeline.result, HW_FACT_TICK, 4 * HW_MS);
	hw_result_set_number(&timeline.result, HW_FACT_PERIOD, 4 * HW_MS);
	hw_result_set_number(&timeline.result, HW_FACT_STATES_ESTIMATED, 1);
	for (uint32_t cycle = 0; cycle < CYCLES; cycle++) {
		double woken_ms = 1 + cycle * (4 + drift_ms);
		struct hw_reading_row blocked = {ns_of(woken_ms - 0.5), ns_of(3.0 * cycle),
						 .runs = cycle + 1, .waits = cycle + 1,
						 .kind = HW_READ_BLOCKED};
		struct hw_reading_row running = {ns_of(woken_ms + 1), ns_of(3.0 * cycle + 1),
						 .runs = cycle + 2, .waits = cycle + 1,
						 .kind = HW_READ_RUNNING};
		hw_vec_push(&timeline.result.readings, blocked);
		hw_vec_push(&timeline.result.readings, running);
		add_sample(MAIN, woken_ms + 1, "main load", 4, HW_SAMPLED_TIMER, false);
		timeline.actors[MAIN].now = running.time;
	}
	weigh();
}

static void the_timer_gives_up_a_loop_in_step(void **state)
{
	run_cycles_under_the_timer(0);
	assert_true(own_ms("[unsampled]", HW_RUNNING) > 2.9 * CYCLES);
	assert_true(has_warning("in step"));
}

static void the_timer_keeps_a_loop_that_drifts(void **state)
{
	run_cycles_under_the_timer(0.137);
	assert_ms(own_ms("[unsampled]", HW_RUNNING), 0);
	assert_false(has_warning("in step"));
}

static void the_timer_gives_up_threads_that_start_in_step(void **state)
{
	hw_result_set_number(&timeline.result, HW_FACT_TICK, 4 * HW_MS);
	hw_result_set_number(&timeline.result, HW_FACT_STATES_ESTIMATED, 1);
	for (int i = 0; i < 14; i++) {
		timeline.actors[MAIN].now += 4 * HW_MS;
		uint32_t thread = spawn(MAIN, "main", "job");
		add_sample(thread, now_ms(thread) + 1, "job solve", 4, HW_SAMPLED_TIMER, false);
		timeline.actors[thread].now += 2 * HW_MS;
		hw_vec_push(&timeline.result.readings,
			    (struct hw_reading_row){timeline.actors[thread].now, 2 * HW_MS,
						    .thread = thread, .runs = 1,
						    .kind = HW_READ_RUNNING});
		add_event(thread, HW_EVENT_EXIT, NULL, HW_NONE);
	}
	weigh();
	assert_ms(own_ms("solve", HW_RUNNING), 0);
	assert_true(has_warning("in step"));
}

static void note_change(double at_ms)
{
	hw_vec_push(&timeline.result.notes, (struct hw_note_row){.time = ns_of(at_ms),
								 .thread = HW_NONE,
								 .label = HW_NONE,
								 .text = HW_NONE,
								 .stack = HW_NONE,
								 .kind = HW_NOTE_CLOCK_CHANGE});
}

/** It runs for 1.5 ms, and the usual clock finds it in `solve`. */
static void run_job(bool has_finer_clock)
{
	uint32_t thread = spawn(MAIN, "main", "job");
	double begin_ms = now_ms(thread);
	for (int i = 1; has_finer_clock && i <= 3; i++)
		add_sample(thread, begin_ms + 0.4 * i, i == 1 ? "job parse" : "job emit", 0.4,
			   HW_SAMPLED_PERF, false);
	add_sample(thread, begin_ms + 1, "job solve", 1, HW_SAMPLED_PERF, false);
	work(thread, 1.5, NULL);
	leave(thread);
	join(MAIN, thread, 2, "main libc:pthread_join");
}

static void a_finer_clock_counts_if_it_ran_all_of_a_life(void **state)
{
	block(MAIN, 1, HW_WAIT_SLEEP, "main libc:usleep");
	note_change(0.5);
	run_job(true);
	note_change(4.3);
	run_job(true);
	weigh();
	assert_ms(own_ms("parse", HW_RUNNING), 0.6);
	assert_ms(own_ms("emit", HW_RUNNING), 0.9);
	assert_ms(own_ms("solve", HW_RUNNING), 1.5);
}

static void threads_that_were_all_sampled_alike_are_unsampled(void **state)
{
	for (int i = 0; i < 14; i++)
		run_job(false);
	weigh();
	assert_ms(own_ms("solve", HW_RUNNING), 0);
	assert_ms(own_ms("[unsampled]", HW_RUNNING), 14 * 1.5);
}

static void preemption_in_a_waking_call_is_that_calls(void **state)
{
	uint32_t barrier = new_object("barrier"), condition = new_object("condition");
	work(MAIN, 2, "main serial");
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_BARRIER, barrier,
		 "main meet libc:pthread_barrier_wait");
	work(MAIN, 0.01, NULL);
	queue(MAIN, 4);
	work(MAIN, 0.01, NULL);
	add_sync(MAIN, HW_SYNC_WAITED, HW_LOCK_BARRIER, barrier, NULL);
	work(MAIN, 2, "main serial");
	add_sync(MAIN, HW_SYNC_RELEASE, HW_LOCK_CONDITION, condition,
		 "main post libc:pthread_cond_signal");
	work(MAIN, 0.01, NULL);
	queue(MAIN, 3);
	work(MAIN, 2, "main serial");
	queue(MAIN, 1);
	work(MAIN, 2, "main serial");
	weigh();
	assert_ms(own_ms("meet", HW_READY), 4);
	assert_ms(own_ms("post", HW_READY), 3);
	assert_ms(own_ms("serial", HW_READY), 1);
}

static void kernel_time_has_a_column_and_its_call_is_named(void **state)
{
	work(MAIN, 10, "main load");
	work_in_kernel(MAIN, 90, "main load libc:fgets libc:read");
	work(MAIN, 5, NULL);
	work(MAIN, 5, "main");
	weigh();
	ASK(functions, &hw_functions_view, 0);
	assert_ms(FIGURE(functions, "load", CPU_KERNEL), 90);
	assert_ms(FIGURE(functions, "[kernel]", CPU_KERNEL), 5);
	ASK(threads, &hw_threads_view, 0);
	assert_ms(FIGURE(threads, NULL, CPU_KERNEL), 95);
	ASK(summary, &hw_summary_view, 0);
	assert_non_null(strstr(TEXT_AT(summary, 0, TEXT),
			       "90% of its CPU time is in the kernel, for read."));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(paced_kernel_time_goes_by_the_time_since_waking),
		timeline_test(calls_that_mingle_leave_it_unplaced),
		timeline_test(a_loop_that_drifts_keeps_its_ticks),
		timeline_test(the_timer_gives_up_a_loop_in_step),
		timeline_test(the_timer_keeps_a_loop_that_drifts),
		timeline_test(the_timer_gives_up_threads_that_start_in_step),
		timeline_test(a_finer_clock_counts_if_it_ran_all_of_a_life),
		timeline_test(threads_that_were_all_sampled_alike_are_unsampled),
		timeline_test(preemption_in_a_waking_call_is_that_calls),
		timeline_test(kernel_time_has_a_column_and_its_call_is_named),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
