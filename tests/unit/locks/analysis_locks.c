/** @file Who waited for whom, exactly: holders, wakers, idle time and the critical path. */
#include "views.h"

#define OF_LOCK(answer, name, column) sum_where(&(answer), HW_COLUMN_LOCK, name, HW_COLUMN_##column)
#define OF_HOLDER(answer, name, column) \
	sum_where(&(answer), HW_COLUMN_HOLDER, name, HW_COLUMN_##column)
#define BY(key) (1U << HW_BY_##key)

static void release(uint32_t thread, enum hw_lock_kind kind, uint32_t object, const char *stack)
{
	add_sync(thread, HW_SYNC_RELEASE, kind, object, stack);
}

static void a_wait_is_shared_among_the_holders_during_it(void **state)
{
	uint32_t db = new_object("db"), first = spawn(MAIN, "main", "first"),
		 second = spawn(MAIN, "main", "second");
	await(MAIN, 31, HW_LOCK_MUTEX, db, "main query libc:pthread_mutex_lock");
	work(MAIN, 4, "main query");
	block(first, 10, HW_WAIT_SLEEP, "first compact libc:usleep");
	release(first, HW_LOCK_MUTEX, db,
		"first compact my_mutex_unlock libc:pthread_mutex_unlock");
	leave(first);
	block(second, 10, HW_WAIT_SLEEP, "second idle libc:usleep");
	block(second, 20, HW_WAIT_FILE, "second flush libc:write");
	release(second, HW_LOCK_MUTEX, db, "second flush libc:pthread_mutex_unlock");
	leave(second);
	weigh();
	ASK(holders, &hw_locks_view, BY(HOLDER), );
	assert_ms(OF_HOLDER(holders, "compact", WAITED), 10);
	assert_ms(OF_HOLDER(holders, "flush", WAITED), 21);
	assert_ms(OF_HOLDER(holders, NULL, LOCK_WAITS), 1);
	assert_ms(OF_HOLDER(holders, NULL, LOCK_CRITICAL), 31);
	// Idle time goes to the holder of the moment, and then to the waiter as it wakes.
	assert_ms(own_ms("compact", WALL), 10);
	assert_ms(own_ms("idle", WALL), 0);
	assert_ms(own_ms("flush", WALL), 20);
	assert_ms(own_ms("query", WALL), 5);
	ASK(cut, &hw_locks_view, BY(HOLDER), .by_time = true, .time = {5 * HW_MS, 12 * HW_MS});
	assert_ms(OF_HOLDER(cut, "compact", WAITED), 5);
	assert_ms(OF_HOLDER(cut, "flush", WAITED), 2);
}

static void of_equal_waiters_the_top_one_does_not_depend_on_who_came_first(void **state)
{
	uint32_t gate = new_object("gate"), one = spawn(MAIN, "main", "one"),
		 two = spawn(MAIN, "main", "two");
	await(one, 10, HW_LOCK_MUTEX, gate, "one libc:pthread_mutex_lock");
	work(two, 1, "two");
	await(two, 10, HW_LOCK_MUTEX, gate, "two libc:pthread_mutex_lock");
	weigh();
	ASK(locks, &hw_locks_view, 0, );
	assert_string_equal(TEXT_AT(locks, 0, TOP_WAITER), "one"); // The first to be named.
}

static void each_signal_wakes_one_waiter(void **state)
{
	uint32_t jobs = new_object("jobs");
	uint32_t early = spawn(MAIN, "main", "early"), late = spawn(MAIN, "main", "late");
	await(early, 12, HW_LOCK_CONDITION, jobs, "early libc:pthread_cond_wait");
	await(late, 13, HW_LOCK_CONDITION, jobs, "late libc:pthread_cond_wait");
	work(MAIN, 10, "main");
	release(MAIN, HW_LOCK_CONDITION, jobs, "main one libc:pthread_cond_signal");
	work(MAIN, 1, "main");
	release(MAIN, HW_LOCK_CONDITION, jobs, "main two libc:pthread_cond_signal");
	work(MAIN, 2, "main");
	weigh();
	ASK(holders, &hw_locks_view, BY(HOLDER), );
	assert_ms(OF_HOLDER(holders, "one", WAITED), 12);
	assert_ms(OF_HOLDER(holders, "two", WAITED), 13);
	assert_ms(OF_LOCK(holders, "jobs", IDLE), 2);
}

static void a_post_that_another_thread_takes_wakes_no_one(void **state)
{
	uint32_t jobs = new_object("jobs"), worker = spawn(MAIN, "main", "worker");
	await(worker, 31, HW_LOCK_SEMAPHORE, jobs, "worker libc:sem_wait");
	work(MAIN, 10, "main");
	release(MAIN, HW_LOCK_SEMAPHORE, jobs, "main stolen libc:sem_post");
	work(MAIN, 20, "main");
	release(MAIN, HW_LOCK_SEMAPHORE, jobs, "main heard libc:sem_post");
	work(MAIN, 2, "main");
	weigh();
	ASK(holders, &hw_locks_view, BY(HOLDER), );
	assert_ms(OF_HOLDER(holders, "heard", WAITED), 31);
}

static void taking_the_mutex_back_is_contention(void **state)
{
	uint32_t ready = new_object("ready"), guard = new_object("guard"),
		 other = spawn(MAIN, "main", "other");
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_CONDITION, ready, "main libc:pthread_cond_wait")
		->other = guard;
	block(MAIN, 10, HW_WAIT_FUTEX, NULL);
	work(MAIN, 0.5, NULL);
	block(MAIN, 19.5, HW_WAIT_FUTEX, NULL);
	add_sync(MAIN, HW_SYNC_WAITED, HW_LOCK_CONDITION, ready, NULL);
	work(MAIN, 1, "main");
	work(other, 10, "other");
	release(other, HW_LOCK_CONDITION, ready, "other libc:pthread_cond_signal");
	work(other, 20, "other dawdle");
	release(other, HW_LOCK_MUTEX, guard, "other dawdle libc:pthread_mutex_unlock");
	leave(other);
	weigh();
	ASK(locks, &hw_locks_view, 0, );
	assert_string_equal(TEXT_AT(locks, 0, TOP_HOLDER), "dawdle");
	assert_ms(OF_LOCK(locks, "guard", WAITED), 19.5);
	assert_ms(OF_LOCK(locks, "ready", WAITED), 10.5);
}

