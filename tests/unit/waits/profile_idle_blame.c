/** @file Which wait gets the real time in which no thread works. */
#include "timeline.h"

static void add_ticker(double ms)
{
	uint32_t ticker = spawn(MAIN, "main", "ticker");
	for (int tick = 0; tick < ms / 10; tick++) {
		block(ticker, 9.9, HW_WAIT_SLEEP, "ticker libc:usleep");
		work(ticker, 0.1, NULL);
	}
}

static void mains_sleep_ends_the_chain(void **state)
{
	block(spawn(MAIN, "main", "idler"), 30, HW_WAIT_FUTEX, "idler libc:pthread_cond_wait");
	work(MAIN, 10, "main f");
	block(MAIN, 20, HW_WAIT_SLEEP, "main nap libc:usleep");
	weigh();
	assert_ms(own_ms("nap", WALL), 20);
	assert_ms(own_ms("idler", WALL), 0);
	assert_ms(own_ms("idler", HW_BLOCKED), 30);
}

static void joins_lead_to_their_threads(void **state)
{
	uint32_t middle = spawn(MAIN, "main", "middle"), inner = spawn(middle, "middle", "inner");
	block(inner, 20, HW_WAIT_FILE, "inner load libc:read");
	work(inner, 5, "inner");
	leave(inner);
	join(middle, inner, 25, "middle libc:pthread_join");
	work(middle, 5, "middle");
	leave(middle);
	join(MAIN, middle, 30, "main libc:pthread_join");
	leave(MAIN);
	weigh();
	assert_ms(own_ms("load", WALL), 20);
	assert_ms(own_ms("middle", WALL), 5);
	assert_ms(own_ms("main", WALL), 0);
}

static void a_join_leads_to_its_thread_when_neither_ends(void **state)
{
	uint32_t worker = spawn(MAIN, "main", "worker");
	block(worker, 20, HW_WAIT_SOCKET, "worker serve libc:accept");
	add_event(MAIN, HW_EVENT_JOIN_BEGIN, NULL, worker);
	block(MAIN, 20, HW_WAIT_FUTEX, "main libc:pthread_join");
	weigh();
	assert_ms(own_ms("serve", WALL), 20);
}

static void a_join_leads_to_its_thread_when_a_signal_ends_main_first(void **state)
{
	uint32_t worker = spawn(MAIN, "main", "worker");
	block(worker, 21, HW_WAIT_FUTEX, "worker stuck libc:pthread_mutex_lock");
	leave(worker);
	add_event(MAIN, HW_EVENT_JOIN_BEGIN, NULL, worker);
	block(MAIN, 20, HW_WAIT_FUTEX, "main libc:pthread_join");
	work(MAIN, 1, NULL);
	leave(MAIN);
	weigh();
	assert_ms(own_ms("stuck", WALL), 20);
}

static void a_join_whose_end_was_lost_does_not_hide_the_next(void **state)
{
	uint32_t first = spawn(MAIN, "main", "first"), second = spawn(MAIN, "main", "second");
	work(first, 5, "first");
	leave(first);
	block(second, 25, HW_WAIT_SLEEP, "second libc:usleep");
	leave(second);
	add_event(MAIN, HW_EVENT_JOIN_BEGIN, NULL, first);
	block(MAIN, 5, HW_WAIT_FUTEX, "main libc:pthread_join");
	join(MAIN, second, 20, "main libc:pthread_join");
	weigh();
	assert_ms(own_ms("second", WALL), 20);
}

static void threads_that_join_each_other_share_no_time_twice(void **state)
{
	uint32_t worker = spawn(MAIN, "main", "worker");
	add_event(worker, HW_EVENT_JOIN_BEGIN, NULL, MAIN);
	block(worker, 20, HW_WAIT_FUTEX, "worker libc:pthread_join");
	add_event(MAIN, HW_EVENT_JOIN_BEGIN, NULL, worker);
	block(MAIN, 20, HW_WAIT_FUTEX, "main libc:pthread_join");
	weigh();
	assert_ms(own_ms("main", WALL) + own_ms("worker", WALL), 20);
}

static void wait4_leads_to_the_child_that_ended(void **state)
{
	block(launch(MAIN, "daemon"), 40, HW_WAIT_SLEEP, "main linger libc:sleep");
	uint32_t child = launch(MAIN, "child");
	block(child, 20, HW_WAIT_SLEEP, "main nap libc:sleep");
	work(child, 5, "main f");
	leave(child);
	block(MAIN, 25, HW_WAIT_CHILD, "main reap libc:wait4");
	work(MAIN, 15, "main g");
	weigh();
	assert_ms(own_ms("nap", WALL), 20);
	assert_ms(own_ms("linger", WALL), 0);
	assert_ms(own_ms("reap", WALL), 0);
}

/** Main waits 25 ms on a futex, while a producer reads for 20 ms and works for 5. */
static void wait_for_producer(double deadline_ms)
{
	uint32_t producer = spawn(MAIN, "main", "producer");
	block(producer, 20, HW_WAIT_PIPE, "producer fetch libc:read");
	work(producer, 5, "producer");
	leave(producer);
	block(MAIN, 25, HW_WAIT_FUTEX, "main take libc:pthread_cond_wait")->deadline =
		ns_of(deadline_ms);
	work(MAIN, 5, "main");
	weigh();
}

