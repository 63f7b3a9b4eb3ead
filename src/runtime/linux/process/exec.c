/**
 * @file Takes the runtime out of the environment of a program that could not load it: one for
 * another C library or word size, one in a chroot or of a user where our file is out of reach, or
 * one under a seccomp filter that could refuse our calls.
 * Any other call goes on as it came. Nothing here allocates, since it may run after vfork.
 */
#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/interpose/recent.h"
#include "runtime/linux/own_calls.h"
#include "wire/linux/preload.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>

// clang-format off
#define WRAPPED(X) \
	X(execv, 2.2.5) X(execve, 2.2.5) X(execvp, 2.2.5) X(execvpe, 2.11) X(fexecve, 2.2.5) \
	X(posix_spawn, 2.15, 2.2.5) X(posix_spawnp, 2.15, 2.2.5) X(system, 2.2.5) X(popen, 2.2.5) \
	X(execl, 2.2.5) X(execlp, 2.2.5) X(execle, 2.2.5)
#define RECENT(X) X(execveat, 2.34)
// clang-format on
HW_WRAP(WRAPPED)
HW_WRAP_RECENT(RECENT)

#define PRELOAD "LD_PRELOAD="

/** As LD_PRELOAD spells it. */
static const char *own_path;

__attribute__((constructor)) static void find_own_path(void)
{
	struct hw_loaded_module own;
	if (hw_own_module(&own))
		own_path = own.path;
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/** The entry of the environment that preloads us, or NULL. */
static char *our_entry(char *const *environment)
{
	for (; own_path && environment && *environment; environment++)
		if (starts_with(*environment, PRELOAD) && strstr(*environment, own_path))
			return *environment;
	return NULL;
}

static void cut_us_out(char *entry)
{
	for (char *begin; (begin = strstr(entry, own_path));) { // One recording may be in another.
		const char *end = begin + strlen(own_path);
		memmove(begin - (begin[-1] == ':'), end, strlen(end) + 1);
	}
}

/** It judges by the real user, who is all that will be left after the exec. */
static bool is_out_of_reach(void)
{
	return syscall(SYS_access, own_path, R_OK) < 0 && errno != ENOSYS && errno != EPERM;
}

/** A filter is inherited, and might refuse the calls by which the runtime connects. */
static bool is_under_filter(void)
{
	if (!hw_is_sandboxed() && !hw_is_sandboxed_vfork_child)
		return false;
	hw_note_gap(HW_GAP_SANDBOXED_EXEC);
	return true;
}

#define MUST_LEAVE(environment, is_foreign)                                            \
	({                                                                             \
		int saved_errno_ = errno;                                              \
		bool must_ = our_entry(environment) &&                                 \
			     (is_under_filter() || is_out_of_reach() || (is_foreign)); \
		if (!must_)                                                            \
			hw_pass_on_trust(environment);                                 \
		errno = saved_errno_;                                                  \
		must_;                                                                 \
	})

static size_t count_of(char *const *list)
{
	size_t count = 0;
	while (list[count])
		count++;
	return count;
}

static size_t room_for_copy(char *const *environment)
{
	return (count_of(environment) + 1) * sizeof(char *) + strlen(our_entry(environment)) + 1;
}

static char *const *copy_without_us(char *const *environment, void *room)
{
	char **to = room, *ours = our_entry(environment);
	char *others = memcpy(to + count_of(environment) + 1, ours, strlen(ours) + 1);
	cut_us_out(others);
	for (; *environment; environment++) {
		char *entry = *environment == ours ? others : *environment;
		if (strcmp(entry, PRELOAD) != 0 && !starts_with(entry, HW_ITT_VARIABLE "=") &&
		    !starts_with(entry, HW_JIT_VARIABLE "="))
			*to++ = entry;
	}
	*to = NULL;
	return room;
}

/** The environment to pass on. It may be in the caller's frame. */
#define FITTED(environment, is_foreign)                                             \
	(MUST_LEAVE(environment, is_foreign)                                        \
		 ? copy_without_us(environment, alloca(room_for_copy(environment))) \
		 : (environment))

/** Calls a real exec, whose arguments name the environment `passed`. */
#define EXEC(name, fitted, ...)                                    \
	({                                                         \
		char *const *const passed = fitted;                \
		bool was_sandboxed_ = hw_is_sandboxed_vfork_child; \
		hw_is_sandboxed_vfork_child = false;               \
		int failure_ = HW_REAL(name)(__VA_ARGS__);         \
		hw_is_sandboxed_vfork_child = was_sandboxed_;      \
		failure_;                                          \
	})

HW_EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	return EXEC(execve, FITTED(envp, hw_is_foreign_program(AT_FDCWD, path)), path, argv,
		    passed);
}

