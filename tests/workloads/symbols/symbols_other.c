#include "symbols_shared.h"

#define TIMES_8(code) code code code code code code code code

/* Discarded by --gc-sections. Its debug data then starts at 0, and is long enough to overlap
 * the live code of a position-independent program. */
void unused(long x)
{
	TIMES_8(TIMES_8(TIMES_8(sink += x; sink ^= x;))) /* at: unused */
	leaf(x);
}

KEEP static void twin(long x) /* at: other-twin */
{
	sink -= x * 5; /* at: in-other-twin */
}

KEEP void rare(long x)
{
	sink = -x;
}

KEEP void other(long x)
{
	middle(x); /* at: other-calls-middle */
	twin(x);
	sink--;
}
