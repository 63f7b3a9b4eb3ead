/** @file Replays of threads that fork, join, sleep and share work out. */
#include "replays.h"

static void serial_work_shrinks_with_its_callees(void **state)
{
	work(MAIN, 40, "main load@3");
	work(MAIN, 20, "main load@4 parse");
	nap(MAIN, 30, "main fetch libc:usleep");
	work(MAIN, 10, "main");
	end_run();
	assert_ms(REPLAY(UNCHANGED), 100);
	assert_ms(REPLAY(FASTER("load=2")), 70);
	assert_ms(REPLAY(FASTER("load=0.5")), 160);
	assert_ms(REPLAY(.faster_self = NAMED("load=2")), 80);
	assert_ms(REPLAY(FASTER("app.c:4=4")), 85);
	assert_ms(REPLAY(.waits = NAMED("fetch")), 70);
	assert_ms(REPLAY(.waits = NAMED("usleep"), FASTER("parse=2"), .cores = "8"), 60);
	assert_ms(REPLAY(.faster = {(const char *[]){"load=2", "parse=2"}, 2, 2}), 65);
	struct hw_filters early = {.by_time = true, .time = {0, ns_of(20)}};
	assert_ms(replay_ms(HW_LIKELY, early, (struct hw_typed_edits){FASTER("load=2")}), 90);
}

static void a_change_can_be_kept_to_one_task(void **state)
{
	work(MAIN, 60, "main load");
	step(MAIN, "import");
	work(MAIN, 40, "main load");
	step(MAIN, NULL);
	end_run();
	struct hw_typed_edits typed = {FASTER("load=2")};
	assert_ms(replay_ms(HW_LIKELY, (struct hw_filters){.tasks = NAMED("import")}, typed), 80);
	assert_ms(replay_ms(HW_LIKELY, (struct hw_filters){.splits_by_task = true}, typed), 50);
}

static void a_call_that_mostly_waits_goes_with_its_waits(void **state)
{
	work_in_kernel(MAIN, 10, "main save libc:fsync");
	block_in_call(MAIN, 30, HW_WAIT_FILE, HW_OUTCOME_UNKNOWN, 0, "main save libc:fsync");
	work_in_kernel(MAIN, 50, "main load libc:read");
	block_in_call(MAIN, 10, HW_WAIT_FILE, HW_OUTCOME_UNKNOWN, 0, "main load libc:read");
	end_run();
	assert_ms(REPLAY(.waits = NAMED("save")), 60);
	assert_ms(REPLAY(.waits = NAMED("load")), 90);
}

/** A sample of kernel time arrives as the call returns, so none falls before a wait in the call. */
static void the_work_between_the_waits_of_a_call_is_the_calls(void **state)
{
	for (int round = 0; round < 20; round++) {
		uint64_t began = timeline.actors[MAIN].now;
		work(MAIN, 4, NULL);
		struct hw_catch_row *call = block(MAIN, 10, HW_WAIT_FILE, "main save libc:fsync");
		call->time = began;
		call->ns = ns_of(15);
		work_in_kernel(MAIN, 1, "main save libc:fsync");
	}
	end_run();
	struct hw_filters all = {0};
	hw_cleanup(hw_selection_deinit) struct hw_selection selection;
	assert_ok(hw_selection_init(&selection, timeline.profile, &all));
	struct hw_script *script = hw_script_create(&selection);
	size_t pieces = 0;
	for (size_t cue = 0; cue < script->cue_count; cue++) {
		pieces += script->work_ns[cue] > 0;
		assert_true(script->work_ns[cue] == 0 || script->work_ns[cue] == 5e6F);
	}
	assert_int_equal(pieces, 20);
	hw_script_destroy(script);
}

static void the_other_branch_limits_a_gain(void **state)
{
	uint32_t left = spawn(MAIN, "main", "left"), right = spawn(MAIN, "main", "right");
	work(left, 100, "left");
	work(right, 80, "right");
	finish_and_join(left);
	finish_and_join(right); // It has long been gone, so this never blocks.
	end_run();
	assert_ms(REPLAY(FASTER("left=4")), 80);
	assert_ms(REPLAY(FASTER("right=4")), 100);
	assert_ms(REPLAY(.cores = "1"), 180);
}

