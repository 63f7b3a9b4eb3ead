/** @file Judges a change by how repeated runs differ among themselves. */
#pragma once
#include "analysis/diff/matching.h"
#include "analysis/diff/noise.h"

/** A figure for each run. NAN is a run that has none. */
typedef HW_VEC(double) hw_figures;

/** Whatever cannot be known is NAN. */
struct hw_change {
	double means[HW_SIDES];
	double margin;	  ///< The largest difference between those that chance explains.
	double low, high; ///< Between which the true change lies, in percent of the old mean.
};

/** `in_turn` says that each old run was made beside the new run with the same index. */
struct hw_change hw_change_between(const hw_figures figures[HW_SIDES], bool in_turn,
				   struct hw_noise *noise);

static inline double hw_change_percent(const struct hw_change *change)
{
	return 100 * (change->means[HW_NEW] / change->means[HW_OLD] - 1);
}
