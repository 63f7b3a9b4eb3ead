/**
 * @file Notes where threads are created and joined.
 * The recorder pairs a creation with the kernel's next fork record from the same creator.
 */
#include "runtime/next.h"
#include "runtime/send.h"
#include "runtime/stack.h"

#include <pthread.h>
#include <stdatomic.h>
#include <threads.h>

#define WRAPPED(X)        \
	X(pthread_create) \
	X(pthread_join) X(pthread_timedjoin_np) X(pthread_clockjoin_np) X(thrd_create) X(thrd_join)

#define DECLARE(name) static void *_Atomic real_##name;
WRAPPED(DECLARE)

/** A later lookup would need the loader's lock, which a thread being joined may be waiting on. */
__attribute__((constructor)) static void find_all(void)
{
#define FIND(name) (void)HW_REAL(name);
	WRAPPED(FIND)
}

/**
 * The new thread sends its own handle: by the time that pthread_create returns, the thread may
 * have unmapped the variable that holds it. A launch is in use only until the thread starts.
 */
static struct launch {
	atomic_flag taken;
	void *start, *argument;
} launches[512];

/** NULL if too many threads are starting at once; that one's join then goes unseen. */
static struct launch *begin_launch(void *start, void *argument)
{
	hw_send_own_stack(HW_WIRE_CREATE, (uintptr_t)start);
	for (size_t i = 0; i < sizeof(launches) / sizeof(*launches); i++) {
		if (!atomic_flag_test_and_set(&launches[i].taken)) {
			launches[i].start = start;
			launches[i].argument = argument;
			return &launches[i];
		}
	}
	return NULL;
}

static void end_launch(struct launch *launch)
{
	atomic_flag_clear(&launch->taken);
	hw_send_value(HW_WIRE_STARTED, pthread_self());
	hw_send_release();
}

static void *start_pthread(void *launch)
{
	void *(*start)(void *) = ((struct launch *)launch)->start;
	void *argument = ((struct launch *)launch)->argument;
	end_launch(launch);
	return start(argument);
}

static int start_c11_thread(void *launch)
{
	thrd_start_t start = ((struct launch *)launch)->start;
	void *argument = ((struct launch *)launch)->argument;
	end_launch(launch);
	return start(argument);
}

_Static_assert(thrd_success == 0, "as for pthreads");

static int end_create(struct launch *launch, int status)
{
	if (status != 0)
		atomic_flag_clear(&launch->taken);
	return status;
}

HW_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
			     void *(*start_routine)(void *), void *arg)
{
	struct launch *launch = begin_launch(start_routine, arg);
	if (!launch)
		return HW_REAL(pthread_create)(thread, attr, start_routine, arg);
	return end_create(launch, HW_REAL(pthread_create)(thread, attr, start_pthread, launch));
}

HW_EXPORT int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
	struct launch *launch = begin_launch(func, arg);
	if (!launch)
		return HW_REAL(thrd_create)(thr, func, arg);
	return end_create(launch, HW_REAL(thrd_create)(thr, start_c11_thread, launch));
}

static int end_join(pthread_t thread, int status)
{
	hw_send_value(HW_WIRE_JOIN_END, status == 0 ? thread : 0);
	return status;
}

HW_EXPORT int pthread_join(pthread_t th, void **thread_return)
{
	hw_send_value(HW_WIRE_JOIN_BEGIN, th);
	return end_join(th, HW_REAL(pthread_join)(th, thread_return));
}

HW_EXPORT int pthread_timedjoin_np(pthread_t th, void **thread_return,
				   const struct timespec *abstime)
{
	hw_send_value(HW_WIRE_JOIN_BEGIN, th);
	return end_join(th, HW_REAL(pthread_timedjoin_np)(th, thread_return, abstime));
}

HW_EXPORT int pthread_clockjoin_np(pthread_t th, void **thread_return, clockid_t clockid,
				   const struct timespec *abstime)
{
	hw_send_value(HW_WIRE_JOIN_BEGIN, th);
	return end_join(th, HW_REAL(pthread_clockjoin_np)(th, thread_return, clockid, abstime));
}

HW_EXPORT int thrd_join(thrd_t thr, int *res)
{
	hw_send_value(HW_WIRE_JOIN_BEGIN, thr);
	return end_join(thr, HW_REAL(thrd_join)(thr, res));
}
