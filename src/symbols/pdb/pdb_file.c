#include "symbols/pdb/pdb_file.h"

#include "base/os/file.h"
#include "base/text/strings.h"

enum { INFO_STREAM = 1, DBI_STREAM = 3, NO_STREAM = 0xffff };

/** https://llvm.org/docs/PDB/DbiStream.html */
struct dbi_header {
	uint32_t signature, version, age;
	uint16_t globals_stream, build, publics_stream, dll_version, records_stream, dll_build;
	uint32_t modules_size, contributions_size, section_map_size, sources_size, servers_size;
	uint32_t mfc_server, extras_size, edits_size;
	uint16_t flags, machine;
	uint32_t padding;
};
_Static_assert(sizeof(struct dbi_header) == 64, "as stored");

struct info {
	const uint8_t *guid;
	uint32_t age;
	bool is_fastlink;
};

static bool read_info(struct hw_pdb_file *file, struct info *ret)
{
	enum { MINIMAL_DEBUG_INFO = 0x494e494d };
	struct hw_cursor c = hw_msf_whole(&file->msf, INFO_STREAM);
	hw_cursor_take(&c, 8); // The version and the date.
	ret->age = hw_cursor_u32(&c);
	ret->guid = hw_cursor_take(&c, HW_PDB_GUID_SIZE);
	struct hw_cursor names = hw_cursor_split(&c, hw_cursor_u32(&c));
	uint32_t count = hw_cursor_u32(&c);
	hw_cursor_u32(&c);
	// A hash table of named streams: the sets of its used and deleted slots, then the used
	// ones.
	for (int set = 0; set < 2; set++)
		hw_cursor_take(&c, hw_cursor_u32(&c) * sizeof(uint32_t));
	for (uint32_t i = 0; i < count && !c.overrun; i++) {
		struct hw_cursor name = hw_pdb_from(names, hw_cursor_u32(&c));
		uint32_t stream = hw_cursor_u32(&c);
		if (hw_equal(hw_pdb_name(&name), "/names"))
			file->strings_stream = stream;
	}
	while (!c.overrun && hw_cursor_left(&c) >= sizeof(uint32_t))
		ret->is_fastlink |= hw_cursor_u32(&c) == MINIMAL_DEBUG_INFO;
	return !c.overrun;
}

static bool read_modules(struct hw_pdb_file *file, struct hw_cursor c)
{
	while (!c.overrun && hw_cursor_left(&c)) {
		const uint8_t *start = c.pos;
		struct hw_pdb_module_entry entry;
		hw_cursor_take(&c, 34); // Its first contribution, and flags.
		entry.stream = hw_pdb_u16(&c);
		entry.symbols_size = hw_cursor_u32(&c);
		entry.old_lines_size = hw_cursor_u32(&c);
		entry.lines_size = hw_cursor_u32(&c);
		hw_cursor_take(&c, 16);
		hw_cursor_text(&c); // The object file, and the archive that held it.
		hw_cursor_text(&c);
		hw_pdb_align(&c, (size_t)(c.pos - start));
		if (entry.stream == NO_STREAM)
			entry = (struct hw_pdb_module_entry){.stream = NO_STREAM};
		hw_vec_push(&file->modules, entry);
	}
	return !c.overrun;
}

static bool read_contributions(struct hw_pdb_file *file, struct hw_cursor c)
{
	const uint32_t first_version = 0xeffe0000 + 19970605,
		       second_version = 0xeffe0000 + 20140516;
	uint32_t version = hw_cursor_left(&c) ? hw_cursor_u32(&c) : first_version;
	if (version != first_version && version != second_version)
		return false;
	while (!c.overrun && hw_cursor_left(&c)) {
		struct hw_cursor entry = hw_cursor_split(&c, version == first_version ? 28 : 32);
		uint16_t section = (uint16_t)hw_cursor_u32(&entry);
		uint64_t start = hw_pdb_address(file, section, hw_cursor_u32(&entry));
		uint32_t size = hw_cursor_u32(&entry);
		hw_cursor_u32(&entry);
		uint16_t module = hw_pdb_u16(&entry);
		if (start && module < file->modules.count)
			hw_ranges_add(&file->contributions, start, start + size, module);
	}
	hw_ranges_sort(&file->contributions);
	return !c.overrun;
}

