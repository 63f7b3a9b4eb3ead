#include "symbols/elf/unwind_table.h"

#include "binary/tables/frame_table.h"

/** With no section headers: it starts where its index says, and ends within its segment. */
static void locate_by_index(struct hw_elf *elf, struct hw_frame_table *table)
{
	enum { HEADER_SIZE = 8 };
	hw_vec_each(segment, &elf->segments) {
		if (segment->p_type != PT_GNU_EH_FRAME)
			continue;
		struct hw_frame_table header = {
			hw_elf_loaded_bytes(elf, segment->p_vaddr, HEADER_SIZE), HEADER_SIZE,
			segment->p_vaddr, .is_32_bit = table->is_32_bit};
		if (!header.bytes)
			return;
		table->elf_addr = hw_frame_index_read(&header).table_addr;
	}
	hw_vec_each(segment, &elf->segments)
		if (table->elf_addr && segment->p_type == PT_LOAD &&
		    table->elf_addr - segment->p_vaddr < segment->p_filesz)
			table->size = segment->p_vaddr + segment->p_filesz - table->elf_addr;
}

void hw_unwind_table_read(struct hw_elf *elf, hw_address_ranges *ret)
{
	struct hw_frame_table table = {.is_32_bit = !elf->is_64_bit};
	const struct hw_elf_section *section = hw_elf_section(elf, ".eh_frame");
	if (section) {
		table.elf_addr = section->header.sh_addr;
		table.size = section->header.sh_size;
	} else {
		locate_by_index(elf, &table);
	}
	if (!table.size || !(table.bytes = hw_elf_loaded_bytes(elf, table.elf_addr, table.size)))
		return;

	struct hw_frame_entry entry;
	enum hw_frame_found found;
	for (uint64_t offset = 0;
	     (found = hw_frame_table_next(&table, &offset, &entry)) != HW_FRAME_END;)
		if (found == HW_FRAME_ENTRY && hw_ranges_find(&elf->code, entry.start))
			hw_ranges_add(ret, entry.start, entry.end, 0);
	hw_ranges_sort(ret);
}
