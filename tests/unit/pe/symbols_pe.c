/* Names from a PE file that has no debug information, and Windows' paths. */
#include "pe_program.h"

#include "symbols/code.h"
#include "symbols/common/path.h"

#define AT(function, offset) (PE_BASE + PE_RVA(function) + (offset))

struct opened {
	int fd;
	struct hw_symbols *symbols;
};

static struct opened open_program(bool has_symbols)
{
	HW_AUTO_FREE hw_buffer file = build_pe_program(has_symbols);
	struct opened opened = {.fd = file_holding(file.at, file.count)};
	assert_ok(hw_symbols_create(&(struct hw_symbols_source){opened.fd, .path = "/gone/a.dll"},
				    &opened.symbols));
	return opened;
}

static void close_program(struct opened *opened)
{
	hw_symbols_destroy(opened->symbols);
	close(opened->fd);
}

static const char *name_at(const struct opened *opened, uint64_t elf_addr)
{
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	hw_symbols_resolve(opened->symbols, elf_addr, &frames);
	return hw_vec_last(&frames)->function->name;
}

static void an_export_names_only_its_own_function(void **state)
{
	hw_cleanup(close_program) struct opened dll = open_program(false);
	assert_string_equal(name_at(&dll, AT(PLAIN, 5)), "plain");
	assert_string_equal(name_at(&dll, AT(PLAIN_NEXT, 5)), "plain");
	assert_string_equal(name_at(&dll, AT(FRAMED, 5)), "a.dll+0x1800004c0");
	assert_string_equal(name_at(&dll, AT(PLAIN_FAR, 1)), "plain");
	assert_string_equal(name_at(&dll, AT(SYSTEM_CALL, 7)), "NtWait");
	assert_string_equal(name_at(&dll, AT(SYSTEM_CALL, 8)), "[a.dll]");
	assert_string_equal(name_at(&dll, AT(FOLDED, 0)), "one or other");
}

static void a_distant_part_is_code_of_its_function(void **state)
{
	hw_cleanup(close_program) struct opened dll = open_program(false);
	hw_cleanup(hw_function_code_deinit) struct hw_function_code code = {0};
	assert_true(hw_symbols_code(dll.symbols, AT(PLAIN_FAR, 1), &code));
	assert_int_equal(code.entry_addr, AT(PLAIN, 0));
	assert_int_equal(code.ranges.count, 2);
	assert_int_equal(code.ranges.at[1].elf_addr, AT(PLAIN_FAR, 0));
}

static void imports_are_named_with_and_without_a_thunk(void **state)
{
	hw_cleanup(close_program) struct opened dll = open_program(true);
	assert_string_equal(name_at(&dll, AT(THUNK, 0)), "Sleep@plt");
	assert_string_equal(name_at(&dll, AT(CALLS_IMPORTS, 11)), "a.dll+0x180000800");
	assert_string_equal(hw_symbols_imported_callee(dll.symbols, AT(CALLS_IMPORTS, 5)), "Sleep");
	assert_string_equal(hw_symbols_imported_callee(dll.symbols, AT(CALLS_IMPORTS, 11)),
			    "Later");
	assert_null(hw_symbols_imported_callee(dll.symbols, AT(PLAIN, 7)));
}

static void coff_symbols_name_functions_and_variables(void **state)
{
	hw_cleanup(close_program) struct opened dll = open_program(true);
	assert_string_equal(name_at(&dll, AT(FRAMED, 5)), "ns::framed");
	assert_string_equal(name_at(&dll, AT(BARE, 1)), "bare");
	assert_string_equal(name_at(&dll, AT(LARGE, 1)), "a.dll+0x180000540");
	struct hw_variable_query queries[] = {{.elf_addr = PE_BASE + PE_DATA + 0x38},
					      {.elf_addr = PE_BASE + PE_DATA + 0x40},
					      {.elf_addr = PE_BASE + PE_DATA + 0x50}};
	hw_symbols_name_variables(dll.symbols, queries, HW_COUNT(queries));
	assert_string_equal(queries[0].name, "cache+0x38");
	assert_string_equal(queries[1].name, "exactly8");
	assert_null(queries[2].name);
}

static void paths_of_windows_get_forward_slashes(void **state)
{
	static const char *const cases[][3] = {
		{"C:\\src\\app", "..\\lib\\a.c", "C:/src/lib/a.c"},
		{"/build", "d:\\include/./a.h", "D:/include/a.h"},
		{"C:/", "../a.c", "C:/a.c"},
		{"\\\\server\\share", "a.c", "//server/share/a.c"},
		{"/build", "odd\\name.c", "/build/odd\\name.c"},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *path = hw_path_resolve(cases[i][0], cases[i][1]);
		assert_string_equal(path, cases[i][2]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_export_names_only_its_own_function),
		cmocka_unit_test(a_distant_part_is_code_of_its_function),
		cmocka_unit_test(imports_are_named_with_and_without_a_thunk),
		cmocka_unit_test(coff_symbols_name_functions_and_variables),
		cmocka_unit_test(paths_of_windows_get_forward_slashes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
