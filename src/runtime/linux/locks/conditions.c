/** @file Wraps condition variables, barriers and semaphores. */
#include "runtime/events/uses.h"
#include "runtime/linux/interpose/libpthread.h"
#include "runtime/linux/interpose/recent.h"
#include "runtime/linux/interpose/wrap.h"
#include "runtime/linux/locks/glibc.h"
#include "runtime/linux/python/gil.h"
#include "runtime/linux/python/interpreter.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <threads.h>

// clang-format off
#define WRAPPED(X) \
	X(pthread_cond_init, 2.3.2, 2.2.5) X(pthread_cond_destroy, 2.3.2, 2.2.5) \
	X(pthread_cond_wait, 2.3.2, 2.2.5) X(pthread_cond_timedwait, 2.3.2, 2.2.5) \
	X(pthread_cond_signal, 2.3.2, 2.2.5) X(pthread_cond_broadcast, 2.3.2, 2.2.5) \
	X(cnd_init, 2.34, 2.28) X(cnd_destroy, 2.34, 2.28) X(cnd_wait, 2.34, 2.28) \
	X(cnd_timedwait, 2.34, 2.28) X(cnd_signal, 2.34, 2.28) X(cnd_broadcast, 2.34, 2.28) \
	X(pthread_barrier_init, 2.34, 2.2.5) X(pthread_barrier_destroy, 2.34, 2.2.5) \
	X(pthread_barrier_wait, 2.34, 2.2.5) X(sem_init, 2.34, 2.2.5) X(sem_destroy, 2.34, 2.2.5) \
	X(sem_open, 2.34, 2.2.5) X(sem_wait, 2.34, 2.2.5) X(sem_trywait, 2.34, 2.2.5) \
	X(sem_timedwait, 2.34, 2.2.5) X(sem_post, 2.34, 2.2.5)
#define RECENT(X) X(pthread_cond_clockwait, 2.34, 2.30) X(sem_clockwait, 2.34, 2.30)
// clang-format on
HW_WRAP(WRAPPED)
HW_WRAP_RECENT(RECENT)

_Static_assert(sizeof(cnd_t) == sizeof(pthread_cond_t), "a pthread condition");

#define CONDITION(condition)                    \
	HW_SYNC_CALL(condition, HW_A_CONDITION, \
		     hw_condition_is_shared((pthread_cond_t *)(condition)))
#define BARRIER(barrier) HW_SYNC_CALL(barrier, HW_A_BARRIER, hw_barrier_is_shared(barrier))
#define SEMAPHORE(sem) HW_SYNC_CALL(sem, HW_A_SEMAPHORE, hw_semaphore_is_shared(sem))

/** The real call releases the mutex and takes it again, unseen by its wrappers. */
#define WAIT_ON_CONDITION(condition, mutex, real)                                              \
	({                                                                                     \
		HW_PASS_ON_IF_ASIDE(real);                                                     \
		const pthread_mutex_t *mutex_ = (const pthread_mutex_t *)(mutex);              \
		struct hw_releasing release_ =                                                 \
			hw_sync_releasing(mutex_, hw_mutex_has_waiters(mutex_));               \
		hw_sync_released(HW_SYNC_CALL(mutex_, HW_A_MUTEX, hw_mutex_is_shared(mutex_)), \
				 &release_);                                                   \
		int woken_ = HW_WAIT(CONDITION(condition), mutex_, 0, real, status_ == 0);     \
		if (release_.hold.lock) {                                                      \
			hw_sync_taken(mutex_, release_.hold.site, release_.hold.frame);        \
			hw_count_hold(mutex_, HW_USED_RETAKE);                                 \
		}                                                                              \
		woken_;                                                                        \
	})

#define WAIT_FOR_GIL(condition, real)                     \
	({                                                \
		hw_gil_before_wait(CONDITION(condition)); \
		int woken_ = real;                        \
		hw_gil_after_wait(CONDITION(condition));  \
		woken_;                                   \
	})

/** Sent first, as the waiter may run at once on this CPU. */
#define WAKE(condition, action, real)                                                 \
	({                                                                            \
		HW_PASS_ON_IF_ASIDE(real);                                            \
		HW_COUNT_USE(HW_USED_SIGNAL, condition, CONDITION(condition)->flags); \
		if (hw_condition_has_waiters((pthread_cond_t *)(condition)))          \
			hw_sync_send(action, CONDITION(condition), 0);                \
		real;                                                                 \
	})