static bool read_sections(struct hw_pdb_file *file, uint16_t stream, uint64_t image_base)
{
	struct hw_cursor c = hw_msf_whole(&file->msf, stream);
	while (!c.overrun && hw_cursor_left(&c)) {
		struct hw_cursor header = hw_pdb_from(hw_cursor_split(&c, 40), 8);
		uint32_t size = hw_cursor_u32(&header);
		uint64_t elf_addr = image_base + hw_cursor_u32(&header);
		hw_vec_push(&file->sections, (struct hw_pdb_section){elf_addr, size});
	}
	return !c.overrun;
}

static struct hw_error *read_dbi(struct hw_pdb_file *file, const struct dbi_header *dbi,
				 uint64_t image_base)
{
	enum { ADDRESS_MAP = 4, SECTION_HEADERS = 5 }; // Among the extra streams.
	uint64_t extras_at = sizeof(*dbi) + dbi->modules_size + dbi->contributions_size +
			     dbi->section_map_size + dbi->sources_size + dbi->servers_size +
			     dbi->edits_size;
	if (extras_at + dbi->extras_size > hw_msf_size(&file->msf, DBI_STREAM))
		return hw_error_new("it is damaged");
	struct hw_cursor extras =
		hw_msf_read(&file->msf, DBI_STREAM, (uint32_t)extras_at, dbi->extras_size);
	uint16_t streams[SECTION_HEADERS + 1];
	for (size_t i = 0; i < HW_COUNT(streams); i++)
		streams[i] = hw_pdb_u16(&extras);
	if (!extras.overrun && hw_msf_size(&file->msf, streams[ADDRESS_MAP]))
		return hw_error_new("the binary's code was moved about after it was linked");
	struct hw_cursor c = hw_msf_read(&file->msf, DBI_STREAM, sizeof(*dbi),
					 dbi->modules_size + dbi->contributions_size);
	if (extras.overrun || !read_sections(file, streams[SECTION_HEADERS], image_base) ||
	    !read_modules(file, hw_cursor_split(&c, dbi->modules_size)) ||
	    !read_contributions(file, c))
		return hw_error_new("it is damaged");
	file->globals_stream = dbi->globals_stream;
	file->publics_stream = dbi->publics_stream;
	file->records_stream = dbi->records_stream;
	return NULL;
}

static struct hw_error *read_headers(struct hw_pdb_file *file, const struct hw_pdb_binary *binary)
{
	struct info info = {0};
	struct dbi_header dbi;
	struct hw_cursor header = hw_msf_read(&file->msf, DBI_STREAM, 0, sizeof(dbi));
	if (!read_info(file, &info) || header.overrun)
		return hw_error_new("it is damaged");
	memcpy(&dbi, header.pos, sizeof(dbi));
	// Tools that add to a PDB later raise the age in its info, and leave that of the link.
	if (memcmp(info.guid, binary->guid, HW_PDB_GUID_SIZE) != 0 ||
	    (dbi.age ? dbi.age : info.age) != binary->age)
		return hw_error_new("it is from another build");
	if (info.is_fastlink)
		return hw_error_new("/DEBUG:FASTLINK left its contents in the object files; link "
				    "with /DEBUG:FULL");
	return read_dbi(file, &dbi, binary->image_base);
}

struct hw_error *hw_pdb_file_create(int fd, const char *path, const struct hw_pdb_binary *binary,
				    struct hw_pdb_file **ret)
{
	struct hw_pdb_file *file = hw_new(struct hw_pdb_file);
	file->path = hw_strdup(path);
	file->strings_stream = HW_NONE;
	struct hw_error *err = hw_msf_init(fd, &file->msf);
	if (!err)
		err = read_headers(file, binary);
	if (err)
		hw_pdb_file_destroy(file);
	else
		*ret = file;
	return err;
}

