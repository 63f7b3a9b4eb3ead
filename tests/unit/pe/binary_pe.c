/* The model of a binary, as it is read from a PE file. */
#include "pe_program.h"

#include "binary/pe/pe_linkage.h"

static struct hw_binary *open_bytes(const hw_buffer *file)
{
	struct hw_binary *binary = NULL;
	assert_ok(hw_binary_create(file_holding(file->at, file->count), "a.dll", &binary));
	binary->owns_fd = true;
	return binary;
}

static int set_up(void **state)
{
	HW_AUTO_FREE hw_buffer file = build_pe_program(false);
	*state = open_bytes(&file);
	return 0;
}

static int tear_down(void **state)
{
	hw_binary_destroy(*state);
	return 0;
}

static void headers_are_read(void **state)
{
	const struct hw_binary *binary = *state;
	assert_true(hw_binary_is_pe(binary) && binary->is_native && hw_pe_of(binary)->is_dll);
	assert_int_equal(binary->entry_addr, PE_BASE + PE_TEXT);
	assert_int_equal(hw_binary_section(binary, ".tables_of_all_kinds")->elf_addr,
			 PE_BASE + PE_TABLES);
	assert_true(binary->segments.at[0].is_code && binary->segments.at[1].is_writable);
	assert_non_null(hw_ranges_find(&binary->code, PE_BASE + PE_DATA - 1));
	assert_null(hw_ranges_find(&binary->code, PE_BASE + PE_DATA));
}

static void the_build_id_is_the_key_of_a_symbol_store(void **state)
{
	const struct hw_binary *binary = *state;
	assert_string_equal(binary->build_id, "030201000504070608090a0b0c0d0e0f1a");
	assert_string_equal(hw_pe_of(binary)->pdb_path, "C:\\build\\a.pdb");
}

static void chained_entries_belong_to_their_function(void **state)
{
	HW_AUTO_FREE hw_address_ranges extents = {0};
	assert_true(hw_binary_read_extents(*state, false, &extents));
	const struct hw_address_range *next =
		hw_ranges_find(&extents, PE_BASE + PE_RVA(PLAIN_NEXT));
	assert_int_equal(next->start, PE_BASE + PE_RVA(PLAIN));
	assert_int_equal(next->end, PE_BASE + PE_RVA(FRAMED));
	assert_int_equal(hw_extent_entry(hw_ranges_find(&extents, PE_BASE + PE_RVA(PLAIN_FAR))),
			 next->start);
	assert_null(hw_ranges_find(&extents, PE_BASE + PE_RVA(BARE)));
}

static void imports_are_found_by_their_slots(void **state)
{
	static const struct {
		uint32_t slot;
		const char *name;
	} cases[] = {{PE_SLEEP_SLOT, "Sleep"},
		     {PE_NUMBER_SLOT, "other.dll#23"},
		     {PE_LATER_SLOT, "Later"}};
	hw_cleanup(hw_imports_deinit) struct hw_imports imports = {0};
	hw_binary_read_imports(*state, &imports);
	assert_int_equal(imports.items.count, HW_COUNT(cases));
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		assert_string_equal(
			imports.items.at[hw_map_get(&imports.by_slot, PE_BASE + cases[i].slot)]
				.name,
			cases[i].name);
	assert_int_equal(hw_pe_thunk_slot(*state, PE_BASE + PE_RVA(THUNK)),
			 PE_BASE + PE_SLEEP_SLOT);
}

static void a_forwarded_export_has_no_address(void **state)
{
	hw_cleanup(hw_exports_deinit) struct hw_exports exports = {0};
	hw_binary_read_exports(*state, &exports);
	assert_int_equal(exports.items.at[hw_exports_find(&exports, "plain")].elf_addr,
			 PE_BASE + PE_RVA(PLAIN));
	const struct hw_exported_symbol *forwarded =
		&exports.items.at[hw_exports_find(&exports, "Forwarded")];
	assert_true(forwarded->is_resolver && !forwarded->elf_addr);
}

static void a_32_bit_image_is_not_native(void **state)
{
	HW_AUTO_FREE hw_buffer file = build_pe_program(false);
	pe_set(&file, PE_HEADER_AT + 4, 0x14c, 2);
	pe_set(&file, PE_OPTIONAL_AT, 0x10b, 2);
	pe_set(&file, PE_OPTIONAL_AT + 28, 0x400000, 4);
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = open_bytes(&file);
	assert_false(binary->is_native || binary->is_64_bit);
	assert_int_equal(binary->entry_addr, 0x400000 + PE_TEXT);
}

static void a_cut_header_is_an_error(void **state)
{
	HW_AUTO_FREE hw_buffer file = build_pe_program(false);
	for (size_t size = 2; size < PE_OPTIONAL_AT + 360; size += 7) {
		hw_cleanup(hw_closep) int fd = file_holding(file.at, size);
		struct hw_binary *binary;
		hw_cleanup(hw_error_destroyp) struct hw_error *err =
			hw_binary_create(fd, "a.dll", &binary);
		assert_string_equal(err ? err->message : "", "a.dll is cut short or damaged");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(headers_are_read),
		cmocka_unit_test(the_build_id_is_the_key_of_a_symbol_store),
		cmocka_unit_test(chained_entries_belong_to_their_function),
		cmocka_unit_test(imports_are_found_by_their_slots),
		cmocka_unit_test(a_forwarded_export_has_no_address),
		cmocka_unit_test(a_32_bit_image_is_not_native),
		cmocka_unit_test(a_cut_header_is_an_error),
	};
	return cmocka_run_group_tests(tests, set_up, tear_down);
}
