#include "base/os/memory.h"

#include "base/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

uint64_t hw_physical_memory(void)
{
	return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static size_t limit_on(unsigned resource)
{
	struct rlimit limit;
	return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

size_t hw_memory_limit(void)
{
	size_t space = limit_on(RLIMIT_AS), data = limit_on(RLIMIT_DATA);
	return HW_MIN(space, data);
}

enum { STACK_AHEAD = 512 << 10 };

/** A stack that cannot grow is a crash, where a refused allocation is not. */
__attribute__((noinline)) static void grow_stack(void)
{
	char room[STACK_AHEAD];
	volatile char *volatile lowest = room; // So that the compiler keeps all of it.
	*lowest = 0;
}

void hw_fit_memory_limit(void)
{
	enum { LIMIT_PER_HEAP = 1 << 30, MOST_HEAPS = 64 };
	size_t limit = hw_memory_limit();
	if (limit / LIMIT_PER_HEAP >= MOST_HEAPS)
		return;
	// Each thread would get a heap of its own, which takes 64 MiB of addresses however empty.
	mallopt(M_ARENA_MAX, (int)(1 + limit / LIMIT_PER_HEAP));
	// If there is no room for this much, growing the stack would be the very crash.
	void *trial = mmap(NULL, STACK_AHEAD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (trial != MAP_FAILED && munmap(trial, STACK_AHEAD) == 0 &&
	    limit_on(RLIMIT_STACK) / 4 >= STACK_AHEAD)
		grow_stack();
}

size_t hw_allocated_size(void *memory)
{
	return malloc_usable_size(memory);
}

void *hw_with_huge_pages(void *memory)
{
	enum { WORTHWHILE = 3 << 20, PAGE = 4096 };
	size_t size = malloc_usable_size(memory), before = (uintptr_t)memory % PAGE;
	if (size >= WORTHWHILE) // All of its mapping, since one that is split cannot grow in place.
		madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
	return memory;
}

void hw_keep_large_tables_apart(void)
{
	// By itself, malloc comes to keep all of up to 32 MiB in its heaps.
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	mallopt(M_TRIM_THRESHOLD, 8 << 20);
	mallopt(M_TOP_PAD, 128 << 10);
	malloc_trim(0);
	hw_fit_memory_limit();
}

void hw_reuse_large_tables(void)
{
	mallopt(M_MMAP_THRESHOLD, 32 << 20); // The most that it takes.
	mallopt(M_TRIM_THRESHOLD, 256 << 20);
	mallopt(M_TOP_PAD, 64 << 20); // Else a thread's heap is unmapped whenever it is empty.
}

void hw_give_back(void *memory, size_t size)
{
	enum { HUGE_PAGE = 2 << 20 };
	size_t before = -(uintptr_t)memory % HUGE_PAGE;
	if (size > before)
		madvise((char *)memory + before, (size - before) / HUGE_PAGE * HUGE_PAGE,
			MADV_DONTNEED);
}
