#include "runtime/events/addresses.h"

#include "runtime/events/connection.h"
#include "runtime/linux/libc.h"
#include "runtime/linux/own_calls.h"

#include <sys/uio.h>

bool hw_copy_checked(void *to, const void *from, size_t size)
{
	struct iovec local = {to, size}, remote = {(void *)from, size};
	return HW_SYSCALL(SYS_process_vm_readv, hw_own_tid(), (long)&local, 1, (long)&remote, 1) ==
	       (long)size;
}

bool hw_are_in_one_module(const void *a, const void *b)
{
	Dl_info of_a, of_b;
	return dladdr && dladdr(a, &of_a) && dladdr(b, &of_b) && of_a.dli_fbase == of_b.dli_fbase;
}
