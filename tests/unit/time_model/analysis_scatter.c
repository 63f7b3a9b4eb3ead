/** @file The statistics of repeated runs: exactly, and on seeded simulations. */
#include "analysis/diff/stopping.h"
#include "unit.h"

#include <math.h>

// From a table of Student's t, for a chance of 1 in 100.
#define T_2_DEGREES 9.9248432
#define T_4_DEGREES 4.6040949

#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-5)
#define FIGURES(...)                                                            \
	{                                                                       \
		(double[]){__VA_ARGS__}, HW_COUNT(((double[]){__VA_ARGS__})), 0 \
	}

static struct hw_noise noise = {.tests = 1};

static void series_are_judged_by_welchs_test(void **state)
{
	// Equal variances of 1 give 4 degrees of freedom; one side's alone gives 2.
	const hw_figures alike[] = {FIGURES(99, 100, 101), FIGURES(119, 120, 121)},
			 unlike[] = {FIGURES(100, 100, 100), FIGURES(119, 120, 121)};
	assert_near(hw_change_between(alike, false, &noise).margin, T_4_DEGREES * sqrt(2.0 / 3));
	struct hw_change change = hw_change_between(unlike, false, &noise);
	assert_near(change.margin, T_2_DEGREES / sqrt(3));
	assert_near(hw_change_percent(&change), 20);
	assert_near(change.low, 20 - change.margin);
	assert_near(change.high, 20 + change.margin);
}

static void a_lone_run_scatters_as_the_others_do(void **state)
{
	const hw_figures figures[] = {FIGURES(99, 100, 101), FIGURES(120)};
	assert_near(hw_change_between(figures, false, &noise).margin,
		    T_2_DEGREES * sqrt(1 + 1.0 / 3));
}

static void what_a_pair_shares_cancels(void **state)
{
	const hw_figures figures[] = {FIGURES(100, 110, 120, 110, 100),
				      FIGURES(125, 137.5, 150, 137.5, 125)};
	struct hw_change change = hw_change_between(figures, true, &noise);
	assert_true(fabs(change.low - 25) < 1e-3 && fabs(change.high - 25) < 1e-3);
	assert_near(change.margin, T_4_DEGREES * 0.25 * sqrt(70.0 / 5));
	assert_true(hw_change_between(figures, false, &noise).high > 40);
}

static void what_cannot_be_known_is_not_given(void **state)
{
	const hw_figures lone[] = {FIGURES(1), FIGURES(2)}, wild[] = {FIGURES(1, 9), FIGURES(5, 5)},
			 absent[] = {FIGURES(NAN, NAN), FIGURES(5, 6)},
			 holed[] = {FIGURES(100, NAN, 100, 100), FIGURES(119, 120, 121, NAN)};
	assert_true(isnan(hw_change_between(lone, false, &noise).margin));
	assert_true(isnan(hw_change_between(absent, true, &noise).margin));
	struct hw_change change = hw_change_between(wild, false, &noise);
	assert_true(change.margin > 4 && isnan(change.low) && isnan(change.high));
	assert_false(hw_change_is_clear(&change, 10) || hw_change_is_clear(&change, NAN));
	assert_near(hw_change_between(holed, true, &noise).margin, T_2_DEGREES / sqrt(3));
}

static void there_are_at_most_five_looks(void **state)
{
	for (size_t pairs = 0; pairs <= 30; pairs++)
		assert_int_equal(hw_is_time_to_look(pairs, 30), pairs == 5 || pairs == 8 ||
									pairs == 12 ||
									pairs == 19 || pairs == 30);
	for (size_t most = 2; most < 200; most++) {
		size_t looks = 0;
		for (size_t pairs = 0; pairs <= most; pairs++)
			looks += hw_is_time_to_look(pairs, most);
		assert_in_range(looks, 1, HW_MOST_LOOKS);
		assert_true(hw_is_time_to_look(most, most));
	}
}

static void clear_means_on_one_side_of_the_limit(void **state)
{
	static const struct {
		double low, percent, high, limit;
		bool is_clear;
	} cases[] = {
		{11, 25, 60, 10, true},	    {9, 25, 41, 10, false},    {-9, 0, 9, 10, true},
		{-9, 1, 11, 10, false},	    {13, 25, 37, NAN, true},   {12, 25, 38, NAN, false},
		{-29, -20, -11, NAN, true}, {-1.9, 0, 1.9, NAN, true}, {-1, 1, 3, NAN, false}};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct hw_change change = {
			{100, 100 + cases[i].percent}, 0, cases[i].low, cases[i].high};
		assert_int_equal(hw_change_is_clear(&change, cases[i].limit), cases[i].is_clear);
	}
}

