/** @file The waits that the runtime saw in calls: who ended them, and what the path makes of that.
 */
#include "timeline.h"

enum { READ_END = 2, WRITE_END = 3 };

/** Blocks for all of a call. Returns its row, until the next is added. */
static struct hw_catch_row *call(uint32_t thread, double ms, enum hw_call_outcome outcome,
				 uint32_t endpoint, const char *stack)
{
	struct hw_catch_row *row = block(
		thread, ms, outcome == HW_OUTCOME_TIMEOUT ? HW_WAIT_SLEEP : HW_WAIT_PIPE, stack);
	row->time = timeline.actors[thread].now - ns_of(ms);
	row->ns = ns_of(ms);
	row->outcome = (uint8_t)outcome;
	row->endpoint = endpoint;
	return row;
}

static void sleep_for(uint32_t thread, double ms, const char *stack)
{
	call(thread, ms, HW_OUTCOME_TIMEOUT, 0, stack);
	work(thread, 0.1, NULL);
}

static struct hw_transfer_row *transfer(uint32_t thread, enum hw_transfer_action action,
					uint32_t endpoint)
{
	hw_vec_push(&timeline.result.transfers,
		    (struct hw_transfer_row){.time = timeline.actors[thread].now,
					     .ns = HW_US,
					     .thread = thread,
					     .stack = HW_NONE,
					     .endpoint = endpoint,
					     .action = (uint8_t)action});
	return hw_vec_last(&timeline.result.transfers);
}

static const struct hw_wait *wait_at(uint32_t thread, double ms)
{
	const struct hw_wait *wait = hw_wait_at(timeline.profile, thread, ns_of(ms));
	assert_non_null(wait);
	return wait;
}

static void assert_woken(uint32_t thread, double at_ms, uint32_t waker, double woken_ms)
{
	assert_int_equal(wait_at(thread, at_ms)->waker, waker);
	assert_int_equal(wait_at(thread, at_ms)->woken_at, ns_of(woken_ms));
}

/** Of that thread; or with HW_NONE, the part that is unknown. */
static double on_path_ms(uint32_t thread)
{
	uint64_t ns = 0;
	hw_vec_each(step, &timeline.profile->critical_path)
		if (thread == HW_NONE ? step->is_unknown : step->thread == thread)
			ns += step->end - step->begin;
	return (double)ns / 1e6;
}

static void the_first_write_in_a_wait_ended_it(void **state)
{
	uint32_t early = launch(MAIN, "early"), server = launch(MAIN, "server");
	work(early, 1, "main");
	transfer(early, HW_TRANSFER_WRITE, WRITE_END)->ns = ns_of(2); // It returns in the wait.
	leave(early);
	sleep_for(server, 9.9, "main back_off libc:usleep");
	transfer(server, HW_TRANSFER_WRITE, WRITE_END);
	work(server, 1, "main");
	transfer(server, HW_TRANSFER_WRITE, WRITE_END);
	leave(server);
	work(MAIN, 2, "main");
	call(MAIN, 10, HW_OUTCOME_INPUT, READ_END, "main ask libc:read");
	work(MAIN, 1, "main");
	weigh();
	assert_woken(MAIN, 5, server, 10);
	assert_ms(own_ms("back_off", WALL), 7.9);
	assert_ms(on_path_ms(server), 10);
}

static void the_last_read_makes_room(void **state)
{
	uint32_t reader = launch(MAIN, "reader");
	for (int i = 0; i < 3; i++) {
		work(reader, 3, "main digest");
		transfer(reader, HW_TRANSFER_READ, READ_END);
	}
	call(MAIN, 10, HW_OUTCOME_ROOM, WRITE_END, "main libc:write");
	work(MAIN, 1, "main");
	weigh();
	assert_woken(MAIN, 5, reader, 9);
}

static void a_close_counts_only_near_the_waits_end(void **state)
{
	uint32_t shell = launch(MAIN, "shell"), job = launch(MAIN, "job");
	work(shell, 1, "main");
	transfer(shell, HW_TRANSFER_CLOSE, WRITE_END);
	leave(shell);
	work(job, 80, "main work");
	transfer(job, HW_TRANSFER_EXIT, WRITE_END + 2);
	work(job, 15, NULL);
	leave(job);
	call(MAIN, 40, HW_OUTCOME_INPUT, READ_END, "main first libc:read");
	work(MAIN, 1, "main");
	call(MAIN, 54, HW_OUTCOME_INPUT, READ_END + 2, "main second libc:read");
	work(MAIN, 1, "main");
	weigh();
	assert_int_equal(wait_at(MAIN, 5)->ender, HW_ENDER_UNRECORDED);
	assert_woken(MAIN, 50, job, 80);
}

