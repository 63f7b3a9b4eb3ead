/** @file Wraps mutexes, read-write locks and spin locks. A lock is tried first, to see if it is
 * free. */
#include "runtime/events/uses.h"
#include "runtime/linux/interpose/libpthread.h"
#include "runtime/linux/interpose/recent.h"
#include "runtime/linux/interpose/wrap.h"
#include "runtime/linux/locks/inline_mutex.h"
#include "runtime/linux/python/gil.h"
#include "runtime/linux/x86_64/kernel.h"

#include <threads.h>

// clang-format off
#define WRAPPED(X) \
	X(pthread_mutex_init, 2.2.5) X(pthread_mutex_destroy, 2.2.5) X(pthread_mutex_lock, 2.2.5) \
	X(pthread_mutex_trylock, 2.34, 2.2.5) X(pthread_mutex_timedlock, 2.34, 2.2.5) \
	X(pthread_mutex_unlock, 2.2.5) X(mtx_init, 2.34, 2.28) X(mtx_destroy, 2.34, 2.28) \
	X(mtx_lock, 2.34, 2.28) X(mtx_trylock, 2.34, 2.28) X(mtx_timedlock, 2.34, 2.28) \
	X(mtx_unlock, 2.34, 2.28) X(pthread_rwlock_init, 2.34, 2.2.5) \
	X(pthread_rwlock_destroy, 2.34, 2.2.5) X(pthread_rwlock_unlock, 2.34, 2.2.5) \
	X(pthread_rwlock_rdlock, 2.34, 2.2.5) X(pthread_rwlock_tryrdlock, 2.34, 2.2.5) \
	X(pthread_rwlock_timedrdlock, 2.34, 2.2.5) X(pthread_rwlock_wrlock, 2.34, 2.2.5) \
	X(pthread_rwlock_trywrlock, 2.34, 2.2.5) X(pthread_rwlock_timedwrlock, 2.34, 2.2.5) \
	X(pthread_spin_init, 2.34, 2.2.5) X(pthread_spin_destroy, 2.34, 2.2.5) \
	X(pthread_spin_lock, 2.34, 2.2.5) X(pthread_spin_trylock, 2.34, 2.2.5) \
	X(pthread_spin_unlock, 2.34, 2.2.5)
#define RECENT(X) \
	X(pthread_mutex_clocklock, 2.34, 2.30) X(pthread_rwlock_clockrdlock, 2.34, 2.30) \
	X(pthread_rwlock_clockwrlock, 2.34, 2.30)
// clang-format on
HW_WRAP(WRAPPED)
HW_WRAP_RECENT(RECENT)

#define MUTEX(mutex) HW_SYNC_CALL(mutex, HW_A_MUTEX, hw_mutex_is_shared(mutex))
#define RWLOCK(rwlock) HW_SYNC_CALL(rwlock, HW_A_RWLOCK, HW_PEEK((rwlock)->__data.__shared))
#define SPINLOCK(lock) HW_SYNC_CALL(lock, HW_A_SPINLOCK, false)

/** A robust mutex whose owner has died is taken too. */
static inline bool is_taken(int status)
{
	return status == 0 || status == EOWNERDEAD;
}

/** For a hold whose use is due. A process with one thread has no one to keep waiting. */
__attribute__((noinline)) static int time_hold(const volatile void *lock)
{
	if (*hw_is_single_threaded)
		hw_ignore_uses(lock);
	else
		hw_time_hold(lock, HW_USED_HOLD);
	return 0;
}

static inline void note_taken(const volatile void *lock, const void *site, const void *frame)
{
	hw_sync_taken(lock, site, frame);
	if (hw_use_is_due(lock))
		time_hold(lock);
}

#define NOTE_IF_TAKEN(lock, real)                                                          \
	({                                                                                 \
		int tried_ = real;                                                         \
		if (is_taken(tried_))                                                      \
			note_taken(lock, __builtin_return_address(0), HW_CALLERS_FRAME()); \
		tried_;                                                                    \
	})

