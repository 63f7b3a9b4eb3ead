// The layouts are IMAGE_IMPORT_DESCRIPTOR, IMAGE_DELAYLOAD_DESCRIPTOR and IMAGE_EXPORT_DIRECTORY of
// winnt.h.
#include "binary/pe/pe_linkage.h"

#include "binary/cpu.h"
#include "binary/pe/pe_file.h"

enum { MOST_LIBRARIES = 4096, HINT_SIZE = 2 };

/** What is imported from one DLL. Each is a relative address. */
struct library {
	uint32_t name, wanted, slots;
};

static const char *import_name(const struct hw_binary *binary, const struct library *library,
			       uint64_t wanted)
{
	if (!(wanted >> 63))
		return hw_pe_text(binary, wanted + HINT_SIZE);
	const char *name = hw_pe_text(binary, library->name);
	return name ? hw_arena_format(&hw_pe_of(binary)->arena, "%.255s#%u", name, (uint16_t)wanted)
		    : NULL;
}

static void read_library(const struct hw_binary *binary, const struct library *library,
			 struct hw_imports *ret)
{
	// Damaged tables may overlap, and so list more than the file has room for.
	for (uint64_t at = 0; ret->items.count < binary->status.size / HW_WORD_SIZE;
	     at += HW_WORD_SIZE) {
		struct hw_cursor c = hw_pe_bytes(binary, library->wanted + at, HW_WORD_SIZE);
		uint64_t wanted = hw_cursor_u64(&c);
		const char *name = wanted ? import_name(binary, library, wanted) : NULL;
		if (!name)
			return;
		*hw_map_at(&ret->by_slot, hw_pe_of(binary)->image_base + library->slots + at) =
			(uint32_t)ret->items.count;
		hw_vec_push(&ret->items, (struct hw_import){.name = name});
	}
}

static struct library library_at(const struct hw_binary *binary, uint64_t rva, uint64_t index)
{
	enum { SIZE = 20 };
	struct hw_cursor c = hw_pe_bytes(binary, rva + index * SIZE, SIZE);
	struct library library = {.wanted = hw_cursor_u32(&c)};
	hw_cursor_u64(&c); // About binding in advance.
	library.name = hw_cursor_u32(&c);
	library.slots = hw_cursor_u32(&c);
	// Until it is loaded, each slot says what is wanted in it.
	library.wanted = library.wanted ? library.wanted : library.slots;
	return library;
}

static struct library delayed_library_at(const struct hw_binary *binary, uint64_t rva,
					 uint64_t index)
{
	enum { SIZE = 32 };
	struct hw_cursor c = hw_pe_bytes(binary, rva + index * SIZE, SIZE);
	hw_cursor_u32(&c); // Flags.
	struct library library = {.name = hw_cursor_u32(&c)};
	hw_cursor_u32(&c); // Where its handle is kept.
	library.slots = hw_cursor_u32(&c);
	library.wanted = hw_cursor_u32(&c);
	return library;
}

static void read_libraries(const struct hw_binary *binary, enum hw_pe_directory directory,
			   struct library (*at)(const struct hw_binary *, uint64_t, uint64_t),
			   struct hw_imports *ret)
{
	uint32_t rva = hw_pe_of(binary)->directories[directory].rva;
	for (uint64_t i = 0; rva && binary->is_native && i < MOST_LIBRARIES; i++) {
		struct library library = at(binary, rva, i);
		if (!library.name)
			return;
		read_library(binary, &library, ret);
	}
}

void hw_pe_read_imports(const struct hw_binary *binary, struct hw_imports *ret)
{
	read_libraries(binary, HW_PE_IMPORTS, library_at, ret);
	read_libraries(binary, HW_PE_DELAY_IMPORTS, delayed_library_at, ret);
}

void hw_pe_read_exports(const struct hw_binary *binary, struct hw_exports *ret)
{
	enum { DIRECTORY_SIZE = 40, COUNTS_AT = 20 };
	const struct hw_pe *pe = hw_pe_of(binary);
	struct hw_pe_span span = pe->directories[HW_PE_EXPORTS];
	struct hw_cursor c = hw_pe_bytes(binary, span.rva, DIRECTORY_SIZE);
	hw_cursor_take(&c, COUNTS_AT);
	uint64_t address_count = hw_cursor_u32(&c), name_count = hw_cursor_u32(&c);
	uint64_t addresses = hw_cursor_u32(&c);
	struct hw_cursor names = hw_pe_bytes(binary, hw_cursor_u32(&c), 4 * name_count);
	struct hw_cursor indexes = hw_pe_bytes(binary, hw_cursor_u32(&c), 2 * name_count);
	while (span.rva && hw_cursor_left(&names) && !indexes.overrun) {
		const char *name = hw_pe_text(binary, hw_cursor_u32(&names));
		uint64_t index = hw_cursor_uint(&indexes, 2);
		c = hw_pe_bytes(binary, addresses + 4 * index, 4);
		uint32_t rva = hw_cursor_u32(&c);
		if (!name || index >= address_count || !rva)
			return;
		bool is_forwarded = rva - span.rva < span.size;
		hw_exports_add(ret, name, is_forwarded ? 0 : pe->image_base + rva, is_forwarded);
	}
}

uint64_t hw_pe_thunk_slot(const struct hw_binary *binary, uint64_t elf_addr)
{
	struct hw_pe *pe = hw_pe_of(binary);
	// A compiler's own tail call through a slot has a REX prefix, so it does not fit.
	struct hw_cursor c = hw_pe_bytes(binary, elf_addr - pe->image_base, HW_PE_THUNK_SIZE);
	struct hw_insn jump;
	if (!hw_insn_decode(c.pos, hw_cursor_left(&c), elf_addr, &jump) ||
	    jump.kind != HW_INSN_JUMP || jump.target.kind != HW_TARGET_POINTER)
		return 0;
	hw_binary_read_imports(binary, &pe->imports);
	return hw_map_get(&pe->imports.by_slot, jump.target.elf_addr) == HW_NONE
		       ? 0
		       : jump.target.elf_addr;
}
