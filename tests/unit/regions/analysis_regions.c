/** @file Regions, exactly: their instances, imbalance and outliers, and forked work's stacks. */
#include "views.h"

#define OF_REGION(answer, name, column) \
	sum_where(&(answer), HW_COLUMN_REGION, name, HW_COLUMN_##column)
#define BY(key) (1U << HW_BY_##key)

static const hw_texts *list_at(const struct answer *answer, size_t row, enum hw_column_id column)
{
	return hw_table_cell(&answer->table, row, column).list;
}

static void meet(uint32_t other, uint32_t barrier, double ms, const char *stack, double others_ms,
		 const char *others_stack)
{
	work(MAIN, ms, stack);
	work(other, others_ms, others_stack);
	await(MAIN, fmax(others_ms - ms, 0) + 1, HW_LOCK_BARRIER, barrier,
	      "main libc:pthread_barrier_wait");
	await(other, fmax(ms - others_ms, 0) + 1, HW_LOCK_BARRIER, barrier,
	      "other libc:pthread_barrier_wait");
}

static void phases_have_their_imbalance_and_outliers(void **state)
{
	uint32_t even = new_object("even"), uneven = new_object("uneven"),
		 other = spawn(MAIN, "main", "other");
	for (int round = 1; round <= 6; round++) {
		meet(other, even, 10, "main a", 10, "other b");
		meet(other, uneven, 2, "main c", round == 4 ? 42 : 12, "other c");
	}
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_string_equal(TEXT_AT(regions, 0, REGION), "uneven");
	assert_string_equal(TEXT_AT(regions, 0, SLOWEST_THREAD), "other-1");
	assert_ms(OF_REGION(regions, "uneven", COUNT_OF), 6);
	// The millisecond that both take to wake up is no imbalance.
	assert_ms(OF_REGION(regions, "uneven", BARRIER_WAIT), 90);
	assert_ms(OF_REGION(regions, "uneven", IMBALANCE), 45);
	assert_ms(OF_REGION(regions, "even", IMBALANCE), 0);
	assert_int_equal(list_at(&regions, 0, HW_COLUMN_OUTLIERS)->count, 1);
	assert_string_equal(list_at(&regions, 0, HW_COLUMN_OUTLIERS)->at[0], "4");
	assert_int_equal(list_at(&regions, 0, HW_COLUMN_FUNCTIONS)->count, 1);
	assert_int_equal(list_at(&regions, 1, HW_COLUMN_FUNCTIONS)->count, 2);
	assert_int_equal(list_at(&regions, 1, HW_COLUMN_OUTLIERS)->count, 0);
	ASK(one, &hw_functions_view, 0, .regions = NAMED("uneven"), .instance = 4);
	assert_ms(FIGURE(one, "c", CPU), 44);
	assert_ms(FIGURE(one, "a", CPU), 0);
	assert_non_null(strstr(one.table.warnings.at[0], "Only 44 samples"));
	ASK(split, &hw_functions_view, BY(REGION), .functions = NAMED("c"));
	assert_ms(OF_REGION(split, "uneven", CPU_SELF), 114);
	ASK(each, &hw_threads_view, BY(INSTANCE), .regions = NAMED("even"));
	assert_int_equal(each.table.rows.count, 12);
}

static void a_team_works_for_its_opener_and_idles_between_regions(void **state)
{
	uint32_t team = new_object(NULL),
		 worker = spawn(MAIN, "main libc:GOMP_parallel", "libc:gomp_thread_start");
	work(spawn(MAIN, "main", "bystander"), 5, "bystander");
	leave(worker + 1);
	for (int round = 0; round < 2; round++) {
		add_sync(MAIN, HW_SYNC_FORK, HW_LOCK_TEAM, team, "main solve libc:GOMP_parallel");
		add_sync(MAIN, HW_SYNC_ENTER, HW_LOCK_TEAM, team, NULL);
		add_sync(worker, HW_SYNC_ENTER, HW_LOCK_TEAM, team, NULL);
		work(MAIN, 10, "main solve omp:GOMP_parallel solve@2 step");
		add_sync(MAIN, HW_SYNC_LEAVE, HW_LOCK_TEAM, team, NULL);
		work(MAIN, 20, "main solve omp:GOMP_parallel omp:spin");
		work(worker, 30, "omp:gomp_thread_start solve@2 step");
		add_sync(worker, HW_SYNC_LEAVE, HW_LOCK_TEAM, team, NULL);
		work(MAIN, 1, NULL);
		add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, team, NULL);
		work(MAIN, 50, "main serial");
		work(worker, 51, "omp:gomp_thread_start omp:spin");
	}
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "solve", TOTAL), 62);
	assert_ms(OF_REGION(regions, "solve", IMBALANCE), 20);
	assert_ms(OF_REGION(regions, "solve", CPU), 80);
	ASK(functions, &hw_functions_view, 0, );
	assert_ms(FIGURE(functions, "serial", WALL), 100);
	assert_ms(FIGURE(functions, "[idle pool]", SPIN), 100);
	assert_ms(FIGURE(functions, "[idle pool]", WALL), 0);
	assert_ms(FIGURE(functions, "main", CPU), 180);
	assert_ms(FIGURE(functions, "main", THREADS), 1);
	assert_ms(FIGURE(functions, "main", THREAD_MEAN), 162);
	assert_ms(FIGURE(functions, "solve", THREADS), 2);
	assert_ms(FIGURE(functions, "solve", SPIN), 44);
	assert_ms(FIGURE(functions, "step", CRITICAL), 60);
	ASK(inside, &hw_functions_view, 0, .regions = NAMED("solve"));
	assert_ms(FIGURE(inside, "bystander", CPU), 0);
}