#define TRY(lock, real)                    \
	({                                 \
		HW_PASS_ON_IF_ASIDE(real); \
		NOTE_IF_TAKEN(lock, real); \
	})

/** Any failure of `attempt` is left for `real` to put in its own way. */
#define TAKE(lock, call, owner, attempt, real)                                       \
	NOTE_IF_TAKEN(lock, ({                                                       \
			      HW_PASS_ON_IF_ASIDE(real);                             \
			      int attempted_ = attempt;                              \
			      __builtin_expect(is_taken(attempted_), 1)              \
				      ? attempted_                                   \
				      : HW_WAIT(call, NULL, (uint32_t)(owner), real, \
						is_taken(status_));                  \
		      }))

/** Trying one that is past recovery would leave it locked for good. */
static inline bool is_robust(const pthread_mutex_t *mutex)
{
	return HW_PEEK(mutex->__data.__kind) & HW_MUTEX_ROBUST;
}

static inline bool needs_no_trying(const pthread_mutex_t *mutex)
{
	return !hw_has_libpthread() ||
	       (is_robust(mutex) && (!HW_PEEK(mutex->__data.__lock) || hw_sync_is_held(mutex)));
}

#define TAKE_MUTEX(mutex, may_try, attempt, real)                                        \
	({                                                                               \
		HW_PASS_ON_IF_ASIDE(real);                                               \
		const pthread_mutex_t *mutex_ = (const pthread_mutex_t *)(mutex);        \
		needs_no_trying(mutex_)                                                  \
			? NOTE_IF_TAKEN(mutex, real)                                     \
			: TAKE(mutex, MUTEX(mutex_), HW_PEEK(mutex_->__data.__owner),    \
			       (may_try) && !is_robust(mutex_) ? attempt : EBUSY, real); \
	})

HW_EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *mutexattr)
{
	return HW_INIT(MUTEX(mutex), HW_REAL(pthread_mutex_init)(mutex, mutexattr));
}

HW_EXPORT int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
	return HW_DESTROY(MUTEX(mutex), HW_REAL(pthread_mutex_destroy)(mutex));
}

HW_EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	return TRY(mutex, HW_REAL(pthread_mutex_trylock)(mutex));
}

/** Stops a tail call, after which stacks would not name the function that the program called. */
static inline int staying_on_stack(int status)
{
	__asm__ volatile("");
	return status;
}

/** Apart, so that the quick path saves no registers. `site` and `frame` are the program's. */
__attribute__((noinline)) static int pthread_mutex_lock_slowly(pthread_mutex_t *mutex,
							       const void *site, const void *frame)
{
	hw_plain_mutex_allow();
	int status = needs_no_trying(mutex) ? HW_REAL(pthread_mutex_lock)(mutex)
		     : is_robust(mutex)	    ? EBUSY
					    : HW_REAL(pthread_mutex_trylock)(mutex);
	struct hw_sync_call call = {mutex, site, frame, HW_A_MUTEX,
				    hw_mutex_is_shared(mutex) ? HW_IS_SHARED : 0};
	if (!is_taken(status))
		status = HW_WAIT(&call, NULL, (uint32_t)HW_PEEK(mutex->__data.__owner),
				 HW_REAL(pthread_mutex_lock)(mutex), is_taken(status_));
	if (is_taken(status))
		note_taken(mutex, site, frame);
	return status;
}

HW_EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	if (__builtin_expect(!hw_is_plain(mutex) || !hw_plain_take(mutex), 0)) {
		HW_PASS_ON_IF_ASIDE(HW_REAL(pthread_mutex_lock)(mutex));
		return staying_on_stack(pthread_mutex_lock_slowly(
			mutex, __builtin_return_address(0), HW_CALLERS_FRAME()));
	}
	hw_sync_push_hold(mutex, __builtin_return_address(0), HW_CALLERS_FRAME());
	return hw_use_is_due(mutex) ? time_hold(mutex) : 0;
}