HW_EXPORT int pthread_cond_init(pthread_cond_t *cond, const pthread_condattr_t *cond_attr)
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(pthread_cond_init)(cond, cond_attr));
	int status = HW_REAL(pthread_cond_init)(cond, cond_attr);
	if (status == 0 && !hw_gil_claims_new(cond, __builtin_return_address(0)))
		hw_sync_send(HW_ON_INIT, CONDITION(cond), 0);
	return status;
}

HW_EXPORT int pthread_cond_destroy(pthread_cond_t *cond)
{
	return HW_DESTROY(CONDITION(cond), HW_REAL(pthread_cond_destroy)(cond));
}

HW_EXPORT int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex)
{
	if (hw_is_gils(cond))
		return WAIT_FOR_GIL(cond, HW_REAL(pthread_cond_wait)(cond, mutex));
	return WAIT_ON_CONDITION(cond, mutex, HW_REAL(pthread_cond_wait)(cond, mutex));
}

HW_EXPORT int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
				     const struct timespec *abstime)
{
	if (hw_is_gils(cond))
		return WAIT_FOR_GIL(cond, HW_REAL(pthread_cond_timedwait)(cond, mutex, abstime));
	return WAIT_ON_CONDITION(cond, mutex,
				 HW_REAL(pthread_cond_timedwait)(cond, mutex, abstime));
}

HW_EXPORT int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
				     clockid_t clock_id, const struct timespec *abstime)
{
	return WAIT_ON_CONDITION(cond, mutex,
				 HW_REAL(pthread_cond_clockwait)(cond, mutex, clock_id, abstime));
}

HW_EXPORT int pthread_cond_signal(pthread_cond_t *cond)
{
	if (hw_is_gils(cond)) {
		bool had_waiters = hw_condition_has_waiters(cond);
		int status = HW_REAL(pthread_cond_signal)(cond);
		hw_gil_signalled(CONDITION(cond), had_waiters);
		return status;
	}
	return WAKE(cond, HW_ON_RELEASE, HW_REAL(pthread_cond_signal)(cond));
}

HW_EXPORT int pthread_cond_broadcast(pthread_cond_t *cond)
{
	return WAKE(cond, HW_ON_RELEASE_ALL, HW_REAL(pthread_cond_broadcast)(cond));
}

HW_EXPORT int cnd_init(cnd_t *cond)
{
	return HW_INIT(CONDITION(cond), HW_REAL(cnd_init)(cond));
}

HW_EXPORT void cnd_destroy(cnd_t *COND)
{
	const struct hw_sync_call *call = CONDITION(COND);
	HW_REAL(cnd_destroy)(COND);
	hw_sync_send_bare(HW_ON_DESTROY, call);
}

HW_EXPORT int cnd_wait(cnd_t *cond, mtx_t *mutex)
{
	return WAIT_ON_CONDITION(cond, mutex, HW_REAL(cnd_wait)(cond, mutex));
}

HW_EXPORT int cnd_timedwait(cnd_t *cond, mtx_t *mutex, const struct timespec *time_point)
{
	return WAIT_ON_CONDITION(cond, mutex, HW_REAL(cnd_timedwait)(cond, mutex, time_point));
}

HW_EXPORT int cnd_signal(cnd_t *cond)
{
	return WAKE(cond, HW_ON_RELEASE, HW_REAL(cnd_signal)(cond));
}

HW_EXPORT int cnd_broadcast(cnd_t *cond)
{
	return WAKE(cond, HW_ON_RELEASE_ALL, HW_REAL(cnd_broadcast)(cond));
}

HW_EXPORT int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attr,
				   unsigned count)
{
	return HW_INIT(BARRIER(barrier), HW_REAL(pthread_barrier_init)(barrier, attr, count));
}

HW_EXPORT int pthread_barrier_destroy(pthread_barrier_t *barrier)
{
	return HW_DESTROY(BARRIER(barrier), HW_REAL(pthread_barrier_destroy)(barrier));
}

HW_EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(pthread_barrier_wait)(barrier));
	return HW_WAIT(BARRIER(barrier), NULL, 0, HW_REAL(pthread_barrier_wait)(barrier), true);
}

/** Python makes one for each of its locks, and for many a wait. The line that waits names them, and
 * their posts count no items. */