static void time_in_the_queue_is_no_work(void **state)
{
	hw_result_set_number(&timeline.result, HW_FACT_CPUS, 1);
	uint32_t a = spawn(MAIN, "main", "a"), b = spawn(MAIN, "main", "b");
	work(a, 30, "a");
	queue(b, 30);
	work(b, 50, "b");
	finish_and_join(a);
	finish_and_join(b);
	end_run();
	assert_ms(REPLAY(UNCHANGED), 80);
	assert_ms(REPLAY(.cores = "2"), 50);
}

static void a_barrier_needs_every_arrival(void **state)
{
	uint32_t barrier = new_object("phase");
	uint32_t a = spawn(MAIN, "main", "worker"), b = spawn(MAIN, "main", "worker");
	for (int round = 0; round < 5; round++) {
		work(a, 20, "worker heavy");
		await(a, 0, HW_LOCK_BARRIER, barrier, "worker libc:pthread_barrier_wait");
		work(b, 12, "worker light");
		await(b, 8, HW_LOCK_BARRIER, barrier, "worker libc:pthread_barrier_wait");
	}
	work(a, 10, "worker tail");
	finish_and_join(a);
	finish_and_join(b);
	end_run();
	assert_ms(REPLAY(UNCHANGED), 110);
	assert_ms(REPLAY(FASTER("heavy=4")), 70);
	assert_ms(REPLAY(FASTER("light=4")), 110);
	assert_ms(REPLAY(.regions = NAMED("phase")), 90);
}

static void a_background_thread_competes_for_as_long_as_the_run_lasts(void **state)
{
	uint32_t janitor = spawn(MAIN, "main", "janitor");
	work(janitor, 100, "janitor tidy");
	leave(janitor);
	work(MAIN, 100, "main serve");
	end_run();
	assert_ms(REPLAY(FASTER("tidy=4")), 100);
	assert_ms(REPLAY(FASTER("serve=2")), 50);
	assert_ms(REPLAY(FASTER("tidy=4"), .cores = "1"), 200);
}

static void a_ticker_lasts_until_it_is_told_to_stop(void **state)
{
	uint32_t stop = new_object("stop"), ticker = spawn(MAIN, "main", "ticker");
	const char *waits = "ticker libc:pthread_cond_timedwait";
	for (int tick = 0; tick < 4; tick++) {
		add_sync(ticker, HW_SYNC_WAIT, HW_LOCK_CONDITION, stop, waits);
		block(ticker, 21, HW_WAIT_FUTEX, NULL);
		add_sync(ticker, HW_SYNC_GAVE_UP, HW_LOCK_CONDITION, stop, NULL);
		work(ticker, 1, "ticker");
	}
	await(ticker, 12, HW_LOCK_CONDITION, stop, waits);
	work(ticker, 2, "ticker");
	work(MAIN, 100, "main serve");
	add_sync(MAIN, HW_SYNC_RELEASE, HW_LOCK_CONDITION, stop, "main libc:pthread_cond_signal");
	finish_and_join(ticker);
	end_run();
	assert_ms(REPLAY(UNCHANGED), 102);
	assert_ms(REPLAY(FASTER("serve=2")), 52);
	assert_ms(REPLAY(FASTER("serve=0.5")), 202);
}

static void a_timeout_that_no_one_waited_through_holds_no_one_up(void **state)
{
	uint32_t idle = new_object("idle"), resume = new_object("resume");
	uint32_t service = spawn(MAIN, "main", "service");
	for (int round = 0; round < 2; round++) {
		add_sync(service, HW_SYNC_WAIT, HW_LOCK_CONDITION, idle,
			 "service libc:pthread_cond_timedwait");
		block(service, 40, HW_WAIT_FUTEX, NULL);
		add_sync(service, HW_SYNC_GAVE_UP, HW_LOCK_CONDITION, idle, NULL);
		work(service, 6, "service collect");
		add_sync(service, HW_SYNC_RELEASE, HW_LOCK_CONDITION, resume,
			 "service libc:pthread_cond_signal");
		work(MAIN, round ? 40 : 41, "main serve");
		await(MAIN, round ? 6 : 5, HW_LOCK_CONDITION, resume,
		      "main libc:pthread_cond_wait");
	}
	leave(service);
	work(MAIN, 8, "main serve");
	end_run();
	assert_ms(REPLAY(UNCHANGED), 100);
	assert_ms(REPLAY(FASTER("serve=4")), 89.0 / 4 + 12);
	assert_ms(REPLAY_IN(HW_WORST, FASTER("serve=4")), 94);
}

