#include "base/arena.h"

#include <string.h>

enum { BLOCK_SIZE = 64 << 10, ALIGNMENT = 8 };

struct hw_arena_block {
	struct hw_arena_block *next;
	char bytes[];
};

static char *add_block(struct hw_arena *arena, size_t size)
{
	struct hw_arena_block *block = hw_calloc(1, sizeof(*block) + size);
	block->next = arena->blocks;
	arena->blocks = block;
	return block->bytes;
}

void *hw_arena_alloc(struct hw_arena *arena, size_t size)
{
	if (size > BLOCK_SIZE / 4)
		return add_block(arena, size);
	size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
	if (!arena->free_at || size > arena->free_size) {
		arena->free_at = add_block(arena, BLOCK_SIZE);
		arena->free_size = BLOCK_SIZE;
	}
	arena->free_at += size;
	arena->free_size -= size;
	return arena->free_at - size;
}

void *hw_arena_copy(struct hw_arena *arena, const void *bytes, size_t size)
{
	void *copy = hw_arena_alloc(arena, size + 1);
	return size ? memcpy(copy, bytes, size) : copy;
}

char *hw_arena_strdup(struct hw_arena *arena, const char *text)
{
	return hw_arena_copy(arena, text, strlen(text));
}

char *hw_arena_format(struct hw_arena *arena, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *text = hw_vformat(format, args);
	va_end(args);
	return hw_arena_strdup(arena, text);
}

void hw_arena_deinit(struct hw_arena *arena)
{
	while (arena->blocks) {
		struct hw_arena_block *next = arena->blocks->next;
		free(arena->blocks);
		arena->blocks = next;
	}
	*arena = (struct hw_arena){0};
}
