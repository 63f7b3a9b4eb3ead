#include "runtime/linux/interpose/next_syscall.h"

#include "runtime/linux/interpose/next.h"
#include "runtime/linux/x86_64/kernel.h"

static struct hw_next real_syscall = {NULL, "syscall", "GLIBC_2.2.5"};

/** For another library's constructor that runs before ours. */
static long call_kernel(long number, long a, long b, long c, long d, long e, long f)
{
	long result = hw_raw_syscall(number, a, b, c, d, e, f);
	if (result >= 0 || result < -4095)
		return result;
	errno = (int)-result;
	return -1;
}

hw_syscall_fn *hw_next_syscall = call_kernel;

__attribute__((constructor)) static void find_syscall(void)
{
	hw_next_syscall = hw_find_next(&real_syscall);
}
