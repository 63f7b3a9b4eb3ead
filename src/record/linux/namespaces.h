/** @file What the recorder needs of a program that is in other namespaces than itself. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/** The number of a thread's namespace of that kind, such as "pid"; 0 if it cannot be read. */
uint32_t hw_namespace_of(uint32_t tid, const char *kind);
/** How far its time namespace has shifted the monotonic clock. */
int64_t hw_clock_offset_of(uint32_t pid);
/** Our own offset. Perf events give times without it. */
int64_t hw_own_clock_offset(void);
/** Whether /proc numbers processes as another pid namespace than ours does. */
bool hw_proc_is_anothers(void);

/**
 * The door is a socket that hands the channel to those processes of the program that may not open
 * it through /proc. Returns its descriptor, or -1.
 */
int hw_door_open(uint64_t name);
/** Answers all who wait there. Only our own user's descendants of ours get `channel_fd`. */
void hw_door_answer(int door, int channel_fd);
