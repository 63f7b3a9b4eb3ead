/* A short and a long sleep in one loop. Whoever looks now and then sees mostly the long one. */
#include "truth.h"

KEEP static void short_nap(void)
{
	SPAN("short_nap", usleep(2000));
}

KEEP static void long_nap(void)
{
	SPAN("long_nap", usleep(30000));
}

int main(void)
{
	for (int round = 0; round < 60; round++) {
		short_nap();
		long_nap();
	}
	return 0;
}
