#include "record/control.h"

#include "base/os/file.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static socklen_t address_for(uint64_t key, struct sockaddr_un *ret)
{
	*ret = (struct sockaddr_un){.sun_family = AF_UNIX};
	int length =
		snprintf(ret->sun_path + 1, sizeof(ret->sun_path) - 1, "hotwait-%" PRIx64, key);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static uid_t user_at(int connection)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);
	return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.uid
										  : (uid_t)-1;
}

int hw_control_listen(uint64_t key)
{
	enum { BACKLOG = 16 };
	struct sockaddr_un address;
	socklen_t size = address_for(key, &address);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, size) < 0 || listen(fd, BACKLOG) < 0))
		hw_closep(&fd);
	return fd;
}

void hw_control_close(int listener)
{
	hw_closep(&listener);
}

int hw_control_accept(int listener, char request[HW_CONTROL_MESSAGE_SIZE])
{
	enum { PATIENCE_MS = 20 }; // The rings fill meanwhile.
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	if (fd < 0)
		return -1;
	uid_t user = user_at(fd);
	ssize_t length = -1;
	if ((user == geteuid() || user == 0) &&
	    poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, PATIENCE_MS) > 0)
		length = recv(fd, request, HW_CONTROL_MESSAGE_SIZE - 1, 0);
	if (length <= 0) {
		close(fd);
		return -1;
	}
	request[length] = '\0';
	return fd;
}

void hw_control_reply(int connection, const char *reply)
{
	send(connection, reply, strlen(reply), MSG_NOSIGNAL);
	close(connection);
}

static struct hw_error *try_asking(uint64_t key, uint32_t owner, const char *request, char **ret)
{
	struct sockaddr_un address;
	socklen_t size = address_for(key, &address);
	hw_cleanup(hw_closep) int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, size) < 0 || user_at(fd) != owner)
		return hw_error_new("it is not being recorded");
	char reply[HW_CONTROL_MESSAGE_SIZE];
	ssize_t length =
		send(fd, request, HW_MIN(strlen(request), sizeof(reply) - 1), MSG_NOSIGNAL) < 0
			? -1
			: recv(fd, reply, sizeof(reply), 0);
	if (length <= 0)
		return hw_error_os(ECONNRESET, "its recorder did not answer");
	*ret = hw_format("%.*s", (int)length, reply);
	return NULL;
}

struct hw_error *hw_control_ask(uint64_t key, uint32_t owner, const char *request, char **ret)
{
	// The recorder hangs up, having done nothing, on a request that is slow to follow its call.
	enum { TRIES = 3 };
	struct hw_error *err = try_asking(key, owner, request, ret);
	for (int tried = 1; tried < TRIES && err && err->os_errno; tried++) {
		hw_error_destroy(err);
		err = try_asking(key, owner, request, ret);
	}
	return err;
}
