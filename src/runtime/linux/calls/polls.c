/** @file Wraps the calls that wait for any of several descriptors. The first ready one ended it. */
#include "runtime/events/annotate.h"
#include "runtime/linux/calls/timing.h"
#include "runtime/linux/interpose/recent.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
/* What two of them become under _FORTIFY_SOURCE. */
int __poll_chk(struct pollfd *fds, nfds_t count, int timeout, size_t room);
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
		const sigset_t *mask, size_t room);

// clang-format off
#define WRAPPED(X) \
	X(poll, 2.2.5) X(__poll_chk, 2.16) X(ppoll, 2.4) X(__ppoll_chk, 2.16) X(select, 2.2.5) \
	X(pselect, 2.2.5) X(epoll_ctl, 2.3.2) X(epoll_wait, 2.3.2) X(epoll_pwait, 2.6)
#define RECENT(X) X(epoll_pwait2, 2.35)
// clang-format on
HW_WRAP(WRAPPED)
HW_WRAP_RECENT(RECENT)

/** What a call waited for. `fd` is the first that was ready, or else any; -1 if that is unknown. */
struct polled {
	size_t count;
	int fd;
	bool is_writable;
};

enum { SEVERAL = 2 };

static void report(const struct hw_call *call, struct polled polled, int ready_count)
{
	enum hw_wire_outcome got = !ready_count		? HW_GOT_TIMEOUT
				   : ready_count < 0	? hw_outcome(true, HW_GOT_NOTHING_KNOWN)
				   : polled.is_writable ? HW_GOT_ROOM
							: HW_GOT_INPUT;
	bool is_known = polled.fd >= 0 && (polled.count == 1 || ready_count > 0);
	struct hw_descriptor descriptor =
		is_known ? hw_descriptor_of(polled.fd) : (struct hw_descriptor){0};
	if (polled.count == 1) {
		hw_report_wait_on(call, polled.fd, descriptor, got, true);
		return;
	}
	struct hw_call_result result = hw_result_on(descriptor, got);
	result.kind = polled.count ? HW_FOR_POLL : HW_FOR_SLEEP;
	hw_report_wait(call, result, true);
}

/** Whether the kernel has read the call's lists, which shows that we may. */
static bool has_read_lists(int result)
{
	return result >= 0 || errno == EINTR;
}

static void follow_poll(const struct hw_call *call, const struct pollfd *fds, nfds_t count,
			int result)
{
	struct polled polled = {.fd = -1};
	if (!has_read_lists(result))
		return;
	for (const struct pollfd *at = fds + count, *ready = NULL; at-- > fds;) {
		polled.count += at->fd >= 0;
		ready = at->revents ? at : ready;
		if (at->fd >= 0 && (!ready || ready == at))
			polled = (struct polled){polled.count, at->fd,
						 at->revents ? at->revents == POLLOUT
							     : at->events == POLLOUT};
	}
	report(call, polled, result);
}

/** Not FD_ISSET, since a set may be larger than an fd_set. */
static bool is_in(const fd_set *set, int fd)
{
	return set && ((const uint8_t *)set)[fd / 8] >> fd % 8 & 1;
}

/**
 * A bad pointer must fail as the kernel has it, so the sets are read only after the call. By then
 * only the ready descriptors are in them, and how many there were is not known.
 */
static void follow_select(const struct hw_call *call, int limit, const fd_set *in,
			  const fd_set *out, const fd_set *odd, int result)
{
	struct polled polled = {limit > 0 && (in || out || odd) ? SEVERAL : 0, -1, false};
	for (int fd = 0; result > 0 && fd < limit && polled.fd < 0; fd++) {
		polled.is_writable = !is_in(in, fd) && !is_in(odd, fd);
		if (!polled.is_writable || is_in(out, fd))
			polled.fd = fd;
	}
	if (has_read_lists(result))
		report(call, polled, result);
}

/** `epoll_wait` gives back the program's own data. These say which descriptor each stands for. */
static _Atomic uint64_t registered[8192];
enum { DESCRIPTOR_BITS = 24, WAYS = 4 };

static _Atomic uint64_t *registration(uint64_t key, size_t way)
{
	return &registered[(key + way) % (sizeof(registered) / sizeof(*registered))];
}

