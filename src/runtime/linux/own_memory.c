#include "runtime/events/own_memory.h"

#include "runtime/linux/own_calls.h"

#include <sys/mman.h>
#include <sys/resource.h>

/** Of the program's limit on its address space. */
enum { LARGEST_SHARE = 32 };

const struct hw_own_mapping *_Atomic hw_own_mappings;
static _Atomic size_t total_size;

static size_t whole_pages(size_t size)
{
	return (size + HW_PAGE_SIZE - 1) / HW_PAGE_SIZE * HW_PAGE_SIZE;
}

void hw_own_memory_add(struct hw_own_mapping *entry, uintptr_t start, size_t size)
{
	size = whole_pages(size);
	*entry = (struct hw_own_mapping){start, start + size, hw_own_mappings};
	while (!atomic_compare_exchange_weak(&hw_own_mappings, &entry->next, entry))
		;
	total_size += size;
	HW_SYSCALL(SYS_munlock, (long)start, (long)size);
}

bool hw_own_memory_allows(size_t size)
{
	struct rlimit space = {0};
	HW_SYSCALL(SYS_getrlimit, RLIMIT_AS, (long)&space);
	return total_size + size <= space.rlim_cur / LARGEST_SHARE;
}

void *hw_own_memory_map(size_t size)
{
	long usable = (long)whole_pages(size + sizeof(struct hw_own_mapping)),
	     whole = usable + HW_PAGE_SIZE;
	if (!hw_own_memory_allows((size_t)whole))
		return NULL;
	// RLIMIT_DATA leaves out what grows down, but the gaps below such mappings slow every mmap.
	struct rlimit data = {0};
	HW_SYSCALL(SYS_getrlimit, RLIMIT_DATA, (long)&data);
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE |
		    (data.rlim_cur == RLIM_INFINITY ? 0 : MAP_GROWSDOWN);
	// After mlockall a new mapping is locked, so it is one page until it has been unlocked.
	long page = HW_SYSCALL(SYS_mmap, 0, HW_PAGE_SIZE, PROT_NONE, flags, -1);
	if (page < 0)
		return NULL;
	HW_SYSCALL(SYS_munlock, page, HW_PAGE_SIZE);
	long start = HW_SYSCALL(SYS_mremap, page, HW_PAGE_SIZE, whole, MREMAP_MAYMOVE);
	if (start < 0 ||
	    HW_SYSCALL(SYS_mprotect, start + HW_PAGE_SIZE, usable, PROT_READ | PROT_WRITE) < 0) {
		HW_SYSCALL(SYS_munmap, start < 0 ? page : start, start < 0 ? HW_PAGE_SIZE : whole);
		return NULL;
	}
	hw_own_memory_add((struct hw_own_mapping *)(start + whole) - 1, (uintptr_t)start,
			  (size_t)whole);
	return (void *)(start + HW_PAGE_SIZE);
}
