// The layouts are pcHeader, moduledata, functab and _func of Go's runtime package.
#include "binary/tables/go_table.h"

#include <string.h>

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

enum { INDEX_ENTRY_SIZE = 8, TOP_FRAME = 1, WRITES_SP = 2 };
enum { TEXT_IN_HEADER = 24, LOWEST_PC_IN_MODULE = 160, TEXT_IN_MODULE = 176 };

static struct hw_cursor cursor_at(const struct hw_go_table *table, uint64_t base, uint64_t offset)
{
	struct hw_cursor cursor = hw_cursor_over(table->bytes, table->size);
	hw_cursor_take(&cursor, base);
	hw_cursor_take(&cursor, offset);
	return cursor;
}

static bool read_header(struct hw_go_table *table, struct hw_go_section section)
{
	enum { UNIT_1_POINTER_8 = 0x08010000 };
	struct hw_cursor header = hw_cursor_over(section.bytes, section.size);
	uint32_t magic = hw_cursor_u32(&header), sizes = hw_cursor_u32(&header);
	*table = (struct hw_go_table){section.bytes, section.size,
				      .has_start_lines = magic == MAGIC_1_20};
	table->count = hw_cursor_u64(&header);
	hw_cursor_u64(&header); // How many files.
	hw_cursor_u64(&header); // TEXT_IN_HEADER.
	table->names_at = hw_cursor_u64(&header);
	hw_cursor_u64(&header); // Where the units are.
	hw_cursor_u64(&header); // And the files.
	table->values_at = hw_cursor_u64(&header);
	table->functions_at = hw_cursor_u64(&header);
	return !header.overrun && (magic == MAGIC_1_18 || magic == MAGIC_1_20) &&
	       sizes == UNIT_1_POINTER_8 && table->count <= section.size / INDEX_ENTRY_SIZE;
}

/** The pointer at that offset, or 0. lld leaves it blank, for a relocation to fill in. */
static uint64_t pointer_in(struct hw_go_section section, size_t offset,
			   struct hw_go_section relocations)
{
	uint64_t value = 0;
	if (section.size < offset + sizeof(value))
		return 0;
	memcpy(&value, (const char *)section.bytes + offset, sizeof(value));
	struct {
		uint64_t elf_addr;
		uint32_t type, symbol;
		uint64_t addend;
	} relocation; // ELF's.
	for (size_t at = 0; !value && relocations.size - at >= sizeof(relocation);
	     at += sizeof(relocation)) {
		memcpy(&relocation, (const char *)relocations.bytes + at, sizeof(relocation));
		if (relocation.elf_addr == section.elf_addr + offset && !relocation.symbol)
			value = relocation.addend;
	}
	return value;
}

/** Since Go 1.26 the header does not say where the code starts, and the module's record does. */
static bool find_text(struct hw_go_table *table, struct hw_go_section own,
		      hw_go_section_finder *find, const void *file)
{
	struct hw_go_section relocations = find(file, ".rela.dyn");
	if ((table->text_addr = pointer_in(own, TEXT_IN_HEADER, relocations)))
		return true;
	struct hw_go_section module = find(file, ".go.module");
	table->text_addr = pointer_in(module, TEXT_IN_MODULE, relocations);
	// That record has no version, so another of its fields must bear the layout out.
	struct hw_go_function first;
	return table->text_addr && hw_go_table_at(table, 0, &first) &&
	       first.start == pointer_in(module, LOWEST_PC_IN_MODULE, relocations);
}

bool hw_go_table_init(struct hw_go_table *table, hw_go_section_finder *find, const void *file)
{
	struct hw_go_section own = find(file, ".gopclntab");
	if (!own.size)
		own = find(file, ".data.rel.ro.gopclntab");
	if (!own.size || !read_header(table, own) || !find_text(table, own, find, file))
		*table = (struct hw_go_table){0};
	return table->count;
}

bool hw_go_table_at(const struct hw_go_table *table, size_t index, struct hw_go_function *ret)
{
	struct hw_cursor entry = cursor_at(table, table->functions_at, index * INDEX_ENTRY_SIZE);
	ret->start = table->text_addr + hw_cursor_u32(&entry);
	struct hw_cursor record = cursor_at(table, table->functions_at, hw_cursor_u32(&entry));
	ret->end = table->text_addr + hw_cursor_u32(&entry);

	hw_cursor_u32(&record); // Its start, again.
	struct hw_cursor name = cursor_at(table, table->names_at, hw_cursor_u32(&record));
	hw_cursor_u64(&record); // Its arguments and deferred calls.
	ret->frame_sizes_at = hw_cursor_u32(&record);
	hw_cursor_take(&record, (4 + table->has_start_lines) * sizeof(uint32_t));
	ret->is_outermost = hw_cursor_u32(&record) >> 8 & (TOP_FRAME | WRITES_SP);
	ret->name = (const char *)name.pos;
	return !entry.overrun && !record.overrun && !name.overrun && ret->start < ret->end &&
	       memchr(name.pos, '\0', hw_cursor_left(&name));
}

bool hw_go_table_find(const struct hw_go_table *table, uint64_t elf_addr,
		      struct hw_go_function *ret)
{
	for (size_t low = 0, high = table->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		struct hw_cursor entry =
			cursor_at(table, table->functions_at, middle * INDEX_ENTRY_SIZE);
		if (elf_addr < table->text_addr + hw_cursor_u32(&entry)) {
			high = middle;
			continue;
		}
		hw_cursor_u32(&entry);
		if (elf_addr < table->text_addr + hw_cursor_u32(&entry))
			return hw_go_table_at(table, middle, ret);
		low = middle + 1;
	}
	return false;
}

bool hw_go_frame_size(const struct hw_go_table *table, const struct hw_go_function *function,
		      uint64_t elf_addr, int32_t *ret)
{
	// Pairs of a zigzag change in the value, and the bytes of code for which it then holds.
	struct hw_cursor pairs = cursor_at(table, table->values_at, function->frame_sizes_at);
	uint64_t size = UINT64_MAX;
	for (uint64_t until = function->start; function->frame_sizes_at && !pairs.overrun;) {
		uint64_t change = hw_cursor_varint(&pairs);
		if (!change && until != function->start)
			break;
		size += change >> 1 ^ -(change & 1);
		until += hw_cursor_varint(&pairs);
		if (elf_addr < until) {
			*ret = (int32_t)size;
			return !pairs.overrun && size < INT32_MAX / 2;
		}
	}
	return false;
}
