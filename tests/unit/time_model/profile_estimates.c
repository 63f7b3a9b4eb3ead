/** @file States that are estimated from readings, and the samples of the timer. */
#include "timeline.h"

/** A thread's totals at a time. */
struct totals {
	double at_ms, cpu_ms, delay_ms;
	uint32_t runs, waits;
};

static void add_reading(uint32_t thread, enum hw_reading_kind kind, struct totals totals)
{
	hw_result_set_number(&timeline.result, HW_FACT_STATES_ESTIMATED, 1);
	timeline.actors[thread].now = ns_of(totals.at_ms);
	hw_vec_push(&timeline.result.readings,
		    (struct hw_reading_row){ns_of(totals.at_ms), ns_of(totals.cpu_ms),
					    ns_of(totals.delay_ms), thread, totals.runs,
					    totals.waits, (uint8_t)kind});
}

static void add_sample(uint32_t thread, double at_ms, const char *stack, double worth_ms,
		       enum hw_sample_source source)
{
	hw_vec_push(&timeline.result.samples,
		    (struct hw_sample_row){ns_of(at_ms), thread, stack_of(stack),
					   (uint32_t)ns_of(worth_ms), (uint8_t)source,
					   .in_kernel = source == HW_SAMPLED_KERNEL_TIMER});
}

static void tick(uint32_t thread, const char *stack, struct totals totals)
{
	add_reading(thread, HW_READ_RUNNING, totals);
	add_sample(thread, totals.at_ms, stack, 1, HW_SAMPLED_TIMER);
}

static void look(uint32_t thread, enum hw_wait_kind kind, const char *stack, struct totals totals)
{
	add_reading(thread, HW_READ_BLOCKED, totals);
	if (stack)
		hw_vec_push(&timeline.result.catches,
			    (struct hw_catch_row){.time = ns_of(totals.at_ms),
						  .thread = thread,
						  .stack = stack_of(stack),
						  .call = HW_NONE,
						  .path = HW_NONE,
						  .object = HW_NONE,
						  .kind = (uint8_t)kind});
}

static void assert_wait(size_t index, double begin_ms, double end_ms)
{
	assert_true(index < timeline.profile->waits.count);
	assert_ms((double)timeline.profile->waits.at[index].begin / 1e6, begin_ms);
	assert_ms((double)timeline.profile->waits.at[index].end / 1e6, end_ms);
}

static void time_off_a_cpu_with_no_wait_is_ready(void **state)
{
	tick(MAIN, "main f", (struct totals){1, 1, 0, 1, 0});
	tick(MAIN, "main f", (struct totals){9, 2, 0, 2, 0});
	assert_int_equal(weigh()->waits.count, 0);
	assert_ms(own_ms("f", HW_RUNNING), 2);
	assert_ms(own_ms("f", HW_READY), 7);
	assert_ms(own_ms("f", WALL), 9);
}

static void the_clocks_give_both_ends_of_a_lone_wait(void **state)
{
	tick(MAIN, "main f", (struct totals){1, 1, 0, 1, 0});
	look(MAIN, HW_WAIT_SLEEP, "main nap", (struct totals){5, 1.5, 0, 1, 1});
	look(MAIN, HW_WAIT_SLEEP, NULL, (struct totals){50, 1.5, 0, 1, 1});
	tick(MAIN, "main f", (struct totals){54, 2, 0, 2, 1});
	add_reading(MAIN, HW_READ_RUNNABLE, (struct totals){54, 2, 1.25, 2, 1});
	assert_int_equal(weigh()->waits.count, 1);
	assert_wait(0, 1.5, 52.25);
	assert_ms(own_ms("nap", HW_READY), 1.25);
	assert_ms(own_ms("f", HW_RUNNING), 2);
}

static void queueing_reaches_back_into_a_wait_that_seemed_to_go_on(void **state)
{
	tick(MAIN, "main f", (struct totals){1, 1, 0, 1, 0});
	look(MAIN, HW_WAIT_SLEEP, "main nap", (struct totals){5, 1, 0, 1, 1});
	look(MAIN, HW_WAIT_SLEEP, NULL, (struct totals){50, 1, 0, 1, 1});
	tick(MAIN, "main f", (struct totals){54, 2, 0, 2, 1});
	add_reading(MAIN, HW_READ_RUNNABLE, (struct totals){54, 2, 30, 2, 1});
	weigh();
	assert_wait(0, 1, 23);
	assert_ms(own_ms("nap", HW_READY), 30);
}

static void a_wait_that_the_runtime_saw_keeps_its_place(void **state)
{
	tick(MAIN, "main f", (struct totals){1, 1, 0, 1, 0});
	for (int ends = 0; ends < 2; ends++)
		hw_vec_push(&timeline.result.syncs,
			    (struct hw_sync_row){.time = ns_of(ends ? 4.25 : 1.25),
						 .object = HW_NONE,
						 .stack = ends ? HW_NONE : stack_of("main join"),
						 .other = HW_NONE,
						 .owner = HW_NONE,
						 .text = HW_NONE,
						 .function = HW_NONE,
						 .action = ends ? HW_SYNC_WAITED : HW_SYNC_WAIT,
						 .kind = HW_LOCK_JOIN});
	tick(MAIN, "main f", (struct totals){5, 2, 0, 2, 1});
	assert_int_equal(weigh()->waits.count, 1);
	assert_wait(0, 1.25, 4.25);
	assert_ms(own_ms("join", HW_BLOCKED), 3);
}

