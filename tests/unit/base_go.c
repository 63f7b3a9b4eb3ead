/** @file Go's table of functions. */
#include "go_table_builder.h"
#include "unit.h"

static void functions_have_names_and_frames(void **state)
{
	for (int is_1_20 = 0; is_1_20 < 2; is_1_20++) {
		HW_AUTO_FREE hw_buffer bytes = {0};
		build_go_table(&bytes, is_1_20);
		struct hw_go_table table;
		struct hw_go_function function = {0};
		assert_true(hw_go_table_init(&table, bytes.at, bytes.count));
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(functions_have_names_and_frames),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
