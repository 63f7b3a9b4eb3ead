/** @file Many small allocations with one lifetime. A zeroed arena is empty. */
#pragma once
#include "base/memory.h"

struct hw_arena {
	struct hw_arena_block *blocks;
	char *free_at;
	size_t free_size;
};

/** Zeroed memory, aligned to 8 bytes, that never moves. */
void *hw_arena_alloc(struct hw_arena *arena, size_t size) __attribute__((returns_nonnull));
/** A copy of `size` bytes, with a NUL after them. */
void *hw_arena_copy(struct hw_arena *arena, const void *bytes, size_t size);
char *hw_arena_strdup(struct hw_arena *arena, const char *text);
char *hw_arena_format(struct hw_arena *arena, const char *format, ...) HW_PRINTF(2, 3);
void hw_arena_deinit(struct hw_arena *arena);
