/** @file The memory that rings pin, on machines that the tests cannot have. */
#include "base/memory.h"
#include "record/linux/perf/ring_sizes.h"
#include "unit.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

/** Returns the size of the last rings. */
static size_t grow(uint32_t first, uint32_t step, uint32_t online)
{
	struct hw_ring_plan plan = {.new_cpus = first, .online_cpus = online};
	size_t size = 0;
	while (plan.new_cpus) {
		size = hw_ring_size(plan);
		plan.pinned_bytes += plan.new_cpus * hw_rings_bytes(size);
		plan.cpus += plan.new_cpus;
		if (plan.pinned_bytes > HW_MAX(16 * (size_t)MIB, plan.cpus * (size_t)(256 * KIB)))
			fail_msg("%u CPUs of %u, from %u by %u, pin %zu bytes", plan.cpus, online,
				 first, step, plan.pinned_bytes);
		plan.new_cpus = HW_MIN(step, online - plan.cpus);
	}
	return size;
}

static void the_limit_holds_however_the_program_spreads(void **state)
{
	static const uint32_t steps[] = {1, 3, 16, 1000};
	for (uint32_t online = 1; online <= 300; online += online < 70 ? 1 : 29)
		for (uint32_t first = 1; first <= online; first++)
			for (size_t i = 0; i < HW_COUNT(steps); i++)
				grow(first, steps[i], online);
}

static void rings_are_as_large_as_it_allows(void **state)
{
	assert_int_equal(grow(2, 0, 2), 4 * MIB);
	assert_int_equal(grow(1, 0, 128), 4 * MIB);
	assert_int_equal(grow(16, 0, 16), 512 * KIB);
	assert_int_equal(grow(128, 0, 128), 128 * KIB);
	assert_int_equal(grow(1, 127, 128), 128 * KIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_limit_holds_however_the_program_spreads),
		cmocka_unit_test(rings_are_as_large_as_it_allows),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
