/* Functions that end by calling another, which the compiler turns into a jump. None of them is on
 * the stack while the work is done. */
#include "truth.h"

#include <string.h>

void unpack(double seconds); /* In tail_library.c. */

char text[1 << 20];
static volatile size_t sink;

KEEP void inflate_all(double seconds)
{
	BURN(seconds);
}

KEEP void load_mesh(double size)
{
	inflate_all(size * 3); /* mesh's jump */
}

KEEP void load_sound(double size)
{
	inflate_all(size / 2);
}

KEEP void load_level(double size)
{
	load_sound(size * 2);
}

KEEP void by_day(double size)
{
	inflate_all(size + 0.001);
}

KEEP void by_night(double size)
{
	inflate_all(size + 0.002);
}

/* A stack cannot show which way it went. */
KEEP void load_sky(double size)
{
	if (sink)
		by_day(size);
	else
		by_night(size);
}

KEEP void wipe(int byte)
{
	memset(text, byte, sizeof(text));
}

int main(void)
{
	SPAN("load_mesh", load_mesh(0.05));
	SPAN("load_level", load_level(0.08));
	SPAN("load_sky", load_sky(0.08));
	SPAN("unpack", unpack(0.04));
	double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.08;
	SPAN("wipe", while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end) for (int i = 0; i < 20; i++)
			     wipe(i));
	return 0;
}
