#include "symbols/dwarf/call_sites.h"

static hw_call_sites read_sites(const struct hw_die *function)
{
	hw_call_sites sites = {0};
	struct hw_die_walk walk;
	hw_die_walk_init(&walk, function->unit, function->offset);
	while (hw_die_walk_next(&walk)) {
		const struct hw_die *die = &walk.die;
		if (die->tag != DW_TAG_call_site && die->tag != DW_TAG_GNU_call_site)
			continue;
		struct hw_call_site site = {.offset = die->offset,
					    .is_at_start = !hw_die_has(die, HW_AT_LOW_PC),
					    .is_tail_call = hw_die_has(die, HW_AT_TAIL_CALL)};
		enum hw_attribute place = site.is_at_start ? HW_AT_CALL_PC : HW_AT_LOW_PC;
		if (hw_die_has(die, place) &&
		    hw_unit_address(die->unit, die->values[place], &site.addr))
			hw_vec_push(&sites, site);
	}
	return sites;
}

const hw_call_sites *hw_call_sites_of(struct hw_call_site_cache *cache,
				      const struct hw_die *function)
{
	uintptr_t key = (uintptr_t)hw_unit_cursor(function->unit, function->offset).pos;
	uint32_t id = hw_map_number(&cache->by_function, key);
	if (id == cache->lists.count)
		hw_vec_push(&cache->lists, read_sites(function));
	return &cache->lists.at[id];
}

void hw_call_site_cache_deinit(struct hw_call_site_cache *cache)
{
	hw_vec_each(sites, &cache->lists)
		hw_vec_deinit(sites);
	hw_vec_deinit(&cache->lists);
	hw_map_deinit(&cache->by_function);
}

const struct hw_call_site *hw_call_sites_find(const hw_call_sites *sites, uint64_t start,
					      uint64_t end)
{
	hw_vec_each(site, sites)
		if (site->addr == (site->is_at_start ? start : end))
			return site;
	return NULL;
}
