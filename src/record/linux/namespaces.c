#include "record/linux/namespaces.h"

#include "base/os/file.h"
#include "record/linux/proc.h"
#include "wire/linux/namespaces.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/** Those who find it full do not wait, so a recorder that is stopped holds up only this many. */
enum { BACKLOG = 128 };

uint32_t hw_namespace_of(uint32_t tid, const char *kind)
{
	char path[64];
	struct stat status;
	snprintf(path, sizeof(path), "/proc/%u/ns/%s", tid, kind);
	return stat(path, &status) == 0 ? (uint32_t)status.st_ino : 0;
}

int64_t hw_clock_offset_of(uint32_t pid)
{
	char text[HW_CLOCK_OFFSETS_SIZE];
	hw_proc_read(text, sizeof(text), "/proc/%u/timens_offsets", pid);
	int64_t offset_ns = hw_monotonic_offset_ns(text);
	// The file is about the namespace that children will get.
	return offset_ns && hw_namespace_of(pid, "time") ==
				       hw_namespace_of(pid, "time_for_children")
		       ? offset_ns
		       : 0;
}

static int64_t own_offset_ns;

static void read_own_offset(void)
{
	own_offset_ns = hw_clock_offset_of((uint32_t)getpid());
}

int64_t hw_own_clock_offset(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, read_own_offset);
	return own_offset_ns;
}

bool hw_proc_is_anothers(void)
{
	char status[HW_STATUS_SIZE];
	return hw_proc_read(status, sizeof(status), "/proc/self/status") &&
	       hw_status_number(status, "\nTgid:") != (uint64_t)getpid();
}

int hw_door_open(uint64_t name)
{
	struct sockaddr_un address;
	socklen_t size = hw_door_address(name, &address);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, size) < 0 || listen(fd, BACKLOG) < 0))
		hw_closep(&fd);
	return fd;
}

/** The channel holds bytes of the program's stacks, and anyone can see the door's name. */
static bool is_welcome(int visitor)
{
	enum { MOST_GENERATIONS = 256 };
	struct ucred peer;
	socklen_t size = sizeof(peer);
	if (getsockopt(visitor, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 || peer.uid != geteuid())
		return false;
	struct hw_proc_status status = {.parent = (uint32_t)peer.pid};
	for (int generation = 0; generation < MOST_GENERATIONS; generation++) {
		if (!hw_proc_status(status.parent, &status))
			break;
		if (status.parent == (uint32_t)getpid())
			return true;
	}
	return false;
}

static void send_descriptor(int visitor, int fd)
{
	union hw_passed_descriptor passed = {.bytes = ""};
	passed.head.cmsg_len = CMSG_LEN(sizeof(fd));
	passed.head.cmsg_level = SOL_SOCKET;
	passed.head.cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(&passed.head), &fd, sizeof(fd));
	char byte = 0;
	sendmsg(visitor,
		&(struct msghdr){.msg_iov = &(struct iovec){&byte, 1},
				 .msg_iovlen = 1,
				 .msg_control = &passed,
				 .msg_controllen = sizeof(passed)},
		MSG_NOSIGNAL | MSG_DONTWAIT);
}

void hw_door_answer(int door, int channel_fd)
{
	for (int answered = 0; answered < BACKLOG; answered++) {
		hw_cleanup(hw_closep) int visitor = accept4(door, NULL, NULL, SOCK_CLOEXEC);
		if (visitor < 0)
			return;
		if (is_welcome(visitor))
			send_descriptor(visitor, channel_fd);
	}
}
