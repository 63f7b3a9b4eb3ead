/** @file Gives equal byte strings one dense id, counting from 0. A zeroed interner is empty. */
#pragma once
#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"

struct hw_bytes {
	const char *at; ///< In an interner or a result, a NUL follows the last byte.
	size_t size;
};

struct hw_interner {
	HW_VEC(struct hw_bytes) items; ///< By id. The bytes never move.
	struct hw_map by_hash;
	struct hw_arena arena;
};

uint32_t hw_intern_bytes(struct hw_interner *interner, const void *bytes, size_t size);
uint32_t hw_intern(struct hw_interner *interner, const char *text);
void hw_interner_deinit(struct hw_interner *interner);

static inline const char *hw_interned(const struct hw_interner *interner, uint32_t id)
{
	return interner->items.at[id].at;
}
