/** @file Follows the futexes that Rust, libstdc++, GLib and Abseil reach through `syscall`. */
#include "runtime/events/sync.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/interpose/next_syscall.h"

#include <linux/futex.h>

static bool is_wait(int command)
{
	enum { LOCK_PI2 = 13 }; // Since Linux 5.14, which the headers may predate.
	return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI ||
	       command == LOCK_PI2 || command == FUTEX_WAIT_REQUEUE_PI;
}

HW_HIDDEN long hw_on_futex(long number, long word, long operation, long value, long timeout,
			   long second_word, long mask)
{
	HW_PASS_ON_IF_ASIDE(
		hw_next_syscall(number, word, operation, value, timeout, second_word, mask));
	const struct hw_sync_call *call =
		HW_SYNC_CALL((void *)word, HW_A_FUTEX, !(operation & FUTEX_PRIVATE_FLAG));
	int command = (int)operation & FUTEX_CMD_MASK;
	bool waits = is_wait(command);
	if (waits)
		hw_sync_wait(call, NULL, 0);
	else if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET ||
		 command == FUTEX_UNLOCK_PI)
		hw_sync_send((int)value > 1 && command != FUTEX_UNLOCK_PI ? HW_ON_RELEASE_ALL
									  : HW_ON_RELEASE,
			     call, 0);
	long result = hw_next_syscall(number, word, operation, value, timeout, second_word, mask);
	if (waits)
		hw_sync_waited(call, result == 0 || errno == EAGAIN);
	return result;
}
