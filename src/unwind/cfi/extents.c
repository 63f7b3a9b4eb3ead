#include "unwind/rules/extents.h"

#include "unwind/cfi/cfi.h"

static void add_table(struct hw_extents *functions, struct hw_frame_table table)
{
	struct hw_frame_entry entry;
	enum hw_frame_found found;
	// Linkers leave the FDEs of discarded functions at address 0.
	for (uint64_t offset = 0;
	     (found = hw_frame_table_next(&table, &offset, &entry)) != HW_FRAME_END;)
		if (found == HW_FRAME_ENTRY && entry.start != 0 && entry.end > entry.start)
			hw_vec_push(&functions->sorted,
				    (struct hw_extent){entry.start, entry.end, true});
}

static int by_start(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_extent *)a)->start,
			  ((const struct hw_extent *)b)->start);
}

void hw_extents_init(struct hw_extents *functions, Elf *elf)
{
	*functions = (struct hw_extents){0};
	add_table(functions, hw_cfi_eh_frame(elf));
	add_table(functions, hw_cfi_debug_frame(elf));
	hw_vec_sort(&functions->sorted, by_start);
}

void hw_extents_deinit(struct hw_extents *functions)
{
	hw_vec_deinit(&functions->sorted);
}

struct hw_extent hw_extents_find(const struct hw_extents *functions, uint64_t elf_addr)
{
	const struct hw_extent *at = functions->sorted.at;
	size_t rank = hw_vec_rank(&functions->sorted, start, elf_addr);
	if (rank > 0 && elf_addr < at[rank - 1].end)
		return at[rank - 1];
	return (struct hw_extent){
		.start = rank > 0 ? at[rank - 1].end : 0,
		.end = rank < functions->sorted.count ? at[rank].start : UINT64_MAX,
	};
}
