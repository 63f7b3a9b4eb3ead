#include "binary/elf/elf_file.h"

#include "base/os/thread.h"
#include "base/text/strings.h"
#include "binary/cpu.h"
#include "binary/elf/elf_linkage.h"
#include "binary/elf/elf_tables.h"

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

static void read_sections(struct hw_binary *binary)
{
	Elf *elf = hw_elf_handle(binary);
	size_t count, names;
	if (!hw_given_memory(elf_getshdrnum(elf, &count) == 0 &&
			     elf_getshdrstrndx(elf, &names) == 0))
		return;
	for (size_t i = 0; i < count; i++) {
		GElf_Shdr header;
		if (!hw_given_memory(gelf_getshdr(elf_getscn(elf, i), &header)))
			return;
		const char *name = hw_elf_text(binary, names, header.sh_name);
		struct hw_binary_section section = {
			.name = name ? name : "",
			.elf_addr = header.sh_addr,
			.file_offset = header.sh_offset,
			.size = header.sh_size,
			.entry_size = header.sh_entsize,
			.type = header.sh_type,
			.link = header.sh_link,
			.has_contents = header.sh_type != SHT_NOBITS,
			.is_loaded = header.sh_flags & SHF_ALLOC,
			.is_code = header.sh_flags & SHF_EXECINSTR,
			.is_compressed = header.sh_flags & SHF_COMPRESSED,
		};
		hw_vec_push(&binary->sections, section);
		if (section.is_code)
			hw_ranges_add(&binary->code, section.elf_addr,
				      section.elf_addr + section.size, (uint32_t)i);
	}
}

static void read_segments(struct hw_binary *binary)
{
	bool code_known = binary->code.count;
	GElf_Phdr header;
	for (int i = 0; hw_given_memory(gelf_getphdr(hw_elf_handle(binary), i, &header)); i++) {
		if (header.p_type != PT_LOAD || header.p_filesz > INT64_MAX ||
		    header.p_offset > INT64_MAX - header.p_filesz)
			continue;
		hw_vec_push(&binary->segments,
			    (struct hw_binary_segment){header.p_vaddr, header.p_offset,
						       header.p_filesz, header.p_memsz,
						       .is_code = header.p_flags & PF_X,
						       .is_writable = header.p_flags & PF_W});
		if (!code_known && header.p_flags & PF_X)
			hw_ranges_add(&binary->code, header.p_vaddr,
				      header.p_vaddr + header.p_memsz, HW_NONE);
	}
}

/** NULL if the notes have none. The caller frees it. */
static char *build_id_in(Elf_Data *notes)
{
	GElf_Nhdr note;
	size_t at = 0, name_at, id_at;
	while (notes && (at = gelf_getnote(notes, at, &note, &name_at, &id_at))) {
		const uint8_t *bytes = notes->d_buf;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz &&
		    note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name_at, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			char *hex = hw_calloc((size_t)note.n_descsz + 1, 2);
			hw_put_hex(hex, bytes + id_at, note.n_descsz);
			return hex;
		}
	}
	return NULL;
}

static char *read_build_id(const struct hw_binary *binary)
{
	char *id = NULL;
	hw_vec_each(section, &binary->sections)
		if (!id && section->type == SHT_NOTE)
			id = build_id_in(hw_elf_data(binary, section));
	Elf *elf = hw_elf_handle(binary);
	GElf_Phdr header;
	for (int i = 0; !id && gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_NOTE)
			id = build_id_in(hw_given_memory(elf_getdata_rawchunk(
				elf, (int64_t)header.p_offset, header.p_filesz,
				header.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR)));
	return id ? id : hw_strdup("");
}

static struct hw_error *read_headers(struct hw_binary *binary)
{
	static struct hw_once once;
	hw_once_call(&once, start_libelf);
	binary->reader = hw_given_memory(elf_begin(binary->fd, ELF_C_READ, NULL));
	GElf_Ehdr header;
	if (!gelf_getehdr(hw_elf_handle(binary), &header))
		return hw_error_new("%s is cut short or damaged", binary->path);
	binary->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
	binary->is_native = header.e_machine == HW_ELF_MACHINE && binary->is_64_bit &&
			    header.e_ident[EI_DATA] == ELFDATA2LSB;
	binary->entry_addr = header.e_entry;
	read_sections(binary);
	read_segments(binary);
	hw_ranges_sort(&binary->code);
	binary->build_id = read_build_id(binary);
	return NULL;
}

static void close_reader(void *elf)
{
	elf_cntl(elf, ELF_C_FDDONE);
}

static void destroy_reader(void *elf)
{
	elf_end(elf);
}

static struct hw_cursor read_contents(const struct hw_binary *binary,
				      const struct hw_binary_section *section)
{
	const Elf_Data *data = hw_elf_data(binary, section);
	return data ? hw_cursor_over(data->d_buf, data->d_size) : hw_cursor_over("", 0);
}

const struct hw_binary_format hw_elf_format = {
	.magic = ELFMAG,
	.read_headers = read_headers,
	.close = close_reader,
	.destroy = destroy_reader,
	.read_contents = read_contents,
	.read_extents = hw_elf_read_extents,
	.read_imports = hw_elf_read_imports,
	.read_exports = hw_elf_read_exports,
};

const struct hw_binary_section *hw_elf_section_of_type(const struct hw_binary *binary,
						       uint32_t type)
{
	hw_vec_each(section, &binary->sections)
		if (section->type == type)
			return section;
	return NULL;
}

Elf_Data *hw_elf_data(const struct hw_binary *binary, const struct hw_binary_section *section)
{
	if (!section)
		return NULL;
	Elf_Data *data = hw_given_memory(elf_getdata(hw_elf_section_handle(binary, section), NULL));
	return data && data->d_buf ? data : NULL;
}

const char *hw_elf_text(const struct hw_binary *binary, size_t section, size_t offset)
{
	return hw_given_memory(elf_strptr(hw_elf_handle(binary), section, offset));
}
