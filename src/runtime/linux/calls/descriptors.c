#include "runtime/linux/calls/descriptors.h"

#include "runtime/events/annotate.h"
#include "runtime/linux/namespaces.h"
#include "runtime/linux/own_calls.h"

#include <fcntl.h>
#include <linux/major.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/un.h>

HW_HOT(1) _Atomic struct hw_descriptor hw_descriptors[HW_KEPT_DESCRIPTORS];
static _Atomic unsigned limit;

union address {
	sa_family_t family;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	struct sockaddr_un local;
};

#define ENDPOINT_BITS ((UINT64_C(1) << 48) - 1)

/** It is never 0, and has no HW_OTHER_END. */
static uint64_t endpoint_from(uint64_t a, uint64_t b)
{
	return (hw_mix(hw_mix(0, a), b) >> 16 | 2) & ~(uint64_t)HW_OTHER_END;
}

/** Returns its size, or 0. */
static size_t ask_address(int fd, bool of_peer, union address *ret)
{
	socklen_t size = sizeof(*ret);
	long status = of_peer ? HW_SYSCALL(SYS_getpeername, fd, (long)ret, (long)&size)
			      : HW_SYSCALL(SYS_getsockname, fd, (long)ret, (long)&size);
	return status < 0 || size > sizeof(*ret) ? 0 : size;
}

/** An IPv6 socket sees an IPv4 peer's address as the last four bytes of its own. */
static uint64_t host_and_port(const union address *address)
{
	return (uint64_t)(address->family == AF_INET ? address->v4.sin_addr.s_addr
						     : address->v6.sin6_addr.s6_addr32[3])
		       << 16 |
	       address->v4.sin_port;
}

static bool is_network(const union address *address)
{
	return address->family == AF_INET || address->family == AF_INET6;
}

static bool is_listening(int fd)
{
	int listens = 0;
	socklen_t size = sizeof(listens);
	HW_SYSCALL(SYS_getsockopt, fd, SOL_SOCKET, SO_ACCEPTCONN, (long)&listens, (long)&size);
	return listens;
}

/** Both ends of a connection have the same two addresses. Local sockets are paired by events. */
static void describe_socket(int fd, struct hw_descriptor *ret)
{
	union address own = {0}, peer = {0};
	size_t own_size = ask_address(fd, false, &own);
	ret->kind = is_network(&own) ? HW_IS_NETWORK_SOCKET : HW_IS_LOCAL_SOCKET;
	if (!is_network(&own) || !ask_address(fd, true, &peer)) {
		if (own_size > sizeof(own.family) && is_listening(fd))
			ret->endpoint = hw_endpoint_of_address(&own, own_size) & ENDPOINT_BITS;
		return;
	}
	uint64_t here = host_and_port(&own), there = host_and_port(&peer);
	ret->endpoint = (here < there ? endpoint_from(here, there)
				      : endpoint_from(there, here) | HW_OTHER_END) &
			ENDPOINT_BITS;
}

/** Returns the length, or a negative number. */
static long read_link(int fd, char *ret, size_t room)
{
	static const char folder[] = "/proc/thread-self/fd/";
	char path[sizeof(folder) + 10], *start = path + sizeof(path);
	*--start = '\0';
	for (unsigned rest = (unsigned)fd; rest || !*start; rest /= 10)
		*--start = (char)('0' + rest % 10);
	start -= sizeof(folder) - 1;
	hw_copy_unchecked(start, folder, sizeof(folder) - 1);
	return HW_SYSCALL(SYS_readlinkat, AT_FDCWD, (long)start, (long)ret, (long)room);
}

/** They all share one inode. So a counter goes by the process and number under which it was met. */
static void describe_anonymous(int fd, struct hw_descriptor *ret)
{
	enum { PREFIX = sizeof("anon_inode:") - 1 };
	char link[PREFIX + sizeof(uint64_t)] = ""; // Enough to tell them apart.
	read_link(fd, link, sizeof(link));
	const char *name = link + PREFIX;
	ret->kind = !__builtin_memcmp(name, "[eventfd", 8)   ? HW_IS_COUNTER
		    : !__builtin_memcmp(name, "[timerfd", 8) ? HW_IS_TIMER
		    : !__builtin_memcmp(name, "[signalf", 8) ? HW_IS_SIGNALS
							     : HW_IS_OTHER;
	uint32_t pid = hw_learn_pid();
	uint64_t counter = endpoint_from(~((uint64_t)hw_own_space << 32 | pid), (uint64_t)fd);
	ret->endpoint = (ret->kind == HW_IS_COUNTER ? counter : 0) & ENDPOINT_BITS;
}

static bool is_terminal(const struct stat *status)
{
	unsigned major = status->st_rdev >> 8 & 0xfff;
	return S_ISCHR(status->st_mode) &&
	       (major == TTY_MAJOR || major == TTYAUX_MAJOR ||
		major - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT);
}

