/**
 * @file Wraps the calls that make conduits. Each is looked at straight away, so that its close is
 * seen even if it is never used, and so that local sockets can be paired.
 */
#include "runtime/linux/calls/timing.h"

#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
#define WRAPPED(X) \
	X(pipe, 2.2.5) X(pipe2, 2.9) X(socketpair, 2.2.5) X(eventfd, 2.7) X(connect, 2.2.5) \
	X(accept, 2.2.5) X(accept4, 2.10)
// clang-format on
HW_WRAP(WRAPPED)

static int follow_pair(const int fds[2], int status)
{
	if (status != 0 || !hw_follows_calls())
		return status;
	struct hw_descriptor first = hw_learn_descriptor(fds[0]),
			     second = hw_learn_descriptor(fds[1]);
	uint64_t now = hw_stamp();
	if (first.kind == HW_IS_LOCAL_SOCKET)
		hw_send_link(HW_DID_PAIR, &(struct hw_call){.began = now, .ended = now},
			     first.endpoint, second.endpoint, 0);
	return status;
}

HW_EXPORT int pipe(int fds[2])
{
	return follow_pair(fds, HW_REAL(pipe)(fds));
}

HW_EXPORT int pipe2(int fds[2], int flags)
{
	return follow_pair(fds, HW_REAL(pipe2)(fds, flags));
}

HW_EXPORT int socketpair(int domain, int type, int protocol, int fds[2])
{
	return follow_pair(fds, HW_REAL(socketpair)(domain, type, protocol, fds));
}

HW_EXPORT int eventfd(unsigned count, int flags)
{
	int fd = HW_REAL(eventfd)(count, flags);
	if (fd >= 0 && hw_follows_calls())
		hw_learn_descriptor(fd);
	return fd;
}

/** A local client may name the server by another path, so the kernel is asked for the server's. */
static void follow_connect(const struct hw_call *call, int fd, const struct sockaddr *address,
			   socklen_t size)
{
	hw_forget_descriptor(fd); // A network socket's endpoint is known only once it is connected.
	bool is_local = address->sa_family == AF_UNIX;
	uint64_t server =
		is_local ? hw_endpoint_of_peer(fd) : hw_endpoint_of_address(address, size);
	if (server)
		hw_send_link(HW_DID_CONNECT, call, server | HW_OTHER_END,
			     is_local ? hw_learn_descriptor(fd).endpoint : 0, 0);
}

HW_EXPORT int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t size)
{
	HW_TIME_CALL(connect, HW_REAL(connect)(fd, address, size));
	if ((result == 0 || errno == EINPROGRESS) && address.__sockaddr__)
		follow_connect(&call, fd, address.__sockaddr__, size);
	if (hw_took(&call, HW_IF_IT_SELDOM_BLOCKS))
		hw_report_wait(&call, (struct hw_call_result){.kind = HW_FOR_SOCKET}, false);
	return result;
}

static void follow_accept(const struct hw_call *call, int listener, int fd)
{
	struct hw_descriptor server = hw_descriptor_of(listener);
	if (hw_took(call, server.never_blocks ? HW_IF_IT_SELDOM_BLOCKS : HW_IF_IT_MAY_BLOCK))
		hw_report_wait(call, hw_result_on(server, hw_outcome(fd < 0, HW_GOT_INPUT)),
			       !server.never_blocks);
	struct hw_descriptor accepted =
		fd < 0 ? (struct hw_descriptor){0} : hw_learn_descriptor(fd);
	if (accepted.kind == HW_IS_LOCAL_SOCKET)
		hw_send_link(HW_DID_ACCEPT, call, server.endpoint, accepted.endpoint,
			     hw_peer_process(fd));
}

HW_EXPORT int accept(int fd, __SOCKADDR_ARG address, socklen_t *size)
{
	HW_TIME_CALL(accept, HW_REAL(accept)(fd, address, size));
	follow_accept(&call, fd, result);
	return result;
}

HW_EXPORT int accept4(int fd, __SOCKADDR_ARG address, socklen_t *size, int flags)
{
	HW_TIME_CALL(accept4, HW_REAL(accept4)(fd, address, size, flags));
	follow_accept(&call, fd, result);
	return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
