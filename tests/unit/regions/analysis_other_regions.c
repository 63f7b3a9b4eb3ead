/** @file The regions of C++, Rust and TBB, exactly. */
#include "views.h"

#define OF_REGION(answer, name, column) \
	sum_where(&(answer), HW_COLUMN_REGION, name, HW_COLUMN_##column)

#define IN_BARRIER "std::barrier::arrive_and_wait libc:syscall"

/** The threads work for so long, and the last wakes those that are more than a moment early. */
static void pass(uint32_t futex, const double ms[3], const char *call)
{
	double longest = fmax(ms[0], fmax(ms[1], ms[2]));
	HW_AUTO_FREE char *stack = hw_format("run %s", call);
	bool was_released = false;
	for (uint32_t thread = 0; thread < 3; thread++) {
		work(thread, ms[thread], "run step");
		if (ms[thread] < longest)
			await(thread, longest - ms[thread], HW_LOCK_FUTEX, futex, stack);
		else if (!was_released)
			add_sync(thread, HW_SYNC_RELEASE_ALL, HW_LOCK_FUTEX, futex, stack);
		was_released |= ms[thread] == longest;
	}
}

static void pass_thrice(const char *call)
{
	uint32_t futex = new_object("gate");
	spawn(MAIN, "main", "run");
	spawn(MAIN, "main", "run");
	pass(futex, (double[]){2, 8, 5}, call);
	pass(futex, (double[]){4, 10, 10}, call);
	pass(futex, (double[]){3, 9, 6}, call);
	weigh();
}

static void a_barrier_on_a_futex_has_phases(void **state)
{
	pass_thrice(IN_BARRIER);
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "gate", COUNT_OF), 3);
	assert_ms(OF_REGION(regions, "gate", TOTAL), 27);
	assert_ms(OF_REGION(regions, "gate", BARRIER_WAIT), 24);
	// The thread that did not sleep in the second phase still counts.
	assert_ms(OF_REGION(regions, "gate", IMBALANCE), 8);
	assert_string_equal(TEXT_AT(regions, 0, SLOWEST_THREAD), "run-1");
	assert_true(timeline.profile->locks.all.at[0].is_idle);
}

static void a_barrier_of_the_programs_own_has_phases(void **state)
{
	pass_thrice("Barrier::wait std::condition_variable::wait libc:syscall");
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "gate", IMBALANCE), 8);
}

static void any_other_broadcast_is_no_barrier(void **state)
{
	pass_thrice("std::atomic::wait libc:syscall");
	ASK(regions, &hw_regions_view, 0, );
	assert_int_equal(regions.table.rows.count, 0);
}

static void yields_before_the_sleep_are_waiting_too(void **state)
{
	uint32_t futex = new_object("gate"), late = spawn(MAIN, "main", "run");
	work(MAIN, 2, "run step");
	struct hw_sync_row *yields = add_sync(MAIN, HW_SYNC_YIELDS, HW_LOCK_SPINLOCK, HW_NONE,
					      "run std::barrier::wait libc:sched_yield");
	yields->ns = ns_of(5);
	yields->count = 4;
	queue(MAIN, 5);
	await(MAIN, 3, HW_LOCK_FUTEX, futex, "run " IN_BARRIER);
	work(late, 10, "run step");
	add_sync(late, HW_SYNC_RELEASE_ALL, HW_LOCK_FUTEX, futex, "run " IN_BARRIER);
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "gate", BARRIER_WAIT), 8);
}

#define IN_SCOPE "main render@5 std::thread::scoped::scope"

static void start_in_scope(double ms)
{
	uint32_t thread = spawn(MAIN, IN_SCOPE " closure libc:pthread_create", "tile");
	work(thread, ms, "tile");
	leave(thread);
}

static void a_scope_ends_with_its_wait(void **state)
{
	uint32_t parker = new_object(NULL);
	for (int frame = 0; frame < 3; frame++) {
		start_in_scope(10);
		start_in_scope(30);
		await(MAIN, 30, HW_LOCK_FUTEX, parker, IN_SCOPE " std::thread::park libc:syscall");
	}
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "render", COUNT_OF), 3);
	assert_ms(OF_REGION(regions, "render", IMBALANCE), 30);
	ASK(functions, &hw_functions_view, 0, );
	assert_ms(FIGURE(functions, "render", CPU), 120);
}

