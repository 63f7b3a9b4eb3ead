/* Works, stops its parent, works on, and ends. Then someone else must let the parent go on.
 * Run: ./unattended return|SIGKILL|switches. With `switches` it first fills any ring with those.
 * It prints its id, the time since main began, and the CPU time of `unseen`. */
#define _GNU_SOURCE
#include "cpus.h"
#include "truth.h"
#include <pthread.h>
#include <signal.h>
#include <string.h>

static int there[2], back[2];

KEEP static void seen(void)
{
	BURN(0.05);
}

KEEP static void unseen(void)
{
	BURN(0.15);
}

static void *echo(void *unused)
{
	for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
		;
	return unused;
}

static void switch_often(void)
{
	move_to_own_cpu(0); /* Or its exit might go to another CPU's ring, which has room. */
	pthread_t thread;
	if (pipe(there) || pipe(back) || pthread_create(&thread, NULL, echo, NULL))
		abort();
	char byte = 0;
	for (int i = 0; i < 30000; i++)
		if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			abort();
}

int main(int argc, char **argv)
{
	double began = seconds_on(CLOCK_MONOTONIC);
	seen();
	kill(getppid(), SIGSTOP);
	double before = seconds_on(CLOCK_THREAD_CPUTIME_ID);
	unseen();
	double unseen_cpu = seconds_on(CLOCK_THREAD_CPUTIME_ID) - before;
	if (strcmp(argv[1], "switches") == 0)
		switch_often();
	printf("{\"pid\":%d,\"elapsed\":%f,\"unseen\":%f}\n", getpid(),
	       seconds_on(CLOCK_MONOTONIC) - began, unseen_cpu);
	fflush(stdout);
	if (strcmp(argv[1], "SIGKILL") == 0)
		raise(SIGKILL);
	return 0;
}
