/** @file How running and ready time is weighed, and fitted to the scheduler's totals. */
#include "timeline.h"

static void an_instant_is_split_among_the_working(void **state)
{
	work(MAIN, 20, "main alone");
	for (int i = 0; i < 3; i++) {
		uint32_t worker = spawn(MAIN, "main", "worker");
		work(worker, 10, "worker shared");
		leave(worker);
	}
	work(MAIN, 10, "main shared");
	const struct hw_profile *profile = weigh();
	assert_ms(own_ms("alone", WALL), 20);
	assert_ms(own_ms("alone", HW_RUNNING), 20);
	assert_ms(own_ms("shared", WALL), 10);
	assert_ms(own_ms("shared", HW_RUNNING), 40);
	assert_int_equal(hw_working_count(&profile->working, ns_of(20) - 1), 1);
	assert_int_equal(hw_working_count(&profile->working, ns_of(20)), 4);
}

static void a_preempted_thread_is_working(void **state)
{
	work(spawn(MAIN, "main", "worker"), 40, "worker g");
	work(MAIN, 10, "main f");
	queue(MAIN, 20);
	work(MAIN, 10, "main f");
	weigh();
	assert_ms(own_ms("f", HW_RUNNING), 20);
	assert_ms(own_ms("f", HW_READY), 20);
	assert_ms(own_ms("f", WALL), 20);
	assert_ms(own_ms("g", WALL), 20);
}

static void a_new_thread_queues_in_its_start_function(void **state)
{
	uint32_t worker = spawn(MAIN, "main", "worker");
	queue(worker, 4);
	work(worker, 6, "worker g");
	work(MAIN, 10, "main");
	weigh();
	assert_ms(own_ms("worker", HW_READY), 4);
	assert_ms(own_ms("worker", WALL), 2);
	assert_ms(own_ms("g", WALL), 3);
}

static void a_reading_turns_the_end_of_a_wait_into_queueing(void **state)
{
	work(MAIN, 10, "main f");
	queue(MAIN, 2);
	work(MAIN, 10, "main f");
	block(MAIN, 20, HW_WAIT_SLEEP, "main nap libc:usleep");
	work(MAIN, 10, "main f");
	leave(MAIN);
	take_reading(MAIN, 30, 5);
	const struct hw_profile *profile = weigh();
	assert_ms(own_ms("f", HW_READY), 2);
	assert_ms(own_ms("nap", HW_READY), 3);
	assert_ms(own_ms("nap", HW_BLOCKED), 17);
	assert_ms(own_ms("nap", WALL), 20);
	assert_int_equal(profile->waits.at[0].end, ns_of(39));
	assert_int_equal(profile->waits.at[0].resumed, ns_of(42));
}

static void waits_that_can_hold_a_delay_share_it_equally(void **state)
{
	static const char *const stacks[] = {"main a libc:read", "main b libc:read",
					     "main c libc:read"};
	for (size_t i = 0; i < HW_COUNT(stacks); i++) {
		block(MAIN, i ? 20 : 1, HW_WAIT_PIPE, stacks[i]);
		work(MAIN, 2, "main");
	}
	leave(MAIN);
	take_reading(MAIN, 6, 9);
	weigh();
	// By the cubes of 1, 9 and 9 ms: as much of the delay as each could hold.
	assert_ms(own_ms("a", HW_READY), 9.0 / 1459);
	assert_ms(own_ms("b", HW_READY), 9.0 * 729 / 1459);
	assert_ms(own_ms("c", HW_READY), 9.0 * 729 / 1459);
}

static void stolen_time_is_ready_where_it_left_a_gap(void **state)
{
	work(MAIN, 10, "main f");
	work(MAIN, 6, NULL);
	work(MAIN, 10, "main f");
	work(MAIN, 10, "main g");
	leave(MAIN);
	take_reading(MAIN, 30, 0);
	weigh();
	assert_ms(own_ms("f", HW_RUNNING), 20);
	assert_ms(own_ms("f", HW_READY), 6);
	assert_ms(own_ms("g", WALL), 10);
	assert_ms(own_ms("[kernel]", WALL), 0);
}

