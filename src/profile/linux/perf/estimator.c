#include "profile/linux/perf/estimator.h"

#include "base/text/phrases.h"
#include "profile/linux/cpu_total.h"
#include "profile/linux/perf/fine_series.h"
#include "profile/linux/perf/sample_gaps.h"
#include "profile/linux/perf/schedstat_fit.h"
#include "profile/linux/perf/switches.h"

#include <math.h>

static void trace_threads(const struct hw_input *input, hw_samples samples,
			  struct hw_warning_list *warnings, struct hw_histories *ret)
{
	struct hw_tracing tracing = hw_begin_tracing(input, samples, warnings, ret);
	ret->estimator = &hw_perf_estimator;
	hw_choose_clocks(&tracing);
	hw_follow_switches(&tracing);
	for (struct hw_trace *own = tracing.traces; own < tracing.traces + tracing.count; own++) {
		if (own->history->has_thinned_samples)
			hw_lend_stacks(own->history);
		// A process is taken apart after its last exit, until its parent hears of it.
		if (own->reaped_at && !own->reaped_late)
			hw_run_on_until(own, HW_MIN(own->reaped_at, input->elapsed_ns));
		hw_fit_to_schedstat(input, own);
	}
	hw_fit_to_cpu_total(&tracing);
	hw_count_dropped(&tracing);
	hw_find_repeating_threads(&tracing);
}

/** Of short threads that had no finer clock, and of short processes. */
static void warn_of_sampling(const struct hw_input *input, const struct hw_sampled_time *times,
			     const hw_thread_list *threads, struct hw_warning_list *warnings)
{
	enum { PERIODS_WANTED = 20 };
	struct hw_short_threads found = hw_find_short_threads(input, times, threads);
	if (!found.count)
		return;
	double rate = PERIODS_WANTED * (double)found.count / hw_seconds(found.running_ns);
	double step = pow(10, floor(log10(rate)));
	hw_warn(warnings,
		"%s of the CPU time is in %zu threads or processes that each ran for under "
		"%d sampling periods. Their totals hold, but within them time is "
		"[unsampled] or may be on the wrong function. Record with --rate %.0f.",
		hw_percent((double)found.running_ns, (double)found.all_ns).text, found.count,
		HW_FEW_PERIODS, fmin(ceil(rate / step) * step, HW_HIGHEST_RATE));
}

const struct hw_estimator hw_perf_estimator = {trace_threads, warn_of_sampling,
					       hw_list_with_stand_ins};
