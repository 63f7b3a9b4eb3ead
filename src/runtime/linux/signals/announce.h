/**
 * @file Without perf events, tells the recorder of threads, programs and mappings that could be
 * gone before it next looks at /proc. With them, nothing here sends anything.
 */
#pragma once
#include "runtime/events/send.h"
#include "wire/linux/timer.h"

/** The process is in another namespace than the recorder, so its ids mean nothing there. */
extern HW_HIDDEN bool hw_is_foreign;

/** Signal-safe. */
void hw_read_totals(struct hw_wire_totals *ret);

/** At the start and the end of a program. `status` is the text of /proc/self/status. */
void hw_announce_image(const struct hw_channel *channel, const char *status);
void hw_announce_end(void);
/** For the creator: its id if the new thread will need that, or else 0. */
uint32_t hw_announce_creator(void);
/** For the new thread. `created_at` is a stamp. */
void hw_announce_thread(uint32_t creator, uint64_t created_at, uint32_t launch);
void hw_announce_fork(uint32_t creator, uint64_t created_at);
/** Does nothing elsewhere. Such a child runs no handler of pthread_atfork. Signal-safe. */
void hw_announce_if_vforked(void);
void hw_announce_moment(enum hw_wire_moment moment);
/** Call one before a library may be unloaded, and the other after. */
void hw_announce_mappings(void);
void hw_announce_unmapped(void);
