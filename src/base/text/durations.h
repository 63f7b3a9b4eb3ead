/** @file Reads a length of time as a user types it. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/** "2", "2.5s", "500ms", "5m" or "8h", at `*text`, which it moves on. */
bool hw_parse_duration(const char **text, uint64_t *ret_ns);
