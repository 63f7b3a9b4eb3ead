/* Why does one line show time and the next none? The comment on a line names its case.
 * Build: x86_64-w64-mingw32-gcc -O2 -g lines.c -o lines.exe */
#include "truth_win.h"

enum { NODES = 1 << 21 };
struct node {
	struct node *next;
	int64_t value, padding[6];
};
volatile uint64_t rounds_done;

KEEP static void slow_callee(void)
{
	SPAN("slow_callee", BURN(0.3));
}
static inline __attribute__((always_inline)) void inlined_callee(void)
{
	SPAN("inlined_callee", BURN(0.3));
}

KEEP static uintptr_t walk(struct node *node, uint64_t steps)
{
	uintptr_t sum = 0;
	rounds_done++; /* case: unsampled. It has code and ran once, too briefly to be hit. */
	do {
		node = node->next;	   /* case: miss. Nearly all of the loop's time. */
		struct node *alias = node; /* case: no-code. The compiler emits nothing for it. */
		sum ^= (uintptr_t)alias;   /* case: after-miss. Cheap, but samples land here. */
	} while (--steps);
	slow_callee();	  /* case: call. Almost no self time; the callee's time is its total. */
	inlined_callee(); /* case: inlined-call. The same, though no call instruction is left. */
	Sleep(100);	  /* case: import. It goes through a slot that the loader fills. */
	return sum;
}

KEEP static struct node *make_ring(void)
{
	struct node *nodes = calloc(NODES, sizeof *nodes);
	for (uint64_t i = 0; i < NODES; i++)
		nodes[i].next = &nodes[(i * 1664525 + 1013904223) % NODES];
	return nodes;
}

int main(void)
{
	struct node *ring = make_ring();
	rounds_done = 0; /* Takes the page fault, which would make the unsampled line slow. */
	SPAN("walk", rounds_done += walk(ring, 3000000));
	return 0;
}
