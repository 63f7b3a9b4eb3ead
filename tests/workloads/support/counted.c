/* Runs a command, and writes the kernel's count of its CPU time to a file.
 * Run: ./counted FILE COMMAND... */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	if (fork() == 0) {
		execvp(argv[2], argv + 2);
		_exit(127);
	}
	int status = 0;
	struct rusage usage;
	FILE *file = wait3(&status, 0, &usage) < 0 ? NULL : fopen(argv[1], "w");
	if (!file)
		return 1;
	fprintf(file, "%f\n", seconds(usage.ru_utime) + seconds(usage.ru_stime));
	return fclose(file) || status;
}
