/** @file How samples borrow Python's frames, and what Python's source says of names and waits. */
#include "naming/python_source.h"
#include "profile/lock_names/python_expressions.h"
#include "timeline.h"

/** It falls just after the thread's last sample. */
static void tick(uint32_t thread, const char *stack)
{
	uint32_t id = stack_of(stack);
	hw_vec_push(&timeline.result.samples,
		    (struct hw_sample_row){timeline.actors[thread].now, thread, id, 0,
					   .source = HW_SAMPLED_PYTHON});
}

static void work_around_tick(double ms, const char *native, const char *with_python)
{
	work(MAIN, ms / 2, native);
	tick(MAIN, with_python);
	work(MAIN, ms / 2, native);
}

static size_t counted_samples(void)
{
	size_t count = 0;
	for (size_t id = 0; id < hw_slices_count(&timeline.profile->slices); id++)
		count += hw_slices_get(&timeline.profile->slices, id)->is_first;
	return count;
}

static void a_sample_takes_the_nearest_tick_and_is_no_new_evidence(void **state)
{
	work_around_tick(4, "cpython:eval cpython:add", "py:first cpython:eval");
	work_around_tick(4, "cpython:eval", "py:second cpython:eval cpython:add");
	leave(MAIN);
	weigh();
	assert_ms(own_ms("first", HW_RUNNING), 4);
	assert_ms(own_ms("second", HW_RUNNING), 4);
	assert_int_equal(counted_samples(), 2);
}

static const char *python_caller_of(const char *function)
{
	const struct hw_calls *calls = &timeline.profile->calls;
	const char *caller = NULL;
	for (size_t id = 0; id < hw_slices_count(&timeline.profile->slices); id++) {
		uint32_t node = hw_slices_get(&timeline.profile->slices, id)->node;
		if (!hw_equal(hw_calls_function(calls, node)->name, function))
			continue;
		while (calls->nodes.at[node].python && !hw_calls_function(calls, node)->is_python &&
		       calls->nodes.at[node].function != HW_PSEUDO_INTERPRETER)
			node = calls->nodes.at[node].parent;
		assert_true(!caller || caller == hw_calls_function(calls, node)->name);
		caller = hw_calls_function(calls, node)->name;
	}
	return caller;
}

static void native_code_goes_only_under_python_that_called_it(void **state)
{
	work_around_tick(2, "cpython:eval deflate", "py:squeeze cpython:eval deflate");
	work_around_tick(2, "cpython:eval", "py:loop cpython:eval");
	work(MAIN, 1, "cpython:eval deflate match");
	work(MAIN, 1, "cpython:eval never_ticked");
	work(MAIN, 3, "cpython:eval deflate cpython:eval");
	leave(MAIN);
	weigh();
	assert_string_equal(python_caller_of("match"), "squeeze");
	assert_string_equal(python_caller_of("never_ticked"), "[interpreter]");
	assert_ms(own_ms("loop", HW_RUNNING), 2);
	assert_ms(own_ms("squeeze", HW_RUNNING), 0); // No tick saw the callback.
}

static void no_tick_serves_from_afar_or_in_another_thread(void **state)
{
	uint32_t other = spawn(MAIN, "main", "cpython:start");
	work(other, 10, "cpython:start cpython:eval");
	for (int i = 0; i < 4; i++)
		tick(MAIN, "py:early cpython:eval");
	work(MAIN, 300, "cpython:eval");
	leave(other);
	leave(MAIN);
	weigh();
	assert_ms(own_ms("early", HW_RUNNING), 100);
	assert_ms(own_ms("[interpreter]", HW_RUNNING), 210);
}

static void with_no_tick_at_all_the_interpreter_keeps_its_functions(void **state)
{
	work(MAIN, 150, "cpython:eval cpython:add");
	block(MAIN, 50, HW_WAIT_FILE, "py:load cpython:eval cpython:read libc:read");
	leave(MAIN);
	weigh();
	assert_ms(own_ms("add", HW_RUNNING), 150);
	assert_ms(own_ms("load", HW_BLOCKED), 50);
}

static void a_line_says_what_it_waits_on(void **state)
{
	static const char *const cases[][2] = {
		{"    with self.locks[key]:  # guard.wait()", "self.locks[key]"},
		{"if not gate.acquire(timeout=1):", "gate"},
		{"total += f(jobs.get())", "jobs"},
		{"print(', '.join(future.result()))", "future"},
		{"out.put(jobs.get())", NULL},
		{"with first, second:", NULL},
		{"with locks['hunter2']:", NULL},
		{"with ThreadPoolExecutor(2) as pool:", NULL},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *expression = hw_python_awaited_in(cases[i][0]).expression;
		assert_string_equal(expression ? expression : "-", cases[i][1] ? cases[i][1] : "-");
	}
}

static void indentation_gives_qualified_names(void **state)
{
	static const char text[] = "class Outer:\n"
				   "    '''\n"
				   "def decoy():\n"
				   "    '''\n"
				   "    @cached\n"
				   "    async def method(self,\n"
				   "other):\n"
				   "# A comment.\n"
				   "        def inner(): pass\n"
				   "        return lambda: 1\n"
				   "def plain(): pass\n";
	static const struct {
		uint32_t line;
		const char *name, *qualified;
	} cases[] = {{5, "method", "Outer.method"},
		     {9, "inner", "Outer.method.<locals>.inner"},
		     {10, "<lambda>", "Outer.method.<locals>.<lambda>"},
		     {11, "plain", "plain"},
		     {9, "edited", "edited"},
		     {1, "<module>", "<module>"}};
	struct hw_outline outline;
	hw_outline_init(&outline, (struct hw_bytes){text, strlen(text)}, HW_PYTHON);
	struct hw_python_scopes scopes;
	hw_python_scopes_of(&outline, &scopes);
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *name =
			hw_python_qualified_name(&scopes, cases[i].line, cases[i].name);
		assert_string_equal(name, cases[i].qualified);
	}
	hw_python_scopes_deinit(&scopes);
	hw_outline_deinit(&outline);
}

static void only_the_programs_own_files_make_a_framework(void **state)
{
	work(MAIN, 1, "main py:start pylib:loop py:handler cpython:eval");
	work(MAIN, 1, "main py:start pylib:helper exec:tuple cpython:eval");
	unsigned frameworks = 0;
	const struct hw_profile *profile = weigh();
	hw_vec_each(function, &profile->calls.functions) {
		assert_int_equal(function->calls_back, hw_equal(function->name, "loop"));
		frameworks += function->calls_back;
	}
	assert_int_equal(frameworks, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(only_the_programs_own_files_make_a_framework),
		timeline_test(a_sample_takes_the_nearest_tick_and_is_no_new_evidence),
		timeline_test(native_code_goes_only_under_python_that_called_it),
		timeline_test(no_tick_serves_from_afar_or_in_another_thread),
		timeline_test(with_no_tick_at_all_the_interpreter_keeps_its_functions),
		cmocka_unit_test(a_line_says_what_it_waits_on),
		cmocka_unit_test(indentation_gives_qualified_names),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