static void stolen_time_that_left_no_gap_is_spread(void **state)
{
	work(MAIN, 30, "main f");
	work(MAIN, 10, "main g");
	leave(MAIN);
	take_reading(MAIN, 36, 0);
	weigh();
	assert_ms(own_ms("f", HW_READY), 3);
	assert_ms(own_ms("g", HW_READY), 1);
	assert_ms(own_ms(NULL, HW_RUNNING), 36);
}

static void readings_place_a_burst_of_stolen_time_that_left_no_gap(void **state)
{
	work(MAIN, 40, "main f");
	take_reading(MAIN, 40, 0);
	work(MAIN, 40, "main g");
	take_reading(MAIN, 50, 0);
	work(MAIN, 40, "main h");
	take_reading(MAIN, 82, 0);
	work(MAIN, 40, "main f");
	leave(MAIN);
	take_reading(MAIN, 122, 0);
	weigh();
	assert_float_equal(own_ms("g", HW_READY), 30, 0.5);
	assert_float_equal(own_ms("h", HW_READY), 8, 0.5);
	assert_float_equal(own_ms("f", HW_READY), 0, 0.5);
	assert_ms(own_ms(NULL, HW_RUNNING), 122);
}

static void a_reading_that_lags_by_a_tick_is_no_burst_of_stolen_time(void **state)
{
	work(MAIN, 40, "main f");
	take_reading(MAIN, 31, 0);
	work(MAIN, 40, "main g");
	take_reading(MAIN, 80, 0);
	work(MAIN, 20, "main g");
	leave(MAIN);
	take_reading(MAIN, 99, 0);
	weigh();
	assert_ms(own_ms("f", HW_READY), 0.4);
	assert_ms(own_ms("g", HW_READY), 0.6);
}

static void a_long_run_spreads_stolen_time_over_few_slices(void **state)
{
	work(MAIN, 90000, "main f");
	work(MAIN, 30000, "main g");
	leave(MAIN);
	take_reading(MAIN, 118800, 0);
	assert_in_range(hw_slices_count(&weigh()->slices), 120000, 141000);
	assert_float_equal(own_ms("f", HW_READY), 900, 0.1);
	assert_float_equal(own_ms(NULL, HW_READY), 1200, 0.01);
}

static void a_stored_slice_comes_back_packed_or_not(void **state)
{
	hw_cleanup(hw_slices_deinit) struct hw_slices slices = {0};
	uint64_t seed = 1;
	for (uint32_t id = 0; id < 2000; id++) {
		struct hw_slice slice = {.begin = random_below(&seed, UINT64_C(5) << 46),
					 .thread_ns = id,
					 .wall_ns = id / 2.0,
					 .node = id,
					 .is_sampled = true,
					 .wait = HW_NONE,
					 .lock_wait = HW_NONE};
		slice.end = slice.begin + random_below(&seed, 5 << 24);
		slice.sampled_at =
			slice.begin + random_below(&seed, UINT64_C(5) << 30) - (UINT64_C(5) << 29);
		slice.thread = (uint32_t)random_below(&seed, 5 << 14);
		slice.state = (uint8_t)random_below(&seed, HW_BLOCKED);
		slice.in_system = id & 1;
		slice.is_first = id & 2;
		hw_slices_add(&slices, &slice);
		const struct hw_slice *back = hw_slices_get(&slices, id);
		assert_true(back->begin == slice.begin && back->end == slice.end &&
			    back->thread == slice.thread && back->node == id &&
			    back->sampled_at == slice.sampled_at);
		assert_true(back->thread_ns == id && back->wall_ns == slice.wall_ns &&
			    back->state == slice.state && back->in_system == slice.in_system &&
			    back->is_first == slice.is_first);
	}
	assert_in_range(slices.whole.count, 500, 1500);
}

