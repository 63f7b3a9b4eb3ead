/**
 * @file Notes where threads are created and joined.
 * The recorder pairs a creation with the kernel's next fork record from the same creator, or
 * without perf events with the thread that announces the same launch.
 */
#include "runtime/events/stack.h"
#include "runtime/linux/interpose/libpthread.h"
#include "runtime/linux/interpose/recent.h"
#include "runtime/linux/interpose/wrap.h"
#include "runtime/linux/process/bypass.h"
#include "runtime/linux/signals/announce.h"
#include "runtime/linux/signals/sampler.h"
#include "runtime/linux/signals/tick_signal.h"

#include <pthread.h>
#include <stdatomic.h>
#include <threads.h>

// clang-format off
#define WRAPPED(X) \
	X(pthread_create, 2.34, 2.2.5) X(pthread_join, 2.34, 2.2.5) \
	X(pthread_timedjoin_np, 2.34, 2.3.3) X(thrd_create, 2.34, 2.28) X(thrd_join, 2.34, 2.28)
#define RECENT(X) X(pthread_clockjoin_np, 2.34, 2.31)
// clang-format on
HW_WRAP(WRAPPED)
HW_WRAP_RECENT(RECENT)

/**
 * The new thread sends its own handle: by the time that pthread_create returns, the thread may
 * have unmapped the variable that holds it. A launch is in use only until the thread starts.
 */
static struct launch {
	atomic_flag taken;
	void *start, *argument;
	size_t stack_size;
	struct hw_seat *seat;
	uint64_t created_at;
	uint32_t creator;
} launches[HW_MOST_LAUNCHES];

static uint32_t number_of(const struct launch *launch)
{
	return launch ? (uint32_t)(launch - launches) + 1 : 0;
}

static struct launch *take_launch(void)
{
	for (size_t i = 0; i < sizeof(launches) / sizeof(*launches); i++)
		if (!atomic_flag_test_and_set(&launches[i].taken))
			return &launches[i];
	return NULL;
}

/** NULL if too many threads are starting at once; that one's join then goes unseen. */
static struct launch *begin_launch(void *start, void *argument, const pthread_attr_t *attributes)
{
	hw_look_for_libpthread();
	hw_sampler_start(NULL);
	struct launch *launch = take_launch();
	hw_send_own_stack(HW_WIRE_CREATE, (uintptr_t)start, number_of(launch));
	if (launch) {
		launch->start = start;
		launch->argument = argument;
		launch->stack_size = hw_stack_size_for(attributes);
		launch->seat = hw_sampler_reserve();
		launch->creator = hw_announce_creator();
		launch->created_at = hw_stamp();
	}
	return launch;
}

/** A thread exits some tens of microseconds later, too late to tell whether its joiner came first.
 */
static void note_return(void *unused)
{
	hw_send_value(HW_WIRE_RETURNED, 0);
	hw_send_release();
}

static struct hw_thread_end on_return = {.run = note_return};

__attribute__((constructor)) static void prepare_for_returns(void)
{
	if (hw_channel())
		hw_thread_end_prepare(&on_return);
}

static void end_launch(struct launch *launch)
{
	struct hw_seat *seat = launch->seat;
	hw_note_own_stack(launch->stack_size);
	hw_announce_thread(launch->creator, launch->created_at, number_of(launch));
	atomic_flag_clear(&launch->taken);
	hw_send_value(HW_WIRE_STARTED, pthread_self());
	hw_send_release();
	hw_sampler_start(seat);
	hw_thread_end_ask(&on_return);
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
	if (status != 0) {
		hw_sampler_give_back(launch->seat);
		atomic_flag_clear(&launch->taken);
	}
	hw_tick_signal_reclaim();
	return status;
}

HW_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
			     void *(*start_routine)(void *), void *arg)
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(pthread_create)(thread, attr, start_routine, arg));
	struct launch *launch = begin_launch(start_routine, arg, attr);
	if (!launch)
		return HW_REAL(pthread_create)(thread, attr, start_routine, arg);
	return end_create(launch, HW_REAL(pthread_create)(thread, attr, start_pthread, launch));
}

HW_EXPORT int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(thrd_create)(thr, func, arg));
	struct launch *launch = begin_launch(func, arg, NULL);
	if (!launch)
		return HW_REAL(thrd_create)(thr, func, arg);
	return end_create(launch, HW_REAL(thrd_create)(thr, start_c11_thread, launch));
}

__attribute__((constructor)) static void catch_every_creator(void)
{
	static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.28", "GLIBC_2.2.5", NULL};
	find_all(); // They are found in the very table that is about to change.
	hw_redirect_to_wrapper("pthread_create", versions, HW_REAL(pthread_create), pthread_create);
	hw_redirect_to_wrapper("thrd_create", versions, HW_REAL(thrd_create), thrd_create);
}

#define JOIN(thread, real)                                                                 \
	({                                                                                 \
		HW_PASS_ON_IF_ASIDE(real);                                                 \
		hw_send_value(HW_WIRE_JOIN_BEGIN, thread);                                 \
		int joined_ = HW_WAIT(HW_SYNC_CALL(NULL, HW_A_JOIN, false), NULL, 0, real, \
				      status_ == 0);                                       \
		hw_send_value(HW_WIRE_JOIN_END, joined_ == 0 ? (thread) : 0);              \
		joined_;                                                                   \
	})

HW_EXPORT int pthread_join(pthread_t th, void **thread_return)
{
	return JOIN(th, HW_REAL(pthread_join)(th, thread_return));
}

HW_EXPORT int pthread_timedjoin_np(pthread_t th, void **thread_return,
				   const struct timespec *abstime)
{
	return JOIN(th, HW_REAL(pthread_timedjoin_np)(th, thread_return, abstime));
}

HW_EXPORT int pthread_clockjoin_np(pthread_t th, void **thread_return, clockid_t clockid,
				   const struct timespec *abstime)
{
	return JOIN(th, HW_REAL(pthread_clockjoin_np)(th, thread_return, clockid, abstime));
}

HW_EXPORT int thrd_join(thrd_t thr, int *res)
{
	return JOIN(thr, HW_REAL(thrd_join)(thr, res));
}
