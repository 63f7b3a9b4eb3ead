#include "base/os/thread.h"

#include "base/linux/clock.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>

// The static initializers of all three are zeros, in glibc and in musl.
static_assert(sizeof(struct hw_mutex) >= sizeof(pthread_mutex_t), "a mutex has room");
static_assert(sizeof(struct hw_condition) >= sizeof(pthread_cond_t), "a condition has room");
static_assert(sizeof(struct hw_once) >= sizeof(pthread_once_t), "a once has room");

int hw_thread_start(void *(*run)(void *context), void *context, struct hw_os_thread *ret)
{
	return pthread_create(&ret->handle, NULL, run, context);
}

void hw_thread_join(struct hw_os_thread thread)
{
	pthread_join(thread.handle, NULL);
}

size_t hw_thread_cpu_count(void)
{
	cpu_set_t allowed;
	return sched_getaffinity(0, sizeof(allowed), &allowed) ? SIZE_MAX
							       : (size_t)CPU_COUNT(&allowed);
}

void hw_mutex_lock(struct hw_mutex *mutex)
{
	pthread_mutex_lock((pthread_mutex_t *)mutex);
}

void hw_mutex_unlock(struct hw_mutex *mutex)
{
	pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

void hw_condition_wait(struct hw_condition *condition, struct hw_mutex *mutex)
{
	pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex);
}

void hw_condition_wait_until(struct hw_condition *condition, struct hw_mutex *mutex,
			     uint64_t deadline_ns)
{
	// Before glibc 2.30, a condition that starts as zeros can only wait for a date.
	struct timespec until = hw_timespec(deadline_ns + hw_date_ns() - hw_now_ns());
	pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, &until);
}

void hw_condition_wake_all(struct hw_condition *condition)
{
	pthread_cond_broadcast((pthread_cond_t *)condition);
}

void hw_once_call(struct hw_once *once, void (*function)(void))
{
	pthread_once((pthread_once_t *)once, function);
}
