/**
 * @file For the wrappers of functions that glibc gained after 2.28. They are wrapped whichever
 * glibc built us, so they are declared here too.
 */
#pragma once
#include "runtime/linux/interpose/next.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define HW_UNTIL clockid_t, const struct timespec *
int pthread_clockjoin_np(pthread_t, void **, HW_UNTIL);
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, HW_UNTIL);
int pthread_mutex_clocklock(pthread_mutex_t *, HW_UNTIL);
int pthread_rwlock_clockrdlock(pthread_rwlock_t *, HW_UNTIL);
int pthread_rwlock_clockwrlock(pthread_rwlock_t *, HW_UNTIL);
int sem_clockwait(sem_t *, HW_UNTIL);
int close_range(unsigned, unsigned, int);
void closefrom(int);
int epoll_pwait2(int, struct epoll_event *, int, const struct timespec *, const sigset_t *);
int execveat(int, const char *, char *const[], char *const[], int);
int tgkill(pid_t, pid_t, int);
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#define HW_EXPORT_RECENT(name, ...) HW_EXPORT_AS("@", name, __VA_ARGS__)

/**
 * Like HW_WRAP, but no version is the default. Only a caller that was linked with the function then
 * binds to its wrapper. One that asks whether there is such a function, by dlsym or a weak
 * reference, gets libc's answer.
 */
#define HW_WRAP_RECENT(LIST)                                       \
	LIST(HW_EXPORT_RECENT)                                     \
	__attribute__((constructor)) static void find_recent(void) \
	{                                                          \
		LIST(HW_FIND_VERSIONS)                             \
	}
