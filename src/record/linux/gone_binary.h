/**
 * @file The ways to a binary that no path leads to: it was deleted once loaded, or was only ever in
 * memory. Each returns a descriptor, or -1.
 */
#pragma once
#include "record/observe/observation.h"

/** The file itself, if the process still has it open. */
int hw_open_by_descriptor(uint32_t pid, const struct hw_seen_mapping *mapping);
/** A file made of what the process has loaded: code, unwind table, build id and exported names. */
int hw_rebuild_from_memory(uint32_t pid, const struct hw_seen_mapping *mapping);
