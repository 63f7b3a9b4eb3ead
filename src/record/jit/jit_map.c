/*
 * Addresses are cut into cells, in several sizes. A load goes into the smallest cells that are no
 * smaller than it, so into two at most, and a search looks at one cell of each size.
 */
#include "record/jit/jit_map.h"

enum { LEVEL_COUNT = 7, SMALLEST_CELL_BITS = 8, BITS_PER_LEVEL = 4 };

static unsigned cell_bits(unsigned level)
{
	return SMALLEST_CELL_BITS + BITS_PER_LEVEL * level;
}

static uint64_t cell_key(unsigned level, uint64_t runtime_addr)
{
	return (runtime_addr >> cell_bits(level)) * LEVEL_COUNT + level;
}

bool hw_jit_range_is_sound(uint64_t runtime_addr, uint64_t size)
{
	return size && size <= HW_JIT_LARGEST_METHOD && runtime_addr <= UINT64_MAX - size;
}

static void add_to_cell(struct hw_jit_map *map, uint64_t key, struct hw_jit_tenancy tenancy)
{
	uint32_t id = hw_map_number(&map->cell_ids, key);
	hw_vec_extend(&map->cells, (size_t)id + 1, 0);
	hw_jit_tenancies *cell = &map->cells.at[id];
	size_t rank = hw_vec_rank(cell, time, tenancy.time);
	hw_vec_reserve(cell, cell->count + 1);
	memmove(cell->at + rank + 1, cell->at + rank, (cell->count++ - rank) * sizeof(tenancy));
	cell->at[rank] = tenancy;
}

void hw_jit_map_add(struct hw_jit_map *map, struct hw_jit_tenancy tenancy)
{
	unsigned level = 0;
	while (tenancy.size > UINT64_C(1) << cell_bits(level))
		level++;
	map->levels |= 1U << level;
	uint64_t first = cell_key(level, tenancy.runtime_addr);
	uint64_t last = cell_key(level, tenancy.runtime_addr + tenancy.size - 1);
	add_to_cell(map, first, tenancy);
	if (last != first)
		add_to_cell(map, last, tenancy);
}

static const hw_jit_tenancies *cell_at(const struct hw_jit_map *map, unsigned level,
				       uint64_t runtime_addr)
{
	static const hw_jit_tenancies empty;
	uint32_t id = map->levels & 1U << level
			      ? hw_map_get(&map->cell_ids, cell_key(level, runtime_addr))
			      : HW_NONE;
	return id == HW_NONE ? &empty : &map->cells.at[id];
}

static bool holds(const struct hw_jit_tenancy *tenancy, uint64_t runtime_addr)
{
	return runtime_addr - tenancy->runtime_addr < tenancy->size;
}

uint32_t hw_jit_map_find(const struct hw_jit_map *map, uint64_t runtime_addr, uint64_t time)
{
	const struct hw_jit_tenancy *best = NULL;
	for (unsigned level = 0; level < LEVEL_COUNT; level++) {
		const hw_jit_tenancies *cell = cell_at(map, level, runtime_addr);
		size_t rank = hw_vec_rank(cell, time, time);
		while (rank && !holds(&cell->at[rank - 1], runtime_addr))
			rank--;
		const struct hw_jit_tenancy *found = rank ? &cell->at[rank - 1] : NULL;
		if (found && (!best || found->time > best->time ||
			      (found->time == best->time && found->method > best->method)))
			best = found;
	}
	return best ? best->method : HW_NONE;
}

uint32_t hw_jit_map_find_next(const struct hw_jit_map *map, uint64_t runtime_addr, uint64_t time)
{
	uint64_t next = UINT64_MAX;
	for (unsigned level = 0; level < LEVEL_COUNT; level++) {
		const hw_jit_tenancies *cell = cell_at(map, level, runtime_addr);
		size_t rank = hw_vec_rank(cell, time, time);
		while (rank < cell->count && !holds(&cell->at[rank], runtime_addr))
			rank++;
		if (rank < cell->count)
			next = HW_MIN(next, cell->at[rank].time);
	}
	return next == UINT64_MAX ? HW_NONE : hw_jit_map_find(map, runtime_addr, next);
}

void hw_jit_map_deinit(struct hw_jit_map *map)
{
	hw_vec_each(cell, &map->cells)
		hw_vec_deinit(cell);
	hw_vec_deinit(&map->cells);
	hw_map_deinit(&map->cell_ids);
	map->levels = 0;
}
