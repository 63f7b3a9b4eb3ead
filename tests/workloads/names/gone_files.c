/* gone_files HOW FILE runs a copy of FILE to which no path leads. HOW is `exec`, for a program in
 * memory; or for a library, `memory` or `deleted`, whose descriptor stays open, or `closed`.
 * With `path`, it loads FILE itself. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	int is_deleted = !strcmp(argv[1], "deleted");
	int fd = is_deleted ? open("copy.so", O_RDWR | O_CREAT, 0700) : memfd_create("copy.so", 0);
	if (sendfile(fd, open(argv[2], O_RDONLY), NULL, 1 << 30) <= 0)
		return 1;
	if (is_deleted)
		unlink("copy.so");
	if (!strcmp(argv[1], "exec"))
		fexecve(fd, argv + 2, environ);
	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	void *library = dlopen(strcmp(argv[1], "path") ? path : argv[2], RTLD_NOW);
	if (!library)
		return 1;
	if (!strcmp(argv[1], "closed"))
		close(fd);
	puts("loaded");
	fflush(stdout);
	getchar();
	((void (*)(void))dlsym(library, "exported_step"))();
	return 0;
}
