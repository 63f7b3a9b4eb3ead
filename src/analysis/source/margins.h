/** @file How far a time that rests on samples can be off. */
#pragma once
#include "profile/select/selection.h"

/** How finely the selected threads were sampled. */
struct hw_sampling {
	double samples, sample_ns;
	double unsampled_ns; ///< CPU time of threads that drew no sample, which any line may hold.
	double cpu_ns, kernel_ns; ///< All, and what the kernel did not let us place.
};

struct hw_sampling hw_sampling_of(const struct hw_selection *selection);
/** The 95% half-width of a time that rests on `samples` samples. */
double hw_margin_ns(struct hw_sampling sampling, double cpu_ns, uint64_t samples);
/** The most that code with no sample can have cost, at 95%. */
double hw_at_most_ns(struct hw_sampling sampling);
