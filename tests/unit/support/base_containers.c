#include "unit.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/interner.h"

static void map_agrees_with_an_array(void **state)
{
	enum { KEYS = 5000 };
	HW_AUTO_FREE uint32_t *want = hw_new_ids(KEYS);
	hw_cleanup(hw_map_deinit) struct hw_map map = {0};
	uint64_t seed = 1;
	for (uint32_t step = 0; step < 4 * KEYS; step++) {
		uint32_t key = (uint32_t)random_below(&seed, KEYS);
		assert_int_equal(hw_map_get(&map, hw_pair(key, key)), want[key]);
		*hw_map_at(&map, hw_pair(key, key)) = want[key] = step;
	}
}

static void a_rank_is_the_same_whatever_was_asked_before(void **state)
{
	uint64_t seed = 1;
	for (int round = 0; round < 200; round++) {
		HW_AUTO_VEC(struct { uint64_t key; }) items = {0};
		uint64_t key = 0, asked = 0;
		for (uint64_t left = random_below(&seed, 60); left; left--)
			hw_vec_add(&items)->key = key += random_below(&seed, 3);
		for (int i = 0; i < 50; i++) {
			asked = random_below(&seed, 4) ? asked + random_below(&seed, 12)
						       : random_below(&seed, key + 2);
			size_t near = hw_vec_rank_near(&items, key, asked);
			assert_int_equal(near, hw_vec_rank(&items, key, asked));
		}
	}
}

static void shedding_spares_the_items_still_to_be_read(void **state)
{
	HW_AUTO_VEC(uint64_t) items = {0};
	for (uint64_t i = 0; i < 5 * HW_SHED_EVERY / 2; i++)
		hw_vec_push(&items, ~i);
	size_t intact = 0;
	for (size_t i = 0; i < items.count; i++) {
		hw_vec_shed(&items, i);
		intact += items.at[i] == ~i;
	}
	assert_int_equal(intact, items.count);
	assert_int_equal(items.at[HW_SHED_EVERY], 0);
}

static void interner_gives_equal_bytes_one_id(void **state)
{
	hw_cleanup(hw_interner_deinit) struct hw_interner interner = {0};
	assert_int_equal(hw_intern(&interner, ""), 0);
	assert_int_equal(hw_intern(&interner, "a"), 1);
	assert_int_equal(hw_intern_bytes(&interner, "a\0", 2), 2);
	assert_int_equal(hw_intern_bytes(&interner, "ab", 1), 1);
	assert_string_equal(hw_interned(&interner, 1), "a");
}

static void varints_come_back_and_a_cut_one_overruns(void **state)
{
	static const uint64_t values[] = {0, 127, 128, UINT32_MAX, UINT64_MAX};
	HW_AUTO_FREE hw_buffer buffer = {0};
	for (size_t i = 0; i < HW_COUNT(values); i++)
		hw_buffer_add_varint(&buffer, values[i]);
	for (size_t cut = 0; cut <= 1; cut++) {
		struct hw_cursor c = hw_cursor_over(buffer.at, buffer.count - cut);
		for (size_t i = 0; i < HW_COUNT(values) - 1; i++)
			assert_int_equal(hw_cursor_varint(&c), values[i]);
		assert_int_equal(hw_cursor_varint(&c), cut ? 0 : UINT64_MAX);
		assert_int_equal(c.overrun, cut);
	}
}

static void errors_read_from_the_outside_in(void **state)
{
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_error_os(2, "opening %s", "a");
	err = hw_error_advise(hw_error_wrap(err, "reading"), "try %d", 2);
	assert_string_equal(err->message, "reading: opening a: No such file or directory; try 2");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(map_agrees_with_an_array),
		cmocka_unit_test(a_rank_is_the_same_whatever_was_asked_before),
		cmocka_unit_test(shedding_spares_the_items_still_to_be_read),
		cmocka_unit_test(interner_gives_equal_bytes_one_id),
		cmocka_unit_test(varints_come_back_and_a_cut_one_overruns),
		cmocka_unit_test(errors_read_from_the_outside_in),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
