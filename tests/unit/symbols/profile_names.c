#include "timeline.h"

static void add_hop(const char *call, const char *reached, const char *location,
		    enum hw_hop_kind kind)
{
	struct hw_hop_row row = {location_of(call), location_of(reached), location_of(location),
				 (uint8_t)kind};
	hw_vec_push(&timeline.result.hops, row);
}

static void mark_as_jump(const char *word)
{
	uint32_t location = location_of(word);
	timeline.result.locations.at[location].after_call = true;
}

/** `wanted` is from the innermost frame outwards, each with its line. */
static void assert_shown_as(const char *words, const char *wanted)
{
	uint32_t stack = stack_of(words);
	hw_cleanup(hw_calls_deinit) struct hw_calls calls;
	hw_calls_init(&calls, &timeline.result);
	HW_AUTO_FREE hw_buffer shown = {0};
	for (uint32_t node = calls.node_of_stack[stack]; calls.nodes.at[node].parent != HW_NONE;
	     node = calls.nodes.at[node].parent)
		hw_buffer_printf(&shown, "%s%s@%u", shown.count ? " " : "",
				 hw_calls_function(&calls, node)->name, calls.nodes.at[node].line);
	assert_string_equal(hw_buffer_text(&shown), wanted);
}

static void tail_callers_come_back_under_their_own_call(void **state)
{
	mark_as_jump("load@5+decode@6");
	add_hop("main@2", "inflate@9", "load@5+decode@6", HW_HOP_TAIL_CALL);
	add_hop("main@2", "inflate@9", "choose@7+peek@8", HW_HOP_TAIL_CALL);
	// Where the jump is unknown, what is inlined at the function's entry had no part in it.
	assert_shown_as("main@2 inflate@9", "inflate@9 choose@0 decode@6 load@5 main@2");
	assert_shown_as("main@3 inflate@9", "inflate@9 main@3");
}

static void an_alias_stands_in_for_folded_code_and_keeps_its_callees(void **state)
{
	add_hop("main@2", "either@4", "sum@14", HW_HOP_ALIAS);
	mark_as_jump("load@5");
	add_hop("either@4", "inflate@9", "load@5", HW_HOP_TAIL_CALL);
	assert_shown_as("main@2 either@4 inflate@9", "inflate@9 load@5 sum@14 main@2");
	assert_shown_as("main@3 either@4", "either@4 main@3");
}

static void a_wrapper_gets_no_caller_that_jumped_elsewhere(void **state)
{
	timeline.result.modules.at[OPENMP_MODULE].kind = HW_MODULE_RUNTIME;
	static const char *const words[] = {"take@5", "omp:lock", "omp:unlock"};
	for (size_t i = 0; i < HW_COUNT(words); i++)
		mark_as_jump(words[i]);
	struct hw_instruction_row jump = {location_of("take@5"), HW_NONE, HW_NONE,
					  hw_result_add_text(&timeline.result, "lock"),
					  .polling = 0};
	hw_vec_push(&timeline.result.instructions, jump);
	add_hop("main@2", "omp:lock", "take@5", HW_HOP_TAIL_CALL);
	add_hop("main@2", "omp:unlock", "take@5", HW_HOP_TAIL_CALL);
	assert_shown_as("main@2 omp:lock", "lock@1 take@5 main@2");
	assert_shown_as("main@2 omp:unlock", "unlock@1 main@2");
}

static void headers_are_known_under_any_prefix(void **state)
{
	static const struct {
		const char *path;
		bool is_header;
	} cases[] = {
		{"/usr/include/c++/12/mutex", true},
		{"/usr/include/x86_64-linux-gnu/bits/string_fortified.h", true},
		{"/usr/include/bits/unistd.h", true},
		{"/opt/rh/gcc-toolset-13/root/usr/include/c++/13/x86_64-redhat-linux/bits/gthr.h",
		 true},
		{"/env/lib/gcc/x86_64-conda-linux-gnu/14.2.0/include/c++/bits/std_mutex.h", true},
		{"/env/x86_64-conda-linux-gnu/sysroot/usr/include/bits/unistd.h", true},
		{"/opt/llvm/include/c++/v1/__threading_support", true},
		{"/usr/lib/gcc/x86_64-pc-linux-gnu/13/include/g++-v13/new", true},
		{"/home/ann/.rustup/toolchains/stable/lib/rustlib/src/rust/library/std/src/rt.rs",
		 true},
		{"/home/ann/app/include/c++/grid.h", false},
		{"/home/ann/c++/2024/main.cpp", false},
		{"/home/ann/app/include/bits/reader.h", false},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		if (hw_linux_platform.is_header(cases[i].path) != cases[i].is_header)
			fail_msg("%s", cases[i].path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(tail_callers_come_back_under_their_own_call),
		timeline_test(an_alias_stands_in_for_folded_code_and_keeps_its_callees),
		timeline_test(a_wrapper_gets_no_caller_that_jumped_elsewhere),
		cmocka_unit_test(headers_are_known_under_any_prefix),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
