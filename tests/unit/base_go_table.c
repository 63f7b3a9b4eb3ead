/** @file Go's table of functions, built by hand in both layouts, whole and damaged. */
#include "base/buffer.h"
#include "base/go_table.h"
#include "unit.h"

#define ADD(buffer, type, ...) \
	hw_buffer_add(buffer, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

enum { TEXT = 0x1000, NAMES_AT = 72, VALUES_AT = NAMES_AT + 16, FUNCTIONS_AT = VALUES_AT + 8 };

static void add_function(hw_buffer *bytes, bool is_1_20, uint32_t name, uint8_t flags)
{
	ADD(bytes, uint32_t, 0, name, 0, 0, 1, 0, 0, 0, 0);
	if (is_1_20)
		ADD(bytes, uint32_t, UINT32_MAX);
	ADD(bytes, uint8_t, 0, flags, 0, 0);
}

/** `work` has 32 bytes of code, and a frame of 24 bytes from 4 to 30. `goexit` follows. */
static void build(hw_buffer *bytes, bool is_1_20)
{
	ADD(bytes, uint32_t, 0xfffffff0 + is_1_20, 0x08010000);
	ADD(bytes, uint64_t, 2, 0, TEXT, NAMES_AT, 0, 0, VALUES_AT, FUNCTIONS_AT);
	hw_buffer_add(bytes, "work\0goexit\0\0\0\0", 16);
	ADD(bytes, uint8_t, 0, 2, 4, 48, 26, 47, 2, 0);
	ADD(bytes, uint32_t, 0, 20, 32, is_1_20 ? 64 : 60, 48);
	add_function(bytes, is_1_20, 0, 0);
	add_function(bytes, is_1_20, 5, 1);
}

static void functions_have_names_and_frames(void **state)
{
	for (int is_1_20 = 0; is_1_20 < 2; is_1_20++) {
		HW_AUTO_FREE hw_buffer bytes = {0};
		build(&bytes, is_1_20);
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

static void damage_leads_nowhere_outside_the_table(void **state)
{
	uint64_t seed = 1;
	for (int round = 0; round < 20000; round++) {
		HW_AUTO_FREE hw_buffer whole = {0};
		build(&whole, round % 2);
		size_t size =
			round % 4 ? whole.count : 1 + random_below(&seed, (uint32_t)whole.count);
		HW_AUTO_FREE char *bytes = memcpy(hw_calloc(size, 1), whole.at, size);
		for (int i = 0; i < 3; i++)
			bytes[random_below(&seed, (uint32_t)size)] = (char)random_below(&seed, 256);
		struct hw_go_table table;
		struct hw_go_function function;
		int32_t frame_size;
		uint64_t elf_addr = TEXT + random_below(&seed, 64);
		hw_go_table_init(&table, bytes, size);
		if (!hw_go_table_find(&table, elf_addr, &function))
			continue;
		assert_true(function.start <= elf_addr && elf_addr < function.end);
		assert_true(function.name + strlen(function.name) < bytes + size);
		assert_true(!hw_go_frame_size(&table, &function, elf_addr, &frame_size) ||
			    frame_size >= 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(functions_have_names_and_frames),
		cmocka_unit_test(damage_leads_nowhere_outside_the_table),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