static void polling_is_not_work(void **state)
{
	uint32_t spin = new_object("spin"), other = spawn(MAIN, "main", "other");
	work(MAIN, 10, "main f");
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_SPINLOCK, spin, "main want libc:pthread_spin_lock");
	work(MAIN, 15, "main want libc:pthread_spin_lock");
	queue(MAIN, 5);
	add_sync(MAIN, HW_SYNC_WAITED, HW_LOCK_SPINLOCK, spin, NULL);
	work(MAIN, 10, "main f");
	work(other, 30, "other keep");
	release(other, HW_LOCK_SPINLOCK, spin, "other keep libc:pthread_spin_unlock");
	leave(other);
	weigh();
	assert_ms(own_ms("want", HW_SPINNING), 15);
	assert_ms(own_ms("want", HW_READY), 5);
	assert_ms(own_ms("want", WALL), 0);
	assert_ms(own_ms("f", HW_RUNNING), 20);
	assert_ms(own_ms("keep", WALL), 25);
}

static void a_cancelled_wait_ends_where_its_thread_runs_on(void **state)
{
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_CONDITION, new_object("never"),
		 "main libc:pthread_cond_wait");
	block(MAIN, 10, HW_WAIT_FUTEX, NULL);
	work(MAIN, 30, "main clean_up");
	weigh();
	ASK(locks, &hw_locks_view, 0, );
	assert_ms(OF_LOCK(locks, "never", WAITED), 10);
}

static void a_name_ends_with_its_lock(void **state)
{
	uint32_t heap = new_object(NULL), name = hw_result_add_text(&timeline.result, "the ledger");
	add_sync(MAIN, HW_SYNC_NAME, HW_LOCK_USER, heap, "main")->text = name;
	add_sync(MAIN, HW_SYNC_INIT, HW_LOCK_MUTEX, heap, "main open@5 libc:pthread_mutex_init");
	await(MAIN, 3, HW_LOCK_MUTEX, heap, "main libc:pthread_mutex_lock");
	add_sync(MAIN, HW_SYNC_DESTROY, HW_LOCK_MUTEX, heap, NULL);
	add_sync(MAIN, HW_SYNC_INIT, HW_LOCK_MUTEX, heap, "main reopen@9 libc:pthread_mutex_init");
	await(MAIN, 4, HW_LOCK_MUTEX, heap, "main libc:pthread_mutex_lock");
	weigh();
	ASK(locks, &hw_locks_view, 0, );
	assert_int_equal(locks.table.rows.count, 2);
	assert_ms(OF_LOCK(locks, "the ledger", WAITED), 3);
	assert_ms(OF_LOCK(locks, "mutex in reopen (app.c:9)", WAITED), 4);
}

