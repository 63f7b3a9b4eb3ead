/* Nearly all the time is in libc's memcpy, memset and strlen, each of which picks an unexported
 * variant for the processor at load time. */
#include "truth.h"
#include <string.h>

enum { SIZE = 1 << 20 };
static char from[SIZE], to[SIZE];
static volatile size_t sink;
#define FOR(seconds)                                                     \
	for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds; \
	     seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)

KEEP static void fill_frames(void)
{
	FOR(0.12) memset(from, 'x', SIZE - 1);
}
KEEP static void copy_frames(void)
{
	FOR(0.2) memcpy(to, from, SIZE);
}
KEEP static void measure_frames(void)
{
	FOR(0.08) sink = strlen(to);
}

int main(void)
{
	SPAN("memset", fill_frames());
	SPAN("memcpy", copy_frames());
	SPAN("strlen", measure_frames());
	return 0;
}
