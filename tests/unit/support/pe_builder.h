/** @file Builds small PE files, with the code, tables and symbols that a test spells out. */
#pragma once
#include "memory_file.h"

#include "base/interner.h"
#include "binary/pe/pe_file.h"

#define PE_BASE UINT64_C(0x180000000)
#define PE_BYTES(literal)                    \
	{                                    \
		literal, sizeof(literal) - 1 \
	}

/** In these files, offsets and relative addresses are the same. */
enum { PE_TEXT = 0x400, PE_DATA = 0xc00, PE_DATA_SIZE = 0x100, PE_TABLES = 0xd00 };
enum { PE_FUNCTION_SIZE = 0x40, PE_HEADER_AT = 0x40, PE_OPTIONAL_AT = PE_HEADER_AT + 24 };
/** The slots of `Sleep`, of number 23 of the same DLL, and of `Later`, whose loading is delayed. */
enum {
	PE_SLEEP_SLOT = PE_DATA + 0xe0,
	PE_NUMBER_SLOT = PE_DATA + 0xe8,
	PE_LATER_SLOT = PE_DATA + 0xf8
};

#define PE_RVA(function) (PE_TEXT + (function)*PE_FUNCTION_SIZE)

/** Function n lies at PE_RVA(n), and is padded with traps. */
struct pe_function {
	struct hw_bytes code;
	struct hw_bytes info; ///< Its UNWIND_INFO, less any chain. With none, it has no entry.
	uint32_t parent;      ///< The RVA of the earlier function that it is chained to, or 0.
	const char *exported, *also_exported;
};

struct pe_symbol {
	const char *name;
	uint32_t rva;
	bool is_static;
};

struct pe_plan {
	const struct pe_function *functions;
	size_t function_count;
	const struct pe_symbol *symbols;
	size_t symbol_count;
	bool is_by_gnu_linker;
};

static inline void pe_set(hw_buffer *file, size_t at, uint64_t value, size_t size)
{
	memcpy(file->at + at, &value, size);
}

/** Appends aligned bytes, and returns where they are. */
static inline uint32_t pe_add(hw_buffer *file, const void *bytes, size_t size)
{
	hw_vec_extend(file, (file->count + 3) / 4 * 4, 0);
	hw_buffer_add(file, bytes, size);
	return (uint32_t)(file->count - size);
}

static inline uint32_t pe_add_text(hw_buffer *file, const char *text)
{
	return pe_add(file, text, strlen(text) + 1);
}

#define PE_ADD(type, ...) pe_add(file, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

/** The directory reaches from `rva` to the present end of the file. */
static inline void pe_set_directory(hw_buffer *file, enum hw_pe_directory directory, uint32_t rva)
{
	pe_set(file, PE_OPTIONAL_AT + 112 + 8 * directory, rva | (file->count - rva) << 32, 8);
}

static inline void pe_add_functions(hw_buffer *file, const struct pe_plan *plan)
{
	uint32_t entries[(PE_DATA - PE_TEXT) / PE_FUNCTION_SIZE][3] = {{0}};
	for (uint32_t i = 0; i < plan->function_count; i++) {
		const struct pe_function *function = &plan->functions[i];
		memcpy(file->at + PE_RVA(i), function->code.at, function->code.size);
		if (!function->info.at)
			continue;
		entries[i][0] = PE_RVA(i);
		entries[i][1] = PE_RVA(i + 1);
		entries[i][2] = pe_add(file, function->info.at, function->info.size);
		if (function->parent)
			pe_add(file, entries[(function->parent - PE_TEXT) / PE_FUNCTION_SIZE], 12);
	}
	uint32_t table = pe_add(file, "", 0);
	for (size_t i = 0; i < plan->function_count; i++)
		if (entries[i][0])
			pe_add(file, entries[i], sizeof(entries[i]));
	pe_set_directory(file, HW_PE_EXCEPTIONS, table);
}

/** Besides the functions' names, `Forwarded` leads to another DLL. */
static inline void pe_add_exports(hw_buffer *file, const struct pe_plan *plan)
{
	uint32_t names[64], addresses[64], count = 0;
	uint16_t indexes[64];
	for (uint32_t i = 0; i < 2 * plan->function_count; i++) {
		const struct pe_function *function = &plan->functions[i / 2];
		const char *name = i % 2 ? function->also_exported : function->exported;
		if (!name)
			continue;
		names[count] = pe_add_text(file, name);
		addresses[count++] = PE_RVA(i / 2);
	}
	names[count] = pe_add_text(file, "Forwarded");
	uint32_t directory = pe_add(file, (char[40]){0}, 40);
	addresses[count++] = pe_add_text(file, "other.Target");
	for (uint32_t i = 0; i < count; i++)
		indexes[i] = (uint16_t)i;
	uint32_t fields[5] = {count, count};
	fields[2] = pe_add(file, addresses, sizeof(*addresses) * count);
	fields[3] = pe_add(file, names, sizeof(*names) * count);
	fields[4] = pe_add(file, indexes, sizeof(*indexes) * count);
	memcpy(file->at + directory + 20, fields, sizeof(fields));
	pe_set_directory(file, HW_PE_EXPORTS, directory);
}

