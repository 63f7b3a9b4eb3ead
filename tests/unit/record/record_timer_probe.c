/** @file The probe must know a signal that interrupts system calls when it meets one. */
#include "record/linux/timer/timer_probe.h"
#include "unit.h"

#include <signal.h>

static void a_real_time_clock_interrupts_and_the_mask_is_restored(void **state)
{
	sigset_t mask;
	sigemptyset(&mask);
	sigaddset(&mask, SIGURG);
	sigprocmask(SIG_BLOCK, &mask, NULL);
	// A try fails if the thread is preempted outside its read, or the read is nearly done.
	bool interrupts = false;
	for (int tries = 0; tries < 20 && !interrupts; tries++)
		interrupts = hw_timer_interrupts_calls(CLOCK_MONOTONIC);
	assert_true(interrupts);
	sigprocmask(SIG_BLOCK, NULL, &mask);
	assert_true(sigismember(&mask, SIGURG));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_real_time_clock_interrupts_and_the_mask_is_restored)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
