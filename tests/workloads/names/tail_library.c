/* A library whose exported function jumps to one of its own. */
#include "truth.h"

KEEP static void unpack_blocks(double seconds)
{
	BURN(seconds);
}

void unpack(double size)
{
	unpack_blocks(size * 2);
}
