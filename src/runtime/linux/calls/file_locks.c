/**
 * @file Wraps the calls that lock files. Waiting for a lock counts as reading at the file's one
 * end, and letting it go as closing the other. `fcntl` also copies descriptors and changes their
 * flags.
 */
#include "runtime/linux/calls/closing.h"
#include "runtime/linux/calls/timing.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define WRAPPED(X) \
	X(flock, 2.2.5) X(lockf, 2.2.5) X(lockf64, 2.2.5) X(fcntl, 2.2.5) X(fcntl64, 2.28)
HW_WRAP(WRAPPED)

static void follow_lock(const struct hw_call *call, int fd, bool unlocks, int status)
{
	struct hw_descriptor file = hw_descriptor_of(fd);
	if (file.kind != HW_IS_FILE)
		return;
	if (!file.was_locked) {
		file.was_locked = true;
		hw_keep_descriptor(fd, file);
	}
	if (unlocks && status == 0)
		hw_send_transfer(HW_DID_CLOSE, call, hw_end_of(file, true));
	else if (!unlocks && hw_took(call, HW_IF_IT_MAY_BLOCK))
		hw_report_wait_on(call, fd, file, hw_outcome(status < 0, HW_GOT_LOCK), true);
}

HW_EXPORT int flock(int fd, int operation)
{
	HW_TIME_CALL(flock, HW_REAL(flock)(fd, operation));
	follow_lock(&call, fd, operation & LOCK_UN, result);
	return result;
}

static bool sets_lock(int command)
{
	return command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
	       command == F_OFD_SETLKW;
}

static int follow_control(int fd, int command, long argument, int result)
{
	struct hw_descriptor known = hw_known_descriptor(fd);
	if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
		return hw_follow_copy(fd, result);
	if (command == F_SETFL && result == 0 && hw_is_conduit(known) && hw_follows_calls() &&
	    known.never_blocks != !!(argument & O_NONBLOCK)) {
		known.never_blocks ^= 1;
		hw_keep_descriptor(fd, known);
		hw_send_capacity(known, hw_usual_capacity(fd, known));
	}
	if (command == F_SETPIPE_SZ && result > 0 && hw_follows_calls())
		hw_send_capacity(hw_descriptor_of(fd), (uint32_t)result);
	return result;
}

// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): it has just been started.
#define WRAP_LOCKS(bits)                                                                    \
	HW_EXPORT int lockf##bits(int fd, int command, off_t size)                          \
	{                                                                                   \
		HW_TIME_CALL(fcntl, HW_REAL(lockf##bits)(fd, command, size));               \
		follow_lock(&call, fd, command == F_ULOCK, result);                         \
		return result;                                                              \
	}                                                                                   \
	HW_EXPORT int fcntl##bits(int fd, int command, ...)                                 \
	{                                                                                   \
		va_list rest;                                                               \
		va_start(rest, command);                                                    \
		struct flock *argument = va_arg(rest, void *); /* As libc takes any. */     \
		va_end(rest);                                                               \
		if (!sets_lock(command))                                                    \
			return follow_control(fd, command, (long)argument,                  \
					      HW_REAL(fcntl##bits)(fd, command, argument)); \
		HW_TIME_CALL(fcntl, HW_REAL(fcntl##bits)(fd, command, argument));           \
		follow_lock(&call, fd, result == 0 && argument->l_type == F_UNLCK, result); \
		return result;                                                              \
	}
WRAP_LOCKS()
WRAP_LOCKS(64)
// NOLINTEND(clang-analyzer-valist.Uninitialized)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
