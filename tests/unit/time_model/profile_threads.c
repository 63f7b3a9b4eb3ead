/** @file The stacks of waits that were not caught, and the names, pools and lanes of threads. */
#include "timeline.h"

static void pause_for(uint32_t thread, double ms, const char *stack)
{
	work(thread, 1, thread == MAIN ? "main" : "worker");
	block(thread, ms, HW_WAIT_SLEEP, stack);
}

static void a_short_wait_borrows_from_one_of_its_length(void **state)
{
	for (int i = 0; i < 5; i++) {
		pause_for(MAIN, 2, i == 3 ? "main brief libc:usleep" : NULL);
		pause_for(MAIN, 30, "main lengthy libc:usleep");
	}
	pause_for(MAIN, 0.1, NULL);
	const struct hw_profile *profile = weigh();
	assert_ms(own_ms("brief", HW_BLOCKED), 10);
	assert_ms(own_ms("brief", WALL), 10);
	assert_ms(own_ms("lengthy", HW_BLOCKED), 150);
	assert_ms(own_ms("[short waits]", HW_BLOCKED), 0.1);
	assert_true(profile->waits.at[0].is_estimated);
	assert_false(profile->waits.at[6].is_estimated);
}

static void it_borrows_from_the_nearest_in_time(void **state)
{
	pause_for(MAIN, 2, "main early libc:usleep");
	pause_for(MAIN, 2, NULL);
	work(MAIN, 50, "main");
	pause_for(MAIN, 2, NULL);
	pause_for(MAIN, 2, NULL);
	pause_for(MAIN, 2, "main late libc:usleep");
	weigh();
	assert_ms(own_ms("early", HW_BLOCKED), 4);
	assert_ms(own_ms("late", HW_BLOCKED), 6);
}

static void it_never_borrows_from_another_thread(void **state)
{
	pause_for(spawn(MAIN, "main", "worker"), 2, "worker nap libc:usleep");
	pause_for(spawn(MAIN, "main", "worker"), 2, NULL);
	pause_for(MAIN, 2, NULL);
	weigh();
	assert_ms(own_ms("nap", HW_BLOCKED), 2);
	assert_ms(own_ms("[short waits]", HW_BLOCKED), 4);
}

static void a_join_borrows_only_from_joins(void **state)
{
	for (int i = 0; i < 2; i++) {
		uint32_t worker = spawn(MAIN, "main", "worker");
		work(worker, 2, "worker");
		leave(worker);
		join(MAIN, worker, 2, i ? NULL : "main finish libc:pthread_join");
		work(MAIN, i ? 1 : 50, "main");
		pause_for(MAIN, 2, i ? "main nap libc:usleep" : NULL);
	}
	weigh();
	assert_ms(own_ms("finish", HW_BLOCKED), 4);
	assert_ms(own_ms("nap", HW_BLOCKED), 4);
	assert_string_equal(
		hw_function_at(timeline.profile, timeline.profile->waits.at[2].node)->name,
		"pthread_join");
}

static void threads_take_their_start_functions_name(void **state)
{
	for (int i = 0; i < 3; i++)
		work(spawn(MAIN, "main", "worker"), 2, "worker");
	add_event(2, HW_EVENT_RENAME, "christened", HW_NONE);
	uint32_t wrapped = spawn(MAIN, "main", "libc:trampoline");
	work(wrapped, 2, "libc:trampoline lambda");
	work(launch(MAIN, "child"), 2, "main");
	work(MAIN, 2, "main");
	const struct hw_profile *profile = weigh();
	static const char *const names[] = {"app",	"worker-1", "christened",
					    "worker-2", "lambda-1", "child"};
	static const char *const pools[] = {"app", "worker", "worker", "worker", "lambda", "child"};
	assert_int_equal(profile->threads.count, HW_COUNT(names));
	for (size_t i = 0; i < HW_COUNT(names); i++) {
		assert_string_equal(profile->threads.at[i].name, names[i]);
		assert_string_equal(profile->pools.at[profile->threads.at[i].pool], pools[i]);
	}
}

static uint32_t run_worker(const char *site)
{
	uint32_t worker = spawn(MAIN, site, "worker");
	work(worker, 2, "worker");
	leave(worker);
	work(MAIN, 3, "main");
	return worker;
}

static void a_lane_is_free_again_after_the_join(void **state)
{
	uint32_t first = run_worker("main@5"), overlapping = run_worker("main@5");
	join(MAIN, first, 0, NULL);
	join(MAIN, overlapping, 0, NULL);
	uint32_t elsewhere = run_worker("main@9"), detached = run_worker("main@5");
	uint32_t last = run_worker("main@5");
	const struct hw_thread *threads = weigh()->threads.at;
	assert_int_not_equal(threads[overlapping].lane, threads[first].lane);
	assert_int_not_equal(threads[elsewhere].lane, threads[first].lane);
	assert_int_equal(threads[detached].lane, threads[first].lane);
	assert_int_equal(threads[last].lane, threads[first].lane);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_short_wait_borrows_from_one_of_its_length),
		timeline_test(it_borrows_from_the_nearest_in_time),
		timeline_test(it_never_borrows_from_another_thread),
		timeline_test(a_join_borrows_only_from_joins),
		timeline_test(threads_take_their_start_functions_name),
		timeline_test(a_lane_is_free_again_after_the_join),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
