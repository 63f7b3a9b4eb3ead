/** @file Call frame information that would stall libdw never reaches it. */
#include "unwind_elf.h"

#include "base/os/file.h"
#include "unwind/cfi/cfi_check.h"
#include "unwind/image/image_private.h"

#define MILLION "\xc0\x84\x3d"

static bool has_rule(struct hw_bytes cfi)
{
	HW_AUTO_FREE hw_buffer file =
		build_elf(&(struct test_function){BYTES("\xc3"), cfi, false}, 1);
	hw_cleanup(hw_closep) int fd = file_holding(file.at, file.count);
	struct hw_image *image;
	assert_ok(hw_image_create(fd, &image));
	struct hw_rule rule;
	image->tables->find_rule(image->tables, TEXT_ADDR, false, &rule);
	assert_int_equal(hw_image_has_damaged_table(image), rule.kind != HW_RULE_CALL);
	hw_image_destroy(image);
	return rule.kind == HW_RULE_CALL;
}

static void a_huge_register_is_refused(void **state)
{
	static const struct {
		const char *name;
		struct hw_bytes cfi;
		bool is_used;
	} cases[] = {
		{"the highest register", BYTES("\x05\xff\x01\x02"), true},
		{"a huge offset", BYTES("\x05\x03" MILLION "\x83" MILLION), true},
		{"only like one, in an expression", BYTES("\x10\x03\x05\x0c\x07" MILLION), true},
		{"offset_extended", BYTES("\x05" MILLION "\x02"), false},
		{"restore_extended", BYTES("\x06" MILLION), false},
		{"undefined", BYTES("\x07" MILLION), false},
		{"same_value", BYTES("\x08" MILLION), false},
		{"register", BYTES("\x09" MILLION "\x03"), false},
		{"expression", BYTES("\x10" MILLION "\x01\x30"), false},
		{"offset_extended_sf", BYTES("\x11" MILLION "\x02"), false},
		{"val_offset", BYTES("\x14" MILLION "\x02"), false},
		{"val_offset_sf", BYTES("\x15" MILLION "\x02"), false},
		{"val_expression", BYTES("\x16" MILLION "\x01\x30"), false},
		{"negative_offset_extended", BYTES("\x2f" MILLION "\x02"), false},
		{"after other instructions", BYTES("\x86\x02\x02\x00\x2e\x08\x07" MILLION), false},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		if (has_rule(cases[i].cfi) != cases[i].is_used)
			fail_msg("%s", cases[i].name);
}

static void states_are_not_remembered_without_end(void **state)
{
	char cfi[4000];
	memset(cfi, 0x0a, sizeof(cfi));
	assert_false(has_rule((struct hw_bytes){cfi, sizeof(cfi)}));
	for (size_t i = 1; i < sizeof(cfi); i += 2)
		cfi[i] = 0x0b; // Each is restored.
	assert_true(has_rule((struct hw_bytes){cfi, sizeof(cfi)}));
}

static void an_entry_that_only_the_index_leads_to_is_checked(void **state)
{
	static const struct test_function functions[] = {{.cfi = BYTES("\x07\x03")},
							 {.cfi = BYTES("\x07" MILLION)}};
	for (size_t i = 0; i < HW_COUNT(functions); i++) {
		HW_AUTO_FREE hw_buffer entries = {0}, index = {0};
		add_u32(&entries, 0); // The end, for those who go through the table.
		add_fde(&entries, TEXT_ADDR, &functions[i]);
		hw_buffer_add(&index, "\1\3\3\3", 4); // Addresses are 4 bytes and absolute.
		add_u32(&index, 0);
		add_u32(&index, 1);
		add_u32(&index, TEXT_ADDR);
		add_u32(&index, 8 + (size_t)entries.at[4]); // Past the CIE.
		struct hw_frame_table table = {(uint8_t *)entries.at, .size = entries.count},
				      header = {(uint8_t *)index.at, .size = index.count};
		assert_true(hw_cfi_is_safe(&table, &(struct hw_frame_table){0}, false));
		assert_int_equal(hw_cfi_is_safe(&table, &header, false), i == 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_huge_register_is_refused),
		cmocka_unit_test(states_are_not_remembered_without_end),
		cmocka_unit_test(an_entry_that_only_the_index_leads_to_is_checked),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
