#include "unwind/extents.h"

#include "base/cursor.h"
#include "base/map.h"
#include "unwind/cfi.h"

#include <dwarf.h>
#include <gelf.h>

enum { FORMAT_MASK = 0x0f, BASE_MASK = 0x70 };

/** A number in one of the pointer encodings of the LSB's "DWARF Exception Header Encoding". */
static uint64_t take_encoded(struct hw_cursor *c, uint32_t encoding)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return hw_cursor_u64(c);
	case DW_EH_PE_udata4:
		return hw_cursor_u32(c);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)hw_cursor_u32(c);
	case DW_EH_PE_uleb128:
		return hw_cursor_varint(c);
	default:
		c->overrun = true;
		return 0;
	}
}

/** How the FDEs of this CIE encode their addresses. */
static uint32_t address_encoding(const Dwarf_CIE *cie)
{
	if (cie->augmentation[0] != 'z' || !cie->augmentation_data)
		return DW_EH_PE_absptr;
	struct hw_cursor c = hw_cursor_over(cie->augmentation_data, cie->augmentation_data_size);
	for (const char *letter = cie->augmentation + 1; *letter; letter++) {
		if (*letter == 'R')
			return (uint32_t)hw_cursor_uint(&c, 1);
		if (*letter == 'L')
			hw_cursor_take(&c, 1);
		else if (*letter == 'P')
			take_encoded(&c, (uint32_t)hw_cursor_uint(&c, 1));
	}
	return DW_EH_PE_absptr;
}

static void add_fde(struct hw_extents *functions, const Dwarf_FDE *fde, uint32_t encoding,
		    uint64_t field_addr)
{
	struct hw_cursor c = {.pos = fde->start, .end = HW_MAX(fde->start, fde->end)};
	uint64_t start = take_encoded(&c, encoding);
	uint64_t size = take_encoded(&c, encoding);
	if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
		start += field_addr;
	// Linkers leave the FDEs of discarded functions at address 0.
	if (!c.overrun && start != 0 && start + size > start)
		hw_vec_push(&functions->sorted, (struct hw_extent){start, start + size, true});
}

static void add_section(struct hw_extents *functions, Elf *elf, Elf_Scn *section, bool is_eh_frame)
{
	GElf_Shdr header;
	if (!gelf_getshdr(section, &header) ||
	    (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
		return;
	Elf_Data *data = elf_getdata(section, NULL);
	const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
	if (!data || !data->d_buf || !ident)
		return;

	struct hw_map encodings = {0}; // By the offset of the CIE.
	Dwarf_CFI_Entry entry;
	for (Dwarf_Off offset = 0, next = 0;
	     dwarf_next_cfi(ident, data, is_eh_frame, offset, &next, &entry) == 0 && next > offset;
	     offset = next) {
		if (dwarf_cfi_cie_p(&entry)) {
			*hw_map_at(&encodings, offset) = address_encoding(&entry.cie);
			continue;
		}
		uint64_t field_offset = (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf);
		add_fde(functions, &entry.fde, hw_map_get(&encodings, entry.fde.CIE_pointer),
			header.sh_addr + field_offset);
	}
	hw_map_deinit(&encodings);
}

static int by_start(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_extent *)a)->start,
			  ((const struct hw_extent *)b)->start);
}

void hw_extents_init(struct hw_extents *functions, Elf *elf)
{
	*functions = (struct hw_extents){0};
	add_section(functions, elf, hw_cfi_section(elf, ".eh_frame"), true);
	add_section(functions, elf, hw_cfi_section(elf, ".debug_frame"), false);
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
