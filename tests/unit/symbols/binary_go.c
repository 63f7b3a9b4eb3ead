/** @file Go's table of functions. */
#include "go_table_builder.h"
#include "unit.h"

#include <elf.h>

static void functions_have_names_and_frames(void **state)
{
	for (int is_1_20 = 0; is_1_20 < 2; is_1_20++) {
		HW_AUTO_FREE hw_buffer bytes = {0};
		build_go_table(&bytes, is_1_20);
		struct hw_go_table table;
		struct hw_go_function function = {0};
		struct go_file file = {.table = {bytes.at, bytes.count, 0}};
		assert_true(hw_go_table_init(&table, find_section, &file));
		for (uint64_t offset = 0; offset < 32; offset++) {
			int32_t size = -1;
			assert_true(hw_go_table_find(&table, TEXT + offset, &function));
			assert_string_equal(function.name, "work");
			assert_false(function.is_outermost);
			assert_true(hw_go_frame_size(&table, &function, TEXT + offset, &size));
			assert_int_equal(size, offset >= 4 && offset < 30 ? 24 : 0);
		}
		assert_true(hw_go_table_find(&table, TEXT + 47, &function) &&
			    function.is_outermost);
		assert_string_equal(function.name, "goexit");
		assert_false(hw_go_table_find(&table, TEXT + 48, &function));
		assert_false(hw_go_table_find(&table, TEXT - 1, &function));
	}
}

static uint64_t text_of(const struct go_file *file)
{
	struct hw_go_table table;
	hw_go_table_init(&table, find_section, file);
	return table.text_addr;
}

static void since_1_26_the_module_says_where_the_code_is(void **state)
{
	enum { TABLE = 0x5000, MODULE = 0x8000, LOWEST_PC = 20, TEXT_START = 22 };
	HW_AUTO_FREE hw_buffer bytes = {0};
	build_go_table(&bytes, true);
	memset(bytes.at + 24, 0, sizeof(uint64_t));
	struct go_file file = {.table = {bytes.at, bytes.count, TABLE}};
	assert_int_equal(text_of(&file), 0);

	uint64_t module[32] = {[LOWEST_PC] = TEXT, [TEXT_START] = TEXT};
	file.module = (struct hw_go_section){module, sizeof(module), MODULE};
	assert_int_equal(text_of(&file), TEXT);
	module[TEXT_START] += 48; // As in another layout.
	assert_int_equal(text_of(&file), 0);

	memset(module, 0, sizeof(module)); // As lld leaves it.
	const Elf64_Rela relocations[] = {{MODULE, R_X86_64_RELATIVE, TABLE},
					  {MODULE + 8 * LOWEST_PC, R_X86_64_RELATIVE, TEXT},
					  {MODULE + 8 * TEXT_START, R_X86_64_RELATIVE, TEXT}};
	file.relocations = (struct hw_go_section){relocations, sizeof(relocations), 0};
	assert_int_equal(text_of(&file), TEXT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(functions_have_names_and_frames),
		cmocka_unit_test(since_1_26_the_module_says_where_the_code_is),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
