/**
 * @file Samples each thread by a timer on its own CPU clock. The kernel raises that signal only on
 * its way back to user mode, so no wait ever ends with EINTR.
 */
#pragma once
#include "runtime/send.h"
#include "wire/timer.h"

/** For the calling thread, and the process too if no constructor has got to it yet. */
void hw_sampler_start(void);
/** Ends every thread's timer for good. False in the child of a vfork, which has none to end. */
bool hw_sampler_stop(enum hw_timer_gap reason);
/** Tells the recorder that something goes unsampled. Signal-safe. */
void hw_sampler_note_gap(enum hw_timer_gap reason);
/** Ends the calling thread's timer for good. */
void hw_sampler_leave_thread(enum hw_timer_gap reason);
