#include "analysis/source/source_text.h"
#include "base/buffer.h"
#include "base/text/utf8.h"
#include "unit.h"

#include <string.h>

#define BYTES(literal)                       \
	{                                    \
		literal, sizeof(literal) - 1 \
	}

static void lines_are_split_and_decoded(void **state)
{
	static const struct {
		const char *name;
		struct hw_bytes bytes;
		const char *lines; ///< Each followed by a bar.
	} cases[] = {
		{"empty", BYTES(""), ""},
		{"LF", BYTES("a\n\nb\n"), "a||b|"},
		{"no last line end", BYTES("a\nb"), "a|b|"},
		{"CR LF", BYTES("a\r\n\r\nb\r\n"), "a||b|"},
		{"CR", BYTES("a\r\rb\r"), "a||b|"},
		{"mixed ends", BYTES("a\n\rb\r\nc"), "a||b|c|"},
		{"BOM", BYTES("\xef\xbb\xbfx\n"), "x|"},
		{"only a BOM", BYTES("\xef\xbb\xbf"), ""},
		{"UTF-8", BYTES("é€\n"), "é€|"},
		{"Latin-1", BYTES("\xe9t\xe9\n"), "été|"},
		{"Latin-1 on one line", BYTES("é\n\xe9\n€"), "é|é|€|"},
		{"cut character", BYTES("x\xc3"), "xÃ|"},
		{"NUL", BYTES("a\0b\nc"), "a b|c|"},
		{"tab and form feed", BYTES("\ta\fb\n"), "\ta\fb|"},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
		HW_AUTO_FREE hw_text_lines lines = {0};
		HW_AUTO_FREE hw_buffer joined = {0};
		hw_split_source(cases[i].bytes, HW_LIKE_C, &arena, &lines);
		hw_vec_each(line, &lines)
			hw_buffer_printf(&joined, "%s|", line->text);
		if (strcmp(hw_buffer_text(&joined), cases[i].lines) != 0)
			fail_msg("%s: %s", cases[i].name, hw_buffer_text(&joined));
	}
}

static void lines_are_classified(void **state)
{
	static const char letters[] = {[HW_LINE_BLANK] = '_',
				       [HW_LINE_COMMENT] = 'c',
				       [HW_LINE_DIRECTIVE] = '#',
				       [HW_LINE_STRUCTURE] = '}',
				       [HW_LINE_STATEMENT] = 's'};
	static const struct {
		const char *file, *text, *contents;
	} cases[] = {
		{"a.c", " \t\n// a\n/* a */\nf(); // a", "_ccs"},
		{"a.c", "/* a\nf();\n*/ g();\n/* a */ h();", "ccss"},
		{"a.c", "f(\"/*\");\ng('\"'); /*\nh();", "ssc"},
		{"a.c", "f(\"\\\"/*\");\ng();", "ss"},
		{"a.c", "#define A \\\n\tf();\ng();\n  # if A", "##s#"},
		{"a.c", "{\n} else {\n});\ndo {\ndone();\n} while (a);", "}}}}ss"},
		{"a.cpp", "n = 1'000; /* it's\nf();", "sc"},
		{"a.rs", "fn f<'a>(x: &'a u8) { /*\nf();*/\nloop {", "sc}"},
		{"a.F90", "! a\nc = a // b\nend do\nprint *, '!' ! a", "cs}s"},
		{"a.f", "C a\n* a\n      call f", "ccs"},
		{"dir.f/a", "call();\n!a;", "ss"},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
		HW_AUTO_FREE hw_text_lines lines = {0};
		HW_AUTO_FREE hw_buffer contents = {0};
		hw_split_source((struct hw_bytes){cases[i].text, strlen(cases[i].text)},
				hw_language_of(cases[i].file), &arena, &lines);
		hw_vec_each(line, &lines)
			hw_vec_push(&contents, letters[line->content]);
		if (strcmp(hw_buffer_text(&contents), cases[i].contents) != 0)
			fail_msg("%s: %s", cases[i].text, hw_buffer_text(&contents));
	}
}

static void only_code_gives_a_line_its_shape(void **state)
{
	static const struct hw_text_line cases[] = {
		{"if (a) {", .depth_change = 1, .opens_block = true},
		{"} }", .depth_change = -2},
		{"int a[] = {1};", .opens_block = true, .assigns = true},
		{"f(\"{=\", '}'); // { = ,", .depth_change = 0},
		{"f(a, /* b */", .is_unfinished = true},
		{"a = b +", .assigns = true, .is_unfinished = true},
	};
	for (const struct hw_text_line *want = cases; want < cases + HW_COUNT(cases); want++) {
		hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
		HW_AUTO_FREE hw_text_lines lines = {0};
		hw_split_source((struct hw_bytes){want->text, strlen(want->text)}, HW_LIKE_C,
				&arena, &lines);
		assert_int_equal(lines.count, 1);
		const struct hw_text_line *got = lines.at;
		if (got->depth_change != want->depth_change ||
		    got->opens_block != want->opens_block || got->assigns != want->assigns ||
		    got->is_unfinished != want->is_unfinished)
			fail_msg("%s", want->text);
	}
}

static void any_bytes_become_as_many_lines_of_utf8(void **state)
{
	static const char alphabet[] = "\n\"'\\/*#{a \0\xc3\xa9\xef\xbb\xbf";
	for (uint64_t round = 0, seed = 1; round < 2000; round++) {
		size_t size = random_below(&seed, 24), ends = 0;
		HW_AUTO_FREE char *bytes = hw_new_array(char, size + 2);
		for (size_t i = 0; i < size; i++) {
			bytes[i] = alphabet[random_below(&seed, sizeof(alphabet) - 1)];
			ends += bytes[i] == '\n';
		}
		bytes[size] = '\n';
		hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
		HW_AUTO_FREE hw_text_lines lines = {0};
		hw_split_source((struct hw_bytes){bytes, size + 1}, HW_LIKE_C, &arena, &lines);
		assert_int_equal(lines.count, ends + 1);
		hw_vec_each(line, &lines) {
			uint32_t code;
			for (const char *at = line->text; *at; at += hw_utf8_decode(at, &code))
				assert_int_not_equal(hw_utf8_decode(at, &code), 0);
		}
	}
}

static void declarations_are_recognized(void **state)
{
	static const struct {
		const char *text;
		bool only_declares;
	} cases[] = {
		{"\tint i;", true},
		{"struct node *a, b[4]; // = 1", true},
		{"std::vector<int> seen;", true},
		{"int i = 0;", false},
		{"Timer timer(now);", false},
		{"return total;", false},
		{"goto done;", false},
		{"done: break;", false},
		{"break;", false},
		{"out << total;", false},
		{"in >> total;", false},
		{"total++;", false},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
		HW_AUTO_FREE hw_text_lines lines = {0};
		hw_split_source((struct hw_bytes){cases[i].text, strlen(cases[i].text)}, HW_LIKE_C,
				&arena, &lines);
		if (lines.at[0].only_declares != cases[i].only_declares)
			fail_msg("%s", cases[i].text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_split_and_decoded),
		cmocka_unit_test(lines_are_classified),
		cmocka_unit_test(declarations_are_recognized),
		cmocka_unit_test(only_code_gives_a_line_its_shape),
		cmocka_unit_test(any_bytes_become_as_many_lines_of_utf8),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