HW_EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime)
{
	return TAKE_MUTEX(mutex, true, HW_REAL(pthread_mutex_trylock)(mutex),
			  HW_REAL(pthread_mutex_timedlock)(mutex, abstime));
}

HW_EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid,
				      const struct timespec *abstime)
{
	return TAKE_MUTEX(mutex, hw_is_valid_deadline(clockid, abstime),
			  HW_REAL(pthread_mutex_trylock)(mutex),
			  HW_REAL(pthread_mutex_clocklock)(mutex, clockid, abstime));
}

__attribute__((always_inline)) static inline int release_mutex(pthread_mutex_t *mutex,
							       const void *site, const void *frame)
{
	return HW_RELEASE(mutex,
			  (&(struct hw_sync_call){mutex, site, frame, HW_A_MUTEX,
						  hw_mutex_is_shared(mutex) ? HW_IS_SHARED : 0}),
			  hw_mutex_has_waiters(mutex), HW_REAL(pthread_mutex_unlock)(mutex));
}

__attribute__((noinline)) static int
pthread_mutex_unlock_slowly(pthread_mutex_t *mutex, const void *site, const void *frame)
{
	int status = release_mutex(mutex, site, frame);
	if (hw_runs_python)
		hw_gil_after_unlock(site, frame);
	return status;
}

HW_EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	struct hw_hold *newest = hw_newest_hold();
	if (__builtin_expect(!hw_is_plain(mutex) || newest->lock != mutex || newest->uses ||
				     !hw_plain_release(mutex),
			     0)) {
		HW_PASS_ON_IF_ASIDE(HW_REAL(pthread_mutex_unlock)(mutex));
		return staying_on_stack(pthread_mutex_unlock_slowly(
			mutex, __builtin_return_address(0), HW_CALLERS_FRAME()));
	}
	hw_sync_pop_hold(newest);
	return 0;
}

_Static_assert(thrd_success == 0 && sizeof(mtx_t) == sizeof(pthread_mutex_t), "a pthread mutex");

HW_EXPORT int mtx_init(mtx_t *mutex, int type)
{
	return HW_INIT(MUTEX((pthread_mutex_t *)mutex), HW_REAL(mtx_init)(mutex, type));
}

HW_EXPORT void mtx_destroy(mtx_t *mutex)
{
	const struct hw_sync_call *call = MUTEX((pthread_mutex_t *)mutex);
	HW_REAL(mtx_destroy)(mutex);
	hw_sync_send_bare(HW_ON_DESTROY, call);
}

HW_EXPORT int mtx_trylock(mtx_t *mutex)
{
	return TRY(mutex, HW_REAL(mtx_trylock)(mutex));
}

HW_EXPORT int mtx_lock(mtx_t *mutex)
{
	return TAKE_MUTEX(mutex, true, HW_REAL(mtx_trylock)(mutex), HW_REAL(mtx_lock)(mutex));
}

HW_EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *time_point)
{
	return TAKE_MUTEX(mutex, true, HW_REAL(mtx_trylock)(mutex),
			  HW_REAL(mtx_timedlock)(mutex, time_point));
}

HW_EXPORT int mtx_unlock(mtx_t *mutex)
{
	const pthread_mutex_t *inner = (const pthread_mutex_t *)mutex;
	return HW_RELEASE(inner, MUTEX(inner), hw_mutex_has_waiters(inner),
			  HW_REAL(mtx_unlock)(mutex));
}

HW_EXPORT int pthread_rwlock_init(pthread_rwlock_t *rwlock, const pthread_rwlockattr_t *attr)
{
	return HW_INIT(RWLOCK(rwlock), HW_REAL(pthread_rwlock_init)(rwlock, attr));
}