static void the_kernels_total_settles_stolen_time_that_no_reading_saw(void **state)
{
	work(MAIN, 100, "main f");
	hw_result_set_number(&timeline.result, HW_FACT_CPU_TOTAL, ns_of(70));
	hw_result_set_number(&timeline.result, HW_FACT_STOLEN, ns_of(30));
	weigh();
	assert_ms(own_ms("f", HW_RUNNING), 70);
	assert_ms(own_ms("f", HW_READY), 30);
}

static void a_total_that_stolen_time_cannot_explain_is_not_fitted(void **state)
{
	work(MAIN, 100, "main f");
	hw_result_set_number(&timeline.result, HW_FACT_CPU_TOTAL, ns_of(70));
	weigh();
	assert_ms(own_ms("f", HW_RUNNING), 100);
}

static void after_lost_records_the_kernels_total_stands(void **state)
{
	work(MAIN, 100, "main f");
	hw_vec_push(&timeline.result.losses, (struct hw_loss_row){ns_of(40), ns_of(41), 500, 0});
	hw_result_set_number(&timeline.result, HW_FACT_CPU_TOTAL, ns_of(70));
	assert_int_equal(weigh()->cpu_total_ns, ns_of(70));
}

/** The parent works for 2 ms, on a machine that loses 200 ms. Returns its child. */
static uint32_t launch_amid_stolen_time(double kernels_total_ms)
{
	work(MAIN, 2, "main");
	hw_result_set_number(&timeline.result, HW_FACT_CPU_TOTAL, ns_of(kernels_total_ms));
	hw_result_set_number(&timeline.result, HW_FACT_STOLEN, ns_of(200));
	uint32_t child = launch(MAIN, "child");
	block(MAIN, 60, HW_WAIT_SLEEP, "main nap libc:usleep");
	leave(MAIN);
	take_reading(MAIN, 2, 0);
	return child;
}

static void assert_child_counts(void)
{
	assert_int_equal(weigh()->cpu_total_ns, ns_of(62));
	assert_ms(own_ms(NULL, HW_RUNNING), 62);
	assert_true(has_warning("no one waited for"));
}

static void an_unwaited_child_with_a_reading_is_not_taken_for_stolen_time(void **state)
{
	uint32_t child = launch_amid_stolen_time(2);
	work(child, 60, NULL);
	leave(child);
	take_reading(child, 60, 0);
	assert_child_counts();
}

static void an_unwaited_child_with_samples_is_not_taken_for_stolen_time(void **state)
{
	uint32_t child = launch_amid_stolen_time(2);
	work(child, 60, "main f");
	leave(child);
	assert_child_counts();
}

static void a_child_on_a_stopped_cpu_is_not_taken_for_unwaited(void **state)
{
	uint32_t child = launch_amid_stolen_time(12);
	work(child, 10, "main f");
	work(child, 50, NULL);
	leave(child);
	assert_int_equal(weigh()->cpu_total_ns, ns_of(12));
	assert_ms(own_ms(NULL, HW_RUNNING), 12);
	assert_false(has_warning("no one waited for"));
}

static void cpu_time_around_a_switch_comes_out_of_the_wait(void **state)
{
	work(MAIN, 10, "main f");
	block(MAIN, 20, HW_WAIT_SLEEP, "main nap libc:usleep");
	work(MAIN, 10, "main f");
	leave(MAIN);
	take_reading(MAIN, 20.5, 0);
	weigh();
	assert_ms(own_ms(NULL, HW_RUNNING), 20.5);
	assert_ms(own_ms("nap", HW_BLOCKED), 19.5);
}

static void missing_cpu_time_goes_to_a_childs_teardown(void **state)
{
	uint32_t child = launch(MAIN, "child");
	work(child, 10, "main f");
	leave(child);
	block(MAIN, 15, HW_WAIT_CHILD, "main reap libc:wait4");
	work(MAIN, 5, "main");
	hw_result_set_number(&timeline.result, HW_FACT_CPU_TOTAL, ns_of(18));
	const struct hw_profile *profile = weigh();
	assert_int_equal(profile->threads.at[child].end, ns_of(13));
	assert_ms(own_ms(NULL, HW_RUNNING), 18);
	assert_ms(own_ms("reap", WALL), 2);
}

