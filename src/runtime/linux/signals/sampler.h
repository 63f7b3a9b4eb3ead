/**
 * @file Samples each thread by a timer on its own CPU clock. The kernel raises that signal only on
 * its way back to user mode, so no wait ever ends with EINTR.
 */
#pragma once
#include "runtime/events/send.h"
#include "wire/linux/timer.h"

/** For the calling thread, and the process too if no constructor has got to it yet. */
void hw_sampler_start(void);
/** Ends every thread's timer for good. False in the child of a vfork, which has none to end. */
bool hw_sampler_stop(enum hw_gap reason);
/** After hw_sampler_stop, waits until no other thread is still in the timer's handler. */
void hw_sampler_await_ticks(void);
/** Ends the calling thread's timer for good. */
void hw_sampler_leave_thread(enum hw_gap reason);
