#include "runtime/linux/own_calls.h"

#include <fcntl.h>

_Atomic uint64_t hw_refused_calls;
_Atomic int hw_calls_under_way;
HW_THREAD_LOCAL bool hw_is_sandboxed_vfork_child;
HW_HOT(0) bool hw_has_odd_threads;

long hw_own_syscall(enum hw_own_call call, long number, const long arguments[6])
{
	hw_calls_under_way++;
	long result = hw_refused_calls >> call & 1
			      ? -EPERM
			      : hw_raw_syscall(number, arguments[0], arguments[1], arguments[2],
					       arguments[3], arguments[4], arguments[5]);
	hw_calls_under_way--;
	return result;
}

uint64_t hw_raw_clock_ns(clockid_t clock)
{
	struct timespec now = {0};
	HW_SYSCALL(SYS_clock_gettime, clock, (long)&now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

bool hw_is_readable(const void *address)
{
	// The kernel reads the set before it finds that the operation does not exist.
	enum { NO_SUCH_OPERATION = -1 };
	long word = (long)address & -(long)sizeof(long);
	return word &&
	       HW_SYSCALL(SYS_rt_sigprocmask, NO_SUCH_OPERATION, word, 0, sizeof(long)) == -EINVAL;
}

long hw_open_to_read(const char *path)
{
	if (hw_refused_calls >> HW_OWN_SYS_close & 1)
		return -EPERM;
	return HW_SYSCALL(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
}

bool hw_read_text(const char *path, char *ret, size_t room)
{
	long fd = hw_open_to_read(path);
	if (fd < 0)
		return false;
	long size = HW_SYSCALL(SYS_read, fd, (long)ret, (long)room - 1);
	HW_SYSCALL(SYS_close, fd);
	ret[size > 0 ? size : 0] = '\0';
	return size > 0;
}
