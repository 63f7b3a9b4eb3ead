/** @file Who ended each wait, and that `wall` and `critical` both say so. */
#include "profile/weigh/critical_path.h"
#include "profile/weigh/idle_blame.h"
#include "timeline.h"

static const struct hw_wait *wait_at(uint32_t thread, double ms)
{
	const struct hw_wait *wait = hw_wait_at(timeline.profile, thread, ns_of(ms));
	assert_non_null(wait);
	return wait;
}

#define assert_edge(thread, at_ms, want_kind, want_waker, want_ms, want_evidence) \
	do {                                                                      \
		const struct hw_wait_edge *edge =                                 \
			hw_edge_of(timeline.profile, wait_at(thread, at_ms));     \
		assert_int_equal(edge->kind, want_kind);                          \
		assert_int_equal(edge->waker, want_waker);                        \
		assert_int_equal(edge->time, ns_of(want_ms));                     \
		assert_int_equal(edge->evidence, want_evidence);                  \
	} while (0)
#define assert_no_edge(thread, at_ms) assert_edge(thread, at_ms, HW_EDGE_NONE, HW_NONE, 0, 0)

static double on_path_ms(uint32_t thread)
{
	uint64_t ns = 0;
	hw_vec_each(step, &timeline.profile->critical_path)
		ns += step->thread == thread ? step->end - step->begin : 0;
	return (double)ns / 1e6;
}

enum { WORKER = 1, HOLDER };

/** The picture in wait_graph.h. */
static void join_mutex_and_sleep(void)
{
	uint32_t mutex = new_object("mutex");
	spawn(MAIN, "main", "worker");
	spawn(MAIN, "main", "holder");
	block(HOLDER, 20, HW_WAIT_SLEEP, "holder nap libc:usleep");
	work(HOLDER, 5, "holder");
	add_sync(HOLDER, HW_SYNC_RELEASE, HW_LOCK_MUTEX, mutex, "holder libc:pthread_mutex_unlock");
	leave(HOLDER);
	work(WORKER, 2, "worker");
	await(WORKER, 24, HW_LOCK_MUTEX, mutex, "worker libc:pthread_mutex_lock");
	work(WORKER, 10, "worker");
	leave(WORKER);
	work(MAIN, 4, "main");
	join(MAIN, WORKER, 33, "main libc:pthread_join");
	work(MAIN, 3, "main");
	weigh();
}

static void releases_and_exits_are_observed(void **state)
{
	join_mutex_and_sleep();
	assert_int_equal(timeline.profile->wait_graph.edges.count, 3);
	assert_edge(MAIN, 10, HW_EDGE_JOIN, WORKER, 36, HW_OBSERVED);
	assert_edge(WORKER, 10, HW_EDGE_LOCK, HOLDER, 25, HW_OBSERVED);
	assert_no_edge(HOLDER, 10);
	assert_int_equal(hw_edge_at(timeline.profile, wait_at(WORKER, 10), ns_of(25.5)).kind,
			 HW_EDGE_NONE);
}

static void the_blame_and_the_path_can_be_found_again(void **state)
{
	join_mutex_and_sleep();
	const struct hw_profile *profile = timeline.profile;
	const struct {
		double begin, end;
		uint32_t thread;
	} idle[] = {{4, 20, HOLDER}, {25, 26, WORKER}, {36, 37, MAIN}},
	  steps[] = {{0, 25, HOLDER}, {25, 36, WORKER}, {36, 40, MAIN}};
	for (int run = 0; run < 2; run++) {
		HW_AUTO_FREE hw_blames blames = {0};
		hw_blame_idle_time(profile, &blames);
		hw_cleanup(hw_path_position_deinit) struct hw_path_position position = {0};
		struct hw_critical_path path = hw_find_critical_path(profile, &position);
		assert_int_equal(blames.count, HW_COUNT(idle));
		assert_int_equal(path.steps.count, HW_COUNT(steps));
		for (size_t i = 0; i < HW_COUNT(idle); i++) {
			assert_int_equal(blames.at[i].begin, ns_of(idle[i].begin));
			assert_int_equal(blames.at[i].end, ns_of(idle[i].end));
			assert_int_equal(profile->waits.at[blames.at[i].wait].thread,
					 idle[i].thread);
			assert_int_equal(path.steps.at[i].begin, ns_of(steps[i].begin));
			assert_int_equal(path.steps.at[i].end, ns_of(steps[i].end));
			assert_int_equal(path.steps.at[i].thread, steps[i].thread);
		}
		assert_int_equal(path.behind_locks.count, 1);
		assert_int_equal(path.behind_locks.at[0].key, ns_of(24));
		assert_int_equal(profile->locks.waits.at[path.behind_locks.at[0].id].critical_ns,
				 ns_of(24));
		hw_vec_deinit(&path.steps);
		hw_vec_deinit(&path.behind_locks);
	}
}

