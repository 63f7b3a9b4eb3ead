/* Inlined two levels deep, from a header. */
#pragma once
#include "truth.h"

#define INLINED static inline __attribute__((always_inline))

INLINED void leaf(double seconds)
{
	BURN(seconds); /* case: in-leaf */
}

INLINED void middle(double seconds)
{
	leaf(seconds); /* case: calls-leaf */
}
