/** @file Wraps mlockall, so that our memory takes none of the program's allowance. */
#include "runtime/events/own_memory.h"
#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/own_calls.h"
#include "wire/linux/status.h"

#include <sys/mman.h>
#include <sys/resource.h>

#define WRAPPED(X) X(mlockall, 2.2.5)
HW_WRAP(WRAPPED)

__attribute__((constructor)) static void list_own_library(void)
{
	static struct hw_own_mapping mapping;
	struct hw_loaded_module own;
	if (hw_channel() && hw_own_module(&own))
		hw_own_memory_add(&mapping, own.start, own.end - own.start);
}

struct visitor {
	void (*visit)(struct visitor *visitor, uintptr_t start, size_t size);
	uint64_t total;
	long lock_flags;
};

/** Visits the parts of a range that are not ours. The kernel may have merged the two. */
static void visit_theirs(struct visitor *visitor, uintptr_t start, uintptr_t end)
{
	while (start < end) {
		uintptr_t stop = end, resume = end;
		for (const struct hw_own_mapping *own = hw_own_mappings; own; own = own->next) {
			if (own->end > start && own->start < stop) {
				stop = own->start;
				resume = own->end;
			}
		}
		if (stop > start)
			visitor->visit(visitor, start, stop - start);
		start = resume;
	}
}

static bool visit_mappings(struct visitor *visitor)
{
	long fd = hw_open_to_read("/proc/thread-self/maps"), got = -1;
	char text[512] = "", range[sizeof("0123456789abcdef-0123456789abcdef")] = "";
	size_t column = 0;
	while (fd >= 0 && (got = HW_SYSCALL(SYS_read, fd, (long)text, sizeof(text))) > 0) {
		for (const char *c = text; c < text + got; c++) {
			if (*c != '\n' && column < sizeof(range) - 1)
				range[column++] = *c;
			if (*c != '\n')
				continue;
			range[column] = '\0';
			column = 0;
			const char *rest = range;
			uintptr_t start = hw_take_number(&rest, 16);
			rest++;
			if ((intptr_t)start >= 0) // The kernel lists one page of its own.
				visit_theirs(visitor, start, hw_take_number(&rest, 16));
		}
	}
	if (fd >= 0)
		HW_SYSCALL(SYS_close, fd);
	return got == 0;
}

static void count(struct visitor *visitor, uintptr_t start, size_t size)
{
	visitor->total += size;
}

/** Like mlockall, it overlooks what cannot be locked or filled. */
static void lock(struct visitor *visitor, uintptr_t start, size_t size)
{
	HW_SYSCALL(SYS_mlock2, (long)start, (long)size, visitor->lock_flags);
}

/** The kernel refuses if all mappings exceed the limit, ours too. Returns whether that was why. */
static bool lock_only_theirs(int flags)
{
	struct rlimit limit = {0};
	struct visitor counter = {.visit = count};
	if (hw_refused_calls >> HW_OWN_SYS_mlock2 & 1 ||
	    HW_SYSCALL(SYS_getrlimit, RLIMIT_MEMLOCK, (long)&limit) < 0 ||
	    !visit_mappings(&counter) || counter.total > limit.rlim_cur)
		return false;
	// First, so that nothing which another thread maps meanwhile is missed.
	if (flags & MCL_FUTURE && HW_SYSCALL(SYS_mlockall, flags & ~MCL_CURRENT) < 0)
		return false;
	return visit_mappings(
		&(struct visitor){lock, .lock_flags = flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0});
}

HW_EXPORT int mlockall(int flags)
{
	int saved_errno = errno, status = HW_REAL(mlockall)(flags);
	if (!hw_own_mappings || !(flags & MCL_CURRENT))
		return status;
	if (status != 0 && (errno != ENOMEM || !lock_only_theirs(flags)))
		return status;
	for (const struct hw_own_mapping *own = hw_own_mappings; own; own = own->next)
		HW_SYSCALL(SYS_munlock, (long)own->start, (long)(own->end - own->start));
	errno = saved_errno;
	return 0;
}
