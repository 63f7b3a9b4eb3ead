/** @file The warning about cut stacks gives their commonest reason, where the result has one. */
#include "timeline.h"

static void work_half_cut(uint64_t fact)
{
	work(MAIN, 5, "main whole");
	work(MAIN, 5, "? outer inner");
	leave(MAIN);
	if (fact)
		hw_result_set_number(&timeline.result, HW_FACT_CUT_REASON, fact);
	weigh();
	assert_true(has_warning("50% of the stacks could not be followed"));
}

static void a_stored_reason_is_shown(void **state)
{
	work_half_cut(hw_pair(stack_of("?"), HW_CUT_NO_RULE));
	assert_true(
		has_warning("lack that time. Most often, some code has no unwind information."));
}

static void a_result_without_reasons_gets_none(void **state)
{
	work_half_cut(0);
	assert_false(has_warning("Most often"));
}

static void a_reason_from_a_later_version_is_left_out(void **state)
{
	hw_result_set_number(&timeline.result, HW_FACT_CUT_REASON, hw_pair(1000, HW_CUT_NO_RULE));
	work_half_cut(hw_pair(stack_of("?"), HW_CUT_REASON_COUNT));
	assert_false(has_warning("Most often"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_stored_reason_is_shown),
		timeline_test(a_result_without_reasons_gets_none),
		timeline_test(a_reason_from_a_later_version_is_left_out),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