static void a_wait_that_leads_nowhere_is_unknown_while_others_work(void **state)
{
	work(launch(MAIN, "job"), 30, "main work");
	leave(1);
	call(MAIN, 40, HW_OUTCOME_INPUT, READ_END, "main libc:read");
	work(MAIN, 1, "main");
	weigh();
	assert_ms(on_path_ms(MAIN), 41);
	assert_ms(on_path_ms(HW_NONE), 30);
}

static void connections_are_accepted_in_their_order(void **state)
{
	enum { LISTENER = 10, CLIENT_ENDS = 20, SERVER_ENDS = 30 };
	uint32_t client = launch(MAIN, "client");
	work(MAIN, 3, "main");
	for (uint32_t i = 0; i < 2; i++) {
		work(client, 1, "main");
		transfer(client, HW_TRANSFER_CONNECT, LISTENER + 1)->other = CLIENT_ENDS + 2 * i;
		work(MAIN, 1, "main");
		struct hw_transfer_row *accept = transfer(MAIN, HW_TRANSFER_ACCEPT, LISTENER);
		accept->other = SERVER_ENDS + 2 * i;
		accept->pid = 100 + client;
	}
	for (uint32_t i = 0; i < 2; i++) {
		work(client, 5, "main");
		transfer(client, HW_TRANSFER_WRITE, CLIENT_ENDS + 2 * i);
	}
	call(MAIN, 8, HW_OUTCOME_INPUT, SERVER_ENDS + 2, "main libc:read");
	weigh();
	assert_woken(MAIN, 6, client, 12);
}

static void a_signal_is_from_its_sender_or_else_a_childs_end(void **state)
{
	uint32_t sender = launch(MAIN, "sender");
	work(sender, 4, "main");
	transfer(sender, HW_TRANSFER_SIGNAL, 0)->pid = 100 + MAIN;
	work(sender, 6, "main");
	leave(sender);
	for (int i = 0; i < 2; i++) {
		call(MAIN, 5, HW_OUTCOME_SIGNAL, 0, "main libc:sigsuspend");
		work(MAIN, 1, "main");
	}
	weigh();
	assert_woken(MAIN, 2, sender, 4);
	assert_woken(MAIN, 7, sender, 10);
	assert_int_equal(hw_edge_of(timeline.profile, wait_at(MAIN, 7))->kind, HW_EDGE_CHILD);
}

static void of_children_that_end_together_the_first_sends_the_signal(void **state)
{
	for (uint32_t child = 1; child <= 2; child++) {
		work(launch(MAIN, "child"), 3 * child, "main");
		leave(child);
	}
	call(MAIN, 7, HW_OUTCOME_SIGNAL, 0, "main libc:sigsuspend");
	work(MAIN, 1, "main");
	weigh();
	assert_woken(MAIN, 1, 1, 3);
}

/** Two processes wake each other by signals, or one always wakes the other. */
static bool signals_are_contention(bool take_turns)
{
	uint32_t pair[] = {MAIN, launch(MAIN, "other")};
	for (int turn = 0; turn < 10; turn++) {
		uint32_t holder = pair[take_turns && turn % 2],
			 waiter = pair[!(take_turns && turn % 2)];
		work(holder, 4, "main update");
		struct hw_transfer_row *signal = transfer(holder, HW_TRANSFER_SIGNAL, 0);
		signal->pid = 100 + waiter;
		signal->stack = stack_of("main commit LockRelease libc:kill");
		work(holder, 1, "main");
		call(waiter, 4.5, HW_OUTCOME_SIGNAL, 0, "main update LockAcquire libc:epoll_wait");
		work(waiter, 0.5, "main");
	}
	weigh();
	const struct hw_lock_wait *wait = hw_lock_wait_of(timeline.profile, wait_at(pair[1], 2));
	return wait && !timeline.profile->locks.all.at[wait->lock].is_idle && wait->waker == MAIN;
}

static void a_lock_may_be_handed_over_by_signals(void **state)
{
	assert_true(signals_are_contention(true));
}

static void signals_that_go_one_way_bring_work(void **state)
{
	assert_false(signals_are_contention(false));
}

static void the_call_says_which_child_ended(void **state)
{
	for (uint32_t child = 1; child <= 2; child++) {
		work(launch(MAIN, "child"), 3 * child, "main");
		leave(child);
	}
	call(MAIN, 7, HW_OUTCOME_CHILD, 0, "main libc:waitpid")->pid = 100 + 1;
	work(MAIN, 1, "main");
	weigh();
	assert_woken(MAIN, 1, 1, 3);
}

