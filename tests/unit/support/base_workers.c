/** @file Spreading steps over the cores, also from within a step. */
#include "base/workers.h"
#include "unit.h"

#include <sched.h>
#include <stdatomic.h>

enum { OUTER = 7, INNER = 50 };

static size_t cores(void)
{
	cpu_set_t allowed;
	assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	return (size_t)CPU_COUNT(&allowed);
}

static atomic_size_t running, most_running;

static void count_visit(void *context, size_t index)
{
	size_t now = ++running, most = most_running;
	while (now > most && !atomic_compare_exchange_weak(&most_running, &most, now))
		continue;
	sched_yield();
	((unsigned *)context)[index]++;
	running--;
}

static void visit_row(void *context, size_t index)
{
	hw_work_on_each(index * INNER / OUTER, count_visit, (unsigned *)context + index * INNER);
}

static void nested_steps_run_once_and_within_the_cores(void **state)
{
	unsigned visits[OUTER][INNER] = {0};
	hw_work_on_each(OUTER, visit_row, visits);
	for (size_t row = 0; row < OUTER; row++)
		for (size_t i = 0; i < INNER; i++)
			assert_int_equal(visits[row][i], i < row * INNER / OUTER);
	assert_in_range(most_running, 1, cores());
}

static atomic_size_t arrived;

/** The first two steps never end unless they run at once. */
static void meet(void *context, size_t index)
{
	for (arrived++; arrived < 2;)
		sched_yield();
}

static void nest_or_hold_a_core(void *context, size_t index)
{
	if (!index)
		hw_work_on_each(2, meet, NULL);
	while (!arrived)
		sched_yield();
}

static void a_core_that_falls_idle_joins_nested_work(void **state)
{
	if (cores() < 2)
		skip();
	hw_work_on_each(2, nest_or_hold_a_core, NULL);
	assert_int_equal(arrived, 2);
}

static void *sum_part(void *context, struct hw_part part)
{
	size_t *sum = hw_new(size_t);
	for (size_t i = part.begin; i < part.end; i++)
		*sum += i;
	return sum;
}

struct total {
	size_t parts, items, sum;
};

static void add_part(void *context, struct hw_part part, void *made)
{
	struct total *total = context;
	HW_AUTO_FREE size_t *sum = made;
	if (part.index == total->parts && part.begin == total->items)
		*total = (struct total){total->parts + 1, part.end, total->sum + *sum};
}

static void parts_hold_each_item_once_and_are_taken_in_order(void **state)
{
	static const size_t counts[] = {0, 1, HW_PARTS - 1, HW_PARTS + 1, 1000003};
	for (const size_t *count = counts; count < counts + HW_COUNT(counts); count++) {
		struct total total = {0};
		hw_work_in_parts(*count, sum_part, add_part, &total);
		assert_int_equal(total.parts, HW_PARTS);
		assert_int_equal(total.items, *count);
		assert_int_equal(total.sum, (*count * *count - *count) / 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nested_steps_run_once_and_within_the_cores),
		cmocka_unit_test(a_core_that_falls_idle_joins_nested_work),
		cmocka_unit_test(parts_hold_each_item_once_and_are_taken_in_order),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
