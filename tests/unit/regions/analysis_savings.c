#include "views.h"

/** In each of five phases, main works for 2 ms and a helper for 10. */
static bool promises_saving(double helper_queues_ms)
{
	uint32_t barrier = new_object("phase"), helper = spawn(MAIN, "main", "helper");
	for (int phase = 0; phase < 5; phase++) {
		work(MAIN, 2, "main step");
		await(MAIN, 9, HW_LOCK_BARRIER, barrier, "main libc:pthread_barrier_wait");
		work(helper, 1, "helper step");
		if (helper_queues_ms > 0)
			queue(helper, helper_queues_ms);
		work(helper, 9 - helper_queues_ms, "helper step");
		await(helper, 1, HW_LOCK_BARRIER, barrier, "helper libc:pthread_barrier_wait");
	}
	weigh();
	ASK(summary, &hw_summary_view, 0, 0);
	for (size_t row = 0; row < summary.table.rows.count; row++)
		if (hw_equal(TEXT_AT(summary, row, NAME), "phase"))
			return strstr(TEXT_AT(summary, row, TEXT), "Balance could save");
	fail_msg("the barrier has no finding");
	return false;
}

static void uneven_work_can_be_balanced(void **state)
{
	assert_true(promises_saving(0));
}

static void waiting_for_a_cpu_cannot(void **state)
{
	assert_false(promises_saving(8));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(uneven_work_can_be_balanced),
		timeline_test(waiting_for_a_cpu_cannot),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