static void the_path_follows_wakers_and_leaves_the_background(void **state)
{
	uint32_t done = new_object("done"), busy = spawn(MAIN, "main", "busy");
	work(busy, 50, "busy");
	work(MAIN, 10, "main before");
	uint32_t helper = spawn(MAIN, "main", "helper");
	work(MAIN, 5, "main meanwhile");
	await(MAIN, 17, HW_LOCK_SEMAPHORE, done, "main collect libc:sem_wait");
	work(MAIN, 18, "main after");
	work(helper, 20, "helper long_job");
	release(helper, HW_LOCK_SEMAPHORE, done, "helper libc:sem_post");
	work(helper, 10, "helper tidy");
	leave(helper);
	weigh();
	ASK(path, &hw_critical_path_view, 0, );
	assert_ms(FIGURE(path, "before", CRITICAL_SELF), 10);
	assert_ms(FIGURE(path, "long_job", CRITICAL_SELF), 20);
	assert_ms(FIGURE(path, "collect", CRITICAL_SELF), 2);
	assert_ms(FIGURE(path, "after", CRITICAL_SELF), 18);
	assert_ms(FIGURE(path, NULL, CRITICAL_SELF), 50);
	assert_int_equal(path.table.warnings.count, 0);
}

static void an_inferred_link_holds_only_for_its_wait(void **state)
{
	work(spawn(MAIN, "main", "busy"), 40, "busy");
	work(MAIN, 20, "main before");
	block(MAIN, 10, HW_WAIT_FUTEX, "main libc:__lll_lock_wait_private");
	work(MAIN, 10, "main after");
	weigh();
	ASK(path, &hw_critical_path_view, 0, );
	assert_ms(FIGURE(path, "before", CRITICAL_SELF), 20);
	assert_ms(FIGURE(path, "busy", CRITICAL_SELF), 10);
	assert_non_null(strstr(path.table.warnings.at[0], "10 ms of the path (25%)"));
}

/** Main works for 40 ms and joins a helper, whose wait for a descriptor lasts that long. */
static double mains_critical_ms(double poll_ms)
{
	uint32_t helper = spawn(MAIN, "main", "helper");
	block(helper, poll_ms, HW_WAIT_POLL, "helper libc:epoll_wait");
	work(helper, 10, "helper tidy");
	leave(helper);
	work(MAIN, 40, "main job");
	join(MAIN, helper, poll_ms + 10 - 40, "main libc:pthread_join");
	work(MAIN, 5, "main after");
	weigh();
	ASK(functions, &hw_functions_view, 0, );
	return FIGURE(functions, "job", CRITICAL);
}

static void a_helper_that_is_told_to_end_did_not_hold_the_run_up(void **state)
{
	assert_ms(mains_critical_ms(39), 39);
}

static void a_helper_that_waits_on_for_its_input_did(void **state)
{
	assert_ms(mains_critical_ms(60), 0);
}

/** Main works for 45 ms, and joins a helper that sleeps for 10 ms at a time. */
static double critical_ms_beside_sleeps(int sleeps)
{
	work(MAIN, 1, "main before");
	uint32_t helper = spawn(MAIN, "main", "helper");
	for (int i = 0; i < sleeps; i++) {
		block(helper, 10, HW_WAIT_SLEEP, "helper libc:usleep");
		work(helper, 0.1, NULL);
	}
	leave(helper);
	work(MAIN, 45, "main job");
	join(MAIN, helper, 10.1 * sleeps - 45, "main libc:pthread_join");
	work(MAIN, 5, "main after");
	weigh();
	ASK(functions, &hw_functions_view, 0, );
	return FIGURE(functions, "job", CRITICAL);
}

static void a_helper_that_ends_at_its_next_look_did_not_hold_the_run_up(void **state)
{
	assert_ms(critical_ms_beside_sleeps(5), 45);
}

