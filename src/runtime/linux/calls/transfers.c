/** @file Wraps the calls that read and write descriptors, and those that wait for a disk. */
#include "runtime/linux/calls/timing.h"
#include "runtime/x86_64/returns.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
/* What some calls become under _FORTIFY_SOURCE. */
ssize_t __read_chk(int fd, void *to, size_t size, size_t room);
ssize_t __pread_chk(int fd, void *to, size_t size, off_t at, size_t room);
ssize_t __pread64_chk(int fd, void *to, size_t size, off_t at, size_t room);
ssize_t __recv_chk(int fd, void *to, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *to, size_t size, size_t room, int flags, void *from,
		       socklen_t *from_size);

// clang-format off
#define WRAPPED(X) \
	X(read, 2.2.5) X(__read_chk, 2.4) X(readv, 2.2.5) X(pread, 2.2.5) X(pread64, 2.2.5) \
	X(__pread_chk, 2.4) X(__pread64_chk, 2.4) X(preadv, 2.10) X(preadv64, 2.10) \
	X(preadv2, 2.26) X(preadv64v2, 2.26) X(recv, 2.2.5) X(__recv_chk, 2.4) X(recvfrom, 2.2.5) \
	X(__recvfrom_chk, 2.4) X(recvmsg, 2.2.5) X(recvmmsg, 2.12) X(eventfd_read, 2.7) \
	X(write, 2.2.5) X(writev, 2.2.5) X(pwrite, 2.2.5) X(pwrite64, 2.2.5) X(pwritev, 2.10) \
	X(pwritev64, 2.10) X(pwritev2, 2.26) X(pwritev64v2, 2.26) X(send, 2.2.5) X(sendto, 2.2.5) \
	X(sendmsg, 2.2.5) X(sendmmsg, 2.14) X(eventfd_write, 2.7) X(sendfile, 2.2.5) \
	X(sendfile64, 2.3) X(splice, 2.5) X(copy_file_range, 2.27) X(fsync, 2.2.5) \
	X(fdatasync, 2.2.5) X(sync_file_range, 2.6) X(syncfs, 2.14) X(msync, 2.2.5)
// clang-format on
HW_WRAP(WRAPPED)

HW_DEFINE_RETURN_BY_JUMP

#define UNPACK(...) __VA_ARGS__
/* The inner block ends the life of `call`, which would keep the return from being a tail call. */
#define WRAP(type, name, system_call, parameters, arguments, follow)                     \
	HW_EXPORT type name parameters                                                   \
	{                                                                                \
		if (!hw_follows_calls())                                                 \
			return HW_REAL(name) arguments;                                  \
		long kept;                                                               \
		{                                                                        \
			HW_TIME(system_call,                                             \
				(type)HW_CALL_BY_JUMP(HW_REAL(name), UNPACK arguments)); \
			follow;                                                          \
			kept = result;                                                   \
		}                                                                        \
		return (type)hw_return_by_jump(kept);                                    \
	}
#define READS(name, system_call, parameters, arguments)         \
	WRAP(ssize_t, name, system_call, parameters, arguments, \
	     hw_follow_transfer(&call, fd, HW_GOT_INPUT, result))
#define RECEIVES(name, system_call, parameters, arguments)                                       \
	WRAP(ssize_t, name, system_call, parameters, arguments,                                  \
	     hw_follow_transfer(&call, fd, flags &MSG_WAITALL ? HW_GOT_ALL_INPUT : HW_GOT_INPUT, \
				result))
#define WRITES(name, system_call, parameters, arguments)        \
	WRAP(ssize_t, name, system_call, parameters, arguments, \
	     hw_follow_transfer(&call, fd, HW_GOT_ROOM, result))
#define SYNCS(name, parameters, arguments)                              \
	WRAP(int, name, name, parameters, arguments,                    \
	     if (hw_took(&call, HW_IF_IT_MAY_BLOCK)) hw_report_wait_on( \
		     &call, fd, hw_descriptor_of(fd), HW_GOT_NOTHING_KNOWN, true))

/** If both descriptors are conduits, either may have held the call up. */
static void follow_copy(const struct hw_call *call, int in_fd, int out_fd, long moved)
{
	struct hw_descriptor in = hw_descriptor_of(in_fd), out = hw_descriptor_of(out_fd);
	if (!hw_is_conduit(in) || !hw_is_conduit(out)) {
		bool reads = hw_is_conduit(in);
		hw_follow_transfer(call, reads ? in_fd : out_fd, reads ? HW_GOT_INPUT : HW_GOT_ROOM,
				   moved);
		return;
	}
	hw_send_if_moved(call, in, false, moved);
	hw_send_if_moved(call, out, true, moved);
	if (hw_took(call, HW_IF_IT_MAY_BLOCK))
		hw_report_wait(call, (struct hw_call_result){.kind = HW_FOR_PIPE}, true);
}

