#include "analysis/diff/scatter.h"

#include <math.h>

struct spread {
	double count, mean;
	double variance; ///< Of one run; NAN with fewer than two.
};

static struct spread spread_of(const hw_figures *figures)
{
	double count = 0, sum = 0, squares = 0;
	hw_vec_each(figure, figures) {
		count += !isnan(*figure);
		sum += isnan(*figure) ? 0 : *figure;
	}
	double mean = count > 0 ? sum / count : NAN;
	hw_vec_each(figure, figures)
		squares += isnan(*figure) ? 0 : (*figure - mean) * (*figure - mean);
	return (struct spread){count, mean, count > 1 ? squares / (count - 1) : NAN};
}

/** How uncertain the two means are. */
struct errors {
	double old, new, shared; ///< Their variances, and their covariance.
	double degrees;
};

/** What the machine does to both runs of a pair cancels. */
static struct errors paired_errors(const hw_figures figures[HW_SIDES], struct spread old,
				   struct spread new)
{
	double products = 0, count = old.count;
	for (size_t i = 0; i < figures[HW_OLD].count; i++)
		products += (figures[HW_OLD].at[i] - old.mean) * (figures[HW_NEW].at[i] - new.mean);
	return (struct errors){old.variance / count, new.variance / count,
			       products / (count - 1) / count, count - 1};
}

static struct errors unpaired_errors(struct spread old, struct spread new)
{
	if (old.count < 2 || new.count < 2) { // A lone run is taken to scatter as the others do.
		double variance = old.count < 2 ? new.variance : old.variance;
		return (struct errors){variance / old.count, variance / new.count, 0,
				       old.count + new.count - 2};
	}
	// Welch's degrees of freedom, since one build may well scatter more than the other.
	double a = old.variance / old.count, b = new.variance / new.count;
	double degrees =
		a + b > 0 ? (a + b) * (a + b) / (a * a / (old.count - 1) + b * b / (new.count - 1))
			  : 1;
	return (struct errors){a, b, 0, degrees};
}

/** Fieller's interval: every ratio r for which new - r * old could be zero but for chance. */
static void bound_ratio(struct errors errors, double t, struct hw_change *change)
{
	double old = change->means[HW_OLD], new = change->means[HW_NEW];
	double a = old * old - t * t * errors.old, b = old * new - t *t *errors.shared,
	       c = new *new - t *t *errors.new;
	if (a <= 0) // The old mean could be zero.
		return;
	double root = sqrt(HW_MAX(b * b - a * c, 0));
	change->low = 100 * (HW_MAX(b - root, 0) / a - 1);
	change->high = 100 * ((b + root) / a - 1);
}

struct hw_change hw_change_between(const hw_figures figures[HW_SIDES], bool in_turn,
				   struct hw_noise *noise)
{
	struct spread old = spread_of(&figures[HW_OLD]), new = spread_of(&figures[HW_NEW]);
	struct hw_change change = {{old.mean, new.mean}, NAN, NAN, NAN};
	if (old.count < 1 || new.count < 1 || old.count + new.count < 3)
		return change;
	bool are_pairs = in_turn && old.count == (double)figures[HW_OLD].count &&
			 new.count == old.count &&figures[HW_NEW].count == figures[HW_OLD].count;
	struct errors errors =
		are_pairs ? paired_errors(figures, old, new) : unpaired_errors(old, new);
	double t = hw_noise_critical(noise, (size_t)(errors.degrees + 1e-9));
	change.margin = t * sqrt(HW_MAX(errors.old + errors.new - 2 * errors.shared, 0));
	bound_ratio(errors, t, &change);
	return change;
}
