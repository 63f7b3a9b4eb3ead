/** @file Notes where threads are created, and when they start and end. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/** For a thread that has just been made, and is still suspended. */
void hw_announce_birth(uint32_t tid, uint32_t pid);
void hw_thread_starts(void);
void hw_thread_ends(bool with_its_process);
