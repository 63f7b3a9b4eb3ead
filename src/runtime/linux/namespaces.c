#include "runtime/linux/namespaces.h"

#include "runtime/linux/libc.h"
#include "runtime/linux/own_calls.h"
#include "wire/linux/namespaces.h"

#include <poll.h>
#include <sys/stat.h>

uint32_t hw_own_space;
int64_t hw_clock_shift_ns;
static int (*read_unshifted)(clockid_t clock, struct timespec *ret);

static long receive_descriptor(long door)
{
	struct timespec patience = {.tv_sec = 1}; // The kernel leaves in it what is left.
	struct pollfd answer = {(int)door, POLLIN, 0};
	while (HW_SYSCALL(SYS_ppoll, (long)&answer, 1, (long)&patience) == -EINTR)
		;
	char byte;
	union hw_passed_descriptor passed = {0};
	struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
				 .msg_iovlen = 1,
				 .msg_control = &passed,
				 .msg_controllen = CMSG_LEN(sizeof(int))};
	int fd = -1;
	if (HW_SYSCALL(SYS_recvmsg, door, (long)&message, MSG_CMSG_CLOEXEC) == 1 &&
	    passed.head.cmsg_type == SCM_RIGHTS)
		__builtin_memcpy(&fd, CMSG_DATA(&passed.head), sizeof(fd));
	return fd;
}

long hw_knock(uint64_t name)
{
	long door = HW_SYSCALL(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK);
	if (door < 0)
		return door;
	struct sockaddr_un address;
	socklen_t size = hw_door_address(name, &address);
	long fd = HW_SYSCALL(SYS_connect, door, (long)&address, size);
	fd = fd < 0 ? fd : receive_descriptor(door);
	HW_SYSCALL(SYS_close, door);
	return fd;
}

/** 0 if it cannot be read. */
static uint32_t namespace_at(const char *path)
{
	struct stat status = {0};
	long fd = hw_open_to_read(path);
	if (fd >= 0) {
		HW_SYSCALL(SYS_fstat, fd, (long)&status);
		HW_SYSCALL(SYS_close, fd);
	}
	return (uint32_t)status.st_ino;
}

bool hw_learn_space(struct hw_channel *channel)
{
	uint32_t space = namespace_at("/proc/self/ns/pid");
	hw_own_space = channel->space && space != channel->space ? space : 0;
	if (hw_own_space)
		channel->has_other_spaces = true;
	return space;
}

static int read_shifted(clockid_t clock, struct timespec *ret)
{
	int status = read_unshifted(clock, ret);
	int64_t ns = ret->tv_sec * 1000000000 + ret->tv_nsec + hw_clock_shift_ns;
	*ret = (struct timespec){ns / 1000000000, ns % 1000000000};
	return status;
}

void hw_learn_clock_shift(const struct hw_channel *channel)
{
	char text[HW_CLOCK_OFFSETS_SIZE];
	if (!hw_read_text("/proc/self/timens_offsets", text, sizeof(text)))
		return;
	int64_t shift_ns = (int64_t)((uint64_t)channel->clock_offset_ns -
				     (uint64_t)hw_monotonic_offset_ns(text));
	// The file is about the namespace that children will get.
	if (shift_ns == hw_clock_shift_ns ||
	    namespace_at("/proc/self/ns/time") != namespace_at("/proc/self/ns/time_for_children"))
		return;
	hw_clock_shift_ns = shift_ns;
	if (hw_clock_gettime != read_shifted) {
		read_unshifted = hw_clock_gettime;
		hw_clock_gettime = read_shifted;
	}
}
