/**
 * @file The timer's signal is one that glibc keeps for itself, to make setuid act on every thread.
 * So libc already refuses to let the program handle, block, ignore or wait for it, and no signal
 * that the program can use is taken. We pass glibc's own uses on.
 */
#pragma once
#include "runtime/events/send.h"

#include <signal.h>

enum { HW_TICK_SIGNAL = 33 };
/** In a mask as the kernel keeps it. */
#define HW_TICK_BIT (1UL << (HW_TICK_SIGNAL - 1))
/** What our timers give as their value. */
#define HW_TICK_VALUE ((void *)0x686f7477616974)

/** The other is the one that cancels threads. */
static inline bool hw_is_libcs_signal(int signal_number)
{
	return signal_number == HW_TICK_SIGNAL || signal_number == HW_TICK_SIGNAL - 1;
}

/** Installs the handler, which runs with all signals blocked. False if this thread blocks it. */
bool hw_tick_signal_claim(void (*on_tick)(const ucontext_t *context));
/** Call it after libc may have started its first thread, when it installs its own handler. */
void hw_tick_signal_reclaim(void);
/** For a program that goes around libc to set or ask for the handler: it gets the signal back. */
void hw_tick_signal_yield(void);
