/** @file Wraps the calls that yield the CPU. */
#include "runtime/events/yields.h"
#include "runtime/linux/interpose/next.h"

#include <sched.h>
#include <threads.h>

#define WRAPPED(X) X(sched_yield, 2.2.5) X(thrd_yield, 2.28)
HW_WRAP(WRAPPED)

HW_EXPORT int sched_yield(void)
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(sched_yield)());
	uint64_t began = hw_before_yield();
	int status = HW_REAL(sched_yield)();
	hw_after_yield(HW_SYNC_CALL(NULL, HW_A_SPINLOCK, false), began);
	return status;
}

HW_EXPORT void thrd_yield(void)
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(thrd_yield)());
	uint64_t began = hw_before_yield();
	HW_REAL(thrd_yield)();
	hw_after_yield(HW_SYNC_CALL(NULL, HW_A_SPINLOCK, false), began);
}
