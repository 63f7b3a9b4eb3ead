#include "base/os/memory.h"

#include <malloc.h>
#include <windows.h>

uint64_t hw_physical_memory(void)
{
	MEMORYSTATUSEX status = {.dwLength = sizeof(status)};
	return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : 0;
}

size_t hw_memory_limit(void)
{
	return SIZE_MAX;
}

void hw_fit_memory_limit(void)
{
}

/** Windows' heap does so by itself. */
void hw_keep_large_tables_apart(void)
{
}

size_t hw_allocated_size(void *memory)
{
	return _msize(memory);
}

/** They need a privilege. */
void *hw_with_huge_pages(void *memory)
{
	return memory;
}

void hw_reuse_large_tables(void)
{
}

void hw_give_back(void *memory, size_t size)
{
	enum { STEP = 2 << 20 };
	size_t before = -(uintptr_t)memory % STEP;
	if (size >= before + STEP)
		VirtualAlloc((char *)memory + before, (size - before) / STEP * STEP, MEM_RESET,
			     PAGE_READWRITE);
}
