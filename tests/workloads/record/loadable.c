/* A library for loader.c. It prints its spans when it is unloaded.
 * Build: cc -O2 -g -shared -fPIC -DWORK=NAME loadable.c -o libNAME.so */
#include "truth.h"

#ifndef WORK
#define WORK work
#endif
#define QUOTE(name) #name
#define NAME_OF(macro) QUOTE(macro)

KEEP static void WORK(void)
{
	SPAN(NAME_OF(WORK), BURN(0.25));
}

void run(void)
{
	WORK();
}