static uint64_t key_of(int epoll, uint64_t data)
{
	return hw_mix(hw_mix(0, (uint64_t)epoll), data) >> DESCRIPTOR_BITS;
}

/** It takes the place of the same data's, else of a closed descriptor's, else of any. */
static void note_registration(int epoll, int fd, uint64_t data)
{
	uint64_t key = key_of(epoll, data), entry = key << DESCRIPTOR_BITS | (unsigned)fd;
	size_t chosen = (size_t)fd % WAYS;
	for (size_t way = WAYS; way-- > 0;) {
		uint64_t there = atomic_load_explicit(registration(key, way), memory_order_relaxed);
		if (there >> DESCRIPTOR_BITS == key) {
			chosen = way;
			break;
		}
		if (!there || !hw_known_descriptor(there % (1 << DESCRIPTOR_BITS)).kind)
			chosen = way;
	}
	if (fd < 1 << DESCRIPTOR_BITS)
		atomic_store_explicit(registration(key, chosen), entry, memory_order_relaxed);
}

static void follow_epoll(const struct hw_call *call, int epoll, const struct epoll_event *events,
			 int result)
{
	struct polled polled = {SEVERAL, -1, result > 0 && events->events == EPOLLOUT};
	uint64_t key = result > 0 ? key_of(epoll, events->data.u64) : 0;
	for (size_t way = 0; key && way < WAYS; way++) {
		uint64_t there = atomic_load_explicit(registration(key, way), memory_order_relaxed);
		if (there >> DESCRIPTOR_BITS == key)
			polled.fd = there % (1 << DESCRIPTOR_BITS);
	}
	report(call, polled, result);
}

HW_EXPORT int epoll_ctl(int epoll, int operation, int fd, struct epoll_event *event)
{
	int status = HW_REAL(epoll_ctl)(epoll, operation, fd, event);
	if (status == 0 && operation != EPOLL_CTL_DEL && hw_follows_calls())
		note_registration(epoll, fd, event->data.u64);
	return status;
}

#define WRAP(name, system_call, parameters, arguments, may_block, follow) \
	HW_EXPORT int name parameters                                     \
	{                                                                 \
		if (!(may_block))                                         \
			return HW_REAL(name) arguments;                   \
		HW_TIME_CALL(system_call, HW_REAL(name) arguments);       \
		if (hw_took(&call, HW_IF_IT_OFTEN_BLOCKS))                \
			follow;                                           \
		return result;                                            \
	}
#define POLLS(name, system_call, parameters, arguments, may_block) \
	WRAP(name, system_call, parameters, arguments, may_block,  \
	     follow_poll(&call, fds, count, result))
#define SELECTS(name, parameters, arguments)              \
	WRAP(name, pselect6, parameters, arguments, true, \
	     follow_select(&call, limit, in, out, odd, result))
#define EPOLLS(name, parameters, arguments, may_block)     \
	WRAP(name, name, parameters, arguments, may_block, \
	     follow_epoll(&call, epoll, events, result))

// clang-format off
#define LIST struct pollfd *fds, nfds_t count
#define SETS int limit, fd_set *in, fd_set *out, fd_set *odd
#define EVENTS int epoll, struct epoll_event *events, int room
#define MASKED const struct timespec *timeout, const sigset_t *mask
POLLS(poll, poll, (LIST, int timeout), (fds, count, timeout), timeout)
POLLS(__poll_chk, poll, (LIST, int timeout, size_t room), (fds, count, timeout, room), timeout)
POLLS(ppoll, ppoll, (LIST, MASKED), (fds, count, timeout, mask), true)
POLLS(__ppoll_chk, ppoll, (LIST, MASKED, size_t room), (fds, count, timeout, mask, room), true)
SELECTS(select, (SETS, struct timeval *timeout), (limit, in, out, odd, timeout))
SELECTS(pselect, (SETS, MASKED), (limit, in, out, odd, timeout, mask))
EPOLLS(epoll_wait, (EVENTS, int timeout), (epoll, events, room, timeout), timeout)
EPOLLS(epoll_pwait, (EVENTS, int timeout, const sigset_t *mask), (epoll, events, room, timeout, mask),
       timeout)
EPOLLS(epoll_pwait2, (EVENTS, MASKED), (epoll, events, room, timeout, mask), true)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
