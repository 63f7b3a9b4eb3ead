/* Run: ./calls quick, to time calls that do not block, through the program's symbols and straight
 * into libc; or ./calls ping_pong ROUNDS, for two processes on two pipes. Prints JSON. */
#define _GNU_SOURCE
#include "truth.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { CALLS = 1000, ROUNDS = 201 };

struct calls {
	__typeof__(read) *read;
	__typeof__(write) *write;
	__typeof__(pread) *pread;
	__typeof__(recv) *recv;
	__typeof__(poll) *poll;
	__typeof__(fwrite) *fwrite;
	__typeof__(fprintf) *fprintf;
};

static int null, file, sockets[2], ends[2];
static FILE *stream;

#define TIME(name, count, ...)                                                         \
	for (int way = 0; way < 2; way++) {                                            \
		const struct calls *volatile with = &ways[way];                        \
		double begin = seconds_on(CLOCK_MONOTONIC);                            \
		for (int i = 0; i < CALLS; i++) {                                      \
			__VA_ARGS__;                                                   \
		}                                                                      \
		printf("\"%s %s\": %f, ", name, way ? "wrapped" : "direct",            \
		       (seconds_on(CLOCK_MONOTONIC) - begin) * 1e9 / CALLS / (count)); \
	}

static void time_round(const struct calls ways[2], int round)
{
	char bytes[64] = "";
	struct pollfd polled = {sockets[0], POLLIN, 0};
	printf("{");
	TIME("write", 1, with->write(null, bytes, 1))
	TIME("pread", 1, with->pread(file, bytes, sizeof(bytes), 0))
	TIME("recv", 1, with->recv(sockets[0], bytes, 1, MSG_DONTWAIT))
	TIME("poll", 1, with->poll(&polled, 1, 0))
	TIME("pipe", 2, with->write(ends[1], bytes, 1), with->read(ends[0], bytes, 1))
	TIME("fwrite", 1, with->fwrite(bytes, 1, 8, stream))
	TIME("fprintf", 1, with->fprintf(stream, "%d\n", i))
	printf("\"round\": %d}\n", round);
}

static struct calls calls_in(void *library)
{
	return (struct calls){dlsym(library, "read"),	dlsym(library, "write"),
			      dlsym(library, "pread"),	dlsym(library, "recv"),
			      dlsym(library, "poll"),	dlsym(library, "fwrite"),
			      dlsym(library, "fprintf")};
}

static int time_quick_calls(const char *own_path)
{
	const struct calls ways[] = {calls_in(dlopen("libc.so.6", RTLD_NOW)),
				     {read, write, pread, recv, poll, fwrite, fprintf}};
	null = open("/dev/null", O_WRONLY);
	file = open(own_path, O_RDONLY);
	stream = fopen("/dev/null", "w");
	if (file < 0 || !stream || pipe(ends) || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets))
		return 1;
	for (int round = 0; round < ROUNDS; round++)
		time_round(ways, round);
	return 0;
}

static int play_ping_pong(int rounds)
{
	int there[2], back[2];
	if (pipe(there) || pipe(back))
		return 1;
	double begin = seconds_on(CLOCK_MONOTONIC);
	int serves = fork() != 0, in = serves ? back[0] : there[0],
	    out = serves ? there[1] : back[1];
	char ball = 0;
	for (int turn = !serves; turn < 2 * rounds + !serves; turn++)
		if ((turn % 2 ? read(in, &ball, 1) : write(out, &ball, 1)) != 1)
			return 1;
	if (serves && wait(NULL) > 0)
		printf("{\"time\": %f}\n", seconds_on(CLOCK_MONOTONIC) - begin);
	return 0;
}

int main(int argc, char **argv)
{
	return argc > 2 && strcmp(argv[1], "ping_pong") == 0 ? play_ping_pong(atoi(argv[2]))
							     : time_quick_calls(argv[0]);
}
