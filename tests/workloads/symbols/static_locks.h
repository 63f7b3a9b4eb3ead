/**
 * @file A program's own account of its static locks, for the test of their names. Each line that it
 * prints has an ELF address, a code address and the expression as written in the source.
 */
#pragma once
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

static void show(const volatile void *lock, const char *name) __attribute__((noinline));

static void show(const volatile void *lock, const char *name)
{
	printf("%lx %lx %s\n", (uintptr_t)lock - _r_debug.r_map->l_addr,
	       (uintptr_t)__builtin_return_address(0) - 1 - _r_debug.r_map->l_addr, name);
}

#define SHOW(lock) show(&(lock), #lock)
/** As a futex word within the lock would be seen. */
#define SHOW_INSIDE(lock, offset) show((const volatile char *)&(lock) + (offset), #lock)

#ifdef __cplusplus
/** Compilers describe it only in the file that has its constructor and virtual table. */
struct Service {
	Service();
	virtual ~Service();
	long requests;
	pthread_mutex_t queue_lock;
};
#else
struct pool {
	long size;
	pthread_mutex_t guard;
};

extern struct pool shared_pool;
#endif
