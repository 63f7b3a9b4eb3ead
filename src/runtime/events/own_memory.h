/**
 * @file The memory that the runtime maps in the program, which must count against as few of the
 * program's limits as it can. It is never locked, and takes only a small share of a limited address
 * space. None is ever unmapped. All of this is signal-safe.
 */
#pragma once
#include "runtime/events/linkage.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HW_PAGE_SIZE = 4096 };

struct hw_own_mapping {
	uintptr_t start, end;
	const struct hw_own_mapping *next;
};

/** All that have been added, newest first. */
extern HW_HIDDEN const struct hw_own_mapping *_Atomic hw_own_mappings;

/** Lists a mapping, in an entry that must last, and unlocks it. */
void hw_own_memory_add(struct hw_own_mapping *entry, uintptr_t start, size_t size);
/** Whether that much more would still be a small share of the program's address space. */
bool hw_own_memory_allows(size_t size);
/** Maps and lists zeroed memory, above a page that faults. NULL if there is no room. */
void *hw_own_memory_map(size_t size);
