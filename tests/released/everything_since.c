/* The program that format-1-all.hw is a recording of. It adds to everything.c what gives rows to
 * the tables from 30 on: a pipe, and a tail call. */
#define main run_everything
#include "everything.c"
#undef main

static int ends[2];

__attribute__((noipa)) static void compose(long steps)
{
	churn(steps);
}

__attribute__((noipa)) static void compose_letter(void)
{
	compose(100);
}

static void *send_letter(void *unused)
{
	compose_letter();
	return write(ends[1], "x", 1) == 1 ? unused : ends;
}

int main(void)
{
	char letter;
	pthread_t sender;
	if (pipe(ends) || pthread_create(&sender, NULL, send_letter, NULL) ||
	    read(ends[0], &letter, 1) != 1)
		return 1;
	pthread_join(sender, NULL);
	return run_everything();
}
