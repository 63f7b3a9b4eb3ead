/** @file Names from a profiled program are made safe for a terminal, a spreadsheet and JSON. */
#include "report/csv.h"
#include "report/json.h"
#include "views.h"

static void what_a_terminal_would_act_on_is_spelled_out(void **state)
{
	static const struct {
		const char *text, *printable;
		bool has_utf8;
	} cases[] = {
		{"a\033[2J\n", "a\\x1b[2J\\x0a", true},
		{"\xc2\x9b", "\\u009b", true},
		{"\xe2\x80\xa8", "\\u2028", true},
		{"é", "é", true},
		{"é", "\\u00e9", false},
		{"\xc0\xaf", "\\xc0\\xaf", true},	   // Overlong.
		{"\xed\xa0\x80", "\\xed\\xa0\\x80", true}, // A surrogate.
		{"\xe2\x82", "\\xe2\\x82", true},	   // Cut short.
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_buffer text = {0};
		hw_add_printable(&(struct hw_terminal){.has_utf8 = cases[i].has_utf8}, &text,
				 cases[i].text);
		assert_string_equal(hw_buffer_text(&text), cases[i].printable);
	}
}

static void long_text_is_cut_between_characters(void **state)
{
	static const struct {
		void (*add)(hw_buffer *to, const char *printable, size_t width);
		const char *text, *shown;
	} cases[] = {
		{hw_add_shortened, "123456789", "123456789"},
		{hw_add_shortened, "1234567890", "12...7890"},
		{hw_add_shortened, "éééééééééé", "éé...éééé"},
		{hw_add_cut_off, "123456789", "123456789"},
		{hw_add_cut_off, "éééééééééé", "éééééé..."},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_buffer text = {0};
		cases[i].add(&text, cases[i].text, 9);
		assert_string_equal(hw_buffer_text(&text), cases[i].shown);
	}
}

static void wrapping_keeps_words_and_units_whole(void **state)
{
	static const char *const cases[][2] = {
		{"short", "> short\n"},
		{"one two three four five six", "> one two three four\n  five six\n"},
		{"it waited for all 12 ms here", "> it waited for all\n  12 ms here\n"},
		{"first 41%, the_other 6%", "> first 41%,\n  the_other 6%\n"},
		{"one 9 s, the_other 2.5 ms, x", "> one 9 s,\n  the_other 2.5 ms, x\n"},
		{"a_name_that_is_wider_than_a_line b", "> a_name_that_is_wider_than_a_line\n  b\n"},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *text = NULL;
		size_t size;
		struct hw_terminal terminal = {.file = open_memstream(&text, &size), .width = 22};
		hw_print_wrapped(&terminal, HW_BOLD, "> ", "%s", cases[i][0]);
		fclose(terminal.file);
		assert_string_equal(text, cases[i][1]);
	}
}

/** A table of one row, with `name`, a time and a cell that has no value. The caller frees it. */
static char *written(void (*write)(const struct hw_report *, FILE *), const char *name)
{
	ASK(answer, &hw_functions_view, 0);
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	hw_table_add_column(&table, HW_COLUMN_NAME);
	hw_table_add_column(&table, HW_COLUMN_WALL);
	hw_table_add_column(&table, HW_COLUMN_VIA);
	hw_table_add_row(&table, HW_NONE);
	hw_table_set_text(&table, HW_COLUMN_NAME, name);
	hw_table_set_time(&table, HW_COLUMN_WALL, 10.25e9);
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);
	write(&(struct hw_report){.view = &hw_functions_view,
				  .query = &answer.query,
				  .table = &table,
				  .limit = SIZE_MAX},
	      file);
	fclose(file);
	return text;
}

static void csv_quotes_cells_and_defuses_formulas(void **state)
{
	static const char *const cases[][2] = {
		{"f", "f"},
		{"f<a, b>", "\"f<a, b>\""},
		{"\"q\"", "\"\"\"q\"\"\""},
		{"=1+1", "'=1+1"},
		{"+1", "'+1"},
		{"-1", "'-1"},
		{"@f", "'@f"},
		{"\t=1", "\"'\t=1\""},
		{"a\nb", "a\\x0ab"},
	};
	weigh();
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *text = written(hw_write_csv, cases[i][0]);
		HW_AUTO_FREE char *expected = hw_format("name,wall,via\n%s,10.25,\n", cases[i][1]);
		assert_string_equal(text, expected);
	}
}

static void json_is_valid_whatever_the_bytes(void **state)
{
	static const char *const cases[][2] = {
		{"a\"b\\", "a\\\"b\\\\"},
		{"\n\x7f", "\\n\\u007f"},
		{"é😀", "é😀"},
		{"\xff\xe2\x82", "\\u00ff\\u00e2\\u0082"},
		{"\xed\xa0\x80", "\\u00ed\\u00a0\\u0080"},
	};
	weigh();
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *text = written(hw_write_json, cases[i][0]);
		HW_AUTO_FREE char *row = hw_format(
			"{\"name\": \"%s\", \"wall\": 10.25, \"via\": null}]}\n", cases[i][1]);
		if (!hw_ends_with(text, row))
			fail_msg("%s", text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(what_a_terminal_would_act_on_is_spelled_out),
		timeline_test(long_text_is_cut_between_characters),
		timeline_test(wrapping_keeps_words_and_units_whole),
		timeline_test(csv_quotes_cells_and_defuses_formulas),
		timeline_test(json_is_valid_whatever_the_bytes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
