/* Functions that are easy to misname: an inlined one, a static one with a twin in names_twin.c,
 * and, for a stripped build, static ones that lie just after an exported one.
 * Build: cc -O2 -g -rdynamic -fno-toplevel-reorder names.c names_twin.c -o names */
#include "truth.h"

void run_twin(void);

KEEP void exported(void)
{
	SPAN("exported", BURN(0.1));
}

KEEP static void helper(void)
{
	SPAN("helper", BURN(0.3));
}

__attribute__((always_inline)) static inline void inlined(void)
{
	SPAN("inlined", BURN(0.25));
}

KEEP static void outer(void)
{
	struct span span = span_begin("outer");
	BURN(0.15);
	inlined();
	span_end(span);
}

int main(void)
{
	exported();
	helper();
	outer();
	run_twin();
	return 0;
}