static void a_task_at_a_barrier_is_work(void **state)
{
	uint32_t team = new_object(NULL);
	add_sync(MAIN, HW_SYNC_FORK, HW_LOCK_TEAM, team, "main libc:GOMP_parallel");
	add_sync(MAIN, HW_SYNC_ENTER, HW_LOCK_TEAM, team, NULL);
	add_sync(MAIN, HW_SYNC_LEAVE, HW_LOCK_TEAM, team, NULL);
	work(MAIN, 5, "main omp:spin");
	add_sync(MAIN, HW_SYNC_WORK, HW_LOCK_TEAM, HW_NONE, NULL);
	work(MAIN, 20, "main omp:run_tasks chore");
	add_sync(MAIN, HW_SYNC_WORKED, HW_LOCK_TEAM, HW_NONE, NULL);
	work(MAIN, 3, "main omp:spin");
	add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, team, NULL);
	weigh();
	assert_ms(own_ms("chore", HW_RUNNING), 20);
	assert_ms(own_ms(NULL, HW_SPINNING), 8);
	assert_ms(own_ms(NULL, WALL), 28);
}

static void join_seen(uint32_t other, double ms)
{
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_JOIN, HW_NONE, "main render@9 libc:pthread_join");
	join(MAIN, other, ms, NULL);
	add_sync(MAIN, HW_SYNC_WAITED, HW_LOCK_JOIN, HW_NONE, NULL);
}

