#include "base/os/thread.h"

#include "base/os/clock.h"
#include "base/windows/clock.h"
#include "base/windows/system.h"

#include <process.h>

struct start {
	void *(*run)(void *context);
	void *context;
};

static unsigned WINAPI begin(void *given)
{
	struct start start = *(struct start *)given;
	free(given);
	start.run(start.context);
	return 0;
}

int hw_thread_start(void *(*run)(void *context), void *context, struct hw_os_thread *ret)
{
	struct start *start = hw_new(struct start);
	*start = (struct start){run, context};
	ret->handle = _beginthreadex(NULL, 0, begin, start, 0, NULL);
	if (ret->handle)
		return 0;
	free(start);
	return EAGAIN;
}

void hw_thread_join(struct hw_os_thread thread)
{
	WaitForSingleObject((HANDLE)thread.handle, INFINITE);
	CloseHandle((HANDLE)thread.handle);
}

size_t hw_thread_cpu_count(void)
{
	DWORD_PTR allowed, all; // Both are 0 if the process spans groups of processors.
	return GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed
		       ? (size_t)__builtin_popcountll(allowed)
		       : SIZE_MAX;
}

void hw_mutex_lock(struct hw_mutex *mutex)
{
	AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void hw_mutex_unlock(struct hw_mutex *mutex)
{
	ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void hw_condition_wait(struct hw_condition *condition, struct hw_mutex *mutex)
{
	SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void hw_condition_wait_until(struct hw_condition *condition, struct hw_mutex *mutex,
			     uint64_t deadline_ns)
{
	uint64_t now_ns = hw_now_ns();
	SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex,
				  hw_timeout_ms(deadline_ns - HW_MIN(deadline_ns, now_ns)), 0);
}

void hw_condition_wake_all(struct hw_condition *condition)
{
	WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

static BOOL WINAPI call(INIT_ONCE *once, void *function, void **ret)
{
	((void (*)(void))function)();
	return TRUE;
}

void hw_once_call(struct hw_once *once, void (*function)(void))
{
	InitOnceExecuteOnce((INIT_ONCE *)once, call, function, NULL);
}