struct hw_descriptor hw_learn_descriptor(int fd)
{
	struct stat status = {0};
	struct hw_descriptor found = {.kind = HW_IS_OTHER};
	long failure = HW_SYSCALL(SYS_fstat, fd, (long)&status);
	if (failure)
		return failure == -EBADF ? (struct hw_descriptor){0} : found;
	found.endpoint = endpoint_from(status.st_dev, status.st_ino) & ENDPOINT_BITS;
	if (S_ISFIFO(status.st_mode))
		found.kind = HW_IS_PIPE;
	else if (S_ISSOCK(status.st_mode))
		describe_socket(fd, &found);
	else if (status.st_mode & S_IFMT)
		found.kind = is_terminal(&status) ? HW_IS_TERMINAL : HW_IS_FILE;
	else
		describe_anonymous(fd, &found);
	long flags = hw_is_conduit(found) ? HW_SYSCALL(SYS_fcntl, fd, F_GETFL) : -1;
	found.never_blocks = flags >= 0 && flags & O_NONBLOCK;
	if (found.kind == HW_IS_PIPE && flags >= 0 && (flags & O_ACCMODE) != O_RDONLY)
		found.endpoint |= HW_OTHER_END;
	hw_keep_descriptor(fd, found);
	if (hw_is_conduit(found) && !found.never_blocks)
		hw_send_capacity(found, hw_usual_capacity(fd, found));
	return found;
}

void hw_keep_descriptor(int fd, struct hw_descriptor descriptor)
{
	unsigned number = (unsigned)fd;
	descriptor.high_bits = number / HW_KEPT_DESCRIPTORS & 0x1ff;
	// The child of a vfork has our table, but descriptors of its own.
	if (descriptor.high_bits != number / HW_KEPT_DESCRIPTORS || hw_is_vfork_child())
		return;
	hw_descriptors[number % HW_KEPT_DESCRIPTORS] = descriptor;
	for (unsigned old = limit; old <= number;)
		atomic_compare_exchange_weak(&limit, &old, number + 1);
}

struct hw_descriptor hw_forget_descriptor(int fd)
{
	struct hw_descriptor known = hw_known_descriptor(fd);
	// The child of a vfork must leave its parent's counter, which could not be told again.
	if (!known.kind || (known.kind == HW_IS_COUNTER && hw_is_vfork_child()))
		return (struct hw_descriptor){0};
	atomic_store_explicit(&hw_descriptors[(unsigned)fd % HW_KEPT_DESCRIPTORS],
			      (struct hw_descriptor){0}, memory_order_relaxed);
	return known;
}

unsigned hw_known_descriptor_limit(void)
{
	return limit;
}

uint64_t hw_endpoint_of_address(const void *address, size_t size)
{
	const union address *given = address;
	if (size >= sizeof(given->v4) && is_network(given)) // A server may listen on any host.
		return endpoint_from(0, given->v4.sin_port);
	const char *path = given->local.sun_path, *end = (const char *)address + size;
	if (size <= sizeof(given->family) || given->family != AF_UNIX)
		return 0;
	uint64_t hash = 0;
	for (const char *at = path; at < end && (*at || !*path); at++) // An abstract one has NULs.
		hash = hw_mix(hash, (uint8_t)*at);
	return endpoint_from(1, hash);
}

uint64_t hw_endpoint_of_peer(int fd)
{
	union address address = {0};
	return hw_endpoint_of_address(&address, ask_address(fd, true, &address));
}

uint32_t hw_peer_process(int fd)
{
	struct ucred peer = {0};
	socklen_t size = sizeof(peer);
	HW_SYSCALL(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, (long)&peer, (long)&size);
	return (uint32_t)peer.pid;
}

void hw_send_capacity(struct hw_descriptor descriptor, uint32_t bytes)
{
	uint64_t now = hw_stamp();
	hw_send_link(HW_DID_CAPACITY, &(struct hw_call){.began = now, .ended = now},
		     descriptor.endpoint, 0, descriptor.never_blocks ? 0 : bytes);
}

/** A pipe is not asked: that takes its lock, which another process's splice may hold for long. */
uint32_t hw_usual_capacity(int fd, struct hw_descriptor descriptor)
{
	enum { OF_NEW_PIPE = 65536 };
	uint32_t bytes = descriptor.kind == HW_IS_PIPE ? OF_NEW_PIPE : 0;
	socklen_t size = sizeof(bytes);
	if (descriptor.kind >= HW_IS_LOCAL_SOCKET)
		HW_SYSCALL(SYS_getsockopt, fd, SOL_SOCKET, SO_SNDBUF, (long)&bytes, (long)&size);
	return bytes;
}

void hw_send_path(int fd, struct hw_descriptor descriptor)
{
	enum { LONGEST_PATH = 4096 };
	if (descriptor.has_sent_path ||
	    (descriptor.kind > HW_IS_TERMINAL && descriptor.kind != HW_IS_PIPE))
		return;
	descriptor.has_sent_path = true;
	if (hw_known_descriptor(fd).endpoint == descriptor.endpoint)
		hw_keep_descriptor(fd, descriptor);
	struct hw_wire_note *note = hw_note_in(
		hw_call_event_begin(HW_WIRE_PATH, hw_note_size(LONGEST_PATH), hw_stamp()),
		descriptor.endpoint, 0, 0);
	if (!note)
		return;
	long length = read_link(fd, note->bytes, LONGEST_PATH);
	if (length <= 0 || *note->bytes != '/') {
		hw_event_cancel();
		return;
	}
	note->event.count = (uint32_t)length;
	note->event.size = (uint16_t)hw_note_size((size_t)length);
	hw_event_end(&note->event);
}