static void a_scope_whose_creator_is_last_ends_with_its_samples(void **state)
{
	for (int frame = 0; frame < 3; frame++) {
		start_in_scope(10);
		work(MAIN, 30, IN_SCOPE " closure tile");
		work(MAIN, frame ? 7 : 0, "main present");
	}
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "render", COUNT_OF), 3);
	assert_ms(OF_REGION(regions, "render", TOTAL), 90);
	assert_ms(OF_REGION(regions, "render", IMBALANCE), 30);
}

#define SCHEDULER "tbb::detail::r1::dispatch"
#define IN_LOOP "main solve@4 tbb::parallel_for " SCHEDULER

static void run_task(uint32_t thread, uint32_t group, double ms, const char *stack)
{
	add_sync(thread, HW_SYNC_ENTER, HW_LOCK_TEAM, group, NULL);
	work(thread, ms, stack);
	add_sync(thread, HW_SYNC_TASK_DONE, HW_LOCK_TEAM, HW_NONE, NULL);
}

static void an_algorithm_of_tbbs_is_a_region(void **state)
{
	uint32_t group = new_object(NULL), worker = spawn(MAIN, "main", SCHEDULER);
	for (int round = 0; round < 2; round++) {
		add_sync(MAIN, HW_SYNC_SHARE_OUT, HW_LOCK_TEAM, group,
			 IN_LOOP " tbb::detail::r1::bind libc:create");
		run_task(MAIN, group, 30, IN_LOOP " tbb::task step");
		add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, group, NULL);
		work(MAIN, 20, "main merge");
		block(worker, 1, HW_WAIT_FUTEX, SCHEDULER " libc:syscall");
		run_task(worker, group, 5, SCHEDULER " tbb::task step");
		block(worker, 4, HW_WAIT_FUTEX, SCHEDULER " libc:syscall");
		run_task(worker, group, 10, SCHEDULER " tbb::task step");
		block(worker, 30, HW_WAIT_FUTEX, SCHEDULER " libc:syscall");
	}
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "solve", TOTAL), 60);
	assert_ms(OF_REGION(regions, "solve", LINE), 4);
	// Waking up is no imbalance, and neither is the time between the loops.
	assert_ms(OF_REGION(regions, "solve", BARRIER_WAIT), 28);
	ASK(functions, &hw_functions_view, 0, );
	assert_ms(FIGURE(functions, "solve", CPU), 90);
	assert_ms(FIGURE(functions, "solve", WAIT), 0);
	assert_ms(FIGURE(functions, "solve", THREADS), 1);
	assert_ms(FIGURE(functions, "step", THREADS), 2);
}

static void a_task_with_no_end_was_brief(void **state)
{
	uint32_t group = new_object(NULL), worker = spawn(MAIN, "main", SCHEDULER);
	add_sync(MAIN, HW_SYNC_SHARE_OUT, HW_LOCK_TEAM, group, IN_LOOP " libc:create");
	run_task(MAIN, group, 30, IN_LOOP " tbb::task step");
	add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, group, NULL);
	work(worker, 10, SCHEDULER);
	add_sync(worker, HW_SYNC_ENTER, HW_LOCK_TEAM, group, NULL);
	work(worker, 20, SCHEDULER);
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "solve", BARRIER_WAIT), 19.98);
}

static void a_task_group_belongs_to_the_call_that_outlasts_it(void **state)
{
	uint32_t group = new_object(NULL), worker = spawn(MAIN, "main", SCHEDULER);
	add_sync(MAIN, HW_SYNC_OFFER, HW_LOCK_TEAM, group,
		 "main farm@3 submit " SCHEDULER " libc:create");
	run_task(worker, group, 20, SCHEDULER " tbb::task chore");
	block(worker, 5, HW_WAIT_FUTEX, SCHEDULER " libc:syscall");
	work(MAIN, 25, "main farm@4 other");
	add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, group, "main farm@5 " SCHEDULER " libc:destroy");
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_int_equal(regions.table.rows.count, 0);
	ASK(functions, &hw_functions_view, 0, );
	assert_ms(FIGURE(functions, "farm", CPU), 45);
	assert_ms(FIGURE(functions, "submit", CPU), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_barrier_on_a_futex_has_phases),
		timeline_test(a_barrier_of_the_programs_own_has_phases),
		timeline_test(any_other_broadcast_is_no_barrier),
		timeline_test(yields_before_the_sleep_are_waiting_too),
		timeline_test(a_scope_ends_with_its_wait),
		timeline_test(a_scope_whose_creator_is_last_ends_with_its_samples),
		timeline_test(an_algorithm_of_tbbs_is_a_region),
		timeline_test(a_task_with_no_end_was_brief),
		timeline_test(a_task_group_belongs_to_the_call_that_outlasts_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
