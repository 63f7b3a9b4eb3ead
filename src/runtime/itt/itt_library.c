/**
 * @file The library that ITT clients load. It hands them to the runtime, and serves them itself
 * where that is not preloaded, as in a static program. The runtime could not be loaded that late,
 * for its thread-local variables would not fit.
 */
#include "runtime/events/send.h"
#include "runtime/itt/itt.h"

extern void hotwait_itt_init(struct hw_itt_global *client, int groups) __attribute__((weak));

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name that clients look for.
HW_EXPORT void __itt_api_init(struct hw_itt_global *client, int groups)
{
	if (hotwait_itt_init)
		hotwait_itt_init(client, groups);
	else
		hw_itt_shake_hands(client, false, (const struct hw_itt_call *[]){NULL});
}
