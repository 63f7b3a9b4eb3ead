/* Ways to die, and to look for a handler that is not the program's. */
#define _GNU_SOURCE
#include "cases.h"
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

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
	if (sysv_signal(SIGILL, SIG_DFL) != SIG_DFL || ssignal(SIGFPE, SIG_DFL) != SIG_DFL)
		exit(1);
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++) {
		struct sigaction old;
		if (sigaction(signals[i], NULL, &old) != 0 || old.sa_handler != SIG_DFL ||
		    old.sa_flags & SA_SIGINFO || signal(signals[i], leave) != SIG_DFL)
			exit(1);
	}
	null_write();
}

/* The kernel cannot write the handler's frame, and raises SIGSEGV in its place. */
static void undeliverable(void)
{
	enum { SIZE = 1 << 16 };
	void *closed = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaltstack(&(stack_t){.ss_sp = closed, .ss_size = SIZE}, NULL);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = leave, .sa_flags = SA_ONSTACK}, NULL);
	raise(SIGUSR1);
}

static void in_a_vfork(void)
{
	pthread_mutex_t mutex;
	pthread_mutex_init(&mutex, NULL); /* The parent has sent something. */
	if (vfork() == 0) {
		// NOLINTBEGIN(clang-analyzer-unix.Vfork)
		prctl(PR_SET_NAME, "the-child");
		null_write();
		// NOLINTEND(clang-analyzer-unix.Vfork)
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(null_write),    CASE(division),
						  CASE(aborts),	       CASE(on_a_thread),
						  CASE(sent),	       CASE(overflows),
						  CASE(undeliverable), CASE(in_a_vfork),
						  CASE(own_handler),   {0}};
	return run_case(cases, argv[1]);
}