/** Main works for 100 ms, and then waits so long for a thread that has worked all along. */
static uint32_t join_busy_thread(double ms, const char *start)
{
	uint32_t other = spawn(MAIN, "main", start);
	work(other, 100 + ms, start);
	leave(other);
	work(MAIN, 100, "main real_work");
	join(MAIN, other, ms, "main libc:pthread_join");
	work(MAIN, 1, "main");
	weigh();
	return other;
}

static void a_job_that_stops_when_it_is_joined_is_not_the_path(void **state)
{
	assert_ms(on_path_ms(join_busy_thread(1, "background")), 1);
}

static void one_that_goes_on_for_long_is(void **state)
{
	assert_ms(on_path_ms(join_busy_thread(5, "background")), 105);
}

static void so_is_one_that_had_just_finished(void **state)
{
	assert_ms(on_path_ms(join_busy_thread(0.005, "worker")), 100.005);
}

static void a_join_that_comes_just_too_late_leaves_the_path_unknown(void **state)
{
	assert_ms(on_path_ms(join_busy_thread(0, "worker")), 0);
	assert_ms(on_path_ms(HW_NONE), 100);
}

static void one_that_answers_a_threads_return_at_once_was_for_it(void **state)
{
	uint32_t worker = spawn(MAIN, "main", "worker");
	work(worker, 99.95, "worker real_work");
	add_event(worker, HW_EVENT_RETURN, NULL, HW_NONE);
	work(worker, 0.02, NULL);
	leave(worker);
	work(MAIN, 100, "main await_flag");
	join(MAIN, worker, 0, "main libc:pthread_join");
	work(MAIN, 1, "main");
	weigh();
	assert_ms(on_path_ms(worker), 99.95);
	assert_ms(on_path_ms(HW_NONE), 0);
}

static void many_brief_waits_for_a_producer_are_not_incidental(void **state)
{
	uint32_t producer = launch(MAIN, "producer");
	for (int i = 0; i < 200; i++) {
		work(producer, 2, "main produce");
		transfer(producer, HW_TRANSFER_WRITE, WRITE_END);
		call(MAIN, i ? 1 : 2, HW_OUTCOME_INPUT, READ_END, "main libc:read");
		work(MAIN, 1, "main consume");
	}
	weigh();
	assert_ms(on_path_ms(producer), 400);
}

static uint32_t poll_beside_worker(double work_ms)
{
	uint32_t worker = spawn(MAIN, "main", "worker");
	work(worker, work_ms, "worker real_work");
	leave(worker);
	for (int i = 0; i < 5; i++)
		sleep_for(MAIN, 9.9, "main await_flag libc:usleep");
	weigh();
	return worker;
}

static void sleeps_that_end_with_a_thread_were_for_it(void **state)
{
	assert_ms(on_path_ms(poll_beside_worker(45)), 45);
	assert_true(timeline.profile->critical_path.at[0].is_inferred);
}

static void the_path_ends_on_the_thread_that_calls_exit(void **state)
{
	uint32_t bystander = spawn(MAIN, "main", "bystander");
	work(MAIN, 100, "main real_work");
	add_event(MAIN, HW_EVENT_QUIT, NULL, HW_NONE);
	leave(MAIN);
	sleep_for(bystander, 100, "bystander libc:sleep");
	work(bystander, 19.9, NULL);
	leave(bystander);
	weigh();
	assert_ms(on_path_ms(MAIN), 100);
	assert_ms(on_path_ms(bystander), 20);
}

static void a_write_that_woke_no_one_gives_way_to_a_later_one(void **state)
{
	uint32_t writer = spawn(MAIN, "main", "writer");
	call(MAIN, 100, HW_OUTCOME_INPUT, READ_END, "main libc:read");
	work(writer, 5, "writer produce");
	transfer(writer, HW_TRANSFER_WRITE, WRITE_END);
	work(writer, 94, "writer produce");
	transfer(writer, HW_TRANSFER_WRITE, WRITE_END);
	weigh();
	assert_woken(MAIN, 50, writer, 99);
}

static void those_that_go_on_may_have_been(void **state)
{
	assert_ms(on_path_ms(poll_beside_worker(25)), 0);
	assert_ms(on_path_ms(HW_NONE), 25 - 0.2);
}

static void a_helper_is_asked_by_its_first_caller_with_a_purpose(void **state)
{
	static const char *const cases[][2] = {
		{"main serve receive wait_for+block libc:poll", "receive"},
		{"main serve update lock_row wait_on_latch wait_for+block libc:poll", "lock_row"},
		{"main serve delete lock_row wait_on_latch wait_for+block libc:poll", "lock_row"},
		{"main checkpoint wait_on_latch wait_for+block libc:poll", "checkpoint"},
		{"main vacuum wait_on_latch wait_for+block libc:poll", "vacuum"},
		{"main serve nap libc:usleep", NULL}};
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		sleep_for(MAIN, 0.9, cases[i][0]);
	weigh();
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		uint32_t asker = timeline.profile->waits.at[i].asked_by;
		if (cases[i][1])
			assert_string_equal(hw_function_at(timeline.profile, asker)->name,
					    cases[i][1]);
		else
			assert_int_equal(asker, HW_NONE);
	}
}

