#include "binary/elf/elf_tables.h"

#include "binary/elf/elf_file.h"

/** Unlike hw_binary_section, this takes the first of that name, even if empty, as libdw does. */
static Elf_Scn *find_section(const struct hw_binary *binary, const char *name)
{
	hw_vec_each(section, &binary->sections)
		if (!strcmp(section->name, name))
			return hw_elf_section_handle(binary, section);
	return NULL;
}

/** Its contents, decompressed; empty if there is no section, or it cannot be read. */
static struct hw_frame_table table_in(Elf_Scn *section)
{
	GElf_Shdr header;
	if (!gelf_getshdr(section, &header) ||
	    (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
		return (struct hw_frame_table){0};
	const Elf_Data *data = elf_getdata(section, NULL);
	if (!data || !data->d_buf)
		return (struct hw_frame_table){0};
	return (struct hw_frame_table){data->d_buf, data->d_size, .elf_addr = header.sh_addr};
}

static bool find_index_segment(Elf *elf, GElf_Phdr *ret)
{
	for (int i = 0; gelf_getphdr(elf, i, ret); i++)
		if (ret->p_type == PT_GNU_EH_FRAME)
			return true;
	return false;
}

/** With no section, libdw takes the table to reach from where its index says to the file's end. */
static bool find_by_segment(Elf *elf, struct hw_eh_frame *ret)
{
	GElf_Phdr segment;
	if (!find_index_segment(elf, &segment))
		return false;
	size_t size;
	const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);
	if (!file || segment.p_offset > size || segment.p_filesz > size - segment.p_offset)
		return false;
	struct hw_frame_table header = {file + segment.p_offset, segment.p_filesz,
					.elf_addr = segment.p_vaddr};
	struct hw_frame_index index = hw_frame_index_read(&header);
	uint64_t offset = index.table_addr - segment.p_vaddr + segment.p_offset;
	if (offset > size)
		return false;
	*ret = (struct hw_eh_frame){{file + offset, size - offset, .elf_addr = index.table_addr},
				    header,
				    index.count > 0};
	return true;
}

bool hw_elf_eh_frame(const struct hw_binary *binary, struct hw_eh_frame *ret)
{
	*ret = (struct hw_eh_frame){0};
	Elf_Scn *section = find_section(binary, ".eh_frame");
	if (!section)
		return find_by_segment(hw_elf_handle(binary), ret);
	ret->table = table_in(section);
	// Whether libdw uses the index depends on the order of the sections.
	ret->header = table_in(find_section(binary, ".eh_frame_hdr"));
	return true;
}

bool hw_elf_has_debug_frame(const struct hw_binary *binary)
{
	return find_section(binary, ".debug_frame") || find_section(binary, ".zdebug_frame");
}

struct hw_frame_table hw_elf_debug_frame(const struct hw_binary *binary)
{
	Elf_Scn *old_form = find_section(binary, ".zdebug_frame");
	if (old_form) // This fails, and does no harm, if libdw or an earlier call has done it.
		elf_compress_gnu(old_form, 0, 0);
	struct hw_frame_table table =
		table_in(old_form ? old_form : find_section(binary, ".debug_frame"));
	table.is_debug_frame = true;
	return table;
}

static struct hw_go_section find_for_go(const void *binary, const char *name)
{
	struct hw_frame_table contents = table_in(find_section(binary, name));
	return (struct hw_go_section){contents.bytes, contents.size, contents.elf_addr};
}

bool hw_elf_go_table(const struct hw_binary *binary, struct hw_go_table *ret)
{
	return hw_go_table_init(ret, find_for_go, binary);
}

static void add_extents(const struct hw_binary *binary, struct hw_frame_table table,
			hw_address_ranges *ret)
{
	table.is_32_bit = !binary->is_64_bit;
	struct hw_frame_entry entry;
	enum hw_frame_found found;
	// Linkers leave the entries of discarded functions at address 0, or outside the code.
	for (uint64_t offset = 0;
	     (found = hw_frame_table_next(&table, &offset, &entry)) != HW_FRAME_END;)
		if (found == HW_FRAME_ENTRY && entry.start &&
		    hw_ranges_find(&binary->code, entry.start))
			hw_ranges_add(ret, entry.start, entry.end, 0);
}

/**
 * For a file that has no section for `.eh_frame`: the table starts where its index says, and ends
 * within its segment. find_by_segment would load the whole file, and libelf then leaks what it had
 * read of sections.
 */
static void add_extents_by_index(const struct hw_binary *binary, hw_address_ranges *ret)
{
	GElf_Phdr index;
	uint8_t first_bytes[8];
	if (!find_index_segment(hw_elf_handle(binary), &index) ||
	    !hw_binary_read(binary, index.p_offset, sizeof(first_bytes), first_bytes))
		return;
	struct hw_frame_table header = {first_bytes, sizeof(first_bytes), index.p_vaddr,
					.is_32_bit = !binary->is_64_bit};
	uint64_t start = hw_frame_index_read(&header).table_addr;
	hw_vec_each(segment, &binary->segments) {
		uint64_t offset = start - segment->elf_addr, size = segment->file_size - offset;
		if (!start || offset >= segment->file_size || size > binary->status.size)
			continue;
		HW_AUTO_FREE uint8_t *bytes = malloc(size);
		if (bytes && hw_binary_read(binary, segment->file_offset + offset, size, bytes))
			add_extents(binary, (struct hw_frame_table){bytes, size, .elf_addr = start},
				    ret);
		return;
	}
}

bool hw_elf_read_extents(const struct hw_binary *binary, bool with_debug_data,
			 hw_address_ranges *ret)
{
	Elf_Scn *section = find_section(binary, ".eh_frame");
	if (section)
		add_extents(binary, table_in(section), ret);
	else
		add_extents_by_index(binary, ret);
	if (with_debug_data)
		add_extents(binary, hw_elf_debug_frame(binary), ret);
	hw_ranges_sort(ret);
	return ret->count;
}
