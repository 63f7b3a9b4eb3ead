/* Stands in for a machine that is stopped for 30 ms, in as many runs as it is told.
 * Build: cc -O2 -g frozen.c -o frozen. Run: ./frozen RUNS. Each run adds a byte to ./runs. */
#include "truth.h"
#include <signal.h>
#include <sys/time.h>

static void freeze(int signal_number)
{
	for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.03;
	     seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)
		;
}

int main(int argc, char **argv)
{
	FILE *runs = fopen("runs", "a");
	if (argc != 2 || !runs || fputc('x', runs) == EOF)
		return 2;
	signal(SIGVTALRM, freeze);
	if (ftell(runs) <= atoi(argv[1]))
		setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {0, 1000}}, NULL);
	SPAN("main", BURN(0.05));
	return fclose(runs);
}