static void joined_threads_are_a_region_of_the_call_that_joins_them(void **state)
{
	for (int frame = 0; frame < 3; frame++) {
		uint32_t tiles[2];
		for (int i = 0; i < 2; i++) {
			tiles[i] =
				spawn(MAIN, "main render@7 start_one libc:pthread_create", "tile");
			work(tiles[i], 10 + 20 * i, "tile shade");
			leave(tiles[i]);
		}
		join_seen(tiles[0], 10);
		join_seen(tiles[1], 20);
		work(MAIN, 5, "main present");
	}
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "render", COUNT_OF), 3);
	assert_ms(OF_REGION(regions, "render", THREADS), 2);
	assert_ms(OF_REGION(regions, "render", IMBALANCE), 30);
	assert_ms(OF_REGION(regions, "render", WALL), 90);
	ASK(functions, &hw_functions_view, 0, );
	assert_ms(FIGURE(functions, "render", WALL), 90);
	assert_ms(FIGURE(functions, "render", CPU), 120);
	assert_ms(FIGURE(functions, "render", ELAPSED), 90);
	assert_ms(FIGURE(functions, "render", THREADS), 1);
	assert_ms(FIGURE(functions, "start_one", WALL), 0);
	assert_ms(FIGURE(functions, "shade", THREADS), 2);
}

/** Main works alone for 20 ms, then beside two threads that it joins, of which one is idle. */
static double serial_ms_outside(double idle_ms, double together_ms)
{
	work(MAIN, 20, "main load");
	uint32_t pool[2];
	for (int i = 0; i < 2; i++)
		pool[i] = spawn(MAIN, "main render@7 libc:pthread_create", "worker");
	work(pool[0], idle_ms, "worker job");
	block(pool[1], idle_ms, HW_WAIT_SLEEP, "worker libc:usleep");
	for (int i = 0; i < 2; i++) {
		work(pool[i], together_ms, "worker job");
		leave(pool[i]);
	}
	join_seen(pool[0], idle_ms + together_ms);
	join_seen(pool[1], 0);
	weigh();
	ASK(summary, &hw_summary_view, 0, );
	return sum_where(&summary, HW_COLUMN_KIND, "outside", HW_COLUMN_SECONDS);
}

static void serial_time_outside_busy_threads_caps_the_gain(void **state)
{
	assert_ms(serial_ms_outside(10, 70), 20);
}

/** It would promise five times the speed for a run that is 90% serial. */
static void a_mostly_idle_pool_is_no_parallel_region(void **state)
{
	assert_ms(serial_ms_outside(70, 10), 0);
}

static void a_barrier_that_is_a_tail_call_is_its_openers(void **state)
{
	uint32_t team = new_object(NULL), worker = spawn(MAIN, "main", "omp:launch");
	static const char *const stacks[] = {"main omp:fork omp:invoke omp:barrier",
					     "omp:launch omp:invoke omp:barrier"};
	for (uint32_t late = 0; late < 2; late++) {
		add_sync(MAIN, HW_SYNC_FORK, HW_LOCK_TEAM, team, "main solve omp:fork");
		for (uint32_t thread = MAIN; thread <= worker; thread++)
			add_sync(thread, HW_SYNC_ENTER, HW_LOCK_TEAM, team, NULL);
		for (uint32_t thread = MAIN; thread <= worker; thread++) {
			work(thread, thread == late ? 30 : 10, NULL);
			await(thread, thread == late ? 1 : 21, HW_LOCK_OMP_BARRIER, HW_NONE,
			      stacks[thread]);
			add_sync(thread, HW_SYNC_LEAVE, HW_LOCK_TEAM, team, NULL);
			work(thread, 1, NULL);
		}
		add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, team, NULL);
	}
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_int_equal(regions.table.rows.count, 2);
	assert_ms(OF_REGION(regions, "barrier in solve", IMBALANCE), 20);
}

static void a_region_keeps_a_parent_that_was_inlined_without_trace(void **state)
{
	uint32_t team = new_object(NULL), body = location_of("sweep._omp_fn.0@12");
	add_sync(MAIN, HW_SYNC_FORK, HW_LOCK_TEAM, team, "main@31 omp:GOMP_parallel")->function =
		body;
	add_sync(MAIN, HW_SYNC_ENTER, HW_LOCK_TEAM, team, NULL);
	work(MAIN, 10, "main@31 omp:GOMP_parallel sweep._omp_fn.0@13");
	add_sync(MAIN, HW_SYNC_LEAVE, HW_LOCK_TEAM, team, NULL);
	add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, team, NULL);
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "sweep", TOTAL), 10);
	assert_ms(OF_REGION(regions, "sweep", LINE), 12);
	ASK(functions, &hw_functions_view, 0, );
	assert_ms(FIGURE(functions, "sweep", CPU), 10);
	assert_ms(FIGURE(functions, "main", CPU), 10);
}

