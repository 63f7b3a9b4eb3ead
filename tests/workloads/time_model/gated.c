/* A program for the gate, in which -DSOLVE=NAME names the one busy function.
 * Run: ./gated MILLISECONDS, or ./gated crash */
#include "truth.h"
#include <string.h>

#ifndef SOLVE
#define SOLVE solve
#endif

KEEP static void SOLVE(double seconds)
{
	BURN(seconds);
}

int main(int argc, char **argv)
{
	if (argc != 2 || strcmp(argv[1], "crash") == 0)
		__builtin_trap();
	SPAN("solve", SOLVE(atof(argv[1]) / 1000));
	return 0;
}
