// The layouts are those of Microsoft's "PE Format", and of IMAGE_NT_HEADERS64 in winnt.h.
#include "binary/pe/pe_file.h"

#include "base/text/strings.h"
#include "binary/cpu.h"
#include "binary/pe/pe_functions.h"
#include "binary/pe/pe_linkage.h"

#include <inttypes.h>

enum {
	BLOCK_SIZE = 16 << 10,
	LONGEST_TEXT = 64 << 10,
	HEADER_OFFSET_AT = 0x3c,
	FILE_HEADER_SIZE = 24, ///< With the signature.
	SECTION_HEADER_SIZE = 40,
	MAGIC_32_BIT = 0x10b,
	MAGIC_64_BIT = 0x20b,
	FILE_IS_DLL = 0x2000,
};

#define SECTION_EXECUTES 0x20000000U
#define SECTION_IS_WRITABLE 0x80000000U

/** A segment's bytes, of which only the blocks that were asked for take up memory. */
struct hw_pe_blocks {
	uint8_t *bytes;
	bool *is_read;
};

static const uint8_t nothing[1];
static const struct hw_cursor missing = {.pos = nothing, .end = nothing, .overrun = true};

static bool read_blocks(const struct hw_binary *binary, const struct hw_binary_segment *segment,
			struct hw_pe_blocks *blocks, uint64_t start, uint64_t end)
{
	if (segment->file_size > binary->status.size)
		return false;
	if (!blocks->bytes) {
		blocks->bytes = hw_realloc(NULL, segment->file_size, 1);
		blocks->is_read = hw_new_array(bool, segment->file_size / BLOCK_SIZE + 1);
	}
	for (uint64_t at = start - start % BLOCK_SIZE; at < end; at += BLOCK_SIZE) {
		bool *is_read = &blocks->is_read[at / BLOCK_SIZE];
		*is_read = *is_read || hw_binary_read(binary, segment->file_offset + at,
						      HW_MIN(segment->file_size - at, BLOCK_SIZE),
						      blocks->bytes + at);
		if (!*is_read)
			return false;
	}
	return true;
}

struct hw_cursor hw_pe_bytes(const struct hw_binary *binary, uint64_t rva, uint64_t size)
{
	const struct hw_pe *pe = hw_pe_of(binary);
	size_t rank = hw_vec_rank(&binary->segments, elf_addr, pe->image_base + rva);
	if (!rank)
		return missing;
	const struct hw_binary_segment *segment = &binary->segments.at[rank - 1];
	struct hw_pe_blocks *blocks = &pe->segments[rank - 1];
	uint64_t offset = pe->image_base + rva - segment->elf_addr;
	return offset < segment->file_size && size <= segment->file_size - offset &&
			       read_blocks(binary, segment, blocks, offset, offset + size)
		       ? hw_cursor_over(blocks->bytes + offset, size)
		       : missing;
}

const char *hw_pe_text(const struct hw_binary *binary, uint64_t rva)
{
	const uint8_t *start = hw_pe_bytes(binary, rva, 1).pos;
	for (size_t length = 0; length < LONGEST_TEXT; length++) {
		struct hw_cursor c = hw_pe_bytes(binary, rva + length, 1);
		if (c.overrun || (uintptr_t)c.pos - (uintptr_t)start != length)
			break;
		if (!*c.pos)
			return (const char *)start;
	}
	return NULL;
}

struct hw_cursor hw_pe_file_bytes(const struct hw_binary *binary, uint64_t offset, uint64_t size)
{
	if (!size || offset > binary->status.size || size > binary->status.size - offset)
		return missing;
	uint8_t *bytes = hw_arena_alloc(&hw_pe_of(binary)->arena, size);
	return hw_binary_read(binary, offset, size, bytes) ? hw_cursor_over(bytes, size) : missing;
}

