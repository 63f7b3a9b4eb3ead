/* Runs a command with its output discarded. Prints how long it took and when it ended, as JSON. */
#include "truth.h"

#include <fcntl.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
	double begin = seconds_on(CLOCK_MONOTONIC);
	if (argc > 1 && fork() == 0) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execvp(argv[1], argv + 1);
		_exit(127);
	}
	int status = 1;
	wait(&status);
	double end = seconds_on(CLOCK_MONOTONIC);
	printf("{\"time\": %f, \"end\": %f}\n", end - begin, end);
	return status != 0;
}
