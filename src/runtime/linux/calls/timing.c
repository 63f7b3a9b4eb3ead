#include "runtime/linux/calls/timing.h"

#include "runtime/events/python.h"
#include "runtime/events/sync.h"
#include "wire/linux/timer.h"

#include <sched.h>
#include <stdarg.h>
#include <sys/resource.h>

#define WRAPPED(X) X(clone, 2.2.5)
HW_WRAP(WRAPPED)

HW_THREAD_LOCAL bool hw_shares_variables;

/** A thread that is made this way would write its events over its creator's. */
HW_EXPORT int clone(int (*fn)(void *), void *child_stack, int flags, void *arg, ...)
{
	va_list rest;
	va_start(rest, arg);
	// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): it has just been started.
	void *parent_tid = va_arg(rest, void *), *tls = va_arg(rest, void *),
	     *child_tid = va_arg(rest, void *);
	// NOLINTEND(clang-analyzer-valist.Uninitialized)
	va_end(rest);
	if ((flags & (CLONE_VM | CLONE_SETTLS | CLONE_VFORK)) == CLONE_VM)
		hw_has_odd_threads = hw_shares_variables = true;
	return HW_REAL(clone)(fn, child_stack, flags, arg, parent_tid, tls, child_tid);
}

/** The kernel counts how often a thread has blocked, but some of that may have been elsewhere. */
static bool has_blocked(bool is_likely)
{
	static HW_THREAD_LOCAL struct {
		uint32_t process, blocks, lock_waits;
	} last;
	struct rusage usage = {0};
	if (HW_SYSCALL(SYS_getrusage, RUSAGE_THREAD, (long)&usage) < 0)
		return is_likely;
	uint32_t blocks = (uint32_t)usage.ru_nvcsw - last.blocks,
		 lock_waits = hw_lock_wait_count - last.lock_waits;
	bool is_first = last.process != *hw_own_pid;
	last = (__typeof__(last)){*hw_own_pid, (uint32_t)usage.ru_nvcsw, hw_lock_wait_count};
	if (is_first)
		return usage.ru_nvcsw && is_likely;
	return blocks && (blocks > lock_waits || is_likely);
}

/** Beside perf events the recorder knows when a thread blocked. Asking only spares Python's frames.
 */
static bool may_have_blocked(bool is_likely)
{
	const struct hw_channel *channel = hw_channel();
	return channel && ((channel->timer_use != HW_TIMER_FOR_ALL && !hw_runs_python) ||
			   has_blocked(is_likely));
}

void hw_report_wait(const struct hw_call *call, struct hw_call_result result, bool is_likely)
{
	hw_end_bursts();
	if (may_have_blocked(is_likely))
		hw_send_call(HW_WIRE_WAIT, call, result);
}

struct hw_call_result hw_result_on(struct hw_descriptor descriptor, enum hw_wire_outcome got)
{
	static const uint8_t kinds[] = {
		[HW_NOT_OPEN] = HW_FOR_OTHER,	      [HW_IS_FILE] = HW_FOR_FILE,
		[HW_IS_TERMINAL] = HW_FOR_TERMINAL,   [HW_IS_TIMER] = HW_FOR_POLL,
		[HW_IS_SIGNALS] = HW_FOR_POLL,	      [HW_IS_OTHER] = HW_FOR_POLL,
		[HW_IS_PIPE] = HW_FOR_PIPE,	      [HW_IS_COUNTER] = HW_FOR_POLL,
		[HW_IS_LOCAL_SOCKET] = HW_FOR_SOCKET, [HW_IS_NETWORK_SOCKET] = HW_FOR_SOCKET,
	};
	if (got == HW_GOT_INPUT || got == HW_GOT_ALL_INPUT || got == HW_GOT_ROOM)
		got = descriptor.kind == HW_IS_TIMER	 ? HW_GOT_TIMEOUT
		      : descriptor.kind == HW_IS_SIGNALS ? HW_GOT_SIGNAL
		      : hw_is_conduit(descriptor)	 ? got
							 : HW_GOT_NOTHING_KNOWN;
	return (struct hw_call_result){kinds[descriptor.kind], (uint8_t)got, 0,
				       hw_end_of(descriptor, got == HW_GOT_ROOM)};
}

void hw_report_wait_on(const struct hw_call *call, int fd, struct hw_descriptor descriptor,
		       enum hw_wire_outcome got, bool is_likely)
{
	if (!may_have_blocked(is_likely))
		return;
	hw_send_path(fd, descriptor);
	hw_send_call(HW_WIRE_WAIT, call, hw_result_on(descriptor, got));
}

void hw_follow_slow_transfer(const struct hw_call *call, int fd, enum hw_wire_outcome got,
			     long moved)
{
	struct hw_descriptor descriptor = hw_descriptor_of(fd);
	bool writes = got == HW_GOT_ROOM;
	bool seldom_blocks = descriptor.never_blocks || descriptor.kind == HW_IS_FILE;
	if (hw_took(call, HW_IF_IT_OFTEN_BLOCKS))
		hw_end_bursts();
	hw_send_if_moved(call, descriptor, writes, moved);
	if (hw_took(call, seldom_blocks ? HW_IF_IT_SELDOM_BLOCKS
			  : writes	? HW_IF_IT_MAY_BLOCK
					: HW_IF_IT_OFTEN_BLOCKS))
		hw_report_wait_on(call, fd, descriptor, hw_outcome(moved < 0, got),
				  !seldom_blocks &&
					  (!writes || hw_took(call, HW_IF_IT_SELDOM_BLOCKS)));
}
