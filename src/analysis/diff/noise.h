/** @file How far two runs' figures can differ by chance. docs/comparing.md gives the rule. */
#pragma once
#include <stddef.h>

enum hw_noise_kind {
	HW_SAMPLED,	  ///< Estimated from samples.
	HW_INSTANCES_SUM, ///< The sum of measured durations, whose number the program decides.
	HW_INSTANCES_MEAN,
	HW_CHANCE_EVENTS, ///< The sum of measured durations, whose number is chance too.
};

/** What one run says of one row, in seconds. Zeroed, the run does not have the row. */
struct hw_evidence {
	double value;	       ///< For a mean too, the sum.
	double sampled;	       ///< The part of it that samples stand for.
	double queued;	       ///< The part of that spent waiting for a CPU.
	double weight;	       ///< The most that one sample stands for.
	double count, squares; ///< Of measured durations: how many, and the sum of their squares.
};

void hw_evidence_add(struct hw_evidence *sum, const struct hw_evidence *part);
struct hw_evidence hw_evidence_over(struct hw_evidence sum, size_t runs);

enum { HW_MOST_DEGREES = 120 };

/** Starts zeroed but for its first three members. */
struct hw_noise {
	enum hw_noise_kind kind;
	double period; ///< The longer of the two runs' sampling periods.
	size_t tests;  ///< The rows that share the one chance in 100 of a false alarm.
	double critical[HW_MOST_DEGREES + 1]; ///< Kept, by degrees of freedom.
};

/** The largest difference that chance explains, or NAN if there is nothing to judge that by. */
double hw_noise_margin(struct hw_noise *noise, const struct hw_evidence *old,
		       const struct hw_evidence *new);
/** Two parts of that. The second is what the run that queued more for a CPU lost by it. */
double hw_sampling_margin(struct hw_noise *noise, const struct hw_evidence *old,
			  const struct hw_evidence *new);
double hw_extra_queueing(const struct hw_evidence *old, const struct hw_evidence *new);
/** hw_critical_value for one of the rows' share of the chance. */
double hw_noise_critical(struct hw_noise *noise, size_t degrees);
/** What Student's t exceeds, either way, with that chance. 0 degrees stand for infinitely many. */
double hw_critical_value(double chance, unsigned degrees);
