/* Leaves a function, or the program, in ways that pass the usual ones by.
 * Build: cc -O2 -g -pthread leavings.c -o leavings. Run: ./leavings CASE */
#define _GNU_SOURCE
#include "cases.h"
#include <assert.h>
#include <errno.h>
#include <hotwait.h>
#include <linux/futex.h>
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf outside;
static volatile int steps_left;

static void on_step(int signal_number)
{
	if (--steps_left == 0)
		siglongjmp(outside, 1);
}

/* The trap flag raises SIGTRAP after each instruction. */
KEEP static void toggle_stepping(void)
{
	__asm__ volatile("pushfq; xorl $0x100, (%%rsp); popfq" ::: "cc", "memory");
}

/* Leaves a mark at each of its instructions in turn, and after each sends one whole. */
static void jumps_out_of_events(void)
{
	signal(SIGTRAP, on_step);
	for (volatile int round = 1; round <= 300; round++) {
		steps_left = round;
		if (!sigsetjmp(outside, 1)) {
			toggle_stepping();
			hotwait_mark(round % 2 ? "broken" : "torn");
			toggle_stepping();
		}
		hotwait_task_begin("whole");
		hotwait_task_end();
	}
}

static void jump_within(int signal_number)
{
	jmp_buf inside;
	if (!_setjmp(inside))
		_longjmp(inside, 1);
	hotwait_mark("from the handler");
}

/* A handler that jumps, at each instruction of an event, and then returns to it. */
static void jumps_within_a_handler(void)
{
	sigaction(SIGTRAP, &(struct sigaction){.sa_handler = jump_within}, NULL);
	toggle_stepping();
	for (int round = 0; round < 3; round++) {
		hotwait_task_begin("whole");
		hotwait_task_end();
	}
	toggle_stepping();
}

/* Without perf events, only the runtime can tell of a name that a process has for a moment. */
static void rename_self(void)
{
	pthread_setname_np(pthread_self(), "last-name");
}

static void by_capital_exit(void)
{
	rename_self();
	_Exit(0);
}

static void by_quick_exit(void)
{
	rename_self();
	quick_exit(0);
}

static void by_system_call(void)
{
	rename_self();
	syscall(SYS_exit_group, 0);
}

static int turnstile;

static void *pass_turnstile(void *unused)
{
	enum { LOCK_PI2 = 13 };
	assert(syscall(SYS_futex, &turnstile, LOCK_PI2 | FUTEX_PRIVATE_FLAG, 0, NULL) == 0);
	return unused;
}

/* Its waits are too brief for all of them to be seen from outside. */
static void hold_turnstile(void)
{
	for (int round = 0; round < 50; round++) {
		pthread_t thread;
		turnstile = gettid();
		pthread_create(&thread, NULL, pass_turnstile, NULL);
		while (!(__atomic_load_n(&turnstile, __ATOMIC_RELAXED) & (int)FUTEX_WAITERS))
			usleep(100);
		assert(syscall(SYS_futex, &turnstile, FUTEX_UNLOCK_PI_PRIVATE) == 0);
		pthread_join(thread, NULL);
	}
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(jumps_out_of_events),
						  CASE(jumps_within_a_handler),
						  CASE(by_capital_exit),
						  CASE(by_quick_exit),
						  CASE(by_system_call),
						  CASE(hold_turnstile),
						  {NULL}};
	return run_case(cases, argv[1]);
}
