/* A library to preload. It refuses to map a perf ring of over 128 KiB, which is what each CPU gets
 * on a machine with 128. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (fd >= 0 && size > (128 + 4) << 10 &&
	    ioctl(fd, PERF_EVENT_IOC_ID, &(uint64_t){0}) == 0) {
		errno = EPERM;
		return MAP_FAILED;
	}
	return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
	return mmap(address, size, protection, flags, fd, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
