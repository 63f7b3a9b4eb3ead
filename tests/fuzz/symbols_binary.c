/** @file A binary, through the readers of its symbols, unwind table, DWARF and code. */
#include "fuzz.h"

#include "base/cursor.h"
#include "base/os/file.h"
#include "symbols/code.h"
#include "symbols/routes.h"

#include <elf.h>

/** The seeds' code begins at their entry point. */
enum { CODE_SIZE = 1024, STRIDE = 24 };

/** Asks about addresses all over the writable segment. */
static void name_variables(struct hw_symbols *symbols, const Elf64_Ehdr *header,
			   struct hw_cursor file)
{
	struct hw_variable_query queries[24];
	hw_cursor_take(&file, header->e_phoff);
	for (unsigned i = 0; i < header->e_phnum; i++) {
		Elf64_Phdr segment;
		const void *bytes = hw_cursor_take(&file, sizeof(segment));
		if (!bytes)
			return;
		memcpy(&segment, bytes, sizeof(segment));
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W))
			continue;
		for (size_t n = 0; n < HW_COUNT(queries); n++)
			queries[n] = (struct hw_variable_query){
				.elf_addr = segment.p_vaddr +
					    segment.p_memsz / HW_COUNT(queries) * n / 8 * 8,
				.hint_addr = header->e_entry + n * STRIDE};
		hw_symbols_name_variables(symbols, queries, HW_COUNT(queries));
		return;
	}
}

/** Takes each address for a return address, and looks for a way from there to another. */
static void find_routes(struct hw_symbols *symbols, uint64_t code_addr)
{
	struct hw_router *router = hw_router_create(symbols);
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	for (uint64_t offset = 0; router && offset < CODE_SIZE; offset++) {
		struct hw_route_ends ends = {.return_addr = code_addr + offset,
					     .reached_addr =
						     offset % 2 ? code_addr + offset / 2 : 0};
		struct hw_route route;
		hw_router_find(router, &ends, &route);
		if (route.alias)
			hw_symbols_resolve_alias(symbols, ends.reached_addr, route.alias, &frames);
	}
	hw_router_destroy(router);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Elf64_Ehdr header = {0};
	memcpy(&header, data, HW_MIN(size, sizeof(header)));
	hw_cleanup(hw_closep) int fd = file_holding(data, size);
	struct hw_symbols *symbols = NULL;
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_symbols_create(
		&(struct hw_symbols_source){.fd = fd, .path = "/gone/program"}, &symbols);
	if (!err) {
		hw_symbols_expect(symbols, header.e_entry + CODE_SIZE / 2);
		hw_symbols_read_expected(symbols);
	}
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	const struct hw_symbol_function *last = NULL;
	for (uint64_t offset = 0; !err && offset < CODE_SIZE; offset += STRIDE) {
		hw_symbols_resolve(symbols, header.e_entry + offset, &frames);
		assert(frames.count > 0);
		if (hw_vec_last(&frames)->function == last)
			continue;
		last = hw_vec_last(&frames)->function;
		hw_symbols_source_checksum(symbols, last->file);
		hw_cleanup(hw_function_code_deinit) struct hw_function_code code = {0};
		if (hw_symbols_code(symbols, header.e_entry + offset, &code))
			hw_symbols_explain(symbols, &code);
	}
	if (!err) {
		find_routes(symbols, header.e_entry);
		name_variables(symbols, &header, hw_cursor_over(data, size));
	}
	hw_symbols_destroy(symbols);
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	return mutate_in_place(data, size, max_size, seed);
}

static void add_seeds(void)
{
	static const char *const programs[] = {SEED_DWARF_4, SEED_DWARF_5, SEED_LOCKS};
	for (size_t i = 0; i < HW_COUNT(programs); i++) {
		hw_cleanup(hw_closep) int fd = open(programs[i], O_RDONLY | O_CLOEXEC);
		assert(fd >= 0);
		HW_AUTO_FREE hw_buffer seed = contents_of(fd);
		add_seed(&seed);
	}
}
