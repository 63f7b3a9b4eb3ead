// The format is in the Linux Standard Base Core Specification, "Exception Frames".
#include "symbols/unwind_table.h"

#include "base/map.h"
#include "symbols/dwarf_cursor.h"

#include <dwarf.h>

struct table {
	const uint8_t *bytes;
	uint64_t elf_addr, size;
	size_t pointer_size;
};

static uint64_t read_pointer(const struct table *table, struct hw_cursor *c, uint32_t encoding)
{
	uint64_t base = 0;
	if ((encoding & 0x70) == DW_EH_PE_pcrel)
		base = table->elf_addr + (uint64_t)(c->pos - table->bytes);
	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
		return base + hw_cursor_uint(c, table->pointer_size);
	case DW_EH_PE_udata4:
		return base + hw_cursor_u32(c);
	case DW_EH_PE_sdata4:
		return base + (uint64_t)(int32_t)hw_cursor_u32(c);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return base + hw_cursor_u64(c);
	default:
		c->overrun = true;
		return 0;
	}
}

/** How the entries that share this CIE write their addresses. */
static uint32_t read_encoding(const struct table *table, struct hw_cursor *c)
{
	uint8_t version = hw_cursor_u8(c);
	const char *augmentation = hw_cursor_text(c);
	if (!augmentation || augmentation[0] != 'z')
		return DW_EH_PE_absptr;
	hw_cursor_varint(c); // Code alignment.
	hw_cursor_varint(c); // Data alignment.
	if (version == 1)    // Return address column.
		hw_cursor_u8(c);
	else
		hw_cursor_varint(c);
	hw_cursor_varint(c); // Augmentation size.
	for (const char *letter = augmentation + 1; *letter; letter++) {
		if (*letter == 'R')
			return hw_cursor_u8(c);
		if (*letter == 'P')
			read_pointer(table, c, hw_cursor_u8(c));
		else if (*letter == 'L')
			hw_cursor_u8(c);
	}
	return DW_EH_PE_absptr;
}

/** With no section headers: it starts where its index says, and ends within its segment. */
static void locate_by_index(struct hw_elf *elf, struct table *table)
{
	enum { HEADER_SIZE = 8 };
	hw_vec_each(segment, &elf->segments) {
		if (segment->p_type != PT_GNU_EH_FRAME)
			continue;
		struct table index = {hw_elf_loaded_bytes(elf, segment->p_vaddr, HEADER_SIZE),
				      segment->p_vaddr, HEADER_SIZE, table->pointer_size};
		if (!index.bytes)
			return;
		struct hw_cursor c = hw_cursor_over(index.bytes + 4, HEADER_SIZE - 4);
		table->elf_addr = read_pointer(&index, &c, index.bytes[1]);
	}
	hw_vec_each(segment, &elf->segments)
		if (table->elf_addr && segment->p_type == PT_LOAD &&
		    table->elf_addr - segment->p_vaddr < segment->p_filesz)
			table->size = segment->p_vaddr + segment->p_filesz - table->elf_addr;
}

void hw_unwind_table_read(struct hw_elf *elf, hw_address_spans *ret)
{
	struct table table = {.pointer_size = elf->is_64_bit ? 8 : 4};
	const struct hw_elf_section *section = hw_elf_section(elf, ".eh_frame");
	if (section) {
		table.elf_addr = section->header.sh_addr;
		table.size = section->header.sh_size;
	} else {
		locate_by_index(elf, &table);
	}
	if (!table.size || !(table.bytes = hw_elf_loaded_bytes(elf, table.elf_addr, table.size)))
		return;

	hw_cleanup(hw_map_deinit) struct hw_map encodings = {0}; // By the CIE's offset.
	for (struct hw_cursor rest = hw_cursor_over(table.bytes, table.size);;) {
		uint64_t offset = (uint64_t)(rest.pos - table.bytes);
		struct hw_cursor c = hw_cursor_split(&rest, hw_cursor_u32(&rest));
		uint32_t back_to_cie = hw_cursor_u32(&c);
		if (c.overrun)
			break;
		if (!back_to_cie) {
			*hw_map_at(&encodings, offset) = read_encoding(&table, &c);
			continue;
		}
		uint32_t encoding = hw_map_get(&encodings, offset + 4 - back_to_cie);
		uint64_t start = read_pointer(&table, &c, encoding);
		uint64_t size = read_pointer(&table, &c, encoding & 0x0f);
		if (!c.overrun && hw_spans_find(&elf->code, start))
			hw_spans_add(ret, start, start + size, 0);
	}
	hw_spans_sort(ret);
}
