/* The second `helper` of names.c. */
#include "truth.h"

KEEP static void helper(void)
{
	SPAN("twin", BURN(0.15));
}

void run_twin(void)
{
	helper();
}
