/** @file A hash map from any 64-bit key to a dense id. A zeroed map is empty. */
#pragma once
#include "base/memory.h"

struct hw_map {
	struct hw_map_slot {
		uint64_t key;
		uint32_t id;
		bool used;
	} * slots;
	size_t count, capacity; ///< The capacity is 0 or a power of two.
};

static inline uint64_t hw_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/** For a 64-bit id that holds only within a scope, such as a process. */
static inline uint64_t hw_id_key(uint32_t scope, uint64_t id)
{
	return id ^ (scope + UINT64_C(1)) * 0x9e3779b97f4a7c15U;
}

static inline struct hw_map_slot *hw_map_probe(const struct hw_map *map, uint64_t key)
{
	uint64_t hash = (key ^ key >> 29) * 0x9e3779b97f4a7c15U;
	for (size_t at = hash ^ hash >> 32;; at++) {
		struct hw_map_slot *slot = &map->slots[at & (map->capacity - 1)];
		if (!slot->used || slot->key == key)
			return slot;
	}
}

/** The key's id, or HW_NONE. */
static inline uint32_t hw_map_get(const struct hw_map *map, uint64_t key)
{
	const struct hw_map_slot *slot = map->count ? hw_map_probe(map, key) : NULL;
	return slot && slot->used ? slot->id : HW_NONE;
}

/** Where the key's id is kept; HW_NONE for a new key. Valid until the next call. */
uint32_t *hw_map_at(struct hw_map *map, uint64_t key);
/** hw_map_number for a key that is not in the map. */
uint32_t hw_map_number_new(struct hw_map *map, uint64_t key);

/** Numbers keys 0, 1, 2... in the order first seen. */
static inline uint32_t hw_map_number(struct hw_map *map, uint64_t key)
{
	uint32_t id = hw_map_get(map, key);
	return id != HW_NONE ? id : hw_map_number_new(map, key);
}

struct hw_map hw_map_copy(const struct hw_map *map);
void hw_map_deinit(struct hw_map *map);