static double uniform(uint64_t *seed)
{
	return ((double)random_below(seed, 1 << 30) + 0.5) / (1 << 30);
}

static double normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(uniform(seed)));
	return radius * cos(2 * M_PI * uniform(seed));
}

struct machine {
	double scatter, drift; ///< Of one run, and from pair to pair, as shares of a run.
	double stalls;	       ///< The chance that a run takes half as long again.
};

/** Runs pairs as `compare` does, or else looks after every one. Returns the last change. */
static struct hw_change simulate(uint64_t *seed, struct machine machine, double percent,
				 double limit, bool always_looks)
{
	double times[HW_SIDES][HW_USUAL_MOST_PAIRS], pace = 1;
	for (size_t pairs = 1;; pairs++) {
		pace *= exp(machine.drift * normal(seed));
		for (enum hw_side side = 0; side < HW_SIDES; side++) {
			times[side][pairs - 1] = pace * (side == HW_NEW ? 1 + percent / 100 : 1) *
						 exp(machine.scatter * normal(seed));
			times[side][pairs - 1] *= uniform(seed) < machine.stalls ? 1.5 : 1;
		}
		if (!always_looks && !hw_is_time_to_look(pairs, HW_USUAL_MOST_PAIRS))
			continue;
		const hw_figures figures[] = {{times[HW_OLD], pairs, 0}, {times[HW_NEW], pairs, 0}};
		struct hw_change change = hw_change_between(figures, true, &noise);
		if (pairs == HW_USUAL_MOST_PAIRS || hw_change_is_clear(&change, limit))
			return change;
	}
}

static const struct machine machines[] = {{0.02, 0, 0}, {0.1, 0.1, 0}, {0.05, 0.05, 0.15}};
enum { TRIALS = 2000 };

static unsigned count_misses(struct machine machine, double percent, double limit,
			     bool always_looks)
{
	uint64_t seed = 1;
	unsigned misses = 0;
	for (unsigned trial = 0; trial < TRIALS; trial++) {
		struct hw_change change = simulate(&seed, machine, percent, limit, always_looks);
		misses += percent < change.low || percent > change.high;
	}
	return misses;
}

/** The worst case is a change that is just at the limit, since every stop is then a fluke. */
static void the_interval_holds_wherever_the_runs_stop(void **state)
{
	for (size_t i = 0; i < HW_COUNT(machines); i++) {
		assert_in_range(count_misses(machines[i], 10, 10, false), 0, TRIALS / 20);
		assert_in_range(count_misses(machines[i], 0, NAN, false), 0, TRIALS / 20);
		assert_in_range(count_misses(machines[i], -20, NAN, false), 0, TRIALS / 20);
	}
	assert_true(count_misses(machines[0], 10, 10, true) > TRIALS / 20);
}

static void the_gate_tells_a_quarter_more_from_none(void **state)
{
	for (size_t i = 0; i < HW_COUNT(machines); i++) {
		uint64_t seed = 2;
		unsigned failures[2] = {0};
		for (unsigned trial = 0; trial < 2 * TRIALS; trial++) {
			struct hw_change change =
				simulate(&seed, machines[i], 25.0 * (trial % 2), 10, false);
			failures[trial % 2] += change.low > 0 && hw_change_percent(&change) > 10;
		}
		assert_in_range(failures[0], 0, TRIALS / 100);
		assert_in_range(failures[1], TRIALS - TRIALS / 40, TRIALS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(series_are_judged_by_welchs_test),
		cmocka_unit_test(a_lone_run_scatters_as_the_others_do),
		cmocka_unit_test(what_a_pair_shares_cancels),
		cmocka_unit_test(what_cannot_be_known_is_not_given),
		cmocka_unit_test(there_are_at_most_five_looks),
		cmocka_unit_test(clear_means_on_one_side_of_the_limit),
		cmocka_unit_test(the_interval_holds_wherever_the_runs_stop),
		cmocka_unit_test(the_gate_tells_a_quarter_more_from_none),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
