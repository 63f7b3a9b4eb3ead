/* Runs many lines in a random order, each time for far less than a sampling period, so that no
 * line can keep step with the timer. Prints the CPU time of each.
 *
 * CASES names a file whose line N is `LINE(N)`, up to LINES. The first half of them share a fifth
 * of the time.
 * Usage: lines_known SEED SECONDS */
#include "truth.h"

#ifndef LINES
#define LINES 2
#endif

enum { NO_LINE }; /* Its turns measure what a turn costs outside its line. */
static double spent[LINES + 1], turns[LINES + 1];

/* The comment in the assembly keeps the compiler from merging the lines. */
#define LINE(number)                                              \
	case number:                                              \
		for (long step = 0; step < steps; step++) {       \
			x = x * 6364136223846793005UL + 1;        \
			__asm__ volatile("# " #number : "+r"(x)); \
		}                                                 \
		break;

KEEP static void run_line(long line, long steps)
{
	unsigned long x = 1;
	switch (line) {
#ifdef CASES
#include CASES
#else
		LINE(1)
		LINE(2)
#endif
	}
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	srand48(atol(argv[1]));
	double now = seconds_on(CLOCK_THREAD_CPUTIME_ID), until = now + atof(argv[2]);
	while (now < until) {
		long line = 1 + lrand48() % (LINES / 2) + (lrand48() % 5 ? LINES / 2 : 0);
		if (lrand48() % 4 == 0)
			line = NO_LINE;
		run_line(line, 8000 + lrand48() % 16000);
		double before = now;
		now = seconds_on(CLOCK_THREAD_CPUTIME_ID);
		// A long pause in an empty turn would be taken off every line.
		if (line != NO_LINE || now - before < 50e-6) {
			spent[line] += now - before;
			turns[line]++;
		}
	}
	for (int line = 1; line <= LINES; line++)
		printf("%.9f\n", spent[line] - turns[line] * spent[NO_LINE] / turns[NO_LINE]);
	return 0;
}