static void dropped_ticks_are_the_kernels(void **state)
{
	work(MAIN, 10, "main f");
	work(MAIN, 6, NULL);
	work(MAIN, 10, "main g");
	weigh();
	assert_ms(own_ms("[kernel]", HW_RUNNING), 6);
	assert_ms(own_ms("[kernel]", WALL), 6);
	assert_ms(own_ms("f", HW_RUNNING), 10);
	assert_ms(own_ms("g", HW_RUNNING), 10);
}

static void a_gap_during_a_loss_is_unrecorded(void **state)
{
	work(MAIN, 10, "main f");
	work(MAIN, 6, NULL);
	work(MAIN, 10, "main g");
	hw_vec_push(&timeline.result.losses, (struct hw_loss_row){ns_of(10), ns_of(16), 6, 0});
	assert_int_equal(weigh()->lost, 6);
	assert_ms(own_ms("[unrecorded]", HW_RUNNING), 6);
	assert_ms(own_ms("[kernel]", HW_RUNNING), 0);
	assert_true(has_warning("6 records were lost"));
}

static void kernel_time_is_the_askers_but_library_time_is_not(void **state)
{
	hw_result_set_number(&timeline.result, HW_FACT_SAMPLES_KERNEL, 1);
	work_in_kernel(MAIN, 7, "main save libc:fwrite libc:write");
	work(MAIN, 3, "main save libc:fwrite");
	weigh();
	assert_ms(own_ms("save", HW_RUNNING), 7);
	assert_ms(own_ms("fwrite", HW_RUNNING), 3);
}

static void a_thread_too_short_to_sample_is_unsampled(void **state)
{
	for (int i = 0; i < 15; i++) {
		uint32_t worker = spawn(MAIN, "main", "worker");
		work(worker, 0.8, NULL);
		leave(worker);
		join(MAIN, worker, 0.8, NULL);
	}
	const struct hw_profile *profile = weigh();
	assert_ms(own_ms("[unsampled]", HW_RUNNING), 12);
	assert_ms(own_ms("[unsampled]", WALL), 12);
	for (size_t id = 0; id < hw_slices_count(&profile->slices); id++) {
		const struct hw_slice *slice = hw_slices_get(&profile->slices, id);
		uint32_t parent = profile->calls.nodes.at[slice->node].parent;
		if (slice->thread != MAIN)
			assert_string_equal(hw_function_at(profile, parent)->name, "worker");
	}
	assert_true(has_warning("under 10 sampling periods"));
}

static void a_sample_stands_in_for_a_lost_switch(void **state)
{
	work(MAIN, 10, "main f");
	block(MAIN, 20, HW_WAIT_SLEEP, "main nap libc:usleep");
	work(MAIN, 10, "main f");
	timeline.result.switches.count--;
	weigh();
	// The run is taken to begin one period before its first sample.
	assert_ms(own_ms("nap", HW_BLOCKED), 19.5);
	assert_ms(own_ms(NULL, HW_RUNNING), 20.5);
}

static void rows_may_come_in_any_order(void **state)
{
	enum { HALF = 40000 }; // Enough for a quadratic sort to be felt.
	work(MAIN, HALF, "main f");
	work(MAIN, HALF, "main g");
	for (size_t i = 0; i < HALF; i++) {
		struct hw_sample_row *samples = timeline.result.samples.at, first = samples[i];
		samples[i] = samples[2 * HALF - 1 - i];
		samples[2 * HALF - 1 - i] = first;
	}
	const struct hw_profile *profile = weigh();
	assert_ms(own_ms("f", WALL), HALF);
	assert_string_equal(hw_function_at(profile, hw_slices_get(&profile->slices, 0)->node)->name,
			    "f");
}

static void cut_stacks_are_counted(void **state)
{
	work(MAIN, 9, "main f");
	work(MAIN, 1, "? f");
	assert_ms(weigh()->complete_stacks, 0.9);
	assert_ms(own_ms("f", WALL), 10);
	assert_true(has_warning("10% of the stacks"));
}

