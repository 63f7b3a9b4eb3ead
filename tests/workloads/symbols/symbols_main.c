/* With symbols_other.c: inlined calls, two statics of one name, clones, cold and unused code. */
#include "symbols_shared.h"

#include <stdio.h>
#include <string.h>

volatile long sink;

KEEP static void twin(long x) /* at: twin */
{
	sink += x + 1; /* at: in-twin */
}

/* gcc clones it for the constant argument. */
KEEP static void cloned(long x, long factor)
{
	for (long i = 0; i < x; i++)
		sink += factor;
}

KEEP void outer(long x)
{
	middle(x); /* at: calls-middle */
	if (x == 12345) {
		rare(x); /* at: cold */
		rare(sink);
	}
	twin(x);
	sink--;
}

KEEP long chase(void **node, long steps)
{
	long sum = 0;
	long never_used __attribute__((unused)); /* at: never-used */
	do {
		node = *node;	     /* at: miss */
		void **alias = node; /* at: no-code */
		sum ^= (long)alias;  /* at: after-miss */
	} while (--steps);
	leaf(sum); /* at: inlined-call */
	return sum;
}

int main(int argc, char **argv)
{
	static void *ring = &ring;
	static char copy[256];
	memcpy(copy, argv[0], strlen(argv[0]) % sizeof(copy));
	outer(argc);
	other(argc);
	cloned(argc, 7);
	cloned(sink, 7);
	puts(copy);
	return chase(&ring, argc) == 1;
}
