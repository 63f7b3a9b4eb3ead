#include "base/interner.h"

static uint64_t hash_bytes(const char *bytes, size_t size)
{
	uint64_t hash = size;
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;
		if (size - at >= sizeof(word)) // A copy of a fixed size is no call.
			memcpy(&word, bytes + at, sizeof(word));
		else
			memcpy(&word, bytes + at, size - at);
		hash = (hash ^ word) * 0xff51afd7ed558ccdU;
		hash ^= hash >> 31;
	}
	return hash;
}

uint32_t hw_intern_bytes(struct hw_interner *interner, const void *bytes, size_t size)
{
	// Different strings with one hash take the keys that follow it.
	for (uint64_t key = hash_bytes(bytes, size);; key++) {
		uint32_t id = hw_map_number(&interner->by_hash, key);
		if (id == interner->items.count) {
			const char *copy = hw_arena_copy(&interner->arena, bytes, size);
			hw_vec_push(&interner->items, (struct hw_bytes){copy, size});
			return id;
		}
		const struct hw_bytes *known = &interner->items.at[id];
		if (known->size == size && (!size || !memcmp(known->at, bytes, size)))
			return id;
	}
}

uint32_t hw_intern(struct hw_interner *interner, const char *text)
{
	return hw_intern_bytes(interner, text, strlen(text));
}

void hw_interner_deinit(struct hw_interner *interner)
{
	hw_vec_deinit(&interner->items);
	hw_map_deinit(&interner->by_hash);
	hw_arena_deinit(&interner->arena);
}
