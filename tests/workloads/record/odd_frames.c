/* Spends its time where unwinding is hard: above a signal frame, in the vDSO, in PLT stubs, and
 * under a frame whose address is a DWARF expression.
 * Build: cc -O2 -g -fno-builtin odd_frames.c -o odd_frames */
#include "truth.h"
#include <alloca.h>
#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t handled;

KEEP static void in_handler(void)
{
	SPAN("in_handler", BURN(0.25));
}

KEEP static void on_alarm(int signo)
{
	in_handler();
	handled = signo;
}

KEEP static void interrupted(void)
{
	while (!handled)
		continue;
}

KEEP static void read_clock(void)
{
	struct timespec now;
	for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.25;
	     seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)
		for (int i = 0; i < 20000; i++)
			clock_gettime(CLOCK_MONOTONIC, &now);
}

KEEP static void call_stubs(void)
{
	for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.25;
	     seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)
		for (long i = 0; i < 200000; i++)
			__asm__ volatile("" : : "r"(labs(i)));
}

KEEP static void under_realigned(char *aligned, char *sized)
{
	SPAN("under_realigned", BURN(0.25));
}

/* With an over-aligned local and alloca, GCC keeps the caller's stack pointer in memory. */
KEEP static void realigned(size_t size)
{
	_Alignas(64) char aligned[64];
	under_realigned(aligned, alloca(size));
}

int main(void)
{
	struct sigaction action = {.sa_handler = on_alarm};
	sigaction(SIGVTALRM, &action, NULL);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
	interrupted();
	SPAN("read_clock", read_clock());
	SPAN("call_stubs", call_stubs());
	realigned(100);
	return 0;
}
