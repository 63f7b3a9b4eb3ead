#include "views.h"

static void mark_code(const char *word, enum hw_polling polling)
{
	uint32_t location = location_of(word);
	hw_vec_push(&timeline.result.instructions,
		    (struct hw_instruction_row){location, HW_NONE, HW_NONE, HW_NONE,
						.polling = (uint8_t)polling});
}

/** The thread will yield for that long: once, or in a loop. */
static void will_yield(uint32_t thread, double ms, uint32_t count, const char *stack)
{
	struct hw_sync_row *row =
		add_sync(thread, HW_SYNC_YIELDS, HW_LOCK_SPINLOCK, HW_NONE, stack);
	row->ns = ns_of(ms);
	row->count = count;
}

static const char *finding(const struct answer *summary, const char *kind)
{
	for (size_t row = 0; row < summary->table.rows.count; row++)
		if (hw_equal(TEXT_AT(*summary, row, KIND), kind))
			return TEXT_AT(*summary, row, TEXT);
	return "";
}

#define IDLE "worker idle libc:sched_yield"

static void a_run_of_yields_takes_no_real_time(void **state)
{
	uint32_t worker = spawn(MAIN, "main", "worker");
	work(MAIN, 10, "main multiply");
	work(MAIN, 40, "main assemble");
	block(MAIN, 50, HW_WAIT_SLEEP, "main nap libc:usleep");
	work(worker, 10, "worker multiply");
	will_yield(worker, 30, 4, IDLE);
	work(worker, 30, IDLE);
	will_yield(worker, 59.8, 4, NULL); // The last of it was never reported.
	work(worker, 40, IDLE);
	queue(worker, 20);
	weigh();
	assert_ms(own_ms("multiply", WALL), 10);
	assert_ms(own_ms("assemble", WALL), 40);
	assert_ms(own_ms("nap", WALL), 50);
	assert_ms(own_ms("idle", HW_SPINNING), 70);
	assert_ms(own_ms("idle", HW_READY), 20);
	ASK(waits, &hw_waits_view, 0, 0);
	assert_ms(sum_where(&waits, HW_COLUMN_KIND, "spin", HW_COLUMN_SPIN), 70);
	ASK(summary, &hw_summary_view, 0, 0);
	assert_string_equal(finding(&summary, "serial"),
			    "assemble (app.c:1) runs alone for 40 ms (40%). If it were twice as "
			    "fast, the run would take 80 ms (71 ms to 89 ms).");
	assert_non_null(strstr(finding(&summary, "spin"), "70 ms (54% of the CPU time), in idle"));
	assert_ms(sum_where(&summary, HW_COLUMN_KIND, "spin", HW_COLUMN_SECONDS), 0);
}

static void an_interrupt_does_not_end_a_run_but_work_does(void **state)
{
	for (int i = 0; i < 3; i++) {
		will_yield(MAIN, 2, 4, IDLE);
		work(MAIN, 2, IDLE);
		work(MAIN, i ? 1 : 0.02, i ? "main job" : NULL);
		if (!i)
			queue(MAIN, 3);
	}
	weigh();
	assert_ms(own_ms("idle", HW_SPINNING), 6.02);
	assert_ms(own_ms("idle", HW_READY), 3);
	assert_ms(own_ms("job", HW_RUNNING), 2);
}

static void a_lone_yield_keeps_its_queueing_and_still_works(void **state)
{
	uint32_t other = spawn(MAIN, "main", "other");
	work(other, 14, "other");
	work(MAIN, 5, "main job");
	will_yield(MAIN, 4, 1, "main be_polite libc:sched_yield");
	queue(MAIN, 4);
	work(MAIN, 5, "main job");
	weigh();
	assert_ms(own_ms("be_polite", HW_READY), 4);
	assert_ms(own_ms("be_polite", WALL), 2);
	assert_ms(own_ms("job", HW_READY), 0);
	assert_ms(own_ms(NULL, HW_SPINNING), 0);
}

