#include "base/os/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

char **hw_own_arguments(char **given)
{
	return given;
}

uint32_t hw_own_pid(void)
{
	return (uint32_t)getpid();
}

uint32_t hw_parent_pid(void)
{
	return (uint32_t)getppid();
}

uint32_t hw_own_user(void)
{
	return geteuid();
}

int64_t hw_descriptor_limit(void)
{
	return sysconf(_SC_OPEN_MAX);
}

void hw_set_variable(const char *name, const char *value)
{
	setenv(name, value, 1);
}

int hw_start_detached(char *const *words)
{
	posix_spawn_file_actions_t files;
	posix_spawn_file_actions_init(&files);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	int failure = posix_spawnp(NULL, words[0], &files, &attributes, words, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	return failure;
}

void *hw_library_load(const char *name)
{
	return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

void *hw_library_function(void *library, const char *name)
{
	return dlsym(library, name);
}