static void a_cancelled_job_is_not_needed_when_its_pool_is_joined(void **state)
{
	uint32_t done = new_object("done"), jobs = new_object("jobs");
	uint32_t helper = spawn(MAIN, "main", "helper");
	work(helper, 1001, "helper compact");
	add_sync(helper, HW_SYNC_RELEASE, HW_LOCK_CONDITION, done,
		 "helper libc:pthread_cond_signal");
	work(helper, 1, "helper");
	await(helper, 9, HW_LOCK_CONDITION, jobs, "helper libc:pthread_cond_wait");
	work(helper, 1, "helper");
	work(MAIN, 1000, "main serve");
	await(MAIN, 1, HW_LOCK_CONDITION, done, "main close libc:pthread_cond_wait");
	work(MAIN, 10, "main");
	add_sync(MAIN, HW_SYNC_RELEASE, HW_LOCK_CONDITION, jobs, "main libc:pthread_cond_signal");
	finish_and_join(helper);
	end_run();
	assert_ms(REPLAY(UNCHANGED), 1011);
	assert_ms(REPLAY(FASTER("serve=2")), 512);
	assert_ms(REPLAY_IN(HW_WORST, FASTER("serve=2")), 1012);
}

/** Ten frames of 4, 8, 4, 8... ms. */
static void draw_frames(bool until_deadline)
{
	for (int frame = 0; frame < 10; frame++) {
		double ms = frame % 2 ? 8 : 4;
		work(MAIN, ms, "main draw");
		nap(MAIN, until_deadline ? 10 - ms : 4, "main libc:clock_nanosleep");
	}
	end_run();
}

static void a_loop_that_sleeps_until_a_deadline_keeps_its_pace(void **state)
{
	draw_frames(true);
	assert_ms(REPLAY(FASTER("draw=2")), 98); // The first has no wake-up to count from.
	assert_ms(REPLAY(FASTER("draw=0.5")), 134);
}

static void one_with_a_fixed_sleep_does_not(void **state)
{
	draw_frames(false);
	assert_ms(REPLAY_IN(HW_WORST, FASTER("draw=2")), 70);
}

static void brief_work_gets_the_samples_of_like_work(void **state)
{
	// Only one turn of `decode` in five draws a sample, and the nearest is otherwise `draw`'s.
	for (int turn = 0; turn < 50; turn++) {
		work(MAIN, 2, "main draw");
		nap(MAIN, 1, "main flip libc:usleep");
		work(MAIN, 0.2, NULL);
		if (turn % 5 == 0)
			hw_vec_push(&timeline.result.samples,
				    (struct hw_sample_row){timeline.actors[MAIN].now - ns_of(0.1),
							   MAIN, stack_of("main decode"),
							   .period_ns = HW_MS});
		nap(MAIN, 1, "main wait_for_vsync libc:usleep");
	}
	end_run();
	assert_ms(REPLAY(FASTER("decode=2")), 205);
}

/** One thread of a pool takes a long job, and the other twelve short ones meanwhile. */
static void run_batch(bool shows_jobs)
{
	uint32_t jobs = new_object("jobs");
	uint32_t workers[] = {spawn(MAIN, "main", "worker"), spawn(MAIN, "main", "worker")};
	for (int i = 0; i < 2; i++)
		await(workers[i], 1, HW_LOCK_SEMAPHORE, jobs, "worker libc:sem_wait");
	work(MAIN, 1, "main");
	for (int i = 0; i < 2; i++)
		add_sync(MAIN, HW_SYNC_RELEASE, HW_LOCK_SEMAPHORE, jobs, "main libc:sem_post");
	work(workers[0], 60, "worker long_job");
	for (int job = 0; job < 12; job++) {
		if (shows_jobs)
			use(workers[1], HW_USE_TAKE, jobs);
		work(workers[1], 5, "worker short_job");
	}
	finish_and_join(workers[0]);
	finish_and_join(workers[1]);
	end_run();
}