#define IS_PYTHONS() hw_is_interpreters_code(__builtin_return_address(0))

HW_EXPORT int sem_init(sem_t *sem, int pshared, unsigned value)
{
	if (IS_PYTHONS())
		return HW_REAL(sem_init)(sem, pshared, value);
	return HW_INIT(SEMAPHORE(sem), HW_REAL(sem_init)(sem, pshared, value));
}

/** libc does not read it, so it may be NULL or unmapped, as after sem_close. */
HW_EXPORT int sem_destroy(sem_t *sem)
{
	if (IS_PYTHONS())
		return HW_REAL(sem_destroy)(sem);
	return HW_DESTROY(HW_SYNC_CALL(sem, HW_A_SEMAPHORE, false), HW_REAL(sem_destroy)(sem));
}

HW_EXPORT sem_t *sem_open(const char *name, int oflag, ...)
{
	va_list rest;
	va_start(rest, oflag);
	// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): it has just been started.
	mode_t mode = oflag & O_CREAT ? va_arg(rest, mode_t) : 0;
	unsigned value = oflag & O_CREAT ? va_arg(rest, unsigned) : 0;
	// NOLINTEND(clang-analyzer-valist.Uninitialized)
	va_end(rest);
	sem_t *sem = HW_REAL(sem_open)(name, oflag, mode, value);
	// The names that Python's multiprocessing makes up say less than the line that waits.
	if (sem != SEM_FAILED && hw_channel() && !(hw_runs_python && strncmp(name, "/mp-", 4) == 0))
		hw_sync_name(SEMAPHORE(sem), sizeof(*sem), name);
	return sem;
}

/** A consumer takes one again and again, and never gives it back. */
#define SEMAPHORE_TAKEN(sem, real)                        \
	({                                                \
		int taken_ = real;                        \
		if (taken_ == 0 && !hw_sync_is_held(sem)) \
			HW_TAKEN(sem);                    \
		taken_;                                   \
	})

/** A wait is a cancellation point even if the semaphore is free. */
static bool is_free(sem_t *sem, bool is_cancellation_point)
{
	if (is_cancellation_point)
		hw_test_cancel();
	int saved_errno = errno, status = HW_REAL(sem_trywait)(sem);
	errno = saved_errno;
	return status == 0;
}

#define TAKE_SEMAPHORE(sem, is_taken, real)                                                       \
	({                                                                                        \
		HW_PASS_ON_IF_ASIDE(real);                                                        \
		int got_ = (is_taken) ? 0 : HW_WAIT(SEMAPHORE(sem), NULL, 0, real, status_ == 0); \
		if (got_ == 0 && !IS_PYTHONS())                                                   \
			HW_COUNT_USE(HW_USED_TAKE, sem, hw_semaphore_is_shared(sem));             \
		SEMAPHORE_TAKEN(sem, got_);                                                       \
	})

HW_EXPORT int sem_trywait(sem_t *sem)
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(sem_trywait)(sem));
	return SEMAPHORE_TAKEN(sem, HW_REAL(sem_trywait)(sem));
}

HW_EXPORT int sem_wait(sem_t *sem)
{
	return TAKE_SEMAPHORE(sem, is_free(sem, true), HW_REAL(sem_wait)(sem));
}

HW_EXPORT int sem_timedwait(sem_t *sem, const struct timespec *abstime)
{
	return TAKE_SEMAPHORE(sem,
			      hw_is_valid_deadline(CLOCK_REALTIME, abstime) && is_free(sem, true),
			      HW_REAL(sem_timedwait)(sem, abstime));
}

/** glibc's acts on a cancellation only if it has to block. */
HW_EXPORT int sem_clockwait(sem_t *sem, clockid_t clock, const struct timespec *abstime)
{
	return TAKE_SEMAPHORE(sem, hw_is_valid_deadline(clock, abstime) && is_free(sem, false),
			      HW_REAL(sem_clockwait)(sem, clock, abstime));
}

HW_EXPORT int sem_post(sem_t *sem)
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(sem_post)(sem));
	if (!IS_PYTHONS())
		HW_COUNT_USE(HW_USED_POST, sem, hw_semaphore_is_shared(sem));
	return HW_RELEASE(sem, SEMAPHORE(sem), hw_semaphore_has_waiters(sem),
			  HW_REAL(sem_post)(sem));
}
