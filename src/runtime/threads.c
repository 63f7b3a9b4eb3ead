/**
 * @file Notes where threads are created and joined.
 * The recorder pairs a creation with the kernel's next fork record from the same creator.
 */
#include "runtime/send.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <threads.h>

static void *find_next(void *_Atomic *cache, const char *name)
{
	void *function = atomic_load_explicit(cache, memory_order_relaxed);
	if (!function) {
		int saved_errno = errno;
		function = dlsym(RTLD_NEXT, name);
		atomic_store_explicit(cache, function, memory_order_relaxed);
		errno = saved_errno;
	}
	return function;
}

#define WRAPPED(X)                                                                     \
	X(pthread_create)                                                              \
	X(pthread_join) X(pthread_timedjoin_np) X(pthread_clockjoin_np) X(thrd_create) \
		X(thrd_join)

/** The definition that the program would have called without us. */
#define REAL(name) ((__typeof__(&(name)))find_next(&real_##name, #name))

#define DECLARE(name) static void *_Atomic real_##name;
WRAPPED(DECLARE)

/** A later lookup would need the loader's lock, which a thread being joined may be waiting on. */
__attribute__((constructor)) static void find_all(void)
{
#define FIND(name) (void)REAL(name);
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
	hw_send_call(HW_WIRE_CREATE, (uintptr_t)start);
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
	hw_send(HW_WIRE_STARTED, pthread_self());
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

HW_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			     void *(*start)(void *), void *argument)
{
	struct launch *launch = begin_launch(start, argument);
	if (!launch)
		return REAL(pthread_create)(thread, attributes, start, argument);
	return end_create(launch, REAL(pthread_create)(thread, attributes, start_pthread, launch));
}

HW_EXPORT int thrd_create(thrd_t *thread, thrd_start_t start, void *argument)
{
	struct launch *launch = begin_launch(start, argument);
	if (!launch)
		return REAL(thrd_create)(thread, start, argument);
	return end_create(launch, REAL(thrd_create)(thread, start_c11_thread, launch));
}

static int end_join(pthread_t thread, int status)
{
	hw_send(HW_WIRE_JOIN_END, status == 0 ? thread : 0);
	return status;
}

HW_EXPORT int pthread_join(pthread_t thread, void **result)
{
	hw_send(HW_WIRE_JOIN_BEGIN, thread);
	return end_join(thread, REAL(pthread_join)(thread, result));
}

HW_EXPORT int pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *until)
{
	hw_send(HW_WIRE_JOIN_BEGIN, thread);
	return end_join(thread, REAL(pthread_timedjoin_np)(thread, result, until));
}

HW_EXPORT int pthread_clockjoin_np(pthread_t thread, void **result, clockid_t clock,
				   const struct timespec *until)
{
	hw_send(HW_WIRE_JOIN_BEGIN, thread);
	return end_join(thread, REAL(pthread_clockjoin_np)(thread, result, clock, until));
}

HW_EXPORT int thrd_join(thrd_t thread, int *result)
{
	hw_send(HW_WIRE_JOIN_BEGIN, thread);
	return end_join(thread, REAL(thrd_join)(thread, result));
}
