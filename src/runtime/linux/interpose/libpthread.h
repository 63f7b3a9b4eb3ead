/**
 * @file What the runtime itself uses of pthreads. Before glibc 2.34 they are a library apart, which
 * a program may lack, or load late with a plugin. We never load it: that would turn the program's
 * locks, which do nothing until then, into real ones.
 */
#pragma once
#include "runtime/events/linkage.h"
#include "runtime/linux/libc.h"

#include <stdbool.h>

extern HW_HIDDEN _Atomic bool hw_libpthread_came_late;

/** Until it is true the process has one thread, and no lock is ever waited for. */
static inline bool hw_has_libpthread(void)
{
	return pthread_getcpuclockid || hw_libpthread_came_late;
}

/** Call it before a thread is created. */
void hw_look_for_libpthread(void);

/** A function that a thread runs as it ends, if it has asked to. */
struct hw_thread_end {
	void (*run)(void *unused);
	_Atomic pthread_key_t key; ///< Plus one, or 0.
};

/** Call it at load, when keys are few: a later one may need memory. False if none is left. */
bool hw_thread_end_prepare(struct hw_thread_end *end);
/** Without libpthread it does nothing, since the one thread ends with the process. */
void hw_thread_end_ask(struct hw_thread_end *end);

/** Of a thread with those attributes, which may be NULL. 0 if it is not known. */
size_t hw_stack_size_for(const pthread_attr_t *attributes);
void hw_test_cancel(void);
