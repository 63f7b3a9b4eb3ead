/**
 * @file Takes and releases a free default mutex as glibc would, which spares a call: going through
 * libc as well costs more than the lock does. It is used only after libc has been seen to do the
 * very same, with no other library in between.
 */
#pragma once
#include "runtime/events/send.h"
#include "runtime/linux/locks/glibc.h"

/** Zeroed unless the thread may take plain mutexes by itself. */
extern HW_HIDDEN HW_THREAD_LOCAL struct hw_plain_taker {
	uint32_t pid;
	int tid;
} hw_plain_taker;
extern HW_HIDDEN const volatile char *hw_is_single_threaded;

/** Lets the thread take plain mutexes from now until a fork, if that is safe. */
void hw_plain_mutex_allow(void);

static inline bool hw_is_plain(const pthread_mutex_t *mutex)
{
	enum { NEVER_ELIDED = 512 };
	return !(HW_PEEK(mutex->__data.__kind) & ~NEVER_ELIDED) && hw_plain_taker.tid &&
	       hw_plain_taker.pid == *hw_own_pid;
}

static inline bool hw_plain_swap(pthread_mutex_t *mutex, int from, int to)
{
	if (!*hw_is_single_threaded)
		return __atomic_compare_exchange_n(&mutex->__data.__lock, &from, to, false,
						   __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
	if (mutex->__data.__lock != from)
		return false;
	mutex->__data.__lock = to;
	return true;
}

static inline void hw_plain_own(pthread_mutex_t *mutex)
{
	mutex->__data.__owner = hw_plain_taker.tid;
	mutex->__data.__nusers++;
}

static inline bool hw_plain_take(pthread_mutex_t *mutex)
{
	if (!hw_plain_swap(mutex, 0, 1))
		return false;
	hw_plain_own(mutex);
	return true;
}

/** False, with nothing changed, if there is a waiter to wake. */
static inline bool hw_plain_release(pthread_mutex_t *mutex)
{
	if (HW_PEEK(mutex->__data.__lock) != 1)
		return false;
	mutex->__data.__owner = 0;
	mutex->__data.__nusers--;
	if (hw_plain_swap(mutex, 1, 0))
		return true;
	hw_plain_own(mutex);
	return false;
}
