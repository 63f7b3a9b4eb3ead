/* A short run with one costly line, for tests that build a program in many ways. */
#include "truth.h"

KEEP static void spin(void)
{
	/* A remark. */
	BURN(0.06); /* case: hot */
}

int main(void)
{
	SPAN("call", spin()); /* case: call */
	return 0;
}
