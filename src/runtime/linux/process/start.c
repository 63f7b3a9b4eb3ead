/** @file What the preloaded runtime does once it has connected. */
#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/libc.h"
#include "runtime/linux/signals/announce.h"
#include "runtime/linux/signals/crash.h"
#include "runtime/linux/signals/sampler.h"
#include "wire/linux/preload.h"
#include "wire/linux/status.h"

void hw_before_connecting(void)
{
	void *libcs_clock = hw_libc_function("clock_gettime");
	if (libcs_clock)
		hw_clock_gettime = libcs_clock;
}

void hw_on_connect(const struct hw_channel *channel, const char *status)
{
	hw_announce_image(channel);
	// A debugger would stop at a crash twice, and a tracer would print each of the timer's
	// signals.
	if (!hw_status_number(status, "\nTracerPid:"))
		hw_crash_handler_install(hw_timer_starts_at_load(channel->timer_use) &&
					 channel->timer_period_ns);
	else if (hw_sampler_stop(HW_GAP_TRACED))
		hw_note_gap(HW_GAP_TRACED);
}

__attribute__((constructor)) static void connect_at_load(void)
{
	hw_connect();
}

/**
 * musl cannot load our other libraries after the start, and an ITT client that is told of one and
 * cannot load it frees objects that it still uses.
 */
__attribute__((constructor)) static void withdraw_offers_from_other_libcs(void)
{
	if (gnu_get_libc_version)
		return;
	unsetenv(HW_ITT_VARIABLE);
	unsetenv(HW_JIT_VARIABLE);
}
