#include "result/kinds.h"
#include "unit.h"

/** The tables' sizes are asserted as they compile, which misses a gap before the last row. */
static void every_kind_has_a_row(void **state)
{
	for (unsigned kind = 0; kind < HW_LOCK_KIND_COUNT; kind++)
		assert_non_null(hw_lock_traits(kind)->name);
	for (unsigned kind = 0; kind < HW_WAIT_KIND_COUNT; kind++)
		assert_non_null(hw_wait_traits(kind)->name);
}

static void a_kind_from_a_newer_format_has_no_traits(void **state)
{
	const struct hw_lock_traits *lock = hw_lock_traits(HW_LOCK_KIND_COUNT);
	assert_false(lock->may_be_held || lock->spins || lock->is_openmp_meeting);
	assert_string_equal(hw_wait_traits(HW_WAIT_KIND_COUNT)->name, "other");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_has_a_row),
		cmocka_unit_test(a_kind_from_a_newer_format_has_no_traits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
