/* Uses the calls that block in the odder ways, and prints what it finds. Run: ./wrapped_calls CASE
 */
#define _GNU_SOURCE
#include "cases.h"
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

static int fds[2];
static atomic_int cleanups;

static void clean_up(void *unused)
{
	cleanups++;
}

static void *block_in(void *how)
{
	char line[8];
	pthread_cleanup_push(clean_up, NULL);
	if ((long)how == 0)
		(void)!read(fds[0], line, 1);
	else if ((long)how == 1)
		poll(&(struct pollfd){fds[0], POLLIN, 0}, 1, -1);
	else if ((long)how == 2)
		(void)!fgets(line, sizeof(line), fdopen(dup(fds[0]), "r"));
	else if ((long)how == 3)
		(void)!fscanf(fdopen(dup(fds[0]), "r"), "%7s", line);
	else
		sleep(100);
	pthread_cleanup_pop(0);
	return NULL;
}

static void cancelled(void)
{
	for (long i = 0; i < 50; i++) {
		pthread_t thread;
		void *result;
		pthread_create(&thread, NULL, block_in, (void *)(i % 5));
		usleep(200);
		pthread_cancel(thread);
		pthread_join(thread, &result);
		assert(result == PTHREAD_CANCELED);
	}
	printf("%d cleanups\n", cleanups);
}

#define SHOW(call)                                      \
	do {                                            \
		errno = EDOM;                           \
		long result = call;                     \
		printf("%s: %ld, %m\n", #call, result); \
	} while (0)

static void bad_arguments(void)
{
	void *nothing = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	SHOW(write(fds[1], "x", 1));
	SHOW(read(fds[0], nothing, 1));
	SHOW(read(-1, nothing, 1));
	SHOW(write(1 << 30, "x", 1));
	SHOW(close(-1));
	SHOW(poll(nothing, 1, 1));
	SHOW(poll(NULL, 0, 1));
	SHOW(select(9, nothing, NULL, NULL, &(struct timeval){0, 1000}));
	SHOW(epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, fds[0], nothing));
	SHOW(connect(socket(AF_UNIX, SOCK_STREAM, 0), nothing, 16));
	SHOW(accept(fds[0], NULL, NULL));
	SHOW(fcntl(fds[0], F_SETLK, nothing));
	SHOW(nanosleep(nothing, NULL));
	SHOW(waitpid(-1, NULL, 0));
	SHOW(pipe(nothing));
	SHOW(kill(getpid(), 0));
	SHOW(dup(0)); /* The lowest free number. */
}

static void many_arguments(void)
{
#define FOUR(n) n, n + 0.5, #n, n##L
#define FORMAT "%d %.1f %s %ld "
	printf(FORMAT FORMAT FORMAT FORMAT FORMAT FORMAT FORMAT FORMAT FORMAT FORMAT "%Lf\n",
	       FOUR(0), FOUR(1), FOUR(2), FOUR(3), FOUR(4), FOUR(5), FOUR(6), FOUR(7), FOUR(8),
	       FOUR(9), 1.5L);
}

static sigjmp_buf way_out;
static volatile sig_atomic_t may_jump;

static void write_or_jump(int number)
{
	int saved_errno = errno;
	(void)!write(fds[1], "", 0);
	errno = saved_errno;
	if (may_jump)
		siglongjmp(way_out, 1);
}

static void under_signals(void)
{
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = write_or_jump}, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
	static volatile int whole, interrupted;
	for (char byte; whole < 20000; whole++)
		assert(write(fds[1], "x", 1) == 1 && read(fds[0], &byte, 1) == 1);
	for (char byte; interrupted < 50; interrupted++)
		assert(read(fds[0], &byte, 1) == -1 && errno == EINTR);
	static volatile int jumps;
	if (sigsetjmp(way_out, 1))
		jumps++;
	for (char byte; (may_jump = jumps < 50);)
		(void)!read(fds[0], &byte, 1);
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	printf("%d whole, %d interrupted\n", whole, interrupted);
}

static int write_many(void *unused)
{
	for (int i = 0; i < 20000; i++)
		if (write(fds[1], "x", 1) != 1)
			return 1;
	return 0;
}

/* Both have one set of thread-local variables. */
static void shared_memory_child(void)
{
	static char stack[64 << 10] __attribute__((aligned(16)));
	int status = -1, count = 0;
	pid_t child = clone(write_many, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL);
	for (char byte; count < 20000; count++)
		assert(read(fds[0], &byte, 1) == 1);
	waitpid(child, &status, 0);
	printf("%d bytes, status %d\n", count, status);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(cancelled),	     CASE(bad_arguments),
						  CASE(many_arguments),	     CASE(under_signals),
						  CASE(shared_memory_child), {0}};
	assert(pipe(fds) == 0);
	return run_case(cases, argv[1]);
}
