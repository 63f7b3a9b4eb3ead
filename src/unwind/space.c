#include "unwind/space.h"

void hw_space_map(struct hw_space *space, const struct hw_mapping *mapping)
{
	if (mapping->start >= mapping->end)
		return;
	// The mappings in [first, last) overlap the new one. At most two ends of them survive.
	size_t first = hw_vec_rank(&space->mappings, end, mapping->start);
	size_t last = hw_vec_rank(&space->mappings, start, mapping->end - 1);
	struct hw_mapping pieces[3];
	size_t count = 0;
	if (first < last && space->mappings.at[first].start < mapping->start) {
		pieces[count] = space->mappings.at[first];
		pieces[count++].end = mapping->start;
	}
	pieces[count++] = *mapping;
	if (first < last && space->mappings.at[last - 1].end > mapping->end) {
		pieces[count] = space->mappings.at[last - 1];
		pieces[count++].start = mapping->end;
	}

	size_t following = space->mappings.count - last;
	hw_vec_reserve(&space->mappings, first + count + following);
	struct hw_mapping *at = space->mappings.at;
	memmove(at + first + count, at + last, following * sizeof(*at));
	memcpy(at + first, pieces, count * sizeof(*at));
	space->mappings.count = first + count + following;
}

const struct hw_mapping *hw_space_find(const struct hw_space *space, uint64_t runtime_addr)
{
	size_t rank = hw_vec_rank(&space->mappings, start, runtime_addr);
	if (rank == 0 || runtime_addr >= space->mappings.at[rank - 1].end)
		return NULL;
	return &space->mappings.at[rank - 1];
}

const struct hw_mapping *hw_space_find_data(const struct hw_space *space, uint64_t runtime_addr)
{
	size_t rank = hw_vec_rank(&space->mappings, start, runtime_addr);
	const struct hw_mapping *code = rank ? &space->mappings.at[rank - 1] : NULL;
	return code && code->image && hw_image_has_data(code->image, runtime_addr - code->bias)
		       ? code
		       : NULL;
}

void hw_space_copy(struct hw_space *space, const struct hw_space *from)
{
	for (size_t i = 0; i < from->mappings.count; i++)
		hw_vec_push(&space->mappings, from->mappings.at[i]);
}

void hw_space_deinit(struct hw_space *space)
{
	hw_vec_deinit(&space->mappings);
}
