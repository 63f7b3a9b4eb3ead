#include "analysis/source/margins.h"

#include <math.h>

#define Z_95 1.96

struct hw_sampling hw_sampling_of(const struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	struct hw_sampling sampling = {0};
	double sampled_ns = 0;
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (slice->state != HW_RUNNING || !selection->has_thread[slice->thread])
			continue;
		sampling.samples += slice->is_first;
		sampled_ns += slice->is_sampled ? slice->thread_ns : 0;
		uint32_t function = profile->calls.nodes.at[slice->node].function;
		sampling.unsampled_ns += function == HW_PSEUDO_UNSAMPLED ? slice->thread_ns : 0;
		sampling.kernel_ns += function == HW_PSEUDO_KERNEL ? slice->thread_ns : 0;
		sampling.cpu_ns += slice->thread_ns;
	}
	sampling.sample_ns = fmax(sampling.samples > 0 ? sampled_ns / sampling.samples : 0,
				  (double)profile->period_ns);
	return sampling;
}

// The threads' totals are exact, so a line's count is binomial. Agresti and Coull's interval keeps
// the margin honest where a line has nearly none or nearly all of the samples.
double hw_margin_ns(struct hw_sampling sampling, double cpu_ns, uint64_t samples)
{
	double hits = (double)samples + 2, all = fmax(sampling.samples, (double)samples) + 4;
	double sample_ns =
		samples ? fmax(cpu_ns / (double)samples, sampling.sample_ns) : sampling.sample_ns;
	return Z_95 * sqrt(hits * (1 - hits / all)) * sample_ns;
}

// Code that is due n samples draws none with a chance of exp(-n).
double hw_at_most_ns(struct hw_sampling sampling)
{
	return -log(0.05) * sampling.sample_ns + sampling.unsampled_ns;
}