static void a_loop_counts_only_where_it_is_seen_to_pause(void **state)
{
	mark_code("await@2", HW_POLLS_AT_PAUSE);
	mark_code("await@3", HW_POLLS_IN_LOOP);
	mark_code("scan", HW_POLLS_IN_LOOP);
	mark_code("libc:sched_yield", HW_POLLS_AT_YIELD);
	work(MAIN, 5, "main scan");
	work(MAIN, 1, "main job libc:sched_yield");
	work(MAIN, 2, "main job");
	work(MAIN, 3, "main await@2");
	queue(MAIN, 7);
	work(MAIN, 1, "main await@3");
	work(MAIN, 2, "main await@2");
	work(MAIN, 2, "main job");
	work(MAIN, 4, "main idle libc:sched_yield");
	weigh();
	assert_ms(own_ms("scan", HW_RUNNING), 5);
	assert_ms(own_ms("await", HW_SPINNING), 6);
	assert_ms(own_ms("await", HW_READY), 7);
	assert_ms(own_ms("idle", HW_SPINNING), 4);
	assert_ms(own_ms(NULL, HW_SPINNING), 10);
}

static void a_pause_does_not_speak_for_time_in_the_kernel(void **state)
{
	mark_code("await", HW_POLLS_AT_PAUSE);
	work(MAIN, 3, "main await");
	work(MAIN, 40, NULL);
	work(MAIN, 3, "main job");
	weigh();
	assert_ms(own_ms(NULL, HW_SPINNING), 3.5);
}

static void the_creators_samples_sharpen_the_ends(void **state)
{
	enum { ROUNDS = 20 };
	mark_code("await", HW_POLLS_AT_PAUSE);
	uint32_t worker = spawn(MAIN, "main", "worker");
	for (int i = 0; i < ROUNDS; i++) {
		work(MAIN, 3, "main parallel");
		work(worker, 3, "worker parallel");
		work(MAIN, 3, "main serial");
		work(worker, 3, "worker await");
	}
	// So the last of main's samples in each phase is nearest to one of the worker's in the
	// next.
	hw_vec_each(sample, &timeline.result.samples)
		sample->time =
			sample->time - ns_of(0.4) + (sample->thread == MAIN ? ns_of(0.8) : 0);
	weigh();
	assert_true(fabs(own_ms("serial", WALL) - 3 * ROUNDS) < 0.5);
}

static void the_kernels_polling_thread_never_works(void **state)
{
	uint32_t poller = add_thread(0, MAIN, HW_NONE, HW_NONE),
		 copier = add_thread(0, MAIN, HW_NONE, HW_NONE);
	add_event(poller, HW_EVENT_RENAME, "iou-sqp-100", HW_NONE);
	add_event(copier, HW_EVENT_RENAME, "iou-wrk-100", HW_NONE);
	work(poller, 40, NULL);
	work(copier, 10, NULL);
	leave(copier);
	work(MAIN, 40, "main job");
	weigh();
	assert_ms(own_ms("[kernel polling]", HW_SPINNING), 40);
	assert_ms(own_ms("job", WALL), 35);
	ASK(summary, &hw_summary_view, 0, 0);
	assert_non_null(strstr(finding(&summary, "spin"), "sq_thread_idle"));
}

static void spinning_costs_real_time_while_work_lacks_a_cpu(void **state)
{
	mark_code("omp:wait", HW_POLLS_AT_PAUSE);
	uint32_t worker = spawn(MAIN, "main", "worker");
	work(worker, 60, "worker omp:wait");
	leave(worker);
	work(MAIN, 10, "main job");
	queue(MAIN, 50);
	work(MAIN, 10, "main job");
	weigh();
	ASK(summary, &hw_summary_view, 0, 0);
	assert_ms(sum_where(&summary, HW_COLUMN_KIND, "spin", HW_COLUMN_SECONDS), 50);
	assert_non_null(strstr(finding(&summary, "spin"), "OMP_WAIT_POLICY=passive"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_run_of_yields_takes_no_real_time),
		timeline_test(an_interrupt_does_not_end_a_run_but_work_does),
		timeline_test(a_lone_yield_keeps_its_queueing_and_still_works),
		timeline_test(a_loop_counts_only_where_it_is_seen_to_pause),
		timeline_test(a_pause_does_not_speak_for_time_in_the_kernel),
		timeline_test(the_creators_samples_sharpen_the_ends),
		timeline_test(the_kernels_polling_thread_never_works),
		timeline_test(spinning_costs_real_time_while_work_lacks_a_cpu),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
