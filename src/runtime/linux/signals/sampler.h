/**
 * @file Samples each thread by a timer on its own CPU clock. The kernel raises that signal only on
 * its way back to user mode, so no wait ever ends with EINTR.
 */
#pragma once
#include "runtime/events/send.h"
#include "wire/linux/timer.h"

/** What one thread needs for its timer: a place in our table, and a stack for signals. */
struct hw_seat;

/**
 * A seat for a thread that is about to be created, or NULL. Were new threads to map their own
 * stacks, they would wait for each other at the kernel's lock on the address space.
 */
struct hw_seat *hw_sampler_reserve(void);
/** For a thread that could not be created. It accepts NULL. */
void hw_sampler_give_back(struct hw_seat *seat);
/**
 * For the calling thread, and the process too if no constructor has got to it yet. With no
 * `reserved` seat, it takes one. If only Python needs the timer, it does nothing before that is
 * found.
 */
void hw_sampler_start(struct hw_seat *reserved);
/** Ends every thread's timer for good. False in the child of a vfork, which has none to end. */
bool hw_sampler_stop(enum hw_gap reason);
/** After hw_sampler_stop, waits until no other thread is still in the timer's handler. */
void hw_sampler_await_ticks(void);
/** Ends the calling thread's timer for good. */
void hw_sampler_leave_thread(enum hw_gap reason);