static void jobs_go_to_whichever_thread_is_free(void **state)
{
	run_batch(true);
	for (enum hw_outlook outlook = 0; outlook < HW_OUTLOOK_COUNT; outlook++) {
		assert_ms(REPLAY_IN(outlook, FASTER("long_job=6")), 36);
		assert_ms(REPLAY_IN(outlook, FASTER("short_job=5")), 61);
	}
}

static void where_jobs_are_unseen_the_outlooks_differ(void **state)
{
	run_batch(false);
	assert_ms(REPLAY_IN(HW_BEST, FASTER("long_job=6")), 36);
	assert_ms(REPLAY_IN(HW_BEST, FASTER("short_job=5")), 37);
	assert_ms(REPLAY_IN(HW_LIKELY, FASTER("short_job=5")), 61);
	assert_ms(REPLAY_IN(HW_WORST, FASTER("long_job=6")), 61);
}

static void whoever_is_told_by_the_last_of_a_pool_needs_them_all(void **state)
{
	uint32_t done = new_object("done"), rest = new_object("rest");
	uint32_t a = spawn(MAIN, "main", "worker"), b = spawn(MAIN, "main", "worker");
	work(a, 50, "worker heavy");
	add_sync(a, HW_SYNC_RELEASE, HW_LOCK_CONDITION, done, "worker libc:pthread_cond_signal");
	await(a, 10, HW_LOCK_CONDITION, rest, "worker libc:pthread_cond_wait");
	work(b, 30, "worker light");
	await(b, 30, HW_LOCK_CONDITION, rest, "worker libc:pthread_cond_wait");
	leave(a);
	leave(b);
	await(MAIN, 50, HW_LOCK_CONDITION, done, "main libc:pthread_cond_wait");
	work(MAIN, 10, "main");
	end_run();
	assert_ms(REPLAY(FASTER("heavy=5")), 40);
}

static void a_child_that_was_reaped_without_waiting_is_needed(void **state)
{
	uint32_t child = launch(MAIN, "child");
	work(child, 40, "main compile");
	leave(child);
	work(MAIN, 60, "main scan");
	use(MAIN, HW_USE_REAP, HW_NONE)->address = timeline.result.processes.at[1].pid;
	work(MAIN, 10, "main link");
	end_run();
	assert_ms(REPLAY(FASTER("scan=6")), 50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(serial_work_shrinks_with_its_callees),
		timeline_test(a_change_can_be_kept_to_one_task),
		timeline_test(a_call_that_mostly_waits_goes_with_its_waits),
		timeline_test(the_work_between_the_waits_of_a_call_is_the_calls),
		timeline_test(the_other_branch_limits_a_gain),
		timeline_test(time_in_the_queue_is_no_work),
		timeline_test(a_barrier_needs_every_arrival),
		timeline_test(a_background_thread_competes_for_as_long_as_the_run_lasts),
		timeline_test(a_ticker_lasts_until_it_is_told_to_stop),
		timeline_test(a_timeout_that_no_one_waited_through_holds_no_one_up),
		timeline_test(a_cancelled_job_is_not_needed_when_its_pool_is_joined),
		timeline_test(a_loop_that_sleeps_until_a_deadline_keeps_its_pace),
		timeline_test(one_with_a_fixed_sleep_does_not),
		timeline_test(brief_work_gets_the_samples_of_like_work),
		timeline_test(jobs_go_to_whichever_thread_is_free),
		timeline_test(where_jobs_are_unseen_the_outlooks_differ),
		timeline_test(whoever_is_told_by_the_last_of_a_pool_needs_them_all),
		timeline_test(a_child_that_was_reaped_without_waiting_is_needed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
