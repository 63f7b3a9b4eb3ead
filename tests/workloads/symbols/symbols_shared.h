/* A comment `at: NAME` marks a line that the tests look for. */
#pragma once

#define KEEP __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))

extern volatile long sink;

INLINE void leaf(long x) /* at: leaf */
{
	sink = x * 3; /* at: in-leaf */
}

INLINE void middle(long x)
{
	leaf(x); /* at: calls-leaf */
	sink++;
}

void other(long x);
void rare(long x) __attribute__((cold));
