/**
 * @file Wraps the calls in which libc starts a thread without passing through our pthread_create.
 * With its first thread it takes the timer's signal.
 */
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/signals/tick_signal.h"

#include <aio.h>
#include <mqueue.h>
#include <netdb.h>
#include <time.h>

// clang-format off
#define WRAPPED(X) \
	X(timer_create, 2.34, 2.3.3, 2.2.5) X(mq_notify, 2.34, 2.3.4) X(getaddrinfo_a, 2.34, 2.2.5) \
	X(aio_read, 2.34, 2.2.5) X(aio_read64, 2.34, 2.2.5) X(aio_write, 2.34, 2.2.5) \
	X(aio_write64, 2.34, 2.2.5) X(aio_fsync, 2.34, 2.2.5) X(aio_fsync64, 2.34, 2.2.5) \
	X(lio_listio, 2.34, 2.4, 2.2.5) X(lio_listio64, 2.34, 2.4, 2.2.5)
// clang-format on
HW_WRAP(WRAPPED)

#define WRAP(name, parameters, arguments)             \
	HW_EXPORT int name parameters                 \
	{                                             \
		int status = HW_REAL(name) arguments; \
		hw_tick_signal_reclaim();             \
		return status;                        \
	}
#define WRAP_AIO(bits)                                                                          \
	WRAP(aio_read##bits, (struct aiocb##bits * aiocbp), (aiocbp))                           \
	WRAP(aio_write##bits, (struct aiocb##bits * aiocbp), (aiocbp))                          \
	WRAP(aio_fsync##bits, (int operation, struct aiocb##bits *aiocbp), (operation, aiocbp)) \
	WRAP(lio_listio##bits,                                                                  \
	     (int mode, struct aiocb##bits *const list[], int nent, struct sigevent *sig),      \
	     (mode, list, nent, sig))

WRAP(timer_create, (clockid_t clock_id, struct sigevent *evp, timer_t *timerid),
     (clock_id, evp, timerid))
WRAP(mq_notify, (mqd_t mqdes, const struct sigevent *notification), (mqdes, notification))
WRAP(getaddrinfo_a, (int mode, struct gaicb *list[], int ent, struct sigevent *sig),
     (mode, list, ent, sig))
WRAP_AIO()
WRAP_AIO(64)