static uint32_t start_for(double ms, const char *function)
{
	uint32_t thread = spawn(MAIN, "main render@7 libc:pthread_create", function);
	work(thread, ms, function);
	leave(thread);
	return thread;
}

static void a_thread_that_outlasts_the_batches_is_in_none(void **state)
{
	uint32_t logger = start_for(95, "logger");
	for (int frame = 0; frame < 3; frame++) {
		uint32_t quick = start_for(10, "tile"), slow = start_for(30, "tile");
		join_seen(quick, 10);
		join_seen(slow, 20);
	}
	work(MAIN, 1, "main render@8");
	join_seen(logger, 4);
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "render", COUNT_OF), 3);
	assert_ms(OF_REGION(regions, "render", IMBALANCE), 30);
}

static void threads_that_replace_each_other_wait_for_none(void **state)
{
	uint32_t oldest = start_for(10, "job");
	for (int job = 0; job < 5; job++) {
		uint32_t newest = start_for(20, "job");
		join_seen(oldest, 10);
		oldest = newest;
	}
	join_seen(oldest, 10);
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_int_equal(regions.table.rows.count, 0);
}

static void a_fortran_body_counts_as_its_procedure(void **state)
{
	static const char *const names[][2] = {{"relax", "relax_"}, {"prog::inner", "inner.1"}};
	uint32_t team = new_object(NULL);
	for (size_t i = 0; i < HW_COUNT(names); i++) {
		HW_AUTO_FREE char *body = hw_format("%s._omp_fn.0", names[i][1]);
		HW_AUTO_FREE char *opening = hw_format("main %s omp:GOMP_parallel", names[i][0]);
		HW_AUTO_FREE char *inside = hw_format("%s %s", opening, body);
		uint32_t location = location_of(body);
		add_sync(MAIN, HW_SYNC_FORK, HW_LOCK_TEAM, team, opening)->function = location;
		add_sync(MAIN, HW_SYNC_ENTER, HW_LOCK_TEAM, team, NULL);
		work(MAIN, 10, inside);
		add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, team, NULL);
	}
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	for (size_t i = 0; i < HW_COUNT(names); i++) {
		assert_ms(OF_REGION(regions, names[i][0], TOTAL), 10);
		assert_ms(own_ms(names[i][0], HW_RUNNING), 10);
	}
}

static void to_start_a_thread_is_no_share_of_its_work(void **state)
{
	const double shares_ms[] = {0.1, 2};
	for (size_t i = 0; i < HW_COUNT(shares_ms); i++) {
		uint32_t helper = spawn(MAIN, "main render@7 libc:pthread_create", "draw");
		work(helper, 2 * shares_ms[i], "draw");
		leave(helper);
		work(MAIN, shares_ms[i], "main render@8");
		join_seen(helper, shares_ms[i]);
	}
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "render", COUNT_OF), 1);
	assert_ms(OF_REGION(regions, "render", TOTAL), 4);
}

static void a_threads_tail_call_is_its_own_and_not_its_creators(void **state)
{
	uint32_t first = spawn(MAIN, "main render@7 libc:pthread_create", "nap"),
		 second = spawn(MAIN, "main render@7 libc:pthread_create", "doze");
	block(first, 10, HW_WAIT_SLEEP, "libc:start_thread libc:usleep");
	leave(first);
	block(second, 30, HW_WAIT_SLEEP, "libc:start_thread libc:usleep");
	leave(second);
	join_seen(first, 10);
	join_seen(second, 20);
	weigh();
	assert_ms(own_ms("nap", WALL), 10);
	assert_ms(own_ms("doze", WALL), 20);
}

