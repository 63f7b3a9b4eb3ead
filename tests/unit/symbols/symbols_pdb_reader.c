#include "pdb_program.h"

#include "symbols/code.h"
#include "symbols/pdb/search.h"
#include "symbols/pdb/statics.h"

struct fixture {
	struct hw_functions functions;
	struct hw_warnings warnings;
	struct hw_pdb *pdb;
};

static struct hw_error *open_program(bool is_fastlink, const char *guid, uint32_t age,
				     struct hw_pdb_file **ret)
{
	HW_AUTO_FREE hw_buffer bytes = build_pdb_program(is_fastlink);
	struct hw_pdb_binary binary = {
		.guid = (const uint8_t *)guid, .age = age, .image_base = PDB_BASE};
	return hw_pdb_file_create(file_holding(bytes.at, bytes.count), "a.pdb", &binary, ret);
}

static int set_up(void **state)
{
	struct fixture *f = *state = hw_new(struct fixture);
	struct hw_pdb_file *file = NULL;
	assert_ok(open_program(false, PDB_GUID, PDB_AGE, &file));
	f->pdb = hw_pdb_create(file, &f->functions, &f->warnings);
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;
	size_t warnings = f->warnings.texts.count;
	hw_pdb_reader.destroy(f->pdb);
	hw_functions_deinit(&f->functions);
	hw_warnings_deinit(&f->warnings);
	free(f);
	return warnings != 0;
}

static void addresses_have_their_frames(void **state)
{
	static const struct {
		uint32_t offset;
		const char *frames;
	} cases[] = {
		{PDB_WORK - 1, "? :0;"},
		{PDB_WORK, "work D:/src/a.c:10;"},
		{PDB_WORK + 0xf, "work D:/src/a.c:12;"},
		{PDB_WORK + 0x10, "ns::step D:/src/b.h:102;work D:/src/a.c:12;"},
		{PDB_WORK + 0x1b, "ns::step D:/src/b.h:103;work D:/src/a.c:12;"},
		{PDB_WORK + 0x1c, "work D:/src/a.c:12;"},
		{PDB_WORK + 0x44, "work D:/src/a.c:12;"},
		{PDB_WORK + 0x49, "ns::step D:/src/b.h:100;work D:/src/a.c:12;"},
		{PDB_WORK + 0x50, "work D:/src/b.h:7;"},
		{PDB_WORK + 0x60, "work :0;"},
		{PDB_WORK + 0x218, "ns::step D:/src/b.h:101;work D:/src/a.c:13;"},
		{PDB_WORK + 0x21e, "work D:/src/a.c:13;"},
		{PDB_COLD + 0x1f, "work D:/src/a.c:14;"},
		{PDB_COLD + 0x20, "? :0;"},
		{PDB_ASSEMBLY, "? D:/src/a.c:90;"},
	};
	struct fixture *f = *state;
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_symbol_frames frames = {0};
		HW_AUTO_FREE hw_buffer text = {0};
		hw_pdb_reader.resolve(f->pdb, PDB_CODE + cases[i].offset, &frames);
		hw_vec_each(frame, &frames)
			hw_buffer_printf(&text, "%s %s:%u;",
					 frame->function ? frame->function->name : "?", frame->file,
					 frame->line);
		assert_string_equal(hw_buffer_text(&text), cases[i].frames);
	}
	assert_int_equal(f->functions.items.count, 2);
}

static void a_function_is_explained_with_its_separated_part(void **state)
{
	static const uint32_t boundaries[] = {0,    8,	  0x10,	 0x18,	0x1c,
					      0x40, 0x44, 0x46,	 0x4a,	0x50,
					      0x60, 0x70, 0x218, 0x21e, PDB_COLD - PDB_WORK};
	struct fixture *f = *state;
	HW_AUTO_FREE hw_address_ranges parts = {0};
	hw_pdb_reader.parts(f->pdb, PDB_CODE + PDB_COLD, &parts);
	assert_int_equal(parts.count, 2);
	assert_int_equal(parts.at[0].start, PDB_CODE + PDB_WORK);

	struct hw_function_code code = {.entry_addr = parts.at[0].start};
	hw_vec_each(part, &parts)
		hw_vec_push(&code.ranges,
			    (struct hw_code_range){part->start, NULL, part->end - part->start});
	hw_pdb_reader.explain(f->pdb, &code);
	assert_int_equal(code.boundaries.count, HW_COUNT(boundaries));
	for (size_t i = 0; i < code.boundaries.count; i++)
		assert_int_equal(code.boundaries.at[i], code.entry_addr + boundaries[i]);
	assert_int_equal(code.folded.count, 1);
	assert_int_equal(code.folded.at[0].line, 11);
	assert_int_equal(code.folded.at[0].into_line, 12);
	struct hw_bytes checksum = hw_pdb_reader.checksum(f->pdb, code.folded.at[0].file);
	assert_int_equal(checksum.size, HW_SHA256_SIZE);
	assert_memory_equal(checksum.at, PDB_SHA256, HW_SHA256_SIZE);
	hw_function_code_deinit(&code);

	HW_AUTO_FREE hw_source_lines lines = {0};
	HW_AUTO_FREE hw_buffer text = {0};
	hw_pdb_reader.lines_with_code(f->pdb, &lines);
	hw_vec_each(line, &lines)
		hw_buffer_printf(&text, "%u ", line->line);
	assert_string_equal(hw_buffer_text(&text), "10 12 7 13 102 103 101 100 14 90 ");
}

