/** @file The parsers of perf maps and jitdump files. Each test compares a transcript of loads. */
#include "jitdump.h"
#include "record/jit/jit_formats.h"
#include "record/jit/jit_map.h"

#include <inttypes.h>

static void transcribe(hw_buffer *text, const struct hw_jit_load *load)
{
	assert_true(hw_jit_range_is_sound(load->runtime_addr, load->size));
	hw_buffer_printf(text, "%" PRIx64 "+%x ", load->runtime_addr, load->size);
	if (load->moved_from)
		hw_buffer_printf(text, "from %" PRIx64, load->moved_from);
	else
		hw_buffer_add(text, load->name.at, load->name.size);
	if (load->time)
		hw_buffer_printf(text, " at %" PRIu64, load->time);
	if (load->code)
		hw_buffer_printf(text, " ends %c", load->code[load->size - 1]);
	for (const struct hw_jit_line *line = load->lines;
	     line && line < load->lines + load->line_count; line++) {
		assert_true(line->offset <= load->size);
		hw_buffer_printf(text, " %u=%s:%u", line->offset, line->file, line->line);
	}
	hw_buffer_add_text(text, ";");
}

/** The input grows by `step` bytes, and each time lies in a block of just its own size. */
static char *parse(bool is_dump, const char *bytes, size_t size, size_t step)
{
	HW_AUTO_FREE hw_buffer text = {0};
	struct hw_jitdump dump = {0};
	for (size_t consumed = 0, end = 0; end < size;) {
		end = HW_MIN(end + step, size);
		HW_AUTO_FREE char *piece =
			memcpy(hw_calloc(end - consumed, 1), bytes + consumed, end - consumed);
		struct hw_cursor input = hw_cursor_over(piece, end - consumed);
		for (struct hw_jit_load load; is_dump ? hw_jitdump_next(&dump, &input, &load)
						      : hw_perf_map_next(&input, &load);)
			transcribe(&text, &load);
		consumed = end - hw_cursor_left(&input);
	}
	hw_buffer_add_text(&text, dump.is_damaged ? "damaged." : ".");
	hw_jitdump_deinit(&dump);
	return hw_strdup(hw_buffer_text(&text));
}

static void expect(bool is_dump, const char *bytes, size_t size, const char *want)
{
	for (size_t step = 1; step <= size; step++) {
		HW_AUTO_FREE char *got = parse(is_dump, bytes, size, step);
		assert_string_equal(got, want);
	}
}