/** As when a condition's mutex is released inside the wait on that condition. */
static void a_cycle_of_waits_is_left_through_the_youngest(void **state)
{
	uint32_t outer = new_object("outer"), inner = new_object("inner");
	spawn(MAIN, "main", "worker");
	await(MAIN, 14, HW_LOCK_MUTEX, outer, "main libc:pthread_mutex_lock");
	add_sync(MAIN, HW_SYNC_RELEASE, HW_LOCK_MUTEX, inner, "main")->time = ns_of(11);
	work(MAIN, 6, "main");
	work(WORKER, 10, "worker");
	await(WORKER, 2, HW_LOCK_MUTEX, inner, "worker libc:pthread_mutex_lock");
	work(WORKER, 1, "worker");
	add_sync(WORKER, HW_SYNC_RELEASE, HW_LOCK_MUTEX, outer, "worker");
	leave(WORKER);
	hw_vec_sort(&timeline.result.syncs, hw_by_leading_time);
	weigh();
	assert_edge(MAIN, 5, HW_EDGE_LOCK, WORKER, 13, HW_OBSERVED);
	assert_edge(WORKER, 10.5, HW_EDGE_LOCK, MAIN, 11, HW_OBSERVED);
	assert_float_equal(on_path_ms(WORKER), 13, 1e-6);
	assert_float_equal(on_path_ms(MAIN), 7, 1e-6);
}

static void a_lock_that_changes_hands_leads_to_each_holder(void **state)
{
	uint32_t mutex = new_object("mutex");
	for (uint32_t thread = 1; thread <= 2; thread++) {
		work(spawn(MAIN, "main", "holder"), 10 * thread, "holder");
		add_sync(thread, HW_SYNC_RELEASE, HW_LOCK_MUTEX, mutex, "holder");
	}
	await(MAIN, 21, HW_LOCK_MUTEX, mutex, "main libc:pthread_mutex_lock");
	work(MAIN, 1, "main");
	weigh();
	assert_edge(MAIN, 5, HW_EDGE_LOCK, 2, 20, HW_OBSERVED);
	struct hw_wait_edge first = hw_edge_at(timeline.profile, wait_at(MAIN, 5), ns_of(5));
	assert_int_equal(first.waker, 1);
	assert_int_equal(first.time, ns_of(10));
	assert_int_equal(hw_edge_at(timeline.profile, wait_at(MAIN, 5), ns_of(10)).waker, 2);
}

static void the_last_of_several_children_is_inferred(void **state)
{
	static const double lives_ms[] = {9, 15, 19};
	for (size_t i = 0; i < HW_COUNT(lives_ms); i++) {
		uint32_t child = launch(MAIN, "child");
		work(child, lives_ms[i], "main f");
		leave(child);
	}
	for (int i = 0; i < 2; i++) {
		block(MAIN, 9.5, HW_WAIT_CHILD, "main libc:wait4");
		work(MAIN, 0.5, NULL);
	}
	weigh();
	assert_edge(MAIN, 5, HW_EDGE_CHILD, 1, 9, HW_OBSERVED);
	assert_edge(MAIN, 15, HW_EDGE_CHILD, 3, 19, HW_INFERRED);
}

/** A producer reads for 20 ms and works for 5, while main is blocked in `stack`. */
static uint32_t wait_for_producer(const char *stack)
{
	uint32_t producer = spawn(MAIN, "main", "producer");
	block(producer, 20, HW_WAIT_PIPE, "producer fetch libc:read");
	work(producer, 5, "producer");
	leave(producer);
	block(MAIN, 25, HW_WAIT_FUTEX, stack);
	work(MAIN, 5, "main");
	weigh();
	return producer;
}

static void the_waker_of_a_bare_futex_is_inferred(void **state)
{
	uint32_t producer = wait_for_producer("main take libc:syscall");
	assert_edge(MAIN, 5, HW_EDGE_RAN_NEAREST, producer, 25, HW_INFERRED);
	assert_ms(own_ms("fetch", WALL), 20);
	assert_ms(on_path_ms(producer), 25);
}

