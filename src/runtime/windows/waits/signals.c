#include "runtime/windows/waits/signals.h"

#include "runtime/events/uses.h"
#include "runtime/windows/hooks/hooks.h"

/** A mutex that its owner has taken twice stays held. */
static struct hw_releasing begin_release(struct hw_handle lock)
{
	struct hw_releasing release = hw_sync_releasing(hw_address_of(lock), hw_note_signal(lock));
	release.has_waiters &= lock.kind != HW_IS_MUTEX || !hw_sync_is_held(hw_address_of(lock));
	return release;
}

void hw_report_signal(struct hw_handle lock, const struct hw_sync_call *call, LONG count)
{
	enum { MOST_POSTS = 4096 };
	if (lock.kind == HW_IS_MANUAL_EVENT) {
		if (hw_note_signal(lock))
			hw_sync_send(HW_ON_RELEASE_ALL, call, 0);
		return;
	}
	if (lock.kind == HW_IS_SEMAPHORE || lock.kind == HW_IS_AUTO_EVENT)
		for (LONG i = 0; i < count && i < MOST_POSTS; i++)
			HW_COUNT_USE(HW_USED_POST, call->lock, true);
	struct hw_releasing release = begin_release(lock);
	hw_sync_released(call, &release);
}

/** Only its owner can release it, so this is sent afterwards, and lengthens no hold. */
HW_WRAPPER(BOOL, ReleaseMutex, (HANDLE handle))
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(ReleaseMutex)(handle));
	struct hw_handle lock = hw_waitable(handle);
	HW_PASS_ON_IF(lock.kind != HW_IS_MUTEX, HW_REAL(ReleaseMutex)(handle));
	struct hw_releasing release = begin_release(lock);
	BOOL is_released = HW_REAL(ReleaseMutex)(handle);
	if (is_released)
		hw_sync_released(HW_CALL_ON(lock), &release);
	return is_released;
}

/** Sent first: a woken thread gets a higher priority, and may at once end the process. */
#define SIGNALS(function, parameters, arguments, applies, count)         \
	HW_WRAPPER(BOOL, function, parameters)                           \
	{                                                                \
		HW_PASS_ON_IF_ASIDE(HW_REAL(function) arguments);        \
		struct hw_handle lock = hw_waitable(handle);             \
		if (hw_is_lock(lock) && (applies))                       \
			hw_report_signal(lock, HW_CALL_ON(lock), count); \
		return HW_REAL(function) arguments;                      \
	}

// clang-format off
SIGNALS(ReleaseSemaphore, (HANDLE handle, LONG count, LONG *before), (handle, count, before),
	lock.kind == HW_IS_SEMAPHORE && count > 0, count)
SIGNALS(SetEvent, (HANDLE handle), (handle), lock.kind >= HW_IS_AUTO_EVENT, 1)
SIGNALS(PulseEvent, (HANDLE handle), (handle), lock.kind >= HW_IS_AUTO_EVENT, 0)
// clang-format on