HW_EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return EXEC(execvpe, FITTED(envp, hw_is_foreign_command(file)), file, argv, passed);
}

HW_EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	return EXEC(fexecve, FITTED(envp, hw_is_foreign_program(fd, "")), fd, argv, passed);
}

HW_EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	return EXEC(execveat, FITTED(envp, hw_is_foreign_program(fd, path)), fd, path, argv, passed,
		    flags);
}

HW_EXPORT int execv(const char *path, char *const argv[])
{
	char *const *fitted = FITTED(environ, hw_is_foreign_program(AT_FDCWD, path));
	return fitted == environ ? HW_REAL(execv)(path, argv)
				 : EXEC(execve, fitted, path, argv, passed);
}

HW_EXPORT int execvp(const char *file, char *const argv[])
{
	char *const *fitted = FITTED(environ, hw_is_foreign_command(file));
	return fitted == environ ? HW_REAL(execvp)(file, argv)
				 : EXEC(execvpe, fitted, file, argv, passed);
}

HW_EXPORT int posix_spawn(pid_t *pid, const char *path,
			  const posix_spawn_file_actions_t *file_actions,
			  const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	return HW_REAL(posix_spawn)(pid, path, file_actions, attrp, argv,
				    FITTED(envp, hw_is_foreign_program(AT_FDCWD, path)));
}

HW_EXPORT int posix_spawnp(pid_t *pid, const char *file,
			   const posix_spawn_file_actions_t *file_actions,
			   const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	return HW_REAL(posix_spawnp)(pid, file, file_actions, attrp, argv,
				     FITTED(envp, hw_is_foreign_command(file)));
}

enum listed_exec { BY_PATH, BY_SEARCH, WITH_ENVIRONMENT };

static int exec_listed(enum listed_exec how, const char *file, const char *first, va_list rest)
{
	va_list counted;
	va_copy(counted, rest);
	size_t count = 1;
	for (const char *word = first; word; word = va_arg(counted, const char *))
		count++;
	va_end(counted);
	char **argv = alloca(count * sizeof(*argv));
	for (size_t i = 0; i < count; i++)
		argv[i] = i ? va_arg(rest, char *) : (char *)first;
	return how == BY_PATH	  ? execv(file, argv)
	       : how == BY_SEARCH ? execvp(file, argv)
				  : execve(file, argv, va_arg(rest, char *const *));
}

#define EXEC_LISTED(how, file, first)                               \
	({                                                          \
		va_list rest_;                                      \
		va_start(rest_, first);                             \
		int status_ = exec_listed(how, file, first, rest_); \
		va_end(rest_);                                      \
		status_;                                            \
	})

HW_EXPORT int execl(const char *path, const char *arg, ...)
{
	return EXEC_LISTED(BY_PATH, path, arg);
}

HW_EXPORT int execlp(const char *file, const char *arg, ...)
{
	return EXEC_LISTED(BY_SEARCH, file, arg);
}

HW_EXPORT int execle(const char *path, const char *arg, ...)
{
	return EXEC_LISTED(WITH_ENVIRONMENT, path, arg);
}

/** A shell can be given no environment but the process's own. */
static void fit_own_environment(void)
{
	if (!MUST_LEAVE(environ, hw_is_foreign_program(AT_FDCWD, "/bin/sh")))
		return;
	cut_us_out(our_entry(environ));
	unsetenv(HW_ITT_VARIABLE);
	unsetenv(HW_JIT_VARIABLE);
}

HW_EXPORT int system(const char *command)
{
	fit_own_environment();
	return HW_REAL(system)(command);
}

HW_EXPORT FILE *popen(const char *command, const char *modes)
{
	fit_own_environment();
	return HW_REAL(popen)(command, modes);
}