static inline void pe_add_imports(hw_buffer *file)
{
	uint32_t dll = pe_add_text(file, "other.dll");
	uint32_t sleep = pe_add(file, "\0\0Sleep", 8), later = pe_add(file, "\0\0Later", 8);
	uint32_t wanted = PE_ADD(uint64_t, sleep, UINT64_C(1) << 63 | 23, 0);
	uint32_t table = PE_ADD(uint32_t, wanted, 0, 0, dll, PE_SLEEP_SLOT, 0, 0, 0, 0, 0);
	pe_set_directory(file, HW_PE_IMPORTS, table);
	wanted = PE_ADD(uint64_t, later, 0);
	table = PE_ADD(uint32_t, 1, dll, 0, PE_LATER_SLOT, wanted, [15] = 0);
	pe_set_directory(file, HW_PE_DELAY_IMPORTS, table);
}

/** The GUID's bytes count from 0, and the age is 26. */
static inline void pe_add_codeview(hw_buffer *file)
{
	static const char record[] =
		"RSDS\0\1\2\3\4\5\6\7\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x1a\0\0\0C:\\build\\a.pdb";
	uint32_t at = pe_add(file, record, sizeof(record));
	uint32_t table = PE_ADD(uint32_t, 0, 0, 0, 2, sizeof(record), at, at);
	pe_set_directory(file, HW_PE_DEBUG, table);
}

/** The first of the strings is the name of the section of tables. */
static inline void pe_add_symbols(hw_buffer *file, const struct pe_plan *plan)
{
	HW_AUTO_FREE hw_buffer strings = {0};
	hw_buffer_add(&strings, "\0\0\0\0.tables_of_all_kinds", 25);
	pe_set(file, PE_HEADER_AT + 12, file->count | plan->symbol_count << 32, 8);
	for (const struct pe_symbol *symbol = plan->symbols;
	     plan->symbols && symbol < plan->symbols + plan->symbol_count; symbol++) {
		char name[8] = {0};
		size_t length = strlen(symbol->name);
		if (length > sizeof(name)) {
			memcpy(name + 4, &strings.count, 4);
			hw_buffer_add(&strings, symbol->name, length + 1);
		} else {
			memcpy(name, symbol->name, length);
		}
		hw_buffer_add(file, name, sizeof(name));
		bool is_code = symbol->rva < PE_DATA;
		PUT(uint32_t, symbol->rva - (is_code ? PE_TEXT : PE_DATA));
		PUT(uint16_t, is_code ? 1 : 2, is_code ? 0x20 : 0, symbol->is_static ? 3 : 2);
	}
	pe_set(&strings, 0, strings.count, 4);
	hw_buffer_add(file, strings.at, strings.count);
}

static inline void pe_set_section(hw_buffer *file, size_t index, const char *name, uint32_t start,
				  size_t end, uint32_t flags)
{
	char *header = file->at + PE_OPTIONAL_AT + 240 + 40 * index;
	uint32_t size = (uint32_t)end - start,
		 fields[] = {size, start, size, start, 0, 0, 0, flags};
	memcpy(header, name, strlen(name) + 1);
	memcpy(header + 8, fields, sizeof(fields));
}

static inline hw_buffer build_pe(const struct pe_plan *plan)
{
	hw_buffer built = {0}, *file = &built;
	hw_vec_extend(file, PE_TEXT, 0);
	hw_vec_extend(file, PE_DATA, 0xcc);
	hw_vec_extend(file, PE_TABLES, 0);
	pe_add_functions(file, plan);
	pe_add_exports(file, plan);
	pe_add_imports(file);
	pe_add_codeview(file);

	pe_set(file, 0, 'M' | 'Z' << 8, 2);
	pe_set(file, 0x3c, PE_HEADER_AT, 4);
	pe_set(file, PE_HEADER_AT, 'P' | 'E' << 8, 4);
	pe_set(file, PE_HEADER_AT + 4, 0x8664 | 3 << 16, 4); // The CPU, and the sections.
	pe_set(file, PE_HEADER_AT + 20, 240 | 0x2022 << 16,
	       4); // The next header's size, and a DLL.
	pe_set(file, PE_OPTIONAL_AT, 0x20b | (plan->is_by_gnu_linker ? 2U : 14U) << 16, 4);
	pe_set(file, PE_OPTIONAL_AT + 16, PE_TEXT, 4);
	pe_set(file, PE_OPTIONAL_AT + 24, PE_BASE, 8);
	pe_set(file, PE_OPTIONAL_AT + 56, file->count, 4);
	pe_set(file, PE_OPTIONAL_AT + 108, HW_PE_DIRECTORY_COUNT, 4);
	pe_set_section(file, 0, ".text", PE_TEXT, PE_DATA, 0x60000020);
	pe_set_section(file, 1, ".data", PE_DATA, PE_TABLES, 0xc0000040);
	pe_set_section(file, 2, "/4", PE_TABLES, file->count, 0x40000040);
	pe_add_symbols(file, plan);
	return built;
}
