/** @file The reader of an interpreter's memory, on tables from real compilers and on garbage. */
#include "cpython/codes.h"
#include "cpython/interpreter.h"
#include "cpython/lines.h"
#include "cpython/objects.h"
#include "unit.h"

#include <string.h>

enum { BASE = 0x10000, WORDS = 2048 };

static uint64_t memory[WORDS];

static size_t gather(const struct hw_python_reader *reader, const struct hw_remote_range *ranges,
		     size_t count, void *to)
{
	size_t done = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t offset = ranges[i].address - BASE;
		if (offset > sizeof(memory) || ranges[i].size > sizeof(memory) - offset)
			break;
		memcpy((char *)to + done, (char *)memory + offset, ranges[i].size);
		done += ranges[i].size;
	}
	return done;
}

static struct hw_python_reader reader = {.gather = gather};

static void use(unsigned minor)
{
	reader.python = (struct hw_interpreter){.layout = hw_python_layouts, BASE, BASE};
	while (reader.python.layout->minor != minor)
		reader.python.layout++;
	memset(memory, 0, sizeof(memory));
	hw_python_forget_pages(&reader);
}

static void put(uint64_t address, uint64_t value, size_t size)
{
	memcpy((char *)memory + (address - BASE), &value, size);
}

static uint32_t line_at(const char *table, size_t size, unsigned minor, uint32_t unit)
{
	for (struct hw_python_lines lines = hw_python_lines_of(table, size, minor, 1);
	     hw_python_next_line(&lines);)
		if (unit < lines.end_unit)
			return lines.line;
	return 0;
}

/** Of a function with a loop on lines 4 and 5, and its `return` on line 206. */
static void lines_are_those_that_python_gives(void **state)
{
	static const char old[] = "\x04\x01\x08\x02\x0a\x01\x00\x7f\x04\x4a";
	static const char new[] =
		"\x80\x00\xd8\x08\x09\x80\x41\xe0\x0d\x0e\xf0\x00\x01\x05\x0f\xf0\x00"
		"\x01\x05\x0f\x88\x01\xd8\x08\x09\x88\x51\x89\x06\x88\x01\x88\x01\xf0"
		"\x52\x06\x00\x0c\x0d\x80\x48";
	static const uint32_t of_old[] = {2, 2, 4, 4, 4, 4, 5, 5, 5, 5, 5, 206, 206, 0},
			      of_new[] = {1, 2, 2, 4, 4, 4, 4, 5, 5, 5, 5, 5, 5, 206, 206, 0};
	for (uint32_t unit = 0; unit < sizeof(of_old) / sizeof(*of_old); unit++)
		assert_int_equal(line_at(old, sizeof(old) - 1, 10, unit), of_old[unit]);
	for (uint32_t unit = 0; unit < sizeof(of_new) / sizeof(*of_new); unit++)
		assert_int_equal(line_at(new, sizeof(new) - 1, 11, unit), of_new[unit]);
	assert_int_equal(line_at("\x02\x05\x02\xfe\x02\x80", 6, 10, 1), 4);
	assert_int_equal(line_at("\x02\x05\x02\xfe\x02\x80", 6, 10, 2), 0);
}

static void text_of_any_width_becomes_utf8(void **state)
{
	use(12);
	const struct hw_python_layout *layout = reader.python.layout;
	const uint32_t points[] = {'a', 0xdf, 0x20ac, 0x1f40d, 0xdcff};
	put(BASE + layout->text_length, 5, 8);
	put(BASE + layout->text_state, 4U << layout->text_kind_bit | 1U << layout->text_compact_bit,
	    4);
	for (size_t i = 0; i < 5; i++)
		put(BASE + layout->text_other_data + 4 * i, points[i], 4);
	char text[32] = "";
	assert_int_equal(hw_python_text(&reader, BASE, text, sizeof(text)), 11);
	assert_string_equal(text, "aß€🐍\xff");
	assert_int_equal(hw_python_text(&reader, BASE, text, 8), 6);
}