static void statics_are_named_after_their_functions(void **state)
{
	struct hw_variable_query queries[] = {
		{.elf_addr = PDB_DATA}, {.elf_addr = PDB_DATA + 8}, {.elf_addr = PDB_DATA + 16}};
	hw_pdb_name_variables(((struct fixture *)*state)->pdb, queries, HW_COUNT(queries));
	assert_string_equal(queries[0].name, "work::own");
	assert_string_equal(queries[1].name, "ns::step::lock");
	assert_null(queries[2].name);
}

static void other_builds_and_fastlink_are_refused(void **state)
{
	static const struct {
		const char *guid, *reason;
		uint32_t age;
		bool is_fastlink;
	} cases[] = {
		{"0123456789abcdeX", "another build", PDB_AGE, false},
		{PDB_GUID, "another build", PDB_AGE + 1, false},
		{PDB_GUID, "link with /DEBUG:FULL", PDB_AGE, true},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct hw_pdb_file *file = NULL;
		hw_cleanup(hw_error_destroyp) struct hw_error *err =
			open_program(cases[i].is_fastlink, cases[i].guid, cases[i].age, &file);
		assert_true(err && strstr(err->message, cases[i].reason));
	}
}

/** Only lists the paths, so nothing is opened. */
static void no_remote_path_is_tried(void **state)
{
	static const struct {
		const char *recorded, *symbol_path, *paths;
	} cases[] = {
		{"/out/a.pdb", NULL, "/out/a.pdb /bin/a.pdb "},
		{"..\\a.pdb", NULL, "/bin/a.pdb "},
		{"", NULL, ""},
		{"\\\\server\\share\\a.pdb", NULL, "/bin/a.pdb "},
		{"/\\server/share/a.pdb", NULL, "/bin/a.pdb "},
		{"\\??\\UNC\\server\\share\\a.pdb", NULL, "/bin/a.pdb "},
		{"a.pdb", "\\\\server\\share;srv*/cache*https://server.invalid/symbols",
		 "/bin/a.pdb /cache/a.pdb /cache/a.pdb/333231303534373638396162636465661A/a.pdb "},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct hw_pdb_binary binary = {(const uint8_t *)PDB_GUID, 0x1a, PDB_BASE,
					       "/bin/a.exe", cases[i].recorded};
		hw_cleanup(hw_interner_deinit) struct hw_interner paths = {0};
		hw_pdb_list_paths(&binary, &(hw_texts){0}, cases[i].symbol_path, &paths);
		HW_AUTO_FREE hw_buffer text = {0};
		hw_vec_each(path, &paths.items)
			hw_buffer_printf(&text, "%s ", path->at);
		assert_string_equal(hw_buffer_text(&text), cases[i].paths);
	}
}

static void sha256_is_checked(void **state)
{
	static const struct {
		size_t size; ///< Of a text of `a`s. The digests are those of sha256sum.
		const char *digest;
	} cases[] = {
		{0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
		{55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"},
		{56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"},
		{64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"},
		{199, "60048478ae47edd7ef18f1235afd254a72ffaf32c4bc5726e8d250c3be51e3cb"},
	};
	char text[200];
	memset(text, 'a', sizeof(text));
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		char digest[HW_SHA256_SIZE];
		for (size_t n = 0; n < sizeof(digest); n++)
			digest[n] = (char)strtoul(
				(char[]){cases[i].digest[2 * n], cases[i].digest[2 * n + 1], 0},
				NULL, 16);
		struct hw_bytes checksum = {digest, sizeof(digest)};
		assert_true(hw_has_checksum((struct hw_bytes){text, cases[i].size}, checksum));
		assert_false(hw_has_checksum((struct hw_bytes){text, cases[i].size + 1}, checksum));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(addresses_have_their_frames, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_function_is_explained_with_its_separated_part,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(statics_are_named_after_their_functions, set_up,
						tear_down),
		cmocka_unit_test(other_builds_and_fastlink_are_refused),
		cmocka_unit_test(no_remote_path_is_tried),
		cmocka_unit_test(sha256_is_checked),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