static void waits_between_two_looks_go_to_the_nearer(void **state)
{
	tick(MAIN, "main f", (struct totals){1, 1, 0, 1, 0});
	look(MAIN, HW_WAIT_SLEEP, "main first", (struct totals){2, 1, 0, 1, 1});
	look(MAIN, HW_WAIT_SLEEP, "main second", (struct totals){9, 4, 0, 4, 4});
	assert_int_equal(weigh()->waits.count, 4);
	assert_wait(2, 6, 7);
	assert_ms(own_ms("first", HW_BLOCKED), 3);
	assert_ms(own_ms("second", HW_BLOCKED), 2);
}

static void a_wait_for_a_child_lasts_until_its_exit(void **state)
{
	tick(MAIN, "main f", (struct totals){1, 1, 0, 1, 0});
	uint32_t child = launch(MAIN, "child");
	look(MAIN, HW_WAIT_CHILD, "main reap", (struct totals){2, 1, 0, 1, 1});
	look(child, HW_WAIT_SLEEP, "main nap", (struct totals){2, 0, 0, 1, 1});
	look(child, HW_WAIT_SLEEP, NULL, (struct totals){8, 0, 0, 1, 1});
	add_event(child, HW_EVENT_EXIT, NULL, HW_NONE);
	look(MAIN, HW_WAIT_SLEEP, "main rest", (struct totals){10, 2, 0, 2, 2});
	weigh();
	assert_wait(0, 1, 8);
	assert_ms(own_ms("nap", WALL), 7);
}

static void time_with_no_timer_inflates_no_function(void **state)
{
	add_reading(MAIN, HW_READ_AT_TIMER_START, (struct totals){3, 3, 0, 1, 0});
	tick(MAIN, "main f", (struct totals){4, 4, 0, 1, 0});
	tick(MAIN, "main g", (struct totals){5, 5, 0, 1, 0});
	add_reading(MAIN, HW_READ_RUNNING, (struct totals){50, 50, 0, 1, 0});
	weigh();
	assert_ms(own_ms("f", HW_RUNNING), 1);
	assert_ms(own_ms("[unsampled]", HW_RUNNING), 48);
}

static void bursts_in_step_with_the_tick_take_nothing_from_steady_work(void **state)
{
	for (uint32_t i = 1; i <= 40; i++)
		tick(MAIN, "main bursts", (struct totals){i, i * 0.25, 0, i, i - 1});
	for (uint32_t i = 1; i <= 10; i++)
		tick(MAIN, "main steady", (struct totals){40 + i, 10 + i, 0, 40, 39});
	weigh();
	assert_ms(own_ms("bursts", HW_RUNNING), 10);
	assert_ms(own_ms("steady", HW_RUNNING), 10);
}

static void dropped_ticks_go_to_the_timers_samples_by_their_worth(void **state)
{
	work(MAIN, 10, "main f");
	work(MAIN, 18, NULL);
	work(MAIN, 10, "main f");
	add_sample(MAIN, 12, "main reader libc:read", 4, HW_SAMPLED_KERNEL_TIMER);
	add_sample(MAIN, 24, "main mapper libc:munmap", 8, HW_SAMPLED_KERNEL_TIMER);
	weigh();
	assert_ms(own_ms("f", HW_RUNNING), 20);
	assert_ms(own_ms("reader", HW_RUNNING), 6);
	assert_ms(own_ms("mapper", HW_RUNNING), 12);
}

/** Each round is 0.3 ms alone, 0.1 in the call that wakes the helper, and 0.3 beside it. */
static void a_call_that_wakes_a_thread_moves_no_time_into_serial_code(void **state)
{
	enum { ROUNDS = 280, TENTHS_IN_ROUND = 7, ROUNDS_A_TICK = 40 };
	uint32_t helper = spawn(MAIN, "main", "helper");
	work(MAIN, 0.7 * ROUNDS, NULL);
	for (int round = 0; round < ROUNDS; round++) {
		block(helper, 0.4, HW_WAIT_FUTEX, NULL);
		work(helper, 0.3, NULL);
	}
	for (int tenth = 0; tenth < ROUNDS * TENTHS_IN_ROUND; tenth++) {
		int part = tenth % TENTHS_IN_ROUND;
		if (tenth % 10 == 9 && part != 3)
			add_sample(MAIN, 0.1 * tenth + 0.05,
				   part < 3 ? "main serial" : "main parallel", 1, HW_SAMPLED_PERF);
		if (part == 4 && tenth / TENTHS_IN_ROUND % ROUNDS_A_TICK == ROUNDS_A_TICK / 2)
			add_sample(MAIN, 0.1 * tenth + 0.06, "main wake libc:syscall", 4,
				   HW_SAMPLED_KERNEL_TIMER);
	}
	weigh();
	// The first and the last sample stand for a little more or less than a period.
	assert_true(fabs(own_ms("serial", HW_RUNNING) - 0.3 * ROUNDS) < 1);
	assert_true(fabs(own_ms("parallel", HW_RUNNING) - 0.3 * ROUNDS) < 1);
}

