#include "analysis/diff/stopping.h"

#include <math.h>

#define NEGLIGIBLE_PERCENT 2.0

bool hw_is_time_to_look(size_t pairs, size_t most_pairs)
{
	double ratio = (double)most_pairs / HW_FEWEST_PAIRS;
	for (int look = 0; ratio > 1 && look < HW_MOST_LOOKS - 1; look++)
		if ((double)pairs ==
		    round(HW_FEWEST_PAIRS * pow(ratio, look / (HW_MOST_LOOKS - 1.0))))
			return true;
	return pairs == most_pairs;
}

bool hw_change_is_clear(const struct hw_change *change, double limit)
{
	if (!isnan(limit))
		return change->low > limit || change->high < limit;
	return change->high - change->low < fabs(hw_change_percent(change)) ||
	       (change->low > -NEGLIGIBLE_PERCENT && change->high < NEGLIGIBLE_PERCENT);
}
