/** @file Replays of locks, and of queues at which no thread had to wait when they were recorded. */
#include "replays.h"

static void a_semaphore_that_never_blocked_is_a_dependency(void **state)
{
	uint32_t result = new_object("result"), helper = spawn(MAIN, "main", "helper");
	work(helper, 70, "helper left");
	use(helper, HW_USE_POST, result);
	leave(helper);
	work(MAIN, 90, "main right");
	use(MAIN, HW_USE_TAKE, result);
	work(MAIN, 30, "main finish");
	end_run();
	assert_ms(REPLAY(FASTER("right=3")), 100);
}

enum { READ_END = 2, WRITE_END = 3, ITEM = 1000 };

static void transfer(uint32_t thread, enum hw_transfer_action action, uint32_t endpoint,
		     uint32_t bytes)
{
	hw_vec_push(&timeline.result.transfers,
		    (struct hw_transfer_row){timeline.actors[thread].now, .thread = thread,
					     .stack = HW_NONE, .endpoint = endpoint, .bytes = bytes,
					     .action = (uint8_t)action});
}

/**
 * Ten items take 10 ms each to make and 8 ms to use, so the queue never holds more than one. The
 * producer then works on for 100 ms, and its gain depends on how far it can get ahead.
 */
static void pass_items(void (*push)(uint32_t producer), void (*pop)(uint32_t consumer, double ms))
{
	uint32_t consumer = spawn(MAIN, "main", "consumer");
	for (int item = 0; item < 10; item++) {
		work(MAIN, 10, "main produce");
		push(MAIN);
		pop(consumer, now_ms(MAIN) - now_ms(consumer));
		work(consumer, 8, "consumer consume");
	}
	work(MAIN, 100, "main tail");
	finish_and_join(consumer);
	end_run();
}

static void write_item(uint32_t thread)
{
	transfer(thread, HW_TRANSFER_WRITE, WRITE_END, ITEM);
}

static void read_item(uint32_t thread, double ms)
{
	block_in_call(thread, ms, HW_WAIT_PIPE, HW_OUTCOME_INPUT, READ_END, "consumer libc:read");
	transfer(thread, HW_TRANSFER_READ, READ_END, ITEM);
}

static void a_pipe_that_never_filled_has_its_capacity(void **state)
{
	transfer(MAIN, HW_TRANSFER_CAPACITY, WRITE_END, 3 * ITEM);
	pass_items(write_item, read_item);
	assert_ms(REPLAY(UNCHANGED), 200);
	// The tenth item fits once the seventh is read, at 1 + 6 * 8 ms.
	assert_ms(REPLAY(FASTER("produce=10")), 149);
}

enum { MUTEX, NOT_EMPTY, NOT_FULL };

static void signal_under_mutex(uint32_t thread, enum hw_use_kind hold, uint32_t condition)
{
	use(thread, hold, MUTEX);
	use(thread, HW_USE_SIGNAL, condition);
}

static void push_item(uint32_t thread)
{
	signal_under_mutex(thread, HW_USE_HOLD, NOT_EMPTY);
	add_sync(thread, HW_SYNC_RELEASE, HW_LOCK_CONDITION, NOT_EMPTY,
		 "main libc:pthread_cond_signal");
}

static void pop_item(uint32_t thread, double ms)
{
	use(thread, HW_USE_HOLD, MUTEX);
	await(thread, ms + 0.001, HW_LOCK_CONDITION, NOT_EMPTY, "consumer libc:pthread_cond_wait");
	signal_under_mutex(thread, HW_USE_RETAKE, NOT_FULL);
}

static void a_bounded_queue_that_never_filled_has_a_range_of_sizes(void **state)
{
	new_object("lock");
	new_object("not_empty");
	new_object("not_full");
	pass_items(push_item, pop_item);
	assert_ms(REPLAY_IN(HW_BEST, FASTER("produce=10")), 110);
	assert_ms(REPLAY_IN(HW_LIKELY, FASTER("produce=10")), 141);
	assert_ms(REPLAY_IN(HW_WORST, FASTER("produce=10")), 165);
}

/** MAIN finds each of a writer's items there already. */
static void read_what_is_there(uint32_t capacity)
{
	transfer(MAIN, HW_TRANSFER_CAPACITY, READ_END, capacity);
	uint32_t writer = spawn(MAIN, "main", "writer");
	for (int item = 0; item < 10; item++) {
		work(writer, 6, "writer produce");
		write_item(writer);
		work(MAIN, 10, "main consume");
		transfer(MAIN, HW_TRANSFER_READ, READ_END, ITEM);
	}
	leave(writer);
	end_run();
}

