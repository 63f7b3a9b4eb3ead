/** @file Which method held an address at a time. */
#include "record/jit/jit_map.h"
#include "unit.h"

static void a_load_replaces_what_it_covers_from_its_time_on(void **state)
{
	static const struct {
		const char *name;
		uint64_t runtime_addr, time;
		uint32_t held, next;
	} cases[] = {
		{"before any load", 0x1000, 9, HW_NONE, 0},
		{"at the moment of the load", 0x1000, 10, 0, HW_NONE},
		{"just below", 0xfff, 50, HW_NONE, HW_NONE},
		{"the last byte", 0x2fff, 50, 0, HW_NONE},
		{"just above", 0x3000, 50, HW_NONE, HW_NONE},
		{"before it is replaced", 0x1100, 19, 0, 2},
		{"the later of two at one time", 0x1100, 20, 2, HW_NONE},
		{"beside the later one", 0x10ff, 20, 1, HW_NONE},
		{"the top of memory", UINT64_MAX - 1, 50, 3, HW_NONE},
	};
	struct hw_jit_map map = {0};
	hw_jit_map_add(&map, (struct hw_jit_tenancy){10, 0x1000, 0x2000, 0});
	hw_jit_map_add(&map, (struct hw_jit_tenancy){20, 0x10f0, 0x200, 1});
	hw_jit_map_add(&map, (struct hw_jit_tenancy){20, 0x1100, 0x10, 2});
	hw_jit_map_add(&map, (struct hw_jit_tenancy){30, UINT64_MAX - HW_JIT_LARGEST_METHOD,
						     HW_JIT_LARGEST_METHOD, 3});
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		if (hw_jit_map_find(&map, cases[i].runtime_addr, cases[i].time) != cases[i].held ||
		    hw_jit_map_find_next(&map, cases[i].runtime_addr, cases[i].time) !=
			    cases[i].next)
			fail_msg("%s", cases[i].name);
	hw_jit_map_deinit(&map);
}

static void it_agrees_with_a_search_of_every_load(void **state)
{
	enum { LOADS = 400, ADDRESSES = 1 << 18, TIMES = 100 };
	uint64_t seed = 1;
	struct hw_jit_tenancy loads[LOADS];
	struct hw_jit_map map = {0};
	for (uint32_t i = 0; i < LOADS; i++) {
		uint64_t largest = UINT64_C(1) << random_below(&seed, 18);
		loads[i].time = random_below(&seed, TIMES);
		loads[i].runtime_addr = random_below(&seed, ADDRESSES);
		loads[i].size = 1 + (uint32_t)random_below(&seed, largest);
		loads[i].method = i;
		hw_jit_map_add(&map, loads[i]);
	}
	for (int round = 0; round < 10000; round++) {
		const struct hw_jit_tenancy *near = &loads[random_below(&seed, LOADS)];
		uint64_t runtime_addr =
			near->runtime_addr + random_below(&seed, near->size + 2) - 1;
		uint64_t time = random_below(&seed, TIMES);
		uint32_t want = HW_NONE;
		for (uint32_t i = 0; i < LOADS; i++)
			if (runtime_addr >= loads[i].runtime_addr &&
			    runtime_addr < loads[i].runtime_addr + loads[i].size &&
			    loads[i].time <= time &&
			    (want == HW_NONE || loads[i].time >= loads[want].time))
				want = i;
		assert_int_equal(hw_jit_map_find(&map, runtime_addr, time), want);
	}
	hw_jit_map_deinit(&map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_load_replaces_what_it_covers_from_its_time_on),
		cmocka_unit_test(it_agrees_with_a_search_of_every_load),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
