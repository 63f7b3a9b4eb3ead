/* Ways to die, and to look for a handler that is not the program's. */
#include "cases.h"
#include <signal.h>

static int *volatile nowhere;
static volatile int zero, one = 1;

KEEP static void null_write(void)
{
	*nowhere = 1; /* null_write */
}

KEEP static void division(void)
{
	zero = one / zero; /* division */
}

KEEP static void aborts(void)
{
	abort(); /* aborts */
}

KEEP static void *write_on_thread(void *unused)
{
	*nowhere = 2; /* on_a_thread */
	return NULL;
}

static void on_a_thread(void)
{
	on_another_thread(write_on_thread);
}

static void sent(void)
{
	kill(getpid(), SIGBUS);
}

KEEP static void overflows(void)
{
	volatile char frame[1024];
	frame[0] = 1;
	if (one)
		overflows();
	frame[1] = frame[0];
}

static void leave(int signal_number)
{
	_exit(42);
}

static void own_handler(void)
{
	static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++) {
		struct sigaction old;
		if (sigaction(signals[i], NULL, &old) != 0 || old.sa_handler != SIG_DFL ||
		    old.sa_flags & SA_SIGINFO || signal(signals[i], leave) != SIG_DFL)
			exit(1);
	}
	null_write();
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {
		CASE(null_write), CASE(division),  CASE(aborts),      CASE(on_a_thread),
		CASE(sent),	  CASE(overflows), CASE(own_handler), {0}};
	return run_case(cases, argv[1]);
}
