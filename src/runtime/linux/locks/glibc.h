/**
 * @file What glibc's locks say about themselves. These are only hints: another
 * layout would lose holders, but not change what a call does.
 */
#pragma once
#include "runtime/events/linkage.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

#define HW_PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

enum { HW_MUTEX_ROBUST = 16, HW_MUTEX_INHERITS = 32, HW_MUTEX_SHARED = 128 };

static inline bool hw_mutex_is_shared(const pthread_mutex_t *mutex)
{
	// glibc marks every robust mutex so, and then the memory decides.
	return HW_PEEK(mutex->__data.__kind) & HW_MUTEX_SHARED;
}

static inline bool hw_mutex_has_waiters(const pthread_mutex_t *mutex)
{
	int word = HW_PEEK(mutex->__data.__lock);
	// These hold their owner's id, and the kernel's FUTEX_WAITERS in the top bit.
	if (HW_PEEK(mutex->__data.__kind) & (HW_MUTEX_ROBUST | HW_MUTEX_INHERITS))
		return word < 0;
	return word & 2 && HW_PEEK(mutex->__data.__count) <= 1;
}

enum { HW_RW_WRITING = 1, HW_RW_WRITER = 2, HW_RW_READERS_WAIT = 4, HW_RW_ONE_READER = 8 };

static inline bool hw_rwlock_has_waiters(const pthread_rwlock_t *rwlock)
{
	enum { FUTEX_USED = 2 };
	unsigned readers = HW_PEEK(rwlock->__data.__readers);
	return readers & HW_RW_READERS_WAIT ||
	       HW_PEEK(rwlock->__data.__writers_futex) & FUTEX_USED ||
	       (readers & HW_RW_WRITING ? readers >= HW_RW_ONE_READER : readers & HW_RW_WRITER);
}

static inline bool hw_rwlock_has_several_readers(const pthread_rwlock_t *rwlock)
{
	unsigned readers = HW_PEEK(rwlock->__data.__readers);
	return !(readers & HW_RW_WRITING) && readers >= 2 * HW_RW_ONE_READER;
}

enum { HW_CONDITION_WORDS = sizeof(pthread_cond_t) / 4, HW_CONDITION_ONE_WAITER = 8 };

/** 0 until it has been looked for, and HW_CONDITION_WORDS if it was not found. */
extern HW_HIDDEN uint8_t hw_condition_word_index;
unsigned hw_condition_word_slowly(const pthread_cond_t *condition) __attribute__((cold));

/** The word whose lowest bit is for sharing, and whose bits from the fourth count waiters. */
static inline unsigned hw_condition_word(const pthread_cond_t *condition)
{
	size_t index = HW_PEEK(hw_condition_word_index);
	return index && index < HW_CONDITION_WORDS ? HW_PEEK(((const uint32_t *)condition)[index])
						   : hw_condition_word_slowly(condition);
}

static inline bool hw_condition_is_shared(const pthread_cond_t *condition)
{
	return hw_condition_word(condition) & 1;
}

static inline bool hw_condition_has_waiters(const pthread_cond_t *condition)
{
	return hw_condition_word(condition) >= HW_CONDITION_ONE_WAITER;
}

/** Its words are the value, the waiters, and whether it is shared. */
static inline bool hw_semaphore_has_waiters(const sem_t *semaphore)
{
	return HW_PEEK(((const uint32_t *)semaphore)[1]);
}

static inline bool hw_semaphore_is_shared(const sem_t *semaphore)
{
	return HW_PEEK(((const uint32_t *)semaphore)[2]);
}

static inline bool hw_barrier_is_shared(const pthread_barrier_t *barrier)
{
	return HW_PEEK(((const uint32_t *)barrier)[3]);
}
