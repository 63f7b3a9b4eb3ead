/* A library for gone_files.c to load. */
#include "truth.h"

KEEP static void hidden_step(void)
{
	SPAN("hidden_step", BURN(0.1));
}

KEEP void exported_step(void)
{
	SPAN("exported_step", BURN(0.1));
	hidden_step();
	__asm__ volatile(""); /* No tail call. */
}
