/** @file The calls that a compiled function makes (DWARF 5, section 3.4), read when asked for. */
#pragma once
#include "symbols/dwarf/unit.h"

struct hw_call_site {
	uint64_t addr;	 ///< Just after the instruction, or with `is_at_start` its own.
	uint64_t offset; ///< Of its entry, in the function's unit.
	bool is_at_start, is_tail_call;
};

typedef HW_VEC(struct hw_call_site) hw_call_sites;

/** Starts zeroed. */
struct hw_call_site_cache {
	HW_VEC(hw_call_sites) lists;
	struct hw_map by_function;
};

/** Valid until the next call. */
const hw_call_sites *hw_call_sites_of(struct hw_call_site_cache *cache,
				      const struct hw_die *function);
void hw_call_site_cache_deinit(struct hw_call_site_cache *cache);

/** The site of the instruction from `start` to `end`, or NULL. */
const struct hw_call_site *hw_call_sites_find(const hw_call_sites *sites, uint64_t start,
					      uint64_t end);
