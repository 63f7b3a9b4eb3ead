/**
 * @file Says when two commands have been run often enough.
 *
 * Each look at the runs so far is another chance to stop on a fluke. So there are at most five, and
 * each interval is wrong once in 100: whichever is the last, it holds at least 95 times in 100.
 */
#pragma once
#include "analysis/diff/scatter.h"

enum { HW_FEWEST_PAIRS = 5, HW_USUAL_MOST_PAIRS = 30, HW_MOST_LOOKS = 5 };

/** The looks are spread evenly by ratio, from HW_FEWEST_PAIRS to `most_pairs`. */
bool hw_is_time_to_look(size_t pairs, size_t most_pairs);
/**
 * Whether it is known on which side of `limit` the change lies, in percent. With NAN for that,
 * whether it is known to within half of itself, or to be next to nothing.
 */
bool hw_change_is_clear(const struct hw_change *change, double limit);
