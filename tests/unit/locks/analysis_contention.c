/** @file Which waits are contention, whatever the threads sleep on, and who is blamed for them. */
#include "views.h"

#define OF_LOCK(answer, name, column) sum_where(&(answer), HW_COLUMN_LOCK, name, HW_COLUMN_##column)
#define OF_HOLDER(answer, name, column) \
	sum_where(&(answer), HW_COLUMN_HOLDER, name, HW_COLUMN_##column)

static void wake(uint32_t thread, enum hw_lock_kind kind, uint32_t object, const char *stack)
{
	add_sync(thread, HW_SYNC_RELEASE, kind, object, stack);
}

static double contended_ms(void)
{
	ASK(locks, &hw_locks_view, 0, );
	double ms = 0;
	for (size_t row = 0; row < locks.table.rows.count; row++)
		if (figure_at(&locks, row, HW_COLUMN_IDLE) == 0)
			ms += figure_at(&locks, row, HW_COLUMN_WAITED);
	return ms;
}

static void a_queue_of_parked_threads_waits_for_each_holder_in_turn(void **state)
{
	static const char asks[] =
		"reader query@4 Mutex::Lock Mutex::Block Waiter::Wait libc:syscall";
	uint32_t first = spawn(MAIN, "main", "reader"), second = spawn(MAIN, "main", "reader");
	uint32_t first_bed = new_object(NULL), second_bed = new_object(NULL);
	work(MAIN, 20, "main compact");
	wake(MAIN, HW_LOCK_FUTEX, first_bed,
	     "main compact Mutex::Unlock Waiter::Poke libc:syscall");
	await(first, 20, HW_LOCK_FUTEX, first_bed, asks);
	work(first, 2, "reader query@5");
	wake(first, HW_LOCK_FUTEX, second_bed,
	     "reader query@6 Mutex::Unlock Waiter::Poke libc:syscall");
	await(second, 22, HW_LOCK_FUTEX, second_bed, asks);
	// On the same word, it then waits for work.
	await(second, 7, HW_LOCK_FUTEX, second_bed,
	      "reader next Mutex::LockWhen Mutex::LockSlow Waiter::Wait libc:syscall");
	weigh();
	ASK(locks, &hw_locks_view, 0, );
	assert_ms(OF_LOCK(locks, "lock in query (app.c:4)", WAITED), 42);
	assert_ms(OF_LOCK(locks, "futex in next (app.c:1)", WAITED), 7);
	assert_ms(contended_ms(), 42);
	ASK(holders, &hw_locks_view, 1U << HW_BY_HOLDER, );
	assert_ms(OF_HOLDER(holders, "compact", WAITED), 40);
	assert_ms(OF_HOLDER(holders, "query", WAITED), 2);
}

static void a_long_wait_is_shared_among_runs_of_holders(void **state)
{
	static const char *const holds[] = {"load", "load", "load", "save", "load", "save", "save"};
	uint32_t waiter = spawn(MAIN, "main", "reader"), lock = new_object("table");
	for (size_t i = 0; i < HW_COUNT(holds); i++) {
		HW_AUTO_FREE char *stack = hw_format("main %s libc:unlock", holds[i]);
		work(MAIN, (double)i + 1, "main");
		wake(MAIN, HW_LOCK_MUTEX, lock, stack);
	}
	work(waiter, 2, "reader");
	await(waiter, 19, HW_LOCK_MUTEX, lock, "reader query libc:lock"); // Until the sixth ends.
	weigh();
	ASK(holders, &hw_locks_view, 1U << HW_BY_HOLDER, );
	assert_ms(OF_HOLDER(holders, "load", WAITED), 1 + 3 + 5);
	assert_ms(OF_HOLDER(holders, "save", WAITED), 4 + 6);
	assert_ms(OF_HOLDER(holders, "load", MAX_WAITED), 5);
}

static void yield(double ms, const char *stack)
{
	struct hw_sync_row *row = add_sync(MAIN, HW_SYNC_YIELDS, HW_LOCK_MUTEX, HW_NONE, stack);
	row->ns = ns_of(ms);
	row->count = 32;
	work(MAIN, ms, stack);
}

static void yielding_inside_a_locks_call_is_waiting_for_it(void **state)
{
	static const char polls[] = "main update@4 mutex::lock backoff libc:sched_yield";
	yield(3, polls);
	await(MAIN, 10, HW_LOCK_FUTEX, new_object(NULL),
	      "main update@4 mutex::lock wait_on_address libc:syscall");
	work(MAIN, 5, "main update@5");
	yield(4, polls);
	work(MAIN, 5, "main update@5");
	yield(6, "main look_for_work libc:sched_yield");
	weigh();
	ASK(locks, &hw_locks_view, 0, );
	assert_ms(OF_LOCK(locks, "lock in update (app.c:4)", WAITED), 17);
	assert_ms(OF_LOCK(locks, NULL, LOCK_WAITS), 2);
}

/** Two threads wake each other four times. Each waits for 10 ms, after 2 ms beside the other. */
struct story {
	enum hw_lock_kind kind;
	const char *waits, *before, *wakes, *after;
	bool shares_object;
};

static void tell(struct story story)
{
	uint32_t threads[] = {spawn(MAIN, "main", "run"), spawn(MAIN, "main", "run")};
	uint32_t objects[] = {new_object(NULL), new_object(NULL)};
	for (int round = 0; round < 4; round++) {
		uint32_t waiter = threads[round % 2], waker = threads[1 - round % 2],
			 object = objects[story.shares_object ? 0 : round % 2];
		await(waiter, 10, story.kind, object, story.waits);
		work(waiter, 2, story.before);
		work(waker, 10, story.before);
		wake(waker, story.kind, object, story.wakes);
		work(waker, 2, story.after);
	}
	weigh();
}

static void threads_that_run_some_code_in_turn_contend(void **state)
{
	tell((struct story){HW_LOCK_FUTEX, "run update@3 f libc:syscall", "run update@4",
			    "run update@5 g libc:syscall", "run@9", false});
	ASK(locks, &hw_locks_view, 0, );
	assert_ms(contended_ms(), 40);
	assert_string_equal(TEXT_AT(locks, 0, LOCK), "lock in update (app.c:3)");
	assert_string_equal(TEXT_AT(locks, 0, TOP_HOLDER), "update");
}

static void so_do_those_at_a_condition_that_they_share(void **state)
{
	tell((struct story){HW_LOCK_CONDITION, "run@3 get libc:wait", "run@4 use",
			    "run@5 put libc:signal", "run@9", true});
	assert_ms(contended_ms(), 40);
}

static void workers_that_go_on_side_by_side_do_not(void **state)
{
	tell((struct story){HW_LOCK_CONDITION, "run@3 get libc:wait", "run@4 use",
			    "run@5 put libc:signal", "run@4 use", true});
	assert_ms(contended_ms(), 0);
}

/** As in `sort`, where the queue runs dry mostly during one of the two kinds of merge. */
static void nor_do_those_that_go_on_with_a_rarer_part_of_the_work(void **state)
{
	uint32_t threads[] = {spawn(MAIN, "main", "run"), spawn(MAIN, "main", "run")};
	uint32_t jobs = new_object(NULL);
	for (int round = 0; round < 4; round++) {
		uint32_t waiter = threads[round % 2], waker = threads[1 - round % 2];
		await(waiter, 10, HW_LOCK_CONDITION, jobs, "run@3 get libc:wait");
		work(waiter, 2, "run@4 merge");
		work(waker, 8, "run@5 write");
		work(waker, 2, "run@4 merge");
		wake(waker, HW_LOCK_CONDITION, jobs, "run@6 put libc:signal");
		work(waker, 2, "run@4 merge");
	}
	weigh();
	assert_ms(contended_ms(), 0);
}

static void nor_do_those_whose_tasks_hand_out_tasks(void **state)
{
	tell((struct story){HW_LOCK_CONDITION, "run@3 get libc:wait", "run@4 task@1",
			    "run@4 task@2 put libc:signal", "run@9", true});
	assert_ms(contended_ms(), 0);
}

static void nor_do_those_that_only_requeue_one_job(void **state)
{
	tell((struct story){HW_LOCK_CONDITION, "run@3 get libc:wait", "run@4 use",
			    "run@5 put libc:signal", NULL, true});
	assert_ms(contended_ms(), 0);
}

static void nor_do_those_that_meet(void **state)
{
	tell((struct story){HW_LOCK_CONDITION, "run@3 meet@7 libc:wait", "run@2",
			    "run@3 meet@5 libc:signal", "run@9", true});
	assert_ms(contended_ms(), 0);
}

static void a_semaphore_for_each_process_can_be_one_lock(void **state)
{
	tell((struct story){
		HW_LOCK_SEMAPHORE, "run insert LWLockAcquire PGSemaphoreLock libc:sem_wait", NULL,
		"run flush LWLockRelease PGSemaphoreUnlock libc:sem_post", NULL, false});
	ASK(locks, &hw_locks_view, 0, );
	assert_ms(contended_ms(), 40);
	assert_string_equal(TEXT_AT(locks, 0, LOCK), "lock in insert (app.c:1)");
	assert_string_equal(TEXT_AT(locks, 0, TOP_HOLDER), "flush");
}

static void a_java_monitor_is_called_that(void **state)
{
	tell((struct story){HW_LOCK_CONDITION,
			    "run ObjectMonitor::enter os::PlatformEvent::park libc:wait", NULL,
			    "run ObjectMonitor::ExitEpilog libc:signal", NULL, false});
	ASK(locks, &hw_locks_view, 0, );
	assert_ms(OF_LOCK(locks, "a Java monitor", WAITED), 40);
	assert_ms(contended_ms(), 40);
}

/** The stages run the same code, and take what calls itself a lock, as Python's queues do. */
static void work_that_flows_one_way_is_no_contention(void **state)
{
	uint32_t stages[5], beds[5];
	for (int i = 0; i < 5; i++) {
		stages[i] = spawn(MAIN, "main", "stage");
		beds[i] = new_object(NULL);
	}
	for (int i = 0; i < 5; i++) {
		await(stages[i], 10 * i, HW_LOCK_SEMAPHORE, beds[i],
		      "stage@1 acquire_lock libc:sem_wait");
		work(stages[i], 10, "stage@2");
		wake(stages[i], HW_LOCK_SEMAPHORE, i < 4 ? beds[i + 1] : new_object(NULL),
		     "stage@3 release_lock libc:sem_post");
	}
	weigh();
	assert_ms(contended_ms(), 0);
}

static void a_guard_is_held_by_its_initializer(void **state)
{
	uint32_t guard = new_object("guard"), flag = new_object("flag"),
		 other = spawn(MAIN, "main", "other");
	work(other, 10, "other need@2 build_table fill");
	wake(other, HW_LOCK_FUTEX, guard, "other need@2 libc:syscall");
	await(MAIN, 10, HW_LOCK_FUTEX, guard, "main need@2 libc:__cxa_guard_acquire libc:syscall");
	work(other, 5, "other need@7 libc:pthread_once need::{lambda#1} load");
	block(MAIN, 5, HW_WAIT_FUTEX, "main need@7 libc:pthread_once")->object = flag;
	work(MAIN, 1, "main");
	weigh();
	ASK(holders, &hw_locks_view, 1U << HW_BY_HOLDER, );
	assert_ms(OF_HOLDER(holders, "build_table", WAITED), 10);
	assert_ms(OF_HOLDER(holders, "load", WAITED), 5);
	assert_ms(contended_ms(), 15);
}

static void all_arenas_are_mallocs_lock(void **state)
{
	uint32_t arenas[] = {new_object("main_arena.mutex"), new_object(NULL)};
	block(MAIN, 3, HW_WAIT_FUTEX, "main Cache::Delete libc:free libc:__lll_lock_wait_private")
		->object = arenas[0];
	block(MAIN, 4, HW_WAIT_FUTEX, "main add libc:malloc libc:nameless")->object = arenas[1];
	work(MAIN, 1, "main");
	weigh();
	ASK(locks, &hw_locks_view, 0, );
	assert_int_equal(locks.table.rows.count, 1);
	assert_ms(OF_LOCK(locks, "malloc's lock", WAITED), 7);
	assert_ms(contended_ms(), 7);
}

static void a_name_from_itt_does_not_make_a_lock(void **state)
{
	uint32_t bed = new_object(NULL), name = hw_result_add_text(&timeline.result, "bed");
	add_sync(MAIN, HW_SYNC_INIT, HW_LOCK_USER, bed, "main");
	add_sync(MAIN, HW_SYNC_NAME, HW_LOCK_USER, bed, "main")->text = name;
	await(MAIN, 5, HW_LOCK_FUTEX, bed, "main rest libc:syscall");
	weigh();
	ASK(locks, &hw_locks_view, 0, );
	assert_ms(OF_LOCK(locks, "bed", WAITED), 5);
	assert_ms(contended_ms(), 0);
}

static void names_give_roles(void **state)
{
	static const struct {
		const char *name;
		enum hw_lock_role role;
	} cases[] = {
		{"absl::Mutex::ReaderLock", HW_TAKES_MUTEX},
		{"tbb::detail::d1::rw_mutex::lock_shared", HW_TAKES_MUTEX},
		{"parking_lot::raw_mutex::RawMutex::lock_slow", HW_TAKES_MUTEX},
		{"lock_api::rwlock::RwLock<R,T>::write", HW_TAKES_MUTEX},
		{"LockAcquireExtended", HW_TAKES_LOCK},
		{"LWLockAcquireOrWait", HW_TAKES_LOCK},
		{"PyThread_acquire_lock_timed", HW_TAKES_LOCK},
		{"absl::Mutex::Await", HW_AWAITS_CONDITION},
		{"absl::Mutex::LockWhen", HW_AWAITS_CONDITION},
		{"absl::Mutex::LockWhenWithTimeout", HW_AWAITS_CONDITION},
		{"absl::Mutex::AwaitWithDeadline", HW_AWAITS_CONDITION},
		{"parking_lot::condvar::Condvar::wait", HW_AWAITS_CONDITION},
		{"absl::MutexLock::~MutexLock", HW_LETS_GO},
		{"LockReleaseAll", HW_LETS_GO},
		{"operator delete", HW_ALLOCATES},
		{"absl::MutexLock::MutexLock", HW_NO_LOCK_ROLE},
		{"core::ops::function::FnOnce::call_once", HW_NO_LOCK_ROLE},
		{"Semaphore::acquire", HW_NO_LOCK_ROLE},
		{"ObjectMonitor::wait", HW_NO_LOCK_ROLE},
		{"mutex_lock_worker", HW_NO_LOCK_ROLE},
		{"free_list", HW_NO_LOCK_ROLE},
		{"", HW_NO_LOCK_ROLE},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		if (hw_lock_role_of(cases[i].name) != cases[i].role)
			fail_msg("%s has role %d", cases[i].name, hw_lock_role_of(cases[i].name));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_queue_of_parked_threads_waits_for_each_holder_in_turn),
		timeline_test(a_long_wait_is_shared_among_runs_of_holders),
		timeline_test(yielding_inside_a_locks_call_is_waiting_for_it),
		timeline_test(threads_that_run_some_code_in_turn_contend),
		timeline_test(so_do_those_at_a_condition_that_they_share),
		timeline_test(workers_that_go_on_side_by_side_do_not),
		timeline_test(nor_do_those_that_go_on_with_a_rarer_part_of_the_work),
		timeline_test(nor_do_those_whose_tasks_hand_out_tasks),
		timeline_test(nor_do_those_that_only_requeue_one_job),
		timeline_test(nor_do_those_that_meet),
		timeline_test(a_semaphore_for_each_process_can_be_one_lock),
		timeline_test(a_java_monitor_is_called_that),
		timeline_test(work_that_flows_one_way_is_no_contention),
		timeline_test(a_guard_is_held_by_its_initializer),
		timeline_test(all_arenas_are_mallocs_lock),
		timeline_test(a_name_from_itt_does_not_make_a_lock),
		cmocka_unit_test(names_give_roles),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
