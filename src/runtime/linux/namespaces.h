/**
 * @file Keeps the runtime in touch with a recorder that is in other namespaces: of users, which
 * hide its descriptors; of processes, which give threads other ids; and of time.
 */
#pragma once
#include "runtime/events/connection.h"

/** As hw_claimant has it. */
extern HW_HIDDEN uint32_t hw_own_space;
/** What must be added to the monotonic clock to give the recorder's. */
extern HW_HIDDEN int64_t hw_clock_shift_ns;

/** Asks the recorder for the channel, and waits a second at most. A descriptor, or below 0. */
long hw_knock(uint64_t name);
/** Sets hw_own_space. False if /proc does not tell. */
bool hw_learn_space(struct hw_channel *channel);
/** Sets hw_clock_shift_ns, and has hw_clock_gettime add it. */
void hw_learn_clock_shift(const struct hw_channel *channel);