/** With rules of their own, `wall` would blame the producer while the path stayed on main. */
static void a_wait_of_unknown_kind_leads_nowhere_in_both(void **state)
{
	uint32_t producer = wait_for_producer(NULL);
	assert_no_edge(MAIN, 5);
	assert_ms(own_ms("fetch", WALL), 0);
	assert_ms(own_ms("[short waits]", WALL), 20);
	assert_ms(on_path_ms(producer), 0);
}

/**
 * Main seems to stop waiting at 19.5 ms, and runs at 21. A ticker last ran at 5 ms, and a producer
 * runs from 20 ms. `wall` and `critical` must not take one each.
 */
static void a_waker_that_ran_just_after_the_estimated_end_counts_in_both(void **state)
{
	uint32_t ticker = spawn(MAIN, "main", "ticker"), producer = spawn(MAIN, "main", "producer");
	work(ticker, 5, "ticker");
	leave(ticker);
	block(producer, 20, HW_WAIT_PIPE, "producer fetch libc:read");
	work(producer, 1, "producer");
	leave(producer);
	take_reading(MAIN, 0, 0);
	block(MAIN, 21, HW_WAIT_FUTEX, "main take libc:syscall");
	work(MAIN, 5, "main");
	take_reading(MAIN, 5, 1.5);
	weigh();
	assert_int_equal(wait_at(MAIN, 5)->end, ns_of(19.5));
	assert_edge(MAIN, 5, HW_EDGE_RAN_NEAREST, producer, 21, HW_INFERRED);
	assert_ms(own_ms("fetch", WALL), 14.5);
	assert_ms(on_path_ms(producer), 21);
	assert_ms(on_path_ms(ticker), 0);
}

static void a_message_is_inferred_for_the_thread_that_then_joins(void **state)
{
	uint32_t helper = spawn(MAIN, "main", "helper");
	block(helper, 10, HW_WAIT_POLL, "helper libc:epoll_wait");
	work(helper, 1, "helper");
	block(helper, 29.5, HW_WAIT_POLL, "helper libc:epoll_wait");
	work(helper, 9.5, "helper");
	leave(helper);
	work(MAIN, 40, "main");
	join(MAIN, helper, 10, "main libc:pthread_join");
	work(MAIN, 5, "main");
	weigh();
	assert_no_edge(helper, 5);
	assert_edge(helper, 20, HW_EDGE_MESSAGE, MAIN, 40, HW_INFERRED_FOR_WAKER);
	assert_true(hw_edge_holds(hw_edge_of(timeline.profile, wait_at(helper, 20)), MAIN));
	assert_false(hw_edge_holds(hw_edge_of(timeline.profile, wait_at(helper, 20)), HW_NONE));
}

static void a_flag_is_inferred_only_in_the_last_sleep(void **state)
{
	uint32_t helper = spawn(MAIN, "main", "helper");
	for (int i = 0; i < 5; i++) {
		block(helper, 10, HW_WAIT_SLEEP, "helper libc:usleep");
		work(helper, 0.1, NULL);
	}
	leave(helper);
	work(MAIN, 45, "main");
	join(MAIN, helper, 5.5, "main libc:pthread_join");
	work(MAIN, 5, "main");
	weigh();
	assert_no_edge(helper, 35);
	assert_edge(helper, 45, HW_EDGE_FLAG, MAIN, 45, HW_INFERRED_FOR_WAKER);
	assert_int_equal(hw_awaited_since(timeline.profile, wait_at(helper, 45)), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(releases_and_exits_are_observed),
		timeline_test(the_blame_and_the_path_can_be_found_again),
		timeline_test(a_cycle_of_waits_is_left_through_the_youngest),
		timeline_test(a_lock_that_changes_hands_leads_to_each_holder),
		timeline_test(the_last_of_several_children_is_inferred),
		timeline_test(the_waker_of_a_bare_futex_is_inferred),
		timeline_test(a_wait_of_unknown_kind_leads_nowhere_in_both),
		timeline_test(a_waker_that_ran_just_after_the_estimated_end_counts_in_both),
		timeline_test(a_message_is_inferred_for_the_thread_that_then_joins),
		timeline_test(a_flag_is_inferred_only_in_the_last_sleep),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