static void a_lone_sample_of_the_timer_gets_only_its_own_tick(void **state)
{
	work(MAIN, 10, "main f");
	work(MAIN, 11, NULL);
	work(MAIN, 10, "main f");
	add_sample(MAIN, 15, "main reader libc:read", 4, HW_SAMPLED_KERNEL_TIMER);
	weigh();
	assert_ms(own_ms("reader", HW_RUNNING), 4);
	assert_ms(own_ms("[kernel]", HW_RUNNING), 7);
}

static void kernel_time_in_a_pause_does_not_crowd_out_the_samples_before_it(void **state)
{
	work(MAIN, 10, "main f");
	work(MAIN, 8, NULL);
	work(MAIN, 10, "main f");
	work(MAIN, 2, "main g");
	work(MAIN, 12, NULL);
	work(MAIN, 2, "main g");
	add_sample(MAIN, 12, "main reader libc:read", 4, HW_SAMPLED_KERNEL_TIMER);
	add_sample(MAIN, 16, "main reader libc:read", 4, HW_SAMPLED_KERNEL_TIMER);
	hw_vec_push(&timeline.result.notes,
		    (struct hw_note_row){.time = ns_of(28), .thread = MAIN, .kind = HW_NOTE_PAUSE});
	weigh();
	assert_ms(own_ms("f", HW_RUNNING), 20);
	assert_ms(own_ms("reader", HW_RUNNING), 8);
}

static void a_long_silence_of_the_timer_stays_the_kernels(void **state)
{
	work(MAIN, 10, "main f");
	work(MAIN, 100, NULL);
	work(MAIN, 10, "main f");
	add_sample(MAIN, 10.25, "main reader libc:read", 4, HW_SAMPLED_KERNEL_TIMER);
	weigh();
	assert_ms(own_ms("reader", HW_RUNNING), 4);
	assert_ms(own_ms("[kernel]", HW_RUNNING), 96);
}

/** The program can send any totals. */
static void any_readings_give_states_that_fill_each_life(void **state)
{
	for (uint64_t round = 0; round < 500; round++) {
		uint64_t seed = round;
		struct totals totals = {0};
		for (int step = 0; step < 30; step++) {
			totals.at_ms +=
				(double)random_below(&seed, 4) * (double)random_below(&seed, 5);
			totals.cpu_ms = fmax(totals.cpu_ms + (double)random_below(&seed, 6) - 1, 0);
			totals.delay_ms =
				fmax(totals.delay_ms + (double)random_below(&seed, 6) - 2, 0);
			totals.runs += (uint32_t)random_below(&seed, 4) - 1;
			totals.waits += (uint32_t)random_below(&seed, 4) - 1;
			uint64_t kind = random_below(&seed, 6);
			if (kind == HW_READ_RUNNING)
				tick(MAIN, "main f", totals);
			else if (kind == HW_READ_BLOCKED)
				look(MAIN, HW_WAIT_CHILD, "main g", totals);
			else
				add_reading(MAIN, (enum hw_reading_kind)kind, totals);
		}
		weigh();
		assert_ms(own_ms(NULL, WALL), totals.at_ms);
		assert_ms(own_ms(NULL, HW_RUNNING) + own_ms(NULL, HW_READY) +
				  own_ms(NULL, HW_BLOCKED),
			  totals.at_ms);
		end_timeline(state);
		begin_timeline(state);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(time_off_a_cpu_with_no_wait_is_ready),
		timeline_test(the_clocks_give_both_ends_of_a_lone_wait),
		timeline_test(queueing_reaches_back_into_a_wait_that_seemed_to_go_on),
		timeline_test(a_wait_that_the_runtime_saw_keeps_its_place),
		timeline_test(waits_between_two_looks_go_to_the_nearer),
		timeline_test(a_wait_for_a_child_lasts_until_its_exit),
		timeline_test(time_with_no_timer_inflates_no_function),
		timeline_test(bursts_in_step_with_the_tick_take_nothing_from_steady_work),
		timeline_test(dropped_ticks_go_to_the_timers_samples_by_their_worth),
		timeline_test(a_call_that_wakes_a_thread_moves_no_time_into_serial_code),
		timeline_test(a_lone_sample_of_the_timer_gets_only_its_own_tick),
		timeline_test(kernel_time_in_a_pause_does_not_crowd_out_the_samples_before_it),
		timeline_test(a_long_silence_of_the_timer_stays_the_kernels),
		timeline_test(any_readings_give_states_that_fill_each_life),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
