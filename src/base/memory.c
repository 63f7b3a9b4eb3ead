#include "base/memory.h"

#include <stdio.h>
#include <string.h>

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
	_Exit(EXIT_OWN_FAILURE);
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
	size_t had = old ? hw_allocated_size(old) : 0;
	hw_admit_memory(count * size - HW_MIN(had, count * size));
	return hw_with_huge_pages(checked(reallocarray(old, count ? count : 1, size ? size : 1)));
}

void *hw_copy(const void *bytes, size_t size)
{
	return size ? memcpy(hw_realloc(NULL, size, 1), bytes, size) : NULL;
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
