#include "base/memory.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXIT_OWN_FAILURE = 125 };

static void *checked(void *memory)
{
	if (!memory) {
		fputs("hotwait: out of memory\n", stderr);
		_exit(EXIT_OWN_FAILURE);
	}
	return memory;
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
	return hw_with_huge_pages(checked(calloc(count ? count : 1, size ? size : 1)));
}

uint32_t *hw_new_ids(size_t count)
{
	return memset(hw_realloc(NULL, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

void *hw_realloc(void *old, size_t count, size_t size)
{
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