void hw_pdb_file_destroy(struct hw_pdb_file *file)
{
	if (!file)
		return;
	hw_closep(&file->msf.fd);
	hw_msf_deinit(&file->msf);
	hw_vec_deinit(&file->sections);
	hw_vec_deinit(&file->modules);
	hw_vec_deinit(&file->contributions);
	free(file->path);
	free(file);
}

uint64_t hw_pdb_address(const struct hw_pdb_file *file, uint16_t section, uint32_t offset)
{
	if (!section || section > file->sections.count ||
	    offset >= file->sections.at[section - 1].size)
		return 0;
	return file->sections.at[section - 1].elf_addr + offset;
}

uint64_t hw_pdb_read_address(const struct hw_pdb_file *file, struct hw_cursor *c)
{
	uint32_t offset = hw_cursor_u32(c);
	return hw_pdb_address(file, hw_pdb_u16(c), offset);
}

const char *hw_pdb_string(struct hw_pdb_file *file, uint32_t offset)
{
	struct hw_cursor c = hw_pdb_from(hw_msf_whole(&file->msf, file->strings_stream), 8);
	struct hw_cursor text = hw_pdb_from(hw_cursor_split(&c, hw_cursor_u32(&c)), offset);
	const char *string = hw_pdb_name(&text);
	file->is_damaged |= text.overrun;
	return string;
}

void hw_pdb_add_symbol(struct hw_pdb_file *file, struct hw_pdb_record record, hw_pdb_symbols *ret)
{
	enum { IS_FUNCTION = 2 };
	if (record.kind != HW_S_PUB32 && record.kind != HW_S_GDATA32 && record.kind != HW_S_LDATA32)
		return;
	uint32_t type_or_flags = hw_cursor_u32(&record.fields);
	struct hw_pdb_symbol symbol = {.type = type_or_flags};
	if (record.kind == HW_S_PUB32)
		symbol = (struct hw_pdb_symbol){.is_function = type_or_flags & IS_FUNCTION};
	symbol.elf_addr = hw_pdb_read_address(file, &record.fields);
	symbol.name = hw_pdb_name(&record.fields);
	file->is_damaged |= record.fields.overrun;
	if (symbol.elf_addr && *symbol.name)
		hw_vec_push(ret, symbol);
}

/** Only records in a hash table count, since an incremental link leaves stale ones behind. */
static void read_hashed(struct hw_pdb_file *file, uint16_t stream, size_t table_at,
			hw_pdb_symbols *ret)
{
	if (!hw_msf_size(&file->msf, stream))
		return;
	struct hw_cursor records = hw_msf_whole(&file->msf, file->records_stream);
	struct hw_cursor table = hw_pdb_from(hw_msf_whole(&file->msf, stream), table_at + 8);
	uint32_t size = hw_cursor_u32(&table);
	hw_cursor_u32(&table);
	struct hw_cursor entries = hw_cursor_split(&table, size);
	while (!entries.overrun && hw_cursor_left(&entries)) {
		// An offset plus one, and a count of references.
		struct hw_cursor at = hw_pdb_from(records, (uint32_t)hw_cursor_u64(&entries) - 1);
		struct hw_pdb_record record;
		file->is_damaged |= !hw_pdb_next_record(&at, &record);
		hw_pdb_add_symbol(file, record, ret);
	}
	file->is_damaged |= entries.overrun;
}

void hw_pdb_read_publics(struct hw_pdb_file *file, hw_pdb_symbols *ret)
{
	enum { HEADER_SIZE = 28 };
	read_hashed(file, file->publics_stream, HEADER_SIZE, ret);
}

void hw_pdb_read_globals(struct hw_pdb_file *file, hw_pdb_symbols *ret)
{
	read_hashed(file, file->globals_stream, 0, ret);
}