static void a_new_evaluators_stale_frame_is_passed_over(void **state)
{
	enum {
		STATE = BASE,
		NEW = BASE + 1024,
		OLD = NEW + 256,
		FRAME = BASE + 2048,
		STALE = FRAME + 256
	};
	use(11);
	const struct hw_python_layout *layout = reader.python.layout;
	put(STATE + layout->state_cframe, NEW, 8);
	put(NEW + layout->cframe_previous, OLD, 8);
	put(NEW + layout->cframe_frame, STALE, 8);
	put(OLD + layout->cframe_previous, STATE + 320, 8);
	put(OLD + layout->cframe_frame, FRAME, 8);
	for (uint64_t frame = FRAME; frame <= STALE; frame += STALE - FRAME) {
		put(frame + layout->frame_code, frame + 8, 8);
		put(frame + layout->frame_is_entry, 1, 1);
	}
	static struct hw_python_stack stack;
	assert_true(hw_python_walk(&reader, STATE, NEW - 64, &stack));
	assert_int_equal(stack.count, 2);
	assert_int_equal(stack.frames[0].code, FRAME + 8);
	assert_int_equal(stack.frames[1].at, OLD);
	assert_false(
		hw_python_walk(&reader, STATE, OLD + 8, &stack)); // It is no frame of this thread.
}

static uint64_t find_export(void *version, const char *name)
{
	return strcmp(name, "Py_Version") == 0 ? BASE + 1024 : BASE;
}

static void only_a_known_release_and_build_has_a_layout(void **state)
{
	static const struct {
		uint32_t version, code_size;
		bool is_known;
	} cases[] = {{0x030c04f0, 192, true},
		     {0x030c04f0, 208, false},
		     {0x030c00b1, 192, false},
		     {0x036300f0, 192, false}};
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		use(12);
		put(BASE + 1024, cases[i].version, 8);
		put(BASE + reader.python.layout->type_size, cases[i].code_size, 8);
		assert_true(hw_python_identify(&reader, find_export, NULL));
		assert_int_equal(reader.python.layout != NULL, cases[i].is_known);
	}
}

/** Mostly pointers into itself, so that chains go on and form loops. The sanitizers do the rest. */
static void garbage_overruns_nothing(void **state)
{
	static struct hw_python_stack stack;
	static struct hw_python_codes codes;
	static uint64_t words[HW_MOST_PYTHON_WORDS], description[HW_LEAST_CODE_ROOM / 8 + 1];
	uint64_t seed = 1;
	size_t named = 0;
	for (const struct hw_python_layout *layout = hw_python_layouts; layout->minor; layout++) {
		for (int round = 0; round < 12; round++) {
			reader.python = (struct hw_interpreter){.layout = layout, BASE, BASE};
			hw_python_forget_pages(&reader);
			for (size_t i = 0; i < WORDS; i++) {
				uint64_t kind = random_below(&seed, 8);
				memory[i] = kind < 3   ? BASE + 8 * random_below(&seed, WORDS)
					    : kind < 6 ? BASE
					    : kind < 7 ? 0
						       : random_below(&seed, UINT64_MAX);
			}
			char name[16];
			struct hw_python_thread threads[4];
			assert_true(hw_python_list_threads(&reader, threads, 4) <= 4);
			hw_python_attribute(&reader, memory[0], "_name");
			if (hw_python_walk(&reader, BASE + 64, 0, &stack))
				hw_python_thread_name(&reader, &stack, name, sizeof(name));
			stack = (struct hw_python_stack){
				2, .frames = {{memory[1] | BASE, memory[2], 1}}};
			if (!hw_python_name_frames(&reader, &stack, 0, &codes, words))
				continue;
			named++;
			assert_true(hw_python_describe(&reader, &codes, 0, (void *)description,
						       sizeof(description)) <= sizeof(description));
		}
	}
	assert_true(named > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_those_that_python_gives),
		cmocka_unit_test(text_of_any_width_becomes_utf8),
		cmocka_unit_test(a_new_evaluators_stale_frame_is_passed_over),
		cmocka_unit_test(only_a_known_release_and_build_has_a_layout),
		cmocka_unit_test(garbage_overruns_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
