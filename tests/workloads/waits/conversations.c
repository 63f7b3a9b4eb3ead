/* A client asks a forked server a few times. Each answer costs some work and a sleep, and the cases
 * differ in what carries the words. Run: ./conversations CASE */
#define _GNU_SOURCE
#include "cases.h"
#include <assert.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

enum { ROUNDS = 4 };
enum side { CLIENT, SERVER };

static int in[2], out[2]; /* By side. */

static void write_word(enum side side)
{
	assert(write(out[side], &(uint64_t){1}, 8) == 8);
}

static void read_word(enum side side)
{
	assert(read(in[side], &(uint64_t){0}, 8) == 8);
}

static void (*say)(enum side side) = write_word, (*hear)(enum side side) = read_word;
static void (*meet)(enum side side);
static pid_t partner;

KEEP static void back_off(void)
{
	SPAN("back_off", usleep(15000));
}

WORK(compute, 0.01)

KEEP static void ask(void)
{
	say(CLIENT);
	hear(CLIENT);
	__asm__ volatile("");
}

static void converse(void)
{
	pid_t client = getpid();
	enum side side = (partner = fork()) ? CLIENT : SERVER;
	if (side == SERVER) {
		partner = client;
		prctl(PR_SET_NAME, "server");
	}
	if (meet)
		meet(side);
	for (int round = 0; round < ROUNDS; round++) {
		if (side == CLIENT) {
			ask();
			continue;
		}
		hear(SERVER);
		compute();
		back_off();
		say(SERVER);
	}
	/* So that only the words can lead from the client to the server. */
	if (side == SERVER)
		hear(SERVER);
	else
		say(CLIENT);
}

static void make_pipes(void)
{
	for (int side = 0, fds[2]; side < 2; side++) {
		assert(pipe(fds) == 0);
		in[side] = fds[0];
		out[!side] = fds[1];
	}
}

static void pipes(void)
{
	make_pipes();
	converse();
}

static void open_fifos(enum side side)
{
	static const char *const names[] = {"answers", "questions"};
	in[side] = open(names[side], O_RDWR);
	out[side] = open(names[!side], O_RDWR);
}

static void fifos(void)
{
	assert(mkfifo("answers", 0600) == 0 && mkfifo("questions", 0600) == 0);
	meet = open_fifos;
	converse();
}

static void socket_pair(void)
{
	assert(socketpair(AF_UNIX, SOCK_STREAM, 0, in) == 0);
	memcpy(out, in, sizeof(in));
	converse();
}

static int listener;

static void dial(enum side side)
{
	struct sockaddr_storage address = {0};
	socklen_t size = sizeof(address);
	assert(getsockname(listener, (void *)&address, &size) == 0);
	int fd = side == SERVER ? accept(listener, NULL, NULL)
				: socket(address.ss_family, SOCK_STREAM, 0);
	assert(side == SERVER || connect(fd, (void *)&address, size) == 0);
	in[side] = out[side] = fd;
}

static void listen_at(const void *address, socklen_t size)
{
	listener = socket(*(const sa_family_t *)address, SOCK_STREAM, 0);
	assert(bind(listener, address, size) == 0 && listen(listener, 1) == 0);
	meet = dial;
	converse();
}

static void local_socket(void)
{
	listen_at(&(struct sockaddr_un){AF_UNIX, "socket"}, sizeof(struct sockaddr_un));
}

static void tcp(void)
{
	struct sockaddr_in loopback = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	listen_at(&loopback, sizeof(loopback));
}

static void counters(void)
{
	for (int side = 0; side < 2; side++)
		out[!side] = dup(in[side] = eventfd(0, 0));
	converse();
}

static void poll_and_read(enum side side)
{
	struct pollfd fds[] = {{in[!side], 0, 0}, {in[side], POLLIN, 0}};
	assert(poll(fds, 2, -1) == 1);
	read_word(side);
}

static void select_and_read(enum side side)
{
	fd_set set;
	FD_ZERO(&set);
	FD_SET(in[side], &set);
	assert(select(in[side] + 1, &set, NULL, NULL, NULL) == 1);
	read_word(side);
}

static void epoll_and_read(enum side side)
{
	static int epoll;
	struct epoll_event event = {EPOLLIN, {.ptr = &epoll}};
	if (!epoll)
		assert(epoll_ctl(epoll = epoll_create1(0), EPOLL_CTL_ADD, in[side], &event) == 0);
	assert(epoll_wait(epoll, &event, 1, -1) == 1);
	read_word(side);
}

#define HEARING(name, how)     \
	static void name(void) \
	{                      \
		hear = how;    \
		pipes();       \
	}
HEARING(polled, poll_and_read)
HEARING(selected, select_and_read)
HEARING(epolled, epoll_and_read)

static FILE *input, *output;

static void open_streams(enum side side)
{
	input = fdopen(in[side], "r");
	setlinebuf(output = fdopen(out[side], "w"));
}

static void print_line(enum side side)
{
	fprintf(output, "from %d\n", side);
}

static void get_line(enum side side)
{
	char line[32];
	assert(fgets(line, sizeof(line), input));
}

static void streams(void)
{
	meet = open_streams;
	say = print_line;
	hear = get_line;
	pipes();
}

static sigset_t words;

static void send_signal(enum side side)
{
	assert(kill(partner, SIGUSR1) == 0);
}

static void await_signal(enum side side)
{
	assert(sigwaitinfo(&words, NULL) == SIGUSR1);
}

static void signals(void)
{
	sigaddset(&words, SIGUSR1);
	sigprocmask(SIG_BLOCK, &words, NULL);
	say = send_signal;
	hear = await_signal;
	converse();
}

/* The server holds a file's lock while it answers, and the client waits for that. */
static void lock_and_unlock(enum side side)
{
	static int file;
	file = file ? file : open("ledger", O_RDWR | O_CREAT, 0600);
	if (side == SERVER)
		assert(flock(file, LOCK_UN) == 0);
	read_word(side);
	if (side == SERVER) {
		assert(flock(file, LOCK_EX) == 0);
		write_word(SERVER);
		in[CLIENT] = file;
	} else {
		assert(flock(file, LOCK_EX) == 0 && flock(file, LOCK_UN) == 0);
	}
}

static void ask_or_unlock(enum side side)
{
	if (side == CLIENT)
		write_word(CLIENT);
	else
		assert(flock(in[CLIENT], LOCK_UN) == 0);
}

static void file_lock(void)
{
	signal(SIGPIPE, SIG_IGN);
	say = ask_or_unlock;
	hear = lock_and_unlock;
	pipes();
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(pipes),
						  CASE(fifos),
						  CASE(socket_pair),
						  CASE(local_socket),
						  CASE(tcp),
						  CASE(counters),
						  CASE(polled),
						  CASE(selected),
						  CASE(epolled),
						  CASE(streams),
						  CASE(signals),
						  CASE(file_lock),
						  {0}};
	return run_case(cases, argv[1]);
}
