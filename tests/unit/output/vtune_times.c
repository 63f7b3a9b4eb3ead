/** @file Which rows VTune's reports keep. */
#include "unit.h"
#include "vtune/times.h"

static void a_wait_that_was_all_queueing_keeps_its_row(void **state)
{
	struct hw_times times = {.in_state_ns = {[HW_READY] = 1e6}, .waits = 1};
	assert_true(hw_vtune_counts(&times, true));
	assert_false(hw_vtune_counts(&times, false));
	times.waits = 0;
	assert_false(hw_vtune_counts(&times, true));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_that_was_all_queueing_keeps_its_row),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
