#include "base/map.h"

static void grow(struct hw_map *map)
{
	struct hw_map old = *map;
	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->slots = hw_new_array(struct hw_map_slot, map->capacity);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].used)
			*hw_map_probe(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

uint32_t *hw_map_at(struct hw_map *map, uint64_t key)
{
	if (map->count * 3 >= map->capacity * 2)
		grow(map);
	struct hw_map_slot *slot = hw_map_probe(map, key);
	if (!slot->used) {
		*slot = (struct hw_map_slot){.key = key, .id = HW_NONE, .used = true};
		map->count++;
	}
	return &slot->id;
}

uint32_t hw_map_number_new(struct hw_map *map, uint64_t key)
{
	uint32_t *id = hw_map_at(map, key);
	return *id = (uint32_t)map->count - 1;
}

struct hw_map hw_map_copy(const struct hw_map *map)
{
	struct hw_map copy = *map;
	copy.slots = hw_copy(map->slots, map->capacity * sizeof(*map->slots));
	return copy;
}

void hw_map_deinit(struct hw_map *map)
{
	free(map->slots);
	*map = (struct hw_map){0};
}
