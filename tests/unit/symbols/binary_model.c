/** @file The model of this very program and of its C library, against what the loader made. */
#include "memory_file.h"

#include "base/text/strings.h"
#include "binary/elf/elf_file.h"

#include <assert.h>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

/** The binary that holds `code`, and how far from its ELF addresses it is loaded. */
static struct hw_binary *open_loaded(const void *code, uint64_t *bias)
{
	struct link_map *map = NULL;
	assert_true(dladdr1(code, &(Dl_info){0}, (void **)&map, RTLD_DL_LINKMAP));
	*bias = map->l_addr;
	struct hw_binary *binary = NULL;
	assert_ok(hw_binary_open(*map->l_name ? map->l_name : "/proc/self/exe", &binary));
	return binary;
}

static void a_function_has_its_extent_section_and_bytes(void **state)
{
	uint64_t bias;
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = open_loaded(open_loaded, &bias);
	uint64_t start = (uintptr_t)open_loaded - bias;
	assert_true(binary->is_native);
	assert_string_equal(binary->sections.at[hw_ranges_find(&binary->code, start)->id].name,
			    ".text");
	HW_AUTO_FREE hw_address_ranges extents = {0};
	assert_true(hw_binary_read_extents(binary, false, &extents));
	const struct hw_address_range *extent = hw_ranges_find(&extents, start + 1);
	assert_int_equal(extent->start, start);
	assert_memory_equal(hw_binary_loaded_bytes(binary, start, extent->end - start),
			    (const void *)open_loaded, extent->end - start);
}

static void extents_are_found_without_their_section(void **state)
{
	uint64_t bias;
	hw_cleanup(hw_binary_destroyp) struct hw_binary *whole = open_loaded(open_loaded, &bias);
	HW_AUTO_FREE hw_buffer file = contents_of(whole->fd);
	assert(file.at);
	for (char *at = file.at; (at = memmem(at, file.count - (size_t)(at - file.at), ".eh_frame",
					      sizeof(".eh_frame")));)
		*at = '_';
	hw_cleanup(hw_closep) int fd = file_holding(file.at, file.count);
	hw_cleanup(hw_binary_destroyp) struct hw_binary *renamed = NULL;
	assert_ok(hw_binary_create(fd, "renamed", &renamed));
	assert_null(hw_binary_section(renamed, ".eh_frame"));
	HW_AUTO_FREE hw_address_ranges wanted = {0};
	HW_AUTO_FREE hw_address_ranges found = {0};
	assert_true(hw_binary_read_extents(whole, false, &wanted));
	assert_true(hw_binary_read_extents(renamed, false, &found));
	assert_int_equal(found.count, wanted.count);
}

static void an_import_names_the_slot_that_leads_to_the_export(void **state)
{
	assert_true(getppid() >= 0); // So that its slot is bound.
	uint64_t bias, libc_bias;
	const void *wanted = dlsym(RTLD_DEFAULT, "getppid");
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = open_loaded(open_loaded, &bias);
	hw_cleanup(hw_imports_deinit) struct hw_imports imports = {0};
	hw_binary_read_imports(binary, &imports);
	const struct hw_binary_section *slots = hw_binary_section(binary, ".got.plt");
	slots = slots ? slots : hw_binary_section(binary, ".got");
	const void *found = NULL;
	for (uint64_t at = slots->elf_addr; at < slots->elf_addr + slots->size; at += 8) {
		uint32_t id = hw_map_get(&imports.by_slot, at);
		if (id != HW_NONE && hw_equal(imports.items.at[id].name, "getppid"))
			found = *(const void *const *)(at + bias);
	}
	assert_ptr_equal(found, wanted);

	hw_cleanup(hw_binary_destroyp) struct hw_binary *libc = open_loaded(wanted, &libc_bias);
	hw_cleanup(hw_exports_deinit) struct hw_exports exports = {0};
	hw_binary_read_exports(libc, &exports);
	uint32_t id = hw_exports_find(&exports, "getppid");
	assert_int_not_equal(id, HW_NONE);
	assert_int_equal(exports.items.at[id].elf_addr + libc_bias, (uintptr_t)wanted);
	assert_int_equal(hw_exports_find(&exports, "open_loaded"), HW_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_function_has_its_extent_section_and_bytes),
		cmocka_unit_test(extents_are_found_without_their_section),
		cmocka_unit_test(an_import_names_the_slot_that_leads_to_the_export),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
