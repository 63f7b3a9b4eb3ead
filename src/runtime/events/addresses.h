/** @file What the system can say of an address that the program gave, which may be stale. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/** False, and no fault, if any of it cannot be read. Signal-safe. */
bool hw_copy_checked(void *to, const void *from, size_t size);
/** Whether both are in one library that is still loaded. */
bool hw_are_in_one_module(const void *a, const void *b);
