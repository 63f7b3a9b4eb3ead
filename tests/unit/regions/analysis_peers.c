/** @file What the summary may call uneven or serial. */
#include "views.h"

static double found_ms(const char *kind)
{
	ASK(summary, &hw_summary_view, 0, );
	return sum_where(&summary, HW_COLUMN_KIND, kind, HW_COLUMN_SECONDS);
}

static void join_seen(uint32_t other, double ms)
{
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_JOIN, HW_NONE, "main@9 libc:pthread_join");
	join(MAIN, other, ms, NULL);
	add_sync(MAIN, HW_SYNC_WAITED, HW_LOCK_JOIN, HW_NONE, NULL);
}

/** Two threads of a pool live equally long, and one works for a fifth of that time. */
static void run_pool(const char *busy_stack, const char *idle_stack)
{
	uint32_t busy = spawn(MAIN, "main@7", "pool"), idle = spawn(MAIN, "main@7", "pool");
	work(busy, 100, busy_stack);
	work(idle, 20, idle_stack);
	await(idle, 80, HW_LOCK_CONDITION, new_object("jobs"), "pool libc:pthread_cond_wait");
	leave(busy);
	leave(idle);
	join_seen(busy, 100);
	join_seen(idle, 0);
	weigh();
}

static void threads_with_one_job_are_peers(void **state)
{
	run_pool("pool compact compress", "pool compact compress");
	assert_ms(found_ms("imbalance"), 80);
}

static void threads_with_different_jobs_are_not(void **state)
{
	run_pool("pool compact compress", "pool flush compress");
	assert_ms(found_ms("imbalance"), 0);
}

static void a_short_connection_is_no_peer_of_a_long_one(void **state)
{
	uint32_t lasting = spawn(MAIN, "main@7", "serve");
	work(lasting, 100, "serve query");
	leave(lasting);
	block(MAIN, 40, HW_WAIT_SOCKET, "main@6 libc:accept");
	uint32_t brief = spawn(MAIN, "main@7", "serve");
	work(brief, 10, "serve query");
	leave(brief);
	join_seen(lasting, 60);
	join_seen(brief, 0);
	weigh();
	assert_ms(found_ms("imbalance"), 0);
	ASK(regions, &hw_regions_view, 0, );
	assert_int_equal(regions.table.rows.count, 0);
}

/** Makes the program parallel. */
static void begin_together(void)
{
	uint32_t helper = spawn(MAIN, "main", "helper");
	work(helper, 10, "helper");
	leave(helper);
	work(MAIN, 10, "main begin");
}

static void a_function_that_mostly_blocks_is_not_serial(void **state)
{
	begin_together();
	for (int i = 0; i < 10; i++) {
		work_in_kernel(MAIN, 2, "main save libc:fdatasync");
		block(MAIN, 5, HW_WAIT_FILE, "main save libc:fdatasync");
	}
	work(MAIN, 30, "main compute");
	weigh();
	assert_ms(found_ms("serial"), 30);
}

static void moments_between_messages_are_not_serial(void **state)
{
	begin_together();
	block(MAIN, 1, HW_WAIT_SOCKET, "main receive libc:recv");
	for (int i = 0; i < 50; i++) {
		work(MAIN, 0.5, NULL);
		hw_vec_push(&timeline.result.samples,
			    (struct hw_sample_row){.time = timeline.actors[MAIN].now - ns_of(0.25),
						   .stack = stack_of("main answer"),
						   .period_ns = HW_MS});
		block(MAIN, 0.5, HW_WAIT_SOCKET, "main receive libc:recv");
	}
	weigh();
	assert_ms(found_ms("serial"), 0);
}

static void a_background_job_is_not_serial(void **state)
{
	uint32_t job = spawn(MAIN, "main", "background");
	work(job, 90, "background compact");
	leave(job);
	work(MAIN, 20, "main begin");
	block(MAIN, 70, HW_WAIT_SLEEP, "main libc:usleep");
	work(MAIN, 10, "main finish");
	leave(MAIN);
	weigh();
	assert_ms(found_ms("serial"), 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(threads_with_one_job_are_peers),
		timeline_test(threads_with_different_jobs_are_not),
		timeline_test(a_short_connection_is_no_peer_of_a_long_one),
		timeline_test(a_function_that_mostly_blocks_is_not_serial),
		timeline_test(moments_between_messages_are_not_serial),
		timeline_test(a_background_job_is_not_serial),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
