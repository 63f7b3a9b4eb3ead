#include "report/diff_verdict.h"

#include "analysis/diff/gate.h"
#include "base/os/signals.h"
#include "base/text/phrases.h"

#include <math.h>

/** With three digits, which hw_duration does not give below a second. */
static struct hw_phrase fine_duration(double seconds)
{
	struct hw_phrase phrase = hw_duration(seconds);
	if (seconds >= 0.001 && seconds < 0.9995)
		snprintf(phrase.text, sizeof(phrase.text), "%.3g ms", 1000 * seconds);
	return phrase;
}

static const char *name_of_whole(const struct hw_diff *diff, const struct hw_filters *filters)
{
	if (hw_metric_is_cpu(diff->terms.metric))
		return hw_filters_select_all(filters) ? "CPU time" : "selected CPU time";
	return hw_filters_select_all(filters) ? "run time" : "selected time";
}

/** "+24.8%, between +19.1% and +30.7%". The caller frees it. */
static char *describe_percent(const struct hw_change *change)
{
	double percent = hw_change_percent(change);
	if (!isfinite(percent))
		return hw_strdup("unknown");
	if (isnan(change->low))
		return hw_format("%+.1f%%", percent);
	return hw_format("%+.1f%%, between %+.1f%% and %+.1f%%", percent, change->low,
			 change->high);
}

char *hw_describe_whole_change(const struct hw_diff *diff, const struct hw_filters *filters)
{
	const struct hw_change *change = &diff->whole.change;
	double old = change->means[HW_OLD], new = change->means[HW_NEW];
	HW_AUTO_FREE char *percent = describe_percent(change);
	return hw_format("%s: the %s went from %s to %s (%s).",
			 !diff->whole.is_significant ? "No clear change"
			 : new > old		     ? "Slower"
						     : "Faster",
			 name_of_whole(diff, filters), fine_duration(old).text,
			 fine_duration(new).text, percent);
}

void hw_print_whole_change(const struct hw_diff *diff, const struct hw_filters *filters,
			   const struct hw_terminal *terminal)
{
	const double *means = diff->whole.change.means;
	HW_AUTO_FREE char *text = hw_describe_whole_change(diff, filters);
	hw_print_wrapped(terminal,
			 !diff->whole.is_significant	 ? HW_BOLD
			 : means[HW_NEW] > means[HW_OLD] ? HW_YELLOW
							 : HW_GREEN,
			 "", "%s", text);
}

/** The caller frees it. */
static char *describe_growth(const char *name, double old, double new)
{
	if (old <= 0)
		return hw_format("%s is new, with %s", name, fine_duration(new).text);
	return hw_format("%s grew by %.1f%%, from %s to %s", name, 100 * (new / old - 1),
			 fine_duration(old).text, fine_duration(new).text);
}

static struct hw_error *blame_growth(const struct hw_diff *diff, const struct hw_gate *gate,
				     const char *whole_name, double percent)
{
	const struct hw_table *table = &diff->table;
	size_t row = gate->largest_row, count = gate->row_count;
	HW_AUTO_FREE char *of_row =
		count ? describe_growth(hw_table_text(table, row, diff->terms.view->names[0]),
					hw_table_number(table, row, HW_COLUMN_OLD),
					hw_table_number(table, row, HW_COLUMN_NEW))
		      : NULL;
	const char *more = count > 1 ? ", and more" : "";
	if (gate->outcome == HW_GATE_ROWS_GREW)
		return hw_error_new("%zu row%s above --fail-above %g: %s%s", count,
				    count == 1 ? " is" : "s are", percent, of_row, more);
	const double *means = diff->whole.change.means;
	HW_AUTO_FREE char *of_whole = describe_growth(whole_name, means[HW_OLD], means[HW_NEW]);
	return hw_error_new("above --fail-above %g: the %s%s%s%s", percent, of_whole,
			    count ? "; " : "", count ? of_row : "", more);
}

/** The caller frees it. */
static char *describe_ending(const struct hw_run_ending *ending)
{
	return ending->has_status ? hw_format("%s ended with status %u", ending->path,
					      (unsigned)ending->status)
				  : hw_format("%s has no exit status", ending->path);
}

static struct hw_error *blame_ending(const struct hw_diff *diff, const struct hw_gate *gate)
{
	const char *path = gate->ending->path;
	int signal = hw_crash_signal(gate->ending);
	if (gate->outcome == HW_GATE_CUT)
		return hw_error_new("%s is cut short", path);
	if (gate->outcome == HW_GATE_CRASHED)
		return signal ? hw_error_new("%s crashed with signal %d (%s)", path, signal,
					     hw_signal_name(signal))
			      : hw_error_new("a process crashed in %s", path);
	HW_AUTO_FREE char *first = describe_ending(diff->sides[HW_OLD].endings.at);
	HW_AUTO_FREE char *other = describe_ending(gate->ending);
	return hw_error_new("%s, but %s", first, other);
}

struct hw_error *hw_apply_gate(struct hw_diff *diff, const struct hw_filters *filters,
			       double percent)
{
	struct hw_gate gate = hw_judge_gate(diff, percent);
	const char *whole_name = name_of_whole(diff, filters);
	if (gate.ending)
		return hw_error_wrap(blame_ending(diff, &gate), "--fail-above fails");
	if (gate.outcome == HW_GATE_UNDECIDED)
		hw_table_warn(
			&diff->table,
			"The gate passes, but with so much noise the %s may have grown by over "
			"%g%%. More runs, or longer ones, would tell.",
			whole_name, percent);
	return gate.outcome >= HW_GATE_UNDECIDED ? NULL
						 : blame_growth(diff, &gate, whole_name, percent);
}
