// The layout is IMAGE_SYMBOL of winnt.h.
#include "symbols/pe/coff_symbols.h"

#include "base/text/strings.h"
#include "binary/pe/pe_file.h"

enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, CLASS_FILE = 103, TYPE_FUNCTION = 0x20 };
enum { NAME_SIZE = 8 };

struct record {
	struct hw_cursor name, auxiliary;
	uint32_t offset;
	uint16_t section_number, type;
	uint8_t storage_class;
};

struct reader {
	const struct hw_binary *binary;
	struct hw_symtab *symtab;
	struct hw_cursor strings;
	uint32_t file;
	/** COFF gives no sizes, so a variable ends where anything else starts. */
	hw_address_ranges starts;
};

static struct record take_record(struct hw_cursor *c)
{
	struct record record = {.name = hw_cursor_split(c, NAME_SIZE)};
	record.offset = hw_cursor_u32(c);
	record.section_number = (uint16_t)hw_cursor_uint(c, 2);
	record.type = (uint16_t)hw_cursor_uint(c, 2);
	record.storage_class = hw_cursor_u8(c);
	record.auxiliary = hw_cursor_split(c, (size_t)hw_cursor_u8(c) * HW_COFF_SYMBOL_SIZE);
	return record;
}

/** A name that does not fit its field is a zero, and then its offset among the strings. */
static const char *name_in(const struct reader *r, struct hw_cursor field)
{
	struct hw_cursor c = field, strings = r->strings;
	if (hw_cursor_u32(&c))
		return hw_arena_copy(&hw_pe_of(r->binary)->arena, field.pos,
				     hw_cursor_left(&field));
	uint32_t offset = hw_cursor_u32(&c);
	hw_cursor_take(&strings, offset);
	const char *name = offset ? hw_cursor_text(&strings) : NULL;
	return name ? name : "";
}

/** `.bss` marks where an object file's part of that section starts. */
static bool is_marker(const char *name)
{
	return !name[0] || (name[0] == '.' && !hw_starts_with(name, ".gomp_"));
}

static void add_record(struct reader *r, const struct record *record)
{
	struct hw_symtab *symtab = r->symtab;
	bool is_static = record->storage_class == CLASS_STATIC;
	if ((!is_static && record->storage_class != CLASS_EXTERNAL) || !record->section_number ||
	    record->section_number > r->binary->sections.count)
		return;
	const struct hw_binary_section *section =
		&r->binary->sections.at[record->section_number - 1];
	if (section->is_code == symtab->holds_variables)
		return;
	struct hw_symbol symbol = {
		.name = name_in(r, record->name),
		.start = section->elf_addr + record->offset,
		.end = section->elf_addr + record->offset,
		.file = is_static ? r->file : HW_NONE,
		.binding = is_static ? HW_BINDING_LOCAL : HW_BINDING_GLOBAL,
		.type = !section->is_code		? HW_SYMBOL_VARIABLE
			: record->type == TYPE_FUNCTION ? HW_SYMBOL_FUNCTION
							: HW_SYMBOL_LABEL,
	};
	if (symtab->holds_variables)
		hw_ranges_add(&r->starts, symbol.start, symbol.start + 1, 0);
	// A local label is an address within a function.
	if (!is_marker(symbol.name) && !(is_static && symbol.type == HW_SYMBOL_LABEL))
		hw_vec_push(&symtab->symbols, symbol);
}

/** Returns false if it is in no section, as a linker's marks of their ends are. */
static bool end_variable(const struct reader *r, struct hw_symbol *variable)
{
	size_t rank = hw_vec_rank(&r->binary->segments, elf_addr, variable->start);
	if (!rank)
		return false;
	const struct hw_binary_segment *segment = &r->binary->segments.at[rank - 1];
	size_t next = hw_vec_rank(&r->starts, start, variable->start);
	variable->end = segment->elf_addr + segment->memory_size;
	if (next < r->starts.count)
		variable->end = HW_MIN(variable->end, r->starts.at[next].start);
	return variable->start < variable->end;
}

static void end_variables(struct reader *r, size_t first)
{
	hw_ranges_sort(&r->starts);
	size_t kept = first;
	for (size_t i = first; i < r->symtab->symbols.count; i++)
		if (end_variable(r, &r->symtab->symbols.at[i]))
			r->symtab->symbols.at[kept++] = r->symtab->symbols.at[i];
	r->symtab->symbols.count = kept;
}

bool hw_symtab_add_coff(struct hw_symtab *symtab, const struct hw_binary *binary)
{
	const struct hw_pe *pe = hw_pe_of(binary);
	uint64_t size = (uint64_t)pe->symbol_count * HW_COFF_SYMBOL_SIZE;
	struct hw_cursor c = hw_pe_file_bytes(binary, pe->symbols_offset, size);
	if (c.overrun || !pe->symbols_offset)
		return false;
	struct reader r = {binary, symtab, hw_pe_file_bytes(binary, pe->symbols_offset + size, 4),
			   .file = HW_NONE};
	r.strings = hw_pe_file_bytes(binary, pe->symbols_offset + size, hw_cursor_u32(&r.strings));
	size_t first = symtab->symbols.count;
	for (struct record record = take_record(&c); !c.overrun; record = take_record(&c)) {
		if (record.storage_class == CLASS_FILE) {
			r.file = (uint32_t)symtab->files.count;
			hw_vec_push(&symtab->files, name_in(&r, record.auxiliary));
		} else {
			add_record(&r, &record);
		}
	}
	if (symtab->holds_variables)
		end_variables(&r, first);
	hw_vec_deinit(&r.starts);
	return true;
}
