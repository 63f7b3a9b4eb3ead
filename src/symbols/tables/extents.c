#include "symbols/tables/extents.h"

void hw_extents_init(struct hw_extents *extents, const struct hw_binary *binary)
{
	hw_given_memory(hw_binary_read_extents(binary, false, &extents->ranges));
	for (uint32_t i = 0; i < extents->ranges.count; i++) {
		const struct hw_address_range *range = &extents->ranges.at[i];
		if (hw_extent_entry(range) != range->start)
			hw_vec_push(&extents->distant,
				    (struct hw_keyed_id){hw_extent_entry(range), i});
	}
	hw_sort_by_key(&extents->distant);
}

void hw_extents_deinit(struct hw_extents *extents)
{
	hw_vec_deinit(&extents->ranges);
	hw_vec_deinit(&extents->distant);
}

uint64_t hw_extents_home(const struct hw_extents *extents, uint64_t elf_addr)
{
	const struct hw_address_range *range =
		extents->distant.count ? hw_ranges_find(&extents->ranges, elf_addr) : NULL;
	return range && hw_extent_entry(range) != range->start ? hw_extent_entry(range) : elf_addr;
}

void hw_extents_add_distant(const struct hw_extents *extents, uint64_t entry,
			    hw_address_ranges *ret)
{
	const hw_keyed_ids *distant = &extents->distant;
	for (size_t i = hw_vec_rank(distant, key, entry - 1);
	     i < distant->count && distant->at[i].key == entry; i++)
		hw_vec_push(ret, extents->ranges.at[distant->at[i].id]);
}