static void a_futex_leads_to_the_thread_that_ran_last(void **state)
{
	add_ticker(20);
	block(1, 10, HW_WAIT_SLEEP, "ticker libc:usleep");
	wait_for_producer(0);
	assert_ms(own_ms("fetch", WALL), 19.8);
	assert_ms(own_ms("take", WALL), 0);
	assert_ms(own_ms("ticker", WALL), 0);
}

static void a_wait_that_beat_its_deadline_leads_on(void **state)
{
	wait_for_producer(26);
	assert_ms(own_ms("fetch", WALL), 20);
}

static void a_wait_that_timed_out_ends_the_chain(void **state)
{
	wait_for_producer(25);
	assert_ms(own_ms("take", WALL), 20);
	assert_ms(own_ms("fetch", WALL), 0);
}

static void a_wait_that_never_ends_has_no_waker(void **state)
{
	add_ticker(30);
	block(MAIN, 30, HW_WAIT_FUTEX, "main hang libc:pthread_cond_wait");
	weigh();
	assert_ms(own_ms("hang", WALL), 29.7);
}

static void add_server(void)
{
	add_ticker(30);
	uint32_t server = spawn(MAIN, "main", "server");
	block(server, 25, HW_WAIT_SOCKET, "server listen libc:accept");
	work(server, 5, "server");
}

static void main_in_pause_leaves_it_to_the_next_to_work(void **state)
{
	add_server();
	block(MAIN, 30, HW_WAIT_SIGNAL, "main libc:pause");
	weigh();
	assert_ms(own_ms("listen", WALL), 24.8);
	assert_ms(own_ms("main", WALL), 0);
	assert_ms(own_ms("ticker", WALL), 0);
}

static void pause_keeps_the_time_if_no_work_follows(void **state)
{
	add_ticker(30);
	block(MAIN, 30, HW_WAIT_SIGNAL, "main libc:pause");
	weigh();
	assert_ms(own_ms("main", WALL), 29.7);
}

static void main_gone_leaves_it_to_the_next_to_work(void **state)
{
	add_server();
	work(MAIN, 1, "main");
	leave(MAIN);
	weigh();
	assert_ms(own_ms("listen", WALL), 23.8);
	assert_ms(own_ms("ticker", WALL), 0);
}

static void with_no_work_to_come_the_last_survivor_has_it(void **state)
{
	uint32_t early = spawn(MAIN, "main", "early"), late = spawn(MAIN, "main", "late");
	block(early, 10, HW_WAIT_SLEEP, "early libc:sleep");
	leave(early);
	block(late, 30, HW_WAIT_SLEEP, "late libc:sleep");
	leave(late);
	work(MAIN, 1, "main");
	leave(MAIN);
	weigh();
	assert_ms(own_ms("late", WALL), 29);
	assert_ms(own_ms("early", WALL), 0);
}

static void time_after_every_thread_is_unrecorded(void **state)
{
	work(MAIN, 10, "main");
	leave(MAIN);
	hw_result_set_number(&timeline.result, HW_FACT_RECORDED_UNTIL, ns_of(13));
	weigh();
	assert_ms(own_ms("[unrecorded]", WALL), 3);
}

static void the_main_goroutine_stands_for_the_main_thread(void **state)
{
	uint32_t other = spawn(MAIN, "runtime.newm", "runtime.mstart");
	block(MAIN, 40, HW_WAIT_SOCKET, "runtime.schedule runtime.epollwait");
	work(other, 10, "runtime.main main.main");
	block(other, 20, HW_WAIT_SLEEP, "runtime.main main.main main.doze syscall.Nanosleep");
	work(other, 5, "runtime.main main.main");
	block(other, 5, HW_WAIT_SLEEP, "runtime.schedule runtime.usleep");
	weigh();
	assert_ms(own_ms("main.doze", WALL), 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(mains_sleep_ends_the_chain),
		timeline_test(joins_lead_to_their_threads),
		timeline_test(a_join_leads_to_its_thread_when_neither_ends),
		timeline_test(a_join_leads_to_its_thread_when_a_signal_ends_main_first),
		timeline_test(a_join_whose_end_was_lost_does_not_hide_the_next),
		timeline_test(threads_that_join_each_other_share_no_time_twice),
		timeline_test(wait4_leads_to_the_child_that_ended),
		timeline_test(a_futex_leads_to_the_thread_that_ran_last),
		timeline_test(a_wait_that_beat_its_deadline_leads_on),
		timeline_test(a_wait_that_timed_out_ends_the_chain),
		timeline_test(a_wait_that_never_ends_has_no_waker),
		timeline_test(main_in_pause_leaves_it_to_the_next_to_work),
		timeline_test(pause_keeps_the_time_if_no_work_follows),
		timeline_test(main_gone_leaves_it_to_the_next_to_work),
		timeline_test(with_no_work_to_come_the_last_survivor_has_it),
		timeline_test(time_after_every_thread_is_unrecorded),
		timeline_test(the_main_goroutine_stands_for_the_main_thread),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