static bool read_optional_header(struct hw_binary *binary, struct hw_cursor c)
{
	struct hw_pe *pe = hw_pe_of(binary);
	uint64_t magic = hw_cursor_uint(&c, 2);
	binary->is_64_bit = magic == MAGIC_64_BIT;
	size_t word = binary->is_64_bit ? 8 : 4;
	pe->is_by_gnu_linker = hw_cursor_u8(&c) == 2; // Binutils' major version.
	hw_cursor_take(&c, 13);			      // The minor one, and sums of sections.
	uint32_t entry = hw_cursor_u32(&c);
	hw_cursor_take(&c, 12 - word); // Where code starts, and in 32 bits data.
	pe->image_base = hw_cursor_uint(&c, word);
	binary->entry_addr = entry ? pe->image_base + entry : 0;
	hw_cursor_take(&c, 24); // Alignments and versions.
	pe->image_size = hw_cursor_u32(&c);
	hw_cursor_take(&c, 16 + 4 * word); // Flags, and the sizes of the stack and the heap.
	uint32_t count = hw_cursor_u32(&c);
	for (size_t i = 0; i < HW_MIN(count, HW_PE_DIRECTORY_COUNT); i++) {
		pe->directories[i].rva = hw_cursor_u32(&c);
		pe->directories[i].size = hw_cursor_u32(&c);
	}
	return !c.overrun && (magic == MAGIC_32_BIT || magic == MAGIC_64_BIT) &&
	       pe->image_base <= INT64_MAX;
}

/** A name of over 8 bytes, as DWARF's are, is `/` and its offset among COFF's strings. */
static const char *section_name(struct hw_binary *binary, const char *field)
{
	const struct hw_pe *pe = hw_pe_of(binary);
	const char *name = hw_arena_copy(&binary->arena, field, 8);
	if (name[0] != '/' || !pe->symbols_offset)
		return name;
	char whole[64] = {0};
	uint64_t strings = pe->symbols_offset + (uint64_t)pe->symbol_count * HW_COFF_SYMBOL_SIZE;
	return hw_file_read_at(binary->fd, whole, sizeof(whole) - 1,
			       strings + (uint32_t)strtoul(name + 1, NULL, 10)) > 0
		       ? hw_arena_strdup(&binary->arena, whole)
		       : name;
}

static void read_section(struct hw_binary *binary, struct hw_cursor c)
{
	struct hw_binary_section section = {.name = section_name(binary, hw_cursor_take(&c, 8))};
	uint32_t memory_size = hw_cursor_u32(&c);
	section.elf_addr = hw_pe_of(binary)->image_base + hw_cursor_u32(&c);
	uint32_t padded_size = hw_cursor_u32(&c);
	section.file_offset = hw_cursor_u32(&c);
	hw_cursor_take(&c, 12); // What only object files have.
	section.type = hw_cursor_u32(&c);

	memory_size = memory_size ? memory_size : padded_size;
	section.has_contents = padded_size && section.file_offset;
	uint32_t file_size = section.has_contents ? HW_MIN(padded_size, memory_size) : 0;
	section.size = section.has_contents ? file_size : memory_size;
	section.is_code = section.type & SECTION_EXECUTES;
	// The loader takes sections only in ascending order, and hw_pe_bytes relies on that.
	section.is_loaded = !binary->segments.count ||
			    hw_vec_last(&binary->segments)->elf_addr < section.elf_addr;
	if (section.is_loaded)
		hw_vec_push(&binary->segments,
			    (struct hw_binary_segment){
				    section.elf_addr, section.file_offset, file_size, memory_size,
				    .is_code = section.is_code,
				    .is_writable = section.type & SECTION_IS_WRITABLE});
	if (section.is_code)
		hw_ranges_add(&binary->code, section.elf_addr, section.elf_addr + memory_size,
			      (uint32_t)binary->sections.count);
	hw_vec_push(&binary->sections, section);
}

/** The record that names the PDB. Its build id is the key that symbol stores use. */
static bool read_codeview(struct hw_binary *binary, struct hw_cursor c)
{
	struct hw_pe *pe = hw_pe_of(binary);
	const char *signature = hw_cursor_take(&c, 4);
	struct hw_cursor guid = hw_cursor_split(&c, sizeof(pe->guid));
	uint32_t age = hw_cursor_u32(&c);
	if (c.overrun || memcmp(signature, "RSDS", 4) != 0)
		return false;
	memcpy(pe->guid, guid.pos, sizeof(pe->guid));
	pe->age = age;
	pe->pdb_path = hw_arena_copy(&binary->arena, c.pos, hw_cursor_left(&c));
	uint32_t first = hw_cursor_u32(&guid);
	uint64_t second = hw_cursor_uint(&guid, 2), third = hw_cursor_uint(&guid, 2);
	char rest[17];
	hw_put_hex(rest, guid.pos, hw_cursor_left(&guid));
	binary->build_id = hw_format("%08" PRIx32 "%04" PRIx64 "%04" PRIx64 "%s%" PRIx32, first,
				     second, third, rest, age);
	return true;
}

