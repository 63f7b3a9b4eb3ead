/**
 * @file What the runtime uses of a recent glibc, and other C libraries may lack. Any program may
 * inherit LD_PRELOAD, and a missing symbol would keep it from starting, so these are weak. Once
 * hw_channel() has given a channel, only the last group can be missing. libc_stub.c lists what
 * needs no such care.
 */
#pragma once
#include "runtime/events/linkage.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <time.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names.
extern void *__libc_stack_end;
extern char __libc_single_threaded;
/** What pthread_atfork and at_quick_exit call. `library` is NULL for one that is never unloaded. */
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
		      void *library);
int __cxa_at_quick_exit(void (*at_exit)(void), void *library);
// NOLINTEND(bugprone-reserved-identifier)

/** libc's own, if the library finds that: another's may give a false time, or call us back. */
extern HW_HIDDEN int (*hw_clock_gettime)(clockid_t clock, struct timespec *ret);

#pragma weak __cxa_at_quick_exit
#pragma weak __libc_stack_end
#pragma weak __register_atfork
#pragma weak clock_gettime
#pragma weak gnu_get_libc_version

// Before glibc 2.34 these are missing, or in libraries that the program may not have.
#pragma weak __libc_single_threaded
#pragma weak dladdr
#pragma weak dlerror
#pragma weak dlinfo
#pragma weak dlsym
#pragma weak pthread_getcpuclockid