static void a_helper_that_sleeps_on_did(void **state)
{
	assert_ms(critical_ms_beside_sleeps(7), 0);
}

static void a_join_can_close_a_deadlock(void **state)
{
	uint32_t lock = new_object("lock"), other = spawn(MAIN, "main", "other");
	add_event(MAIN, HW_EVENT_JOIN_BEGIN, NULL, other);
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_JOIN, HW_NONE, "main libc:pthread_join");
	add_sync(MAIN, HW_SYNC_HOLDS, HW_LOCK_JOIN, lock, "main");
	block(MAIN, 100, HW_WAIT_FUTEX, NULL);
	work(other, 10, "other");
	add_sync(other, HW_SYNC_WAIT, HW_LOCK_MUTEX, lock, "other libc:pthread_mutex_lock");
	block(other, 90, HW_WAIT_FUTEX, NULL);
	const struct hw_locks *locks = &weigh()->locks;
	assert_int_equal(locks->deadlocks.count, 1);
	assert_int_equal(locks->deadlocks.at[0].waits.count, 2);
	assert_ms((double)locks->deadlocks.at[0].since / 1e6, 10);
	assert_ms(own_ms(NULL, WALL), 100);
}

static void waiting_for_a_holder_that_runs_is_no_deadlock(void **state)
{
	uint32_t other = spawn(MAIN, "main", "other");
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_MUTEX, new_object("lock"),
		 "main libc:pthread_mutex_lock")
		->owner = other;
	block(MAIN, 100, HW_WAIT_FUTEX, NULL);
	block(other, 100, HW_WAIT_SOCKET, "other serve libc:recv");
	assert_int_equal(weigh()->locks.deadlocks.count, 0);
	assert_ms(own_ms("serve", WALL), 100);
}

/** `scan` reads for 30 ms, and meanwhile `peek` comes and goes. */
static void add_readers(uint32_t table, bool last_seems_early)
{
	uint32_t slow = spawn(MAIN, "main", "slow"), quick = spawn(MAIN, "main", "quick");
	block(slow, 30, HW_WAIT_FILE, "slow scan libc:read");
	add_sync(slow, HW_SYNC_RELEASE, HW_LOCK_RWLOCK, table,
		 "slow scan libc:pthread_rwlock_unlock")
		->count = last_seems_early;
	leave(slow);
	for (int i = 0; i < 2; i++) {
		block(quick, 12, HW_WAIT_SLEEP, "quick libc:usleep");
		add_sync(quick, HW_SYNC_RELEASE, HW_LOCK_RWLOCK, table,
			 "quick peek libc:pthread_rwlock_unlock")
			->count = 1;
	}
	leave(quick);
}

static void a_writer_waits_for_the_last_reader(void **state)
{
	uint32_t table = new_object("table");
	add_readers(table, false);
	await(MAIN, 31, HW_LOCK_RWLOCK, table, "main update libc:pthread_rwlock_wrlock");
	weigh();
	ASK(holders, &hw_locks_view, BY(HOLDER), );
	assert_ms(OF_HOLDER(holders, "scan", WAITED), 31);
	assert_ms(own_ms("scan", WALL), 30);
}

static void the_last_reader_may_not_know_that_it_is(void **state)
{
	uint32_t table = new_object("table");
	add_readers(table, true);
	await(MAIN, 31, HW_LOCK_RWLOCK, table, "main update libc:pthread_rwlock_wrlock");
	release(MAIN, HW_LOCK_RWLOCK, table, "main update libc:pthread_rwlock_unlock");
	weigh();
	ASK(holders, &hw_locks_view, BY(HOLDER), );
	assert_ms(OF_HOLDER(holders, "scan", WAITED), 31);
}

static void a_std_barrier_is_named_by_its_use(void **state)
{
	static const char *const tables[] = {
		"std::__detail::__waiter_pool_base::_S_for::__w[14]",
		"std::__detail::__waitable_state::_S_state_for::__w[6]",
		"std::__1::__contention_table_global+0xf84",
	};
	for (size_t i = 0; i < HW_COUNT(tables); i++)
		await(MAIN, 10, HW_LOCK_FUTEX, new_object(tables[i]),
		      "main step@7 libc:barrier_arrive libc:syscall");
	weigh();
	ASK(locks, &hw_locks_view, 0, );
	assert_int_equal(locks.table.rows.count, 1);
	assert_string_equal(TEXT_AT(locks, 0, LOCK), "barrier in step (app.c:7)");
}

