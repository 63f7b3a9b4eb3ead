/**
 * @file Without perf events, tells the recorder of threads, programs and mappings that could be
 * gone before it next looks at /proc. With them, nothing here sends anything.
 */
#pragma once
#include "runtime/events/send.h"
#include "wire/linux/timer.h"

/** Signal-safe. */
void hw_read_totals(struct hw_wire_totals *ret);

/** At the start and the end of a program. */
void hw_announce_image(const struct hw_channel *channel);
void hw_announce_end(void);
/** For the creator: its id if the new thread will need that, or else 0. */
uint32_t hw_announce_creator(void);
/** For the new thread. `created_at` is a stamp. */
void hw_announce_thread(uint32_t creator, uint64_t created_at, uint32_t launch);
/** As hw_announce_creator, before a fork. The child of a bare clone first announces itself. */
uint32_t hw_announce_forker(void);
void hw_announce_fork(uint32_t creator, uint64_t created_at);
/** Does nothing elsewhere. Such a child runs no handler of pthread_atfork. Signal-safe. */
void hw_announce_if_vforked(void);
void hw_announce_moment(enum hw_wire_moment moment);
/** Call one before a library may be unloaded, and the other after. */
void hw_announce_mappings(void);
void hw_announce_unmapped(void);
