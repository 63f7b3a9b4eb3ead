/** @file Sorting, phrases for the user, and the nearest names. */
#include "base/sort.h"
#include "base/text/durations.h"
#include "base/text/nearest.h"
#include "base/text/phrases.h"
#include "unit.h"

static void sorting_is_stable_whichever_bits_vary(void **state)
{
	uint64_t seed = 1;
	for (unsigned shift = 0; shift < 64; shift += 3) {
		uint64_t keys[300];
		HW_AUTO_FREE hw_keyed_ids items = {0};
		for (uint32_t id = 0; id < HW_COUNT(keys); id++) {
			keys[id] = random_below(&seed, shift % 2 ? UINT64_MAX : 40) << shift;
			hw_vec_push(&items, (struct hw_keyed_id){keys[id], id});
		}
		hw_sort_by_key(&items);
		assert_int_equal(items.count, HW_COUNT(keys));
		hw_vec_each(item, &items) {
			assert_int_equal(item->key, keys[item->id]);
			assert_true(item == items.at || item[-1].key < item->key ||
				    (item[-1].key == item->key && item[-1].id < item->id));
		}
	}
}

static void durations_round_before_they_choose_a_unit(void **state)
{
	static const struct {
		double seconds;
		const char *text;
	} cases[] = {
		{0, "0 ms"},	   {0.00035, "0.35 ms"}, {0.000996, "1.0 ms"}, {0.00996, "10 ms"},
		{0.0994, "99 ms"}, {0.0996, "0.10 s"},	 {2.494, "2.49 s"},    {3600.4, "3600 s"},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		assert_string_equal(hw_duration(cases[i].seconds).text, cases[i].text);
}

static void counts_are_grouped_and_small_shares_show(void **state)
{
	assert_string_equal(hw_grouped(999).text, "999");
	assert_string_equal(hw_grouped(1000).text, "1,000");
	assert_string_equal(hw_grouped(UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(hw_percent(28, 100).text, "28%");
	assert_string_equal(hw_percent(1, 1000).text, "<1%");
	assert_string_equal(hw_percent(0, 1).text, "0%");
	assert_string_equal(hw_percent(1, 0).text, "0%");
}

static void shell_words_are_quoted_only_if_needed(void **state)
{
	static const char *const cases[][2] = {
		{"a.c:ns::f", "a.c:ns::f"}, {"", "''"},		  {"a b", "'a b'"},
		{"it's", "'it'\\''s'"},	    {"$HOME", "'$HOME'"}, {"f<int>", "'f<int>'"},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_buffer word = {0};
		hw_buffer_add_shell_word(&word, cases[i][0]);
		assert_string_equal(hw_buffer_text(&word), cases[i][1]);
	}
}

static void template_arguments_are_left_out_but_operators_kept(void **state)
{
	static const char *const cases[][2] = {
		{"Grid<pair<int, int>>::step<2>", "Grid<_>::step<_>"},
		{"Box<int>::operator<<", "Box<_>::operator<<"},
		{"Box<int>::operator->", "Box<_>::operator->"},
		{"linear_operator<float>::operator<", "linear_operator<_>::operator<"},
		{"Solver<cooperator<int>>::step", "Solver<_>::step"},
		{"call<fn() -> u8>", "call<_>"},
		{"<Vec<u8> as Drop>::drop", "<Vec<_> as Drop>::drop"},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_buffer name = {0};
		hw_buffer_add_without_templates(&name, cases[i][0], "_");
		assert_string_equal(hw_buffer_text(&name), cases[i][1]);
	}
}

static void the_nearest_names_come_first_and_once(void **state)
{
	const char *list[] = {"main", "solver::step", "stop", "stop", "report"};
	hw_texts names = {list, HW_COUNT(list), HW_COUNT(list)};
	HW_AUTO_FREE char *nearest = hw_nearest_names("step", &names, 3);
	assert_string_equal(nearest, "stop, solver::step or main");
	assert_ptr_equal(hw_near_miss("mian", &names), list[0]);
	assert_ptr_equal(hw_near_miss("repotrs", &names), list[4]);
	assert_null(hw_near_miss("make", &names));
}

static void durations_have_units(void **state)
{
	static const struct {
		const char *text;
		uint64_t ms;
	} cases[] = {{"2", 2000}, {"5ms", 5}, {"5m", 300000}, {"1.5h", 5400000}};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		const char *rest = cases[i].text;
		uint64_t ns = 0;
		assert_true(hw_parse_duration(&rest, &ns) && !*rest);
		assert_int_equal(ns, cases[i].ms * 1000000);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_have_units),
		cmocka_unit_test(sorting_is_stable_whichever_bits_vary),
		cmocka_unit_test(durations_round_before_they_choose_a_unit),
		cmocka_unit_test(counts_are_grouped_and_small_shares_show),
		cmocka_unit_test(shell_words_are_quoted_only_if_needed),
		cmocka_unit_test(template_arguments_are_left_out_but_operators_kept),
		cmocka_unit_test(the_nearest_names_come_first_and_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