static void a_long_gap_costs_few_slices(void **state)
{
	for (int i = 0; i < 4; i++) {
		work(MAIN, 1, "main f");
		work(MAIN, 2e6, NULL);
	}
	assert_in_range(hw_slices_count(&weigh()->slices), 4, 1000);
	assert_true(fabs(own_ms("[kernel]", HW_RUNNING) - 8e6) < 1);
	assert_true(fabs(own_ms("f", HW_RUNNING) - 4) < 0.01);
}

static void a_long_delay_is_not_spread_over_short_waits(void **state)
{
	work(MAIN, 5, "main f");
	for (int i = 0; i < 4; i++) {
		block(MAIN, 0.2, HW_WAIT_FUTEX, "main brief libc:wait");
		work(MAIN, 0.1, NULL);
	}
	block(MAIN, 3.2, HW_WAIT_FUTEX, "main late libc:wait");
	work(MAIN, 5, "main f");
	hw_vec_push(&timeline.result.readings,
		    (struct hw_reading_row){timeline.actors[MAIN].now - 1, ns_of(10.4) - 1,
					    ns_of(3), .thread = MAIN});
	weigh();
	assert_true(own_ms("late", HW_READY) > 2.99);
	assert_true(own_ms("brief", HW_READY) < 0.01);
}

static void a_brief_process_is_not_all_kernel(void **state)
{
	work(MAIN, 0.8, NULL);
	leave(MAIN);
	timeline.actors[MAIN].now += ns_of(0.6);
	add_event(MAIN, HW_EVENT_REAPED, NULL, HW_NONE);
	weigh();
	assert_ms(own_ms("[unsampled]", HW_RUNNING), 0.8);
	assert_ms(own_ms("[kernel]", HW_RUNNING), 0.6);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(an_instant_is_split_among_the_working),
		timeline_test(a_preempted_thread_is_working),
		timeline_test(a_long_gap_costs_few_slices),
		timeline_test(a_brief_process_is_not_all_kernel),
		timeline_test(a_long_delay_is_not_spread_over_short_waits),
		timeline_test(a_new_thread_queues_in_its_start_function),
		timeline_test(a_reading_turns_the_end_of_a_wait_into_queueing),
		timeline_test(waits_that_can_hold_a_delay_share_it_equally),
		timeline_test(stolen_time_is_ready_where_it_left_a_gap),
		timeline_test(stolen_time_that_left_no_gap_is_spread),
		timeline_test(readings_place_a_burst_of_stolen_time_that_left_no_gap),
		timeline_test(a_reading_that_lags_by_a_tick_is_no_burst_of_stolen_time),
		timeline_test(a_long_run_spreads_stolen_time_over_few_slices),
		cmocka_unit_test(a_stored_slice_comes_back_packed_or_not),
		timeline_test(the_kernels_total_settles_stolen_time_that_no_reading_saw),
		timeline_test(after_lost_records_the_kernels_total_stands),
		timeline_test(a_total_that_stolen_time_cannot_explain_is_not_fitted),
		timeline_test(an_unwaited_child_with_a_reading_is_not_taken_for_stolen_time),
		timeline_test(an_unwaited_child_with_samples_is_not_taken_for_stolen_time),
		timeline_test(a_child_on_a_stopped_cpu_is_not_taken_for_unwaited),
		timeline_test(cpu_time_around_a_switch_comes_out_of_the_wait),
		timeline_test(missing_cpu_time_goes_to_a_childs_teardown),
		timeline_test(dropped_ticks_are_the_kernels),
		timeline_test(a_gap_during_a_loss_is_unrecorded),
		timeline_test(kernel_time_is_the_askers_but_library_time_is_not),
		timeline_test(a_thread_too_short_to_sample_is_unsampled),
		timeline_test(a_sample_stands_in_for_a_lost_switch),
		timeline_test(rows_may_come_in_any_order),
		timeline_test(cut_stacks_are_counted),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
