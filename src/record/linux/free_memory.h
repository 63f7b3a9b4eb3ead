/**
 * @file How much more memory hotwait can take. Its own limits refuse an allocation, but those that
 * it shares with the program, a cgroup's and the machine's, have the kernel kill one of the two.
 * Any thread may call these after hw_room_init, and none of them allocates.
 */
#pragma once
#include "record/rows/memory_budget.h"

/** Finds the tightest cgroup. Without this, none counts. */
void hw_room_init(void);

struct hw_room hw_room_now(void);
/** For hw_memory_guard: whether the shared limits leave room for so many bytes. */
bool hw_room_admits(size_t size);
/**
 * In a cgroup with a limit, has the kernel kill hotwait sooner than the program. Children inherit
 * that, so call it after the fork.
 */
void hw_room_yield_to_program(void);