static void nor_is_what_hotwait_does_around_its_start_function(void **state)
{
	timeline.result.modules.at[OPENMP_MODULE].kind = HW_MODULE_RUNTIME;
	uint32_t worker = spawn(MAIN, "main render@7 libc:pthread_create", "draw");
	work_in_kernel(worker, 2, "libc:start_thread omp:hw_begin_thread");
	work(worker, 8, "libc:start_thread draw");
	leave(worker);
	join_seen(worker, 10);
	weigh();
	assert_ms(own_ms("render", HW_RUNNING), 0);
	assert_ms(own_ms("[hotwait]", HW_RUNNING), 2);
}

static void a_nested_region_that_is_a_tail_call_is_its_openers(void **state)
{
	uint32_t teams[] = {new_object(NULL), new_object(NULL)};
	static const char *const stacks[] = {"main solve omp:fork",
					     "main omp:fork omp:invoke omp:fork"};
	for (size_t i = 0; i < HW_COUNT(teams); i++) {
		add_sync(MAIN, HW_SYNC_FORK, HW_LOCK_TEAM, teams[i], stacks[i]);
		add_sync(MAIN, HW_SYNC_ENTER, HW_LOCK_TEAM, teams[i], NULL);
		work(MAIN, 10, NULL);
	}
	for (size_t i = HW_COUNT(teams); i-- > 0;)
		add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, teams[i], NULL);
	weigh();
	ASK(regions, &hw_regions_view, 0, );
	assert_ms(OF_REGION(regions, "solve", COUNT_OF), 2);
}

static void a_nested_opener_outside_its_body_is_under_its_caller(void **state)
{
	uint32_t teams[] = {new_object(NULL), new_object(NULL)};
	static const char *const forks[] = {"main outer omp:fork",
					    "main outer omp:fork outer@2 inner omp:fork"};
	for (size_t i = 0; i < HW_COUNT(teams); i++) {
		add_sync(MAIN, HW_SYNC_FORK, HW_LOCK_TEAM, teams[i], forks[i]);
		add_sync(MAIN, HW_SYNC_ENTER, HW_LOCK_TEAM, teams[i], NULL);
	}
	work(MAIN, 3, "main outer omp:fork outer@2 inner omp:fork omp:invoke");
	for (size_t i = HW_COUNT(teams); i-- > 0;)
		add_sync(MAIN, HW_SYNC_JOIN, HW_LOCK_TEAM, teams[i], NULL);
	weigh();
	ASK(tree, &hw_tree_view, 0, );
	assert_ms(FIGURE(tree, "inner", WALL), 3); // It would be twice that, in two rows.
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(phases_have_their_imbalance_and_outliers),
		timeline_test(a_team_works_for_its_opener_and_idles_between_regions),
		timeline_test(a_task_at_a_barrier_is_work),
		timeline_test(joined_threads_are_a_region_of_the_call_that_joins_them),
		timeline_test(serial_time_outside_busy_threads_caps_the_gain),
		timeline_test(a_mostly_idle_pool_is_no_parallel_region),
		timeline_test(a_nested_opener_outside_its_body_is_under_its_caller),
		timeline_test(a_barrier_that_is_a_tail_call_is_its_openers),
		timeline_test(a_region_keeps_a_parent_that_was_inlined_without_trace),
		timeline_test(a_thread_that_outlasts_the_batches_is_in_none),
		timeline_test(threads_that_replace_each_other_wait_for_none),
		timeline_test(a_fortran_body_counts_as_its_procedure),
		timeline_test(to_start_a_thread_is_no_share_of_its_work),
		timeline_test(a_threads_tail_call_is_its_own_and_not_its_creators),
		timeline_test(nor_is_what_hotwait_does_around_its_start_function),
		timeline_test(a_nested_region_that_is_a_tail_call_is_its_openers),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
