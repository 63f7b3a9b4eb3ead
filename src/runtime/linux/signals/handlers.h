/**
 * @file Wraps the calls that set signal handlers. Once threads have our alternate stack, the kernel
 * gets a relay for each handler (see signal_frame.h). The program is shown its own handlers, and
 * the default action in place of our crash handler.
 */
#pragma once
#include "runtime/linux/x86_64/kernel.h"

/** Puts relays before the handlers that are set, and before all that will be. */
void hw_relay_handlers(void);
/** For after an rt_sigaction that went around libc's sigaction. `old` may be NULL. */
void hw_follow_kernel_action(int signal_number, struct hw_kernel_action *old);