static void counted_faults_go_to_the_code_that_was_running(void **state)
{
	for (int phase = 0; phase < 2; phase++) {
		uint64_t from = timeline.actors[MAIN].now;
		for (int i = 0; i < 10; i++) {
			work_in_kernel(MAIN, 1, phase ? "main other" : "main look_up");
			block(MAIN, 0.5, HW_WAIT_OTHER, NULL);
		}
		hw_vec_push(&timeline.result.catches,
			    (struct hw_catch_row){.time = timeline.actors[MAIN].now,
						  .counted_from = from,
						  .stack = stack_of("?"),
						  .call = HW_NONE,
						  .path = HW_NONE,
						  .object = HW_NONE,
						  .faults = phase ? 1 : 9,
						  .kind = HW_WAIT_FAULT});
		work(MAIN, 30, "main rest");
	}
	weigh();
	assert_ms(own_ms("look_up", HW_BLOCKED), 5);
	assert_ms(own_ms("other", HW_BLOCKED), 0);
}

static void each_wait_of_a_long_write_is_the_readers(void **state)
{
	uint32_t reader = launch(MAIN, "reader");
	work(reader, 9, "main");
	transfer(reader, HW_TRANSFER_READ, READ_END);
	leave(reader);
	call(MAIN, 4, HW_OUTCOME_ROOM, WRITE_END, "main libc:write")->ns = ns_of(9.5);
	work(MAIN, 0.5, NULL);
	block(MAIN, 5, HW_WAIT_PIPE, NULL);
	work(MAIN, 1, "main");
	weigh();
	assert_woken(MAIN, 2, reader, 4);
	assert_woken(MAIN, 6, reader, 9);
}

static void a_holder_that_sleeps_between_its_work_polls_for_nothing(void **state)
{
	uint32_t lock = new_object("journal"), other = spawn(MAIN, "main", "other");
	for (int turn = 0; turn < 5; turn++) {
		work(MAIN, 5, "main prepare");
		sleep_for(MAIN, 3.9, "main flush libc:usleep");
	}
	add_sync(MAIN, HW_SYNC_RELEASE, HW_LOCK_MUTEX, lock, "main libc:pthread_mutex_unlock");
	work(MAIN, 5, "main");
	leave(MAIN);
	work(other, 43, "other");
	await(other, 2, HW_LOCK_MUTEX, lock, "other libc:pthread_mutex_lock");
	leave(other);
	weigh();
	assert_int_equal(hw_edge_of(timeline.profile, wait_at(MAIN, 43))->kind, HW_EDGE_NONE);
	assert_ms(on_path_ms(HW_NONE), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(the_first_write_in_a_wait_ended_it),
		timeline_test(the_last_read_makes_room),
		timeline_test(a_close_counts_only_near_the_waits_end),
		timeline_test(a_wait_that_leads_nowhere_is_unknown_while_others_work),
		timeline_test(connections_are_accepted_in_their_order),
		timeline_test(a_signal_is_from_its_sender_or_else_a_childs_end),
		timeline_test(of_children_that_end_together_the_first_sends_the_signal),
		timeline_test(a_lock_may_be_handed_over_by_signals),
		timeline_test(signals_that_go_one_way_bring_work),
		timeline_test(the_call_says_which_child_ended),
		timeline_test(a_job_that_stops_when_it_is_joined_is_not_the_path),
		timeline_test(one_that_goes_on_for_long_is),
		timeline_test(so_is_one_that_had_just_finished),
		timeline_test(a_join_that_comes_just_too_late_leaves_the_path_unknown),
		timeline_test(one_that_answers_a_threads_return_at_once_was_for_it),
		timeline_test(many_brief_waits_for_a_producer_are_not_incidental),
		timeline_test(sleeps_that_end_with_a_thread_were_for_it),
		timeline_test(those_that_go_on_may_have_been),
		timeline_test(the_path_ends_on_the_thread_that_calls_exit),
		timeline_test(a_write_that_woke_no_one_gives_way_to_a_later_one),
		timeline_test(a_helper_is_asked_by_its_first_caller_with_a_purpose),
		timeline_test(counted_faults_go_to_the_code_that_was_running),
		timeline_test(each_wait_of_a_long_write_is_the_readers),
		timeline_test(a_holder_that_sleeps_between_its_work_polls_for_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
