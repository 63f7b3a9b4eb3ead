/** @file Which method held an address at a time. Loads may be added in any order of time. */
#pragma once
#include "base/map.h"
#include "base/vector.h"

#define HW_JIT_LARGEST_METHOD (UINT32_C(1) << 30)

struct hw_jit_tenancy {
	uint64_t time, runtime_addr;
	uint32_t size, method;
};

typedef HW_VEC(struct hw_jit_tenancy) hw_jit_tenancies;

/** A zeroed map is empty. */
struct hw_jit_map {
	HW_VEC(hw_jit_tenancies) cells; ///< Each sorted by time.
	struct hw_map cell_ids;
	uint32_t levels; ///< A bit for each size of cell in use.
};

/** Whether a method could lie there. */
bool hw_jit_range_is_sound(uint64_t runtime_addr, uint64_t size);
/** The range is sound. At equal times, the higher `method` counts as the later. */
void hw_jit_map_add(struct hw_jit_map *map, struct hw_jit_tenancy tenancy);
/** The latest method loaded over the address at or before `time`, or HW_NONE. */
uint32_t hw_jit_map_find(const struct hw_jit_map *map, uint64_t runtime_addr, uint64_t time);
/** The method that held the address at the first load over it after `time`, or HW_NONE. */
uint32_t hw_jit_map_find_next(const struct hw_jit_map *map, uint64_t runtime_addr, uint64_t time);
void hw_jit_map_deinit(struct hw_jit_map *map);
