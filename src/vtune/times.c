#include "vtune/times.h"

#include "base/clock.h"

enum metric { CPU, EFFECTIVE, SPIN, OVERHEAD, WAIT, WAIT_COUNT, METRIC_COUNT };

static const char *const titles[METRIC_COUNT] = {"CPU Time",	       "CPU Time:Effective Time",
						 "CPU Time:Spin Time", "CPU Time:Overhead Time",
						 "Wait Time",	       "Wait Count"};

/** Overhead, a threading runtime's own work, is not told apart from effective time. */
static double measure(const struct hw_times *times, enum metric metric)
{
	double ns[] = {hw_vtune_cpu_ns(times), times->in_state_ns[HW_RUNNING],
		       times->in_state_ns[HW_SPINNING], 0, times->in_state_ns[HW_BLOCKED]};
	return metric == WAIT_COUNT ? (double)times->waits : ns[metric] / (double)HW_SECOND;
}

bool hw_vtune_counts(const struct hw_times *times, bool with_waits)
{
	return measure(times, CPU) > 0 ||
	       (with_waits && (measure(times, WAIT) > 0 || times->waits));
}

struct hw_times hw_vtune_sum(const struct hw_tally *tally)
{
	struct hw_times sum = {0};
	hw_vec_each(bucket, &tally->buckets)
		hw_add_times(&sum, &bucket->times);
	return sum;
}

void hw_vtune_add_time_columns(struct hw_vtune_sheet *sheet, bool with_waits, bool is_tree)
{
	for (int is_total = is_tree; is_total >= 0; is_total--) {
		for (enum metric metric = 0; metric < (with_waits ? METRIC_COUNT : WAIT);
		     metric++) {
			HW_AUTO_FREE char *title = hw_format("%s%s", titles[metric],
							     is_total  ? ":Total"
							     : is_tree ? ":Self"
								       : "");
			hw_vtune_add_column(sheet, title,
					    is_total		   ? HW_VT_PERCENT
					    : metric == WAIT_COUNT ? HW_VT_COUNT
								   : HW_VT_SECONDS,
					    false);
		}
	}
}

void hw_vtune_add_times(struct hw_vtune_sheet *sheet, bool with_waits, const struct hw_times *self,
			const struct hw_times *total, const struct hw_times *whole)
{
	enum metric end = with_waits ? METRIC_COUNT : WAIT;
	for (enum metric metric = 0; total && metric < end; metric++)
		hw_vtune_add_number(sheet,
				    hw_vtune_percent(measure(total, metric),
						     measure(whole, metric < WAIT ? CPU : metric)));
	for (enum metric metric = 0; metric < end; metric++)
		hw_vtune_add_number(sheet, measure(self, metric));
}
