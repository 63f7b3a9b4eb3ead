/* Starts a program in every way that libc offers, perhaps inside a chroot or as another user.
 * Run: ./starter PROGRAM [chroot FOLDER | setuid USER] */
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define IN_CHILD(call)      \
	if (fork() == 0) {  \
		call;       \
		_exit(127); \
	}                   \
	finish(#call)

static void finish(const char *call)
{
	int status = 0;
	wait(&status);
	printf("%s: %d\n", call, status);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	if (argc == 4 && (strcmp(argv[2], "chroot") == 0 ? chroot(argv[3]) || chdir("/")
							 : setuid((uid_t)atoi(argv[3]))))
		return 2;
	char *path = argv[1], *name = strrchr(path, '/') + 1, *words[] = {name, NULL}, *search;
	if (asprintf(&search, "/nowhere::%.*s", (int)(name - path), path) < 0)
		return 2;
	setenv("PATH", search, 1);
	IN_CHILD(execv(path, words));
	IN_CHILD(execve(path, words, environ));
	IN_CHILD(execvp(name, words));
	IN_CHILD(execvpe(name, words, environ));
	IN_CHILD(execl(path, name, NULL));
	IN_CHILD(execle(path, name, NULL, environ));
	IN_CHILD(execlp(name, name, NULL));
	IN_CHILD(fexecve(open(path, O_RDONLY), words, environ));
	IN_CHILD(execveat(AT_FDCWD, path, words, environ, 0));
	pid_t child;
	posix_spawn(&child, path, NULL, NULL, words, environ);
	finish("posix_spawn");
	posix_spawnp(&child, name, NULL, NULL, words, environ);
	finish("posix_spawnp");
	IN_CHILD(exit(system(path) != 0));
	IN_CHILD(exit(pclose(popen(path, "w")) != 0));
	return 0;
}