static void a_read_needs_its_bytes(void **state)
{
	read_what_is_there(64 * ITEM);
	assert_ms(REPLAY(FASTER("consume=5")), 60);
}

static void unless_it_would_not_block(void **state)
{
	read_what_is_there(0);
	assert_ms(REPLAY(FASTER("consume=5")), 20);
	assert_ms(REPLAY_IN(HW_WORST, FASTER("consume=5")), 60);
}

static void hold(uint32_t thread, uint32_t lock, double ms)
{
	use(thread, HW_USE_HOLD, lock)->ns = ns_of(ms);
	work(thread, ms, "worker update");
}

static void a_lock_that_no_one_waited_for_can_turn_hot(void **state)
{
	uint32_t lock = new_object("table");
	uint32_t a = spawn(MAIN, "main", "worker"), b = spawn(MAIN, "main", "worker");
	for (int turn = 0; turn < 10; turn++) {
		hold(a, lock, 5);
		work(a, 10, "worker prepare");
		work(b, 10, "worker prepare");
		hold(b, lock, 5);
	}
	finish_and_join(a);
	finish_and_join(b);
	end_run();
	assert_ms(REPLAY(UNCHANGED), 150);
	assert_ms(REPLAY(FASTER("prepare=10")), 100);
}

static void holds_that_were_only_counted_keep_no_later_thread_out(void **state)
{
	uint32_t lock = new_object("table");
	hold(MAIN, lock, 1);
	work(MAIN, 197, "main update");
	use(MAIN, HW_USE_HOLD, lock)->ns = ns_of(2);
	hw_vec_last(&timeline.result.uses)->count = 50;
	work(MAIN, 12, "main update");
	uint32_t late = spawn(MAIN, "main", "worker");
	hold(late, lock, 40);
	finish_and_join(late);
	end_run();
	assert_ms(REPLAY(UNCHANGED), 250);
}

/** Two threads take turns at a lock. Each holds it for 10 ms, and prepares for 4 in between. */
static void take_turns(void)
{
	uint32_t lock = new_object("table");
	uint32_t threads[] = {spawn(MAIN, "main", "first"), spawn(MAIN, "main", "second")};
	for (int turn = 0; turn < 20; turn++) {
		uint32_t thread = threads[turn % 2];
		work(thread, 4, "worker prepare");
		if (turn)
			await(thread, now_ms(threads[1 - turn % 2]) - now_ms(thread), HW_LOCK_MUTEX,
			      lock, "worker libc:pthread_mutex_lock");
		hold(thread, lock, 10);
		add_sync(thread, HW_SYNC_RELEASE, HW_LOCK_MUTEX, lock,
			 "worker libc:pthread_mutex_unlock");
	}
	finish_and_join(threads[0]);
	finish_and_join(threads[1]);
	end_run();
}

static void a_hot_lock_gains_only_from_shorter_holds(void **state)
{
	take_turns();
	assert_ms(REPLAY(UNCHANGED), 204);
	assert_ms(REPLAY(.locks = NAMED("table")), 140);
	assert_ms(REPLAY(FASTER("prepare=4")), 201);
	assert_ms(REPLAY(FASTER("update=2")), 104);
	assert_ms(REPLAY(FASTER("update=10")), 51);
}

static void a_chance_meeting_at_a_lock_keeps_no_one_from_getting_ahead(void **state)
{
	uint32_t lock = new_object("log"), other = spawn(MAIN, "main", "other");
	work(other, 85, "other");
	add_sync(other, HW_SYNC_RELEASE, HW_LOCK_MUTEX, lock, "other libc:pthread_mutex_unlock");
	leave(other);
	work(MAIN, 80, "main solve");
	await(MAIN, 5, HW_LOCK_MUTEX, lock, "main libc:pthread_mutex_lock");
	work(MAIN, 15, "main");
	end_run();
	assert_ms(REPLAY(FASTER("solve=4")), 40);
	assert_ms(REPLAY_IN(HW_WORST, FASTER("solve=4")), 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_semaphore_that_never_blocked_is_a_dependency),
		timeline_test(a_pipe_that_never_filled_has_its_capacity),
		timeline_test(a_bounded_queue_that_never_filled_has_a_range_of_sizes),
		timeline_test(a_read_needs_its_bytes),
		timeline_test(unless_it_would_not_block),
		timeline_test(a_lock_that_no_one_waited_for_can_turn_hot),
		timeline_test(holds_that_were_only_counted_keep_no_later_thread_out),
		timeline_test(a_hot_lock_gains_only_from_shorter_holds),
		timeline_test(a_chance_meeting_at_a_lock_keeps_no_one_from_getting_ahead),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