static void the_path_says_what_paused_threads_hide(void **state)
{
	hw_result_set_number(&timeline.result, HW_FACT_PAUSES_BY_THREAD, 1);
	work(spawn(MAIN, "main", "busy"), 30, "busy");
	work(MAIN, 10, "main shown");
	hw_vec_push(&timeline.result.notes,
		    (struct hw_note_row){.time = ns_of(10), .thread = MAIN, .kind = HW_NOTE_PAUSE});
	work(MAIN, 30, "main hidden");
	leave(1);
	weigh();
	ASK(path, &hw_critical_path_view, 0, );
	assert_ms(FIGURE(path, NULL, CRITICAL_SELF), 10);
	assert_non_null(strstr(path.table.warnings.at[0], "Another 20 ms of the path"));
}

static void a_wait_that_timed_out_is_not_a_later_holders_doing(void **state)
{
	uint32_t table = new_object("table"), other = spawn(MAIN, "main", "other");
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_RWLOCK, table, "main libc:pthread_rwlock_timedwrlock");
	block(MAIN, 20, HW_WAIT_FUTEX, NULL);
	add_sync(MAIN, HW_SYNC_GAVE_UP, HW_LOCK_RWLOCK, table, NULL);
	work(MAIN, 80, "main");
	await(MAIN, 11, HW_LOCK_RWLOCK, table, "main libc:pthread_rwlock_rdlock");
	work(other, 110, "other");
	release(other, HW_LOCK_RWLOCK, table, "other later libc:pthread_rwlock_unlock");
	weigh();
	ASK(holders, &hw_locks_view, BY(HOLDER), );
	assert_ms(OF_HOLDER(holders, "later", WAITED), 11);
	assert_ms(OF_HOLDER(holders, NULL, WAITED), 31);
}

static void the_path_leaves_a_thread_that_spins_for_its_turn(void **state)
{
	uint32_t other = spawn(MAIN, "main", "other");
	work(other, 20, "other first");
	leave(other);
	add_sync(MAIN, HW_SYNC_WAIT, HW_LOCK_OMP_TASKS, HW_NONE, "main omp:GOMP_ordered_start");
	work(MAIN, 20, "main omp:GOMP_ordered_start");
	add_sync(MAIN, HW_SYNC_WAITED, HW_LOCK_OMP_TASKS, HW_NONE, NULL);
	work(MAIN, 10, "main second");
	weigh();
	ASK(path, &hw_critical_path_view, 0, );
	assert_ms(FIGURE(path, "first", CRITICAL_SELF), 20);
	assert_ms(FIGURE(path, "second", CRITICAL_SELF), 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_wait_is_shared_among_the_holders_during_it),
		timeline_test(of_equal_waiters_the_top_one_does_not_depend_on_who_came_first),
		timeline_test(each_signal_wakes_one_waiter),
		timeline_test(a_post_that_another_thread_takes_wakes_no_one),
		timeline_test(taking_the_mutex_back_is_contention),
		timeline_test(polling_is_not_work),
		timeline_test(a_cancelled_wait_ends_where_its_thread_runs_on),
		timeline_test(a_name_ends_with_its_lock),
		timeline_test(the_path_follows_wakers_and_leaves_the_background),
		timeline_test(an_inferred_link_holds_only_for_its_wait),
		timeline_test(a_helper_that_is_told_to_end_did_not_hold_the_run_up),
		timeline_test(a_helper_that_waits_on_for_its_input_did),
		timeline_test(a_helper_that_ends_at_its_next_look_did_not_hold_the_run_up),
		timeline_test(a_helper_that_sleeps_on_did),
		timeline_test(a_join_can_close_a_deadlock),
		timeline_test(waiting_for_a_holder_that_runs_is_no_deadlock),
		timeline_test(a_writer_waits_for_the_last_reader),
		timeline_test(the_last_reader_may_not_know_that_it_is),
		timeline_test(a_std_barrier_is_named_by_its_use),
		timeline_test(the_path_says_what_paused_threads_hide),
		timeline_test(a_wait_that_timed_out_is_not_a_later_holders_doing),
		timeline_test(the_path_leaves_a_thread_that_spins_for_its_turn),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
