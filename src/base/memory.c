#include "base/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { EXIT_OWN_FAILURE = 125 };

static const struct hw_memory_guard *_Atomic the_guard;

void hw_guard_memory(const struct hw_memory_guard *guard)
{
	the_guard = guard;
}

void hw_out_of_memory(void)
{
	const struct hw_memory_guard *guard = the_guard;
	if (guard)
		guard->last_resort();
	fputs("hotwait: out of memory\n", stderr);
	_exit(EXIT_OWN_FAILURE);
}

void hw_admit_memory(size_t size)
{
	const struct hw_memory_guard *guard = the_guard;
	if (guard && guard->admits && !guard->admits(size))
		hw_out_of_memory();
}

static void *checked(void *memory)
{
	if (!memory)
		hw_out_of_memory();
	return memory;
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
	room[0] = 0;
	__asm__ volatile("" : : "r"(room) : "memory");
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
	hw_fit_memory_limit();
}

void hw_give_back(void *memory, size_t size)
{
	enum { HUGE_PAGE = 2 << 20 };
	size_t before = -(uintptr_t)memory % HUGE_PAGE;
	if (size > before)
		madvise((char *)memory + before, (size - before) / HUGE_PAGE * HUGE_PAGE,
			MADV_DONTNEED);
}

void *hw_calloc(size_t count, size_t size)
{
	hw_admit_memory(count * size);
	return hw_with_huge_pages(checked(calloc(count ? count : 1, size ? size : 1)));
}

uint32_t *hw_new_ids(size_t count)
{
	return memset(hw_realloc(NULL, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

void *hw_realloc(void *old, size_t count, size_t size)
{
	size_t had = old ? malloc_usable_size(old) : 0;
	hw_admit_memory(count * size - HW_MIN(had, count * size));
	return hw_with_huge_pages(checked(reallocarray(old, count ? count : 1, size ? size : 1)));
}

char *hw_strdup(const char *text)
{
	return checked(strdup(text));
}

char *hw_vformat(const char *format, va_list args)
{
	char *text;
	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *hw_format(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = hw_vformat(format, args);
	va_end(args);
	return text;
}

void hw_closep(int *fd)
{
	int saved_errno = errno;
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved_errno;
}
