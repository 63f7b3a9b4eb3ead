/* Opening files, and placing them in an address space. */
#include "unwind_elf.h"

#include "base/os/file.h"
#include "unwind/space.h"

static void bias_follows_the_segment_that_is_mapped(void **state)
{
	enum { BIAS = 0x5550000, NO_CODE = 1 };
	static const struct {
		const char *name;
		struct {
			uint64_t file_offset, elf_addr, size, flags;
		} segments[2];
		uint64_t start, size, file_offset, bias;
	} cases[] = {
		// clang-format off
		{"GNU ld", {{0, 0, 0x600, PF_R}, {0x1000, 0x1000, 0x200, PF_X}},
		 BIAS + 0x1000, 0x1000, 0x1000, BIAS},
		{"gold, not PIE", {{0, 0x400000, 0x900, PF_X}, {0xe00, 0x401e00, 0x200, PF_W}},
		 0x400000, 0x1000, 0, 0},
		{"lld and mold share a page", {{0, 0, 0x700, PF_R}, {0x700, 0x1700, 0x100, PF_X}},
		 BIAS + 0x1000, 0x1000, 0, BIAS},
		{"the end of a segment", {{0, 0, 0x700, PF_R}, {0x700, 0x1700, 0x4000, PF_X}},
		 BIAS + 0x4000, 0x2000, 0x3000, BIAS},
		{"the first of two", {{0, 0, 0x1100, PF_X}, {0x1100, 0x9100, 0x5000, PF_X}},
		 BIAS, 0x2000, 0, BIAS},
		{"the second of two", {{0, 0, 0x1f00, PF_X}, {0x1f00, 0x9f00, 0x80, PF_X}},
		 BIAS + 0x9000, 0x1000, 0x1000, BIAS},
		{"data", {{0, 0, 0x600, PF_X}, {0x1000, 0x1000, 0x200, PF_W}},
		 BIAS + 0x1000, 0x1000, 0x1000, NO_CODE},
		// clang-format on
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct {
			Elf64_Ehdr header;
			Elf64_Phdr segments[2];
		} file = {.header = elf_header(2)};
		for (size_t n = 0; n < 2; n++)
			file.segments[n] = (Elf64_Phdr){
				.p_type = PT_LOAD,
				.p_flags = (uint32_t)cases[i].segments[n].flags,
				.p_offset = cases[i].segments[n].file_offset,
				.p_vaddr = cases[i].segments[n].elf_addr,
				.p_filesz = cases[i].segments[n].size,
			};
		hw_cleanup(hw_closep) int fd = file_holding(&file, sizeof(file));
		struct hw_image *image;
		assert_ok(hw_image_create(fd, &image));
		uint64_t bias;
		if (!hw_image_bias(image, cases[i].start, cases[i].size, cases[i].file_offset,
				   &bias))
			bias = NO_CODE;
		if (bias != cases[i].bias)
			fail_msg("%s", cases[i].name);
		hw_image_destroy(image);
	}
}

static void the_build_id_is_hex_or_empty(void **state)
{
	struct {
		Elf64_Ehdr header;
		Elf64_Phdr segment;
		Elf64_Nhdr note;
		uint8_t name_and_id[8];
	} file = {.header = elf_header(1),
		  .note = {4, 4, NT_GNU_BUILD_ID},
		  .name_and_id = {'G', 'N', 'U', 0, 0x01, 0xab, 0x00, 0xff}};
	for (int has_note = 0; has_note < 2; has_note++) {
		file.segment =
			(Elf64_Phdr){.p_type = has_note ? PT_NOTE : PT_NULL,
				     .p_offset = offsetof(__typeof__(file), note),
				     .p_filesz = sizeof(file.note) + sizeof(file.name_and_id)};
		hw_cleanup(hw_closep) int fd = file_holding(&file, sizeof(file));
		struct hw_image *image;
		assert_ok(hw_image_create(fd, &image));
		assert_string_equal(hw_image_build_id(image), has_note ? "01ab00ff" : "");
		hw_image_destroy(image);
	}
}

static void assert_refused(const void *bytes, size_t size, const char *message)
{
	hw_cleanup(hw_closep) int fd = file_holding(bytes, size);
	struct hw_image *image;
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_image_create(fd, &image);
	assert_string_equal(err ? err->message : "accepted", message);
}

static void other_files_are_refused(void **state)
{
	Elf64_Ehdr header = elf_header(0);
	header.e_machine = EM_AARCH64;
	assert_refused("", 0, "not a readable program or library");
	assert_refused("#!/bin/sh\n", 10, "not a readable program or library");
	assert_refused(&header, 20, "not a readable program or library");
	assert_refused(&header, sizeof(header), "built for another kind of CPU");
}

static void a_space_agrees_with_a_table_of_addresses(void **state)
{
	enum { SIZE = 64 };
	uint32_t owners[SIZE] = {0};
	struct hw_space space = {0};
	uint64_t seed = 3;
	for (uint32_t module = 1; module < 2000; module++) {
		uint64_t start = random_below(&seed, SIZE);
		uint64_t end = start + random_below(&seed, module % 8 ? 4 : SIZE);
		end = HW_MIN(end, SIZE);
		hw_space_map(&space, &(struct hw_mapping){start, end, module, NULL, module});
		for (uint64_t at = start; at < end; at++)
			owners[at] = module;

		struct hw_space copy = {0};
		hw_space_copy(&copy, &space);
		for (uint64_t at = 0; at < SIZE; at++) {
			const struct hw_mapping *found = hw_space_find(&copy, at);
			assert_int_equal(found ? found->module : 0, owners[at]);
			assert_int_equal(found ? found->bias : 0, owners[at]);
		}
		assert_null(hw_space_find(&copy, SIZE));
		hw_space_deinit(&copy);
	}
	hw_space_deinit(&space);
	assert_null(hw_space_find(&space, 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bias_follows_the_segment_that_is_mapped),
		cmocka_unit_test(the_build_id_is_hex_or_empty),
		cmocka_unit_test(other_files_are_refused),
		cmocka_unit_test(a_space_agrees_with_a_table_of_addresses),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
