/** @file How much memory there is, and advice to the system on what malloc gave. */
#pragma once
#include <stddef.h>
#include <stdint.h>

uint64_t hw_physical_memory(void);
/** The lower of `ulimit -v` and `ulimit -d`, in bytes; or SIZE_MAX. */
size_t hw_memory_limit(void);
/** Under such a limit, keeps malloc and the stack from wasting it. Call it before threads start. */
void hw_fit_memory_limit(void);
/** From now on, freeing a large table gives its memory back at once. */
void hw_keep_large_tables_apart(void);
/** Until then, it is kept for the next, as suits work that makes the same tables over and over. */
void hw_reuse_large_tables(void);

/** At least what was asked for. */
size_t hw_allocated_size(void *memory);
/** Page faults are most of the cost of a large table. hw_calloc and hw_realloc call this. */
void *hw_with_huge_pages(void *memory);
/** Frees the whole pages among the first bytes of an allocation, which lose their contents. */
void hw_give_back(void *memory, size_t size);
