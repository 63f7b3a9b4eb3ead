/* Threads block in calls that a signal or a ptrace stop would end with EINTR, and never retry.
 * The program fails if any call returns other than as planned. */
#include "truth.h"
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { WAIT_MS = 600 };
static const struct timespec WAIT = {.tv_nsec = WAIT_MS * 1000000L};
static int pipe_ends[2];

static void require(int as_planned, const char *function)
{
	if (!as_planned) {
		perror(function);
		_exit(1);
	}
}

/* Runs a call as a span named after the function that it is in. */
#define EXPECT(outcome) SPAN(__func__, require(outcome, __func__))

KEEP static void *in_poll(void *arg)
{
	EXPECT(poll(NULL, 0, WAIT_MS) == 0);
	return arg;
}

KEEP static void *in_select(void *arg)
{
	struct timeval timeout = {.tv_usec = WAIT_MS * 1000L};
	EXPECT(select(0, NULL, NULL, NULL, &timeout) == 0);
	return arg;
}

KEEP static void *in_epoll_wait(void *arg)
{
	struct epoll_event event;
	EXPECT(epoll_wait(epoll_create1(0), &event, 1, WAIT_MS) == 0);
	return arg;
}

KEEP static void *in_nanosleep(void *arg)
{
	EXPECT(nanosleep(&WAIT, NULL) == 0);
	return arg;
}

KEEP static void *in_sem_timedwait(void *arg)
{
	sem_t never_posted;
	sem_init(&never_posted, 0, 0);
	double until = seconds_on(CLOCK_REALTIME) + WAIT_MS * 1e-3;
	struct timespec deadline = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
	EXPECT(sem_timedwait(&never_posted, &deadline) < 0 && errno == ETIMEDOUT);
	return arg;
}

KEEP static void *in_sigtimedwait(void *arg)
{
	sigset_t never_sent;
	sigemptyset(&never_sent);
	sigaddset(&never_sent, SIGUSR1);
	EXPECT(sigtimedwait(&never_sent, NULL, &WAIT) < 0 && errno == EAGAIN);
	return arg;
}

KEEP static void *in_recv(void *arg)
{
	int ends[2];
	char byte;
	struct timeval timeout = {.tv_usec = WAIT_MS * 1000L};
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		abort();
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
	EXPECT(recv(ends[0], &byte, 1, 0) < 0 && errno == EAGAIN);
	return arg;
}

KEEP static void *in_read(void *arg)
{
	char byte;
	EXPECT(read(pipe_ends[0], &byte, 1) == 1);
	return arg;
}

KEEP static void *in_waitpid(void *arg)
{
	EXPECT(waitpid(-1, NULL, 0) > 0);
	return arg;
}

KEEP static void keep_busy(void)
{
	SPAN("keep_busy", BURN(0.7));
}

int main(void)
{
	static void *(*const blockers[])(void *) = {in_poll,	  in_select,	    in_epoll_wait,
						    in_nanosleep, in_sem_timedwait, in_sigtimedwait,
						    in_recv,	  in_read,	    in_waitpid};
	enum { COUNT = sizeof blockers / sizeof *blockers };
	pthread_t threads[COUNT];
	if (pipe(pipe_ends))
		abort();
	if (fork() == 0)
		_exit(nanosleep(&WAIT, NULL) != 0 || write(pipe_ends[1], "", 1) != 1);
	close(pipe_ends[1]);
	for (int i = 0; i < COUNT; i++)
		pthread_create(&threads[i], NULL, blockers[i], NULL);
	keep_busy();
	for (int i = 0; i < COUNT; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