/** libc does not read it, so it may be NULL or unmapped. */
HW_EXPORT int pthread_rwlock_destroy(pthread_rwlock_t *rwlock)
{
	return HW_DESTROY(HW_SYNC_CALL(rwlock, HW_A_RWLOCK, false),
			  HW_REAL(pthread_rwlock_destroy)(rwlock));
}

#define TAKE_RWLOCK(rwlock, mode, may_try, real)                             \
	TAKE(rwlock, RWLOCK(rwlock), HW_PEEK((rwlock)->__data.__cur_writer), \
	     (may_try) ? HW_REAL(pthread_rwlock_try##mode)(rwlock) : EBUSY, real)

#define WRAP_RWLOCK(mode)                                                                          \
	HW_EXPORT int pthread_rwlock_try##mode(pthread_rwlock_t *rwlock)                           \
	{                                                                                          \
		return TRY(rwlock, HW_REAL(pthread_rwlock_try##mode)(rwlock));                     \
	}                                                                                          \
	HW_EXPORT int pthread_rwlock_##mode(pthread_rwlock_t *rwlock)                              \
	{                                                                                          \
		return TAKE_RWLOCK(rwlock, mode, true, HW_REAL(pthread_rwlock_##mode)(rwlock));    \
	}                                                                                          \
	HW_EXPORT int pthread_rwlock_timed##mode(pthread_rwlock_t *rwlock,                         \
						 const struct timespec *abstime)                   \
	{                                                                                          \
		return TAKE_RWLOCK(rwlock, mode, hw_is_valid_deadline(CLOCK_REALTIME, abstime),    \
				   HW_REAL(pthread_rwlock_timed##mode)(rwlock, abstime));          \
	}                                                                                          \
	HW_EXPORT int pthread_rwlock_clock##mode(pthread_rwlock_t *rwlock, clockid_t clockid,      \
						 const struct timespec *abstime)                   \
	{                                                                                          \
		return TAKE_RWLOCK(rwlock, mode, hw_is_valid_deadline(clockid, abstime),           \
				   HW_REAL(pthread_rwlock_clock##mode)(rwlock, clockid, abstime)); \
	}

WRAP_RWLOCK(rdlock)
WRAP_RWLOCK(wrlock)

static const struct hw_sync_call *with_readers(struct hw_sync_call *release,
					       const pthread_rwlock_t *rwlock)
{
	if (hw_rwlock_has_several_readers(rwlock))
		release->flags |= HW_IS_STILL_READ;
	return release;
}

HW_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *rwlock)
{
	return HW_RELEASE(rwlock, with_readers(RWLOCK(rwlock), rwlock),
			  hw_rwlock_has_waiters(rwlock), HW_REAL(pthread_rwlock_unlock)(rwlock));
}

HW_EXPORT int pthread_spin_init(pthread_spinlock_t *lock, int pshared)
{
	return HW_INIT(HW_SYNC_CALL(lock, HW_A_SPINLOCK, pshared),
		       HW_REAL(pthread_spin_init)(lock, pshared));
}

HW_EXPORT int pthread_spin_destroy(pthread_spinlock_t *lock)
{
	return HW_DESTROY(SPINLOCK(lock), HW_REAL(pthread_spin_destroy)(lock));
}

HW_EXPORT int pthread_spin_trylock(pthread_spinlock_t *lock)
{
	return TRY(lock, HW_REAL(pthread_spin_trylock)(lock));
}

HW_EXPORT int pthread_spin_lock(pthread_spinlock_t *lock)
{
	return TAKE(lock, SPINLOCK(lock), 0, HW_REAL(pthread_spin_trylock)(lock),
		    HW_REAL(pthread_spin_lock)(lock));
}

HW_EXPORT int pthread_spin_unlock(pthread_spinlock_t *lock)
{
	return HW_RELEASE(lock, SPINLOCK(lock), hw_spinlock_has_waiters(lock),
			  HW_REAL(pthread_spin_unlock)(lock));
}