static void perf_map_lines(void **state)
{
	static const char *const cases[][2] = {
		{"7f00 1a JS:*f /a b.js:1:2\n", "7f00+1a JS:*f /a b.js:1:2;."},
		{"0x00007F00 0x0000001A void A.b()\r\n", "7f00+1a void A.b();."},
		{"20\t 1 b\n10 1 a\n", "20+1 b;10+1 a;."},
		{"10 1 whole\n20 1 unfinis", "10+1 whole;."},
		{"\n\nnonsense\n10\n10 1\n10 1 \n0x 1 a\n1g 1 a\n-1 1 a\n10 1 a\n", "10+1 a;."},
		{"10 0 empty\n10 40000001 huge\nffffffffffffffff 2 wraps\n", "."},
		{"10000000000000010 1 overflows\n", "."},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		expect(false, cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

static void jitdump_records_in_pieces_of_any_size(void **state)
{
	HW_AUTO_FREE hw_buffer file = {0};
	put_whole_dump(&file);
	expect(true, file.at, file.count,
	       "100+4 fn at 100 ends e 0=b.js:5 2=a.js:6;100+3 fn at 100 ends d;"
	       "200+3 from 100 at 101;.");
	expect(true, file.at, file.count - 1,
	       "100+4 fn at 100 ends e 0=b.js:5 2=a.js:6;100+3 fn at 100 ends d;.");
}

static void bad_lines_cost_only_themselves(void **state)
{
	static const struct {
		uint32_t padding;
		uint64_t count, first_addr, second_addr;
		const char *name, *want;
	} cases[] = {
		{0xdeadbeef, 2, 0x140, 0x142, "b.js", " 0=b.js:5 2=a.js:6"},
		{0, 2, 0x100, 0x102, "\xff", " 0=a.js:5 2=a.js:6"},
		{0, 2, 0x100, 0x105, "b.js", ""},
		{0, 2, 0xff, 0x102, "b.js", ""},
		{0, 2, 0x100, 0x102, "\xf2N\x01", ""},
		{0, 1, 0x100, 0x102, "b.js", ""},
		{0, UINT64_MAX, 0x100, 0x102, "b.js", ""},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_buffer file = {0};
		put_header(&file, MAGIC, cases[i].padding, 0);
		put_lines(&file, cases[i].count, cases[i].first_addr, cases[i].second_addr,
			  cases[i].name);
		put_load(&file, PID, 0x100, 4);
		HW_AUTO_FREE char *want = hw_format("100+4 fn at 100 ends e%s;.", cases[i].want);
		expect(true, file.at, file.count, want);
	}
}

static void v8s_spoilt_file_names_are_mended_from_the_methods(void **state)
{
	static const char spoilt[] = "\x01\0\xf2garbage\0\0\0\0\0\0/a.js";
	static const char *const cases[][2] = {
		{"JS:*f /sixteen/bytes/x/a.js:2:18",
		 " 1=/sixteen/bytes/x/a.js:5 2=/sixteen/bytes/x/a.js:6"},
		{"JS:* /sixteen/bytes/x/a.js:2",
		 " 1=/sixteen/bytes/x/a.js:5 2=/sixteen/bytes/x/a.js:6"},
		{"JS:*f /sixteen/bytes/x/b.js:2:18", ""},
		{"JS:*f /a.js:2:18", ""},
		{"1 2", ""},
		{"12", ""},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_buffer dump = {0};
		hw_buffer *file = &dump;
		put_header(file, MAGIC, 0xdeadbeef, 0);
		put_record(file, LINES, 50 + sizeof(spoilt), 0);
		PUT(uint64_t, 0x100, 2, 0x141, 5);
		hw_buffer_add(file, spoilt, sizeof(spoilt));
		PUT(uint64_t, 0x142, 6);
		hw_buffer_add(file, "\xff", 2);
		put_record(file, LOAD, 40 + strlen(cases[i][0]) + 1, 0);
		PUT(uint64_t, PID, 0x100, 0x100, 4, 0);
		hw_buffer_add(file, cases[i][0], strlen(cases[i][0]) + 1);
		HW_AUTO_FREE char *want = hw_format("100+4 %s%s;.", cases[i][0], cases[i][1]);
		expect(true, dump.at, dump.count, want);
	}
}

static void odd_headers_and_loads(void **state)
{
	static const struct {
		uint32_t magic, pid;
		uint64_t flags, runtime_addr, size;
		const char *want;
	} cases[] = {
		{0x4454694A, PID, 0, 0x100, 4, "damaged."},
		{MAGIC, PID, 1, 0x100, 4, "100+4 fn ends e;."},
		{MAGIC, PID, 0, 0x100, 5, "100+5 fn at 100;."},
		{MAGIC, PID + 1, 0, 0x100, 4, "."},
		{MAGIC, PID, 0, 0x100, 0, "."},
		{MAGIC, PID, 0, UINT64_MAX, 4, "."},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_buffer file = {0};
		put_header(&file, cases[i].magic, 0, cases[i].flags);
		put_load(&file, cases[i].pid, cases[i].runtime_addr, cases[i].size);
		expect(true, file.at, file.count, cases[i].want);
	}
}

static void a_record_of_no_size_ends_the_file(void **state)
{
	HW_AUTO_FREE hw_buffer file = {0};
	put_header(&file, MAGIC, 0, 0);
	put_load(&file, PID, 0x100, 4);
	hw_vec_extend(&file, file.count + 16, 0);
	put_load(&file, PID, 0x200, 4);
	expect(true, file.at, file.count, "100+4 fn at 100 ends e;damaged.");
}

static void a_scribbled_dump_reads_the_same_in_any_pieces(void **state)
{
	uint64_t seed = 1;
	for (int round = 0; round < 5000; round++) {
		HW_AUTO_FREE hw_buffer file = {0};
		put_whole_dump(&file);
		for (int i = 0; i < 3; i++) {
			size_t at = random_below(&seed, file.count);
			file.at[at] = (char)random_below(&seed, 256);
		}
		HW_AUTO_FREE char *whole = parse(true, file.at, file.count, file.count);
		HW_AUTO_FREE char *pieces =
			parse(true, file.at, file.count, 1 + random_below(&seed, 100));
		assert_string_equal(whole, pieces);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(perf_map_lines),
		cmocka_unit_test(jitdump_records_in_pieces_of_any_size),
		cmocka_unit_test(bad_lines_cost_only_themselves),
		cmocka_unit_test(v8s_spoilt_file_names_are_mended_from_the_methods),
		cmocka_unit_test(odd_headers_and_loads),
		cmocka_unit_test(a_record_of_no_size_ends_the_file),
		cmocka_unit_test(a_scribbled_dump_reads_the_same_in_any_pieces),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
