/**
 * @file Wraps the calls in which libc starts a thread without passing through our pthread_create.
 * With its first thread it takes the timer's signal. Before 2.34 it did so as it was loaded.
 */
#include "runtime/next.h"
#include "runtime/tick_signal.h"

#if __GLIBC_PREREQ(2, 34)
#include <aio.h>
#include <mqueue.h>
#include <netdb.h>
#include <time.h>

// clang-format off
#define WRAPPED(X) \
	X(timer_create) X(mq_notify) X(getaddrinfo_a) X(aio_read) X(aio_read64) X(aio_write) \
	X(aio_write64) X(aio_fsync) X(aio_fsync64) X(lio_listio) X(lio_listio64)
// clang-format on
HW_FIND_AT_LOAD(WRAPPED)

/** Each takes at most four integers or pointers, and one too many does no harm. */
typedef int starter_fn(long a, long b, long c, long d);

#define WRAP(name)                                                                          \
	HW_EXPORT starter_fn wrap_##name __asm__(#name);                                    \
	int wrap_##name(long a, long b, long c, long d)                                     \
	{                                                                                   \
		int status = ((starter_fn *)hw_find_next(&real_##name, #name))(a, b, c, d); \
		hw_tick_signal_reclaim();                                                   \
		return status;                                                              \
	}
WRAPPED(WRAP)
#endif
