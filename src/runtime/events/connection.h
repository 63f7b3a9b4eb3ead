/**
 * @file Connects to the recorder's channel, or decides that the runtime stands aside. It does so
 * where there is no recorder, and where it could do harm: on another C library or an older glibc,
 * under Valgrind, whose tools would report our lock-free code, and under a seccomp filter that we
 * have not seen. Each wrapper then passes its call straight on.
 */
#pragma once
#include "runtime/events/linkage.h"
#include "wire/channel.h"

extern HW_HIDDEN struct hw_channel *_Atomic hw_connected;
extern HW_HIDDEN bool hw_uses_cpu_clock, hw_counts_holds;
/** Points into a page that a fork wipes, so that a child never writes to its parent's block. */
extern HW_HIDDEN volatile uint32_t *hw_own_pid;

/** The slow part of hw_channel. */
struct hw_channel *hw_connect(void) __attribute__((cold));

/** NULL if the runtime stands aside. It connects if no constructor has yet. */
static inline struct hw_channel *hw_channel(void)
{
	struct hw_channel *channel = atomic_load_explicit(&hw_connected, memory_order_acquire);
	return __builtin_expect(channel != NULL, 1) ? channel : hw_connect();
}

/** Like hw_channel, but true after hw_disconnect too. */
bool hw_has_connected(void);
/** Stands aside from now on, and reads no clock. */
void hw_disconnect(void);
/** Each is called once, by a library that defines it. `status` is the text of /proc/self/status. */
HW_HIDDEN void hw_before_connecting(void);
HW_HIDDEN void hw_on_connect(const struct hw_channel *channel, const char *status);
/** Notes that the program's newest seccomp filter refuses us nothing. */
void hw_trust_new_filter(void);
/** Says so in the environment of a program that is about to start. */
void hw_pass_on_trust(char *const *environment);
/** Tells the recorder that something goes unseen. Signal-safe. */
void hw_note_gap(enum hw_gap reason);

/** These need no system call where a filter refuses it. 0 if there is then no way to know. */
uint32_t hw_own_tid(void);
uint32_t hw_learn_pid(void);
/** Whether this is the child of a vfork, whose memory is its parent's. */
bool hw_is_vfork_child(void);

/** On the monotonic clock; 0 if the runtime stands aside. */
uint64_t hw_monotonic_now(void);

static inline uint64_t hw_stamp(void)
{
	return __builtin_expect(hw_uses_cpu_clock, 1) ? hw_cpu_stamp() : hw_monotonic_now();
}
