/* Stacks that are too large to copy with a sample. */
#include "cases.h"

/* The rest of a stack is read a little after its sample. */
enum { LINGER_US = 50000 };

static volatile int returns;

KEEP static void at_the_bottom(void)
{
	BURN(0.1);
	usleep(LINGER_US);
}

KEEP static void descend(int levels)
{
	volatile char frame[100];
	frame[0] = 1;
	if (levels > 1)
		descend(levels - 1);
	else
		at_the_bottom();
	returns += frame[0];
}

KEEP static void deep(void)
{
	descend(3000);
	returns++;
}

KEEP static void too_deep(void)
{
	descend(17000);
	returns++;
}

/* Most of its pages are never touched. */
KEEP static void huge_leaf(void)
{
	volatile char frame[400 << 10];
	frame[0] = 1;
	BURN(0.1);
	usleep(LINGER_US);
	returns += frame[0];
}

KEEP static void huge_frame(void)
{
	huge_leaf();
	returns++;
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {
		CASE(deep), CASE(too_deep), CASE(huge_frame), {0}};
	return run_case(cases, argv[1]);
}