static void read_debug_directory(struct hw_binary *binary)
{
	enum { ENTRY_SIZE = 28, MOST_ENTRIES = 32, TYPE_CODEVIEW = 2 };
	struct hw_pe_span span = hw_pe_of(binary)->directories[HW_PE_DEBUG];
	struct hw_cursor c =
		hw_pe_bytes(binary, span.rva, HW_MIN(span.size, MOST_ENTRIES * ENTRY_SIZE));
	while (hw_cursor_left(&c) >= ENTRY_SIZE) {
		hw_cursor_take(&c, 12); // Flags, a date and a version.
		uint32_t type = hw_cursor_u32(&c), size = hw_cursor_u32(&c);
		hw_cursor_u32(&c); // Where it is loaded, if it is.
		uint32_t offset = hw_cursor_u32(&c);
		if (type == TYPE_CODEVIEW &&
		    read_codeview(binary,
				  hw_pe_file_bytes(binary, offset, HW_MIN(size, LONGEST_TEXT))))
			return;
	}
	binary->build_id = hw_strdup("");
}

static struct hw_error *read_headers(struct hw_binary *binary)
{
	struct hw_pe *pe = binary->reader = hw_new(struct hw_pe);
	struct hw_cursor c = hw_pe_file_bytes(binary, HEADER_OFFSET_AT, 4);
	uint64_t offset = hw_cursor_u32(&c);
	c = hw_pe_file_bytes(binary, offset, FILE_HEADER_SIZE);
	bool is_signed = hw_cursor_u32(&c) == ('P' | 'E' << 8);
	uint64_t machine = hw_cursor_uint(&c, 2), section_count = hw_cursor_uint(&c, 2);
	hw_cursor_u32(&c); // A date.
	pe->symbols_offset = hw_cursor_u32(&c);
	pe->symbol_count = hw_cursor_u32(&c);
	uint64_t optional_size = hw_cursor_uint(&c, 2);
	pe->is_dll = hw_cursor_uint(&c, 2) & FILE_IS_DLL;

	c = hw_pe_file_bytes(binary, offset + FILE_HEADER_SIZE,
			     optional_size + section_count * SECTION_HEADER_SIZE);
	if (!is_signed || !read_optional_header(binary, hw_cursor_split(&c, optional_size)))
		return hw_error_new("%s is cut short or damaged", binary->path);
	binary->is_native = machine == HW_PE_MACHINE && binary->is_64_bit;
	while (hw_cursor_left(&c))
		read_section(binary, hw_cursor_split(&c, SECTION_HEADER_SIZE));
	hw_ranges_sort(&binary->code);
	pe->segment_count = binary->segments.count;
	pe->segments = hw_new_array(struct hw_pe_blocks, pe->segment_count);
	read_debug_directory(binary);
	return NULL;
}

static void close_reader(void *reader)
{
}

static void destroy_reader(void *reader)
{
	struct hw_pe *pe = reader;
	for (size_t i = 0; i < pe->segment_count; i++) {
		free(pe->segments[i].bytes);
		free(pe->segments[i].is_read);
	}
	free(pe->segments);
	hw_imports_deinit(&pe->imports);
	hw_arena_deinit(&pe->arena);
	free(pe);
}

static struct hw_cursor read_contents(const struct hw_binary *binary,
				      const struct hw_binary_section *section)
{
	return hw_pe_file_bytes(binary, section->file_offset, section->size);
}

const struct hw_binary_format hw_pe_format = {
	.magic = "MZ",
	.read_headers = read_headers,
	.close = close_reader,
	.destroy = destroy_reader,
	.read_contents = read_contents,
	.read_extents = hw_pe_read_extents,
	.read_imports = hw_pe_read_imports,
	.read_exports = hw_pe_read_exports,
};
