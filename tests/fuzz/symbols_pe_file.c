/** @file A PE file, through the readers of its headers, imports, exports and COFF symbols. */
#include "fuzz.h"

#include "pe_program.h"
#include "symbols/code.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	hw_cleanup(hw_closep) int fd = file_holding(data, size);
	struct hw_symbols *symbols = NULL;
	hw_error_destroy(hw_symbols_create(
		&(struct hw_symbols_source){.fd = fd, .path = "/gone/a.dll"}, &symbols));
	if (!symbols)
		return 0;
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	hw_cleanup(hw_function_code_deinit) struct hw_function_code code = {0};
	for (uint64_t i = 0; i < HW_COUNT(pe_functions); i++) {
		hw_symbols_resolve(symbols, PE_BASE + PE_RVA(i), &frames);
		assert(frames.count > 0);
		hw_symbols_code(symbols, PE_BASE + PE_RVA(i), &code);
	}
	hw_symbols_imported_callee(symbols, PE_BASE + PE_RVA(CALLS_IMPORTS) + 11);
	hw_symbols_name_variables(
		symbols, &(struct hw_variable_query){.elf_addr = PE_BASE + PE_DATA + 8}, 1);
	hw_symbols_destroy(symbols);
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	return mutate_in_place(data, size, max_size, seed);
}

static void add_seeds(void)
{
	for (int has_symbols = 0; has_symbols < 2; has_symbols++) {
		HW_AUTO_FREE hw_buffer seed = build_pe_program(has_symbols);
		add_seed(&seed);
	}
}
