/* A line whose time is nearly all page faults, and a little work to be sampled without privilege.
 */
#include "truth.h"

int main(void)
{
	enum { SIZE = 256 << 20, PAGE = 4096 };
	volatile char *pages = malloc(SIZE);
	for (int i = 0; i < SIZE; i += PAGE)
		pages[i] = 1; /* case: fault */
	BURN(0.005);
	return 0;
}
