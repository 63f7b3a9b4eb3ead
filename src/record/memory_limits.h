/** @file What the recorder knows of the system's limits on memory, for the commands that read. */
#pragma once
#include "base/memory.h"

/** A guard that calls `last_resort` before the system would kill hotwait for its size. */
struct hw_memory_guard hw_system_memory_guard(void (*last_resort)(void));