#define COPIES(name, system_call, parameters, arguments) \
	WRAP(ssize_t, name, system_call, parameters, arguments, follow_copy(&call, in, out, result))

// clang-format off
#define VECTOR int fd, const struct iovec *parts, int count
READS(read, read, (int fd, void *to, size_t size), (fd, to, size))
READS(__read_chk, read, (int fd, void *to, size_t size, size_t room), (fd, to, size, room))
READS(readv, readv, (VECTOR), (fd, parts, count))
WRITES(write, write, (int fd, const void *from, size_t size), (fd, from, size))
WRITES(writev, writev, (VECTOR), (fd, parts, count))

#define WRAP_AT_OFFSET(bits, with_flags) \
	READS(pread##bits, pread64, (int fd, void *to, size_t size, off_t at), (fd, to, size, at)) \
	READS(__pread##bits##_chk, pread64, (int fd, void *to, size_t size, off_t at, size_t room), \
	      (fd, to, size, at, room)) \
	READS(preadv##bits, preadv, (VECTOR, off_t at), (fd, parts, count, at)) \
	READS(pread##with_flags, preadv2, (VECTOR, off_t at, int flags), (fd, parts, count, at, flags)) \
	WRITES(pwrite##bits, pwrite64, (int fd, const void *from, size_t size, off_t at), \
	       (fd, from, size, at)) \
	WRITES(pwritev##bits, pwritev, (VECTOR, off_t at), (fd, parts, count, at)) \
	WRITES(pwrite##with_flags, pwritev2, (VECTOR, off_t at, int flags), (fd, parts, count, at, flags)) \
	COPIES(sendfile##bits, sendfile, (int out, int in, off_t *at, size_t size), (out, in, at, size))
WRAP_AT_OFFSET(, v2)
WRAP_AT_OFFSET(64, v64v2)

RECEIVES(recv, recvfrom, (int fd, void *to, size_t size, int flags), (fd, to, size, flags))
RECEIVES(__recv_chk, recvfrom, (int fd, void *to, size_t size, size_t room, int flags),
	 (fd, to, size, room, flags))
RECEIVES(recvfrom, recvfrom,
	 (int fd, void *to, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *from_size),
	 (fd, to, size, flags, from.__sockaddr__, from_size))
RECEIVES(__recvfrom_chk, recvfrom,
	 (int fd, void *to, size_t size, size_t room, int flags, void *from, socklen_t *from_size),
	 (fd, to, size, room, flags, from, from_size))
RECEIVES(recvmsg, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags))
WRITES(send, sendto, (int fd, const void *from, size_t size, int flags), (fd, from, size, flags))
WRITES(sendto, sendto,
       (int fd, const void *from, size_t size, int flags, __CONST_SOCKADDR_ARG to, socklen_t to_size),
       (fd, from, size, flags, to.__sockaddr__, to_size))
WRITES(sendmsg, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags))
WRAP(int, recvmmsg, recvmmsg,
     (int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *timeout),
     (fd, messages, count, flags, timeout), hw_follow_transfer(&call, fd, HW_GOT_ALL_INPUT, result))
WRAP(int, sendmmsg, sendmmsg, (int fd, struct mmsghdr *messages, unsigned count, int flags),
     (fd, messages, count, flags), hw_follow_transfer(&call, fd, HW_GOT_ROOM, result))
WRAP(int, eventfd_read, read, (int fd, eventfd_t *value), (fd, value),
     hw_follow_transfer(&call, fd, HW_GOT_INPUT, result ? result : 8))
WRAP(int, eventfd_write, write, (int fd, eventfd_t value), (fd, value),
     hw_follow_transfer(&call, fd, HW_GOT_ROOM, result ? result : 8))

#define BETWEEN int in, off_t *in_at, int out, off_t *out_at, size_t size, unsigned flags
COPIES(splice, splice, (BETWEEN), (in, in_at, out, out_at, size, flags))
COPIES(copy_file_range, copy_file_range, (BETWEEN), (in, in_at, out, out_at, size, flags))

SYNCS(fsync, (int fd), (fd))
SYNCS(fdatasync, (int fd), (fd))
SYNCS(syncfs, (int fd), (fd))
SYNCS(sync_file_range, (int fd, off_t at, off_t size, unsigned flags), (fd, at, size, flags))
WRAP(int, msync, msync, (void *start, size_t size, int flags), (start, size, flags),
     if (hw_took(&call, HW_IF_IT_MAY_BLOCK))
	     hw_report_wait(&call, (struct hw_call_result){.kind = HW_FOR_FILE}, true))
// clang-format on
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
