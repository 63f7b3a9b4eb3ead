#include "runtime/linux/calls/closing.h"

#include "runtime/linux/calls/timing.h"
#include "runtime/linux/interpose/recent.h"

#include <sys/socket.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
#define WRAPPED(X) X(close, 2.2.5) X(dup, 2.2.5) X(dup2, 2.2.5) X(dup3, 2.9) X(shutdown, 2.2.5)
#define RECENT(X) X(close_range, 2.34) X(closefrom, 2.34)
// clang-format on
HW_WRAP(WRAPPED)
HW_WRAP_RECENT(RECENT)

static void send_end(enum hw_wire_transfer_action action, struct hw_descriptor descriptor)
{
	if (!hw_is_conduit(descriptor) && !descriptor.was_locked)
		return;
	hw_end_bursts();
	uint64_t now = hw_stamp();
	hw_send_transfer(action, &(struct hw_call){.began = now, .ended = now},
			 descriptor.was_locked ? hw_end_of(descriptor, true) : descriptor.endpoint);
}

void hw_follow_close(int fd)
{
	if (!hw_follows_calls())
		return;
	if (fd <= STDERR_FILENO) // It may be another process's only news, though it was never used.
		hw_descriptor_of(fd);
	send_end(HW_DID_CLOSE, hw_forget_descriptor(fd));
}

void hw_follow_close_range(unsigned first, unsigned last, unsigned flags)
{
	enum { ONLY_AT_EXEC = 4 }; // CLOSE_RANGE_CLOEXEC, which the headers may predate.
	if (!hw_follows_calls() || flags & ONLY_AT_EXEC)
		return;
	for (unsigned fd = first; fd <= last && fd < hw_known_descriptor_limit(); fd++)
		send_end(HW_DID_CLOSE, hw_forget_descriptor((int)fd));
}

__attribute__((destructor)) void hw_follow_exit(void)
{
	if (!hw_follows_calls() || hw_is_vfork_child())
		return;
	hw_send_value(HW_WIRE_RETURNED, 1);
	for (unsigned fd = 0; fd <= STDERR_FILENO || fd < hw_known_descriptor_limit(); fd++)
		send_end(HW_DID_EXIT, fd <= STDERR_FILENO ? hw_descriptor_of((int)fd)
							  : hw_known_descriptor((int)fd));
}

HW_EXPORT int close(int fd)
{
	hw_follow_close(fd);
	return HW_REAL(close)(fd);
}

HW_EXPORT int close_range(unsigned first, unsigned last, int flags)
{
	hw_follow_close_range(first, last, (unsigned)flags);
	return HW_REAL(close_range)(first, last, flags);
}

HW_EXPORT void closefrom(int first)
{
	hw_follow_close_range(first < 0 ? 0 : (unsigned)first, ~0U, 0);
	HW_REAL(closefrom)(first);
}

HW_EXPORT int shutdown(int fd, int how)
{
	if (hw_follows_calls())
		send_end(HW_DID_CLOSE, hw_descriptor_of(fd));
	return HW_REAL(shutdown)(fd, how);
}

int hw_follow_copy(int original, int copy)
{
	if (copy < 0 || copy == original || !hw_follows_calls())
		return copy;
	send_end(HW_DID_CLOSE, hw_forget_descriptor(copy));
	if (hw_known_descriptor(original).kind)
		hw_keep_descriptor(copy, hw_known_descriptor(original));
	return copy;
}

HW_EXPORT int dup(int fd)
{
	return hw_follow_copy(fd, HW_REAL(dup)(fd));
}

HW_EXPORT int dup2(int fd, int copy)
{
	return hw_follow_copy(fd, HW_REAL(dup2)(fd, copy));
}

HW_EXPORT int dup3(int fd, int copy, int flags)
{
	return hw_follow_copy(fd, HW_REAL(dup3)(fd, copy, flags));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
