/* A server-style start-up: the program copies its own code to anonymous memory, as is done to get
 * huge pages, and moves the copy over the original. No address and no byte of code changes. */
#define _GNU_SOURCE
#include "truth.h"
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

extern char _init[], etext[];

KEEP static void parse(void)
{
	SPAN("parse", BURN(0.2));
}
KEEP static void render(void)
{
	SPAN("render", BURN(0.1));
}

KEEP static void move_code(void)
{
	uintptr_t from = (uintptr_t)_init & ~4095UL,
		  size = (((uintptr_t)etext + 4095) & ~4095UL) - from;
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(copy, size, MADV_HUGEPAGE);
	memcpy(copy, (void *)from, size);
	if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, (void *)from) == MAP_FAILED)
		abort();
	mprotect((void *)from, size, PROT_READ | PROT_EXEC);
}

/* With an argument, it waits for a line of input once it has moved. */
int main(int argc, char **argv)
{
	(void)argv;
	move_code();
	if (argc > 1) {
		puts("moved");
		fflush(stdout);
		getchar();
	}
	parse();
	render();
	return 0;
}
