#include "analysis/summary/path_findings.h"

#include "analysis/views/waits.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"

struct pool_times {
	double critical_ns, background_ns;
};

/** By pool of threads. */
static struct pool_times *time_pools(const struct hw_finder *finder)
{
	const struct hw_tally *functions = &finder->summary->functions;
	struct pool_times *times = hw_new_array(struct pool_times, finder->profile->pools.count);
	hw_vec_each(bucket, &functions->buckets) {
		struct pool_times *own = &times[finder->profile->threads.at[bucket->thread].pool];
		const struct hw_tally_row *row = hw_tally_find(
			functions, hw_selection_function(finder->selection, bucket->node), 0);
		own->critical_ns += bucket->times.critical_ns;
		if (row && hw_is_off_the_path(finder->summary, row))
			own->background_ns += bucket->times.wall_ns;
	}
	return times;
}

/** The innermost named function of the program that has a third of the path, or NULL. */
static const struct hw_tally_row *main_call_on_path(const struct hw_finder *finder)
{
	const struct hw_tally_row *found = NULL;
	hw_vec_each(row, &finder->summary->functions.rows) {
		const struct hw_function *function = &finder->profile->calls.functions.at[row->key];
		if (row->key >= HW_PSEUDO_COUNT && !function->is_system && !function->is_nameless &&
		    row->total.critical_ns >= finder->wall_ns / 3 &&
		    (!found || row->total.critical_ns < found->total.critical_ns))
			found = row;
	}
	return found;
}

void hw_find_pace_setter(struct hw_finder *finder)
{
	if (finder->profile->rank_count)
		return;
	HW_AUTO_FREE struct pool_times *times = time_pools(finder);
	uint32_t leader = 0, background = 0;
	for (uint32_t id = 0; id < finder->profile->pools.count; id++) {
		leader = times[id].critical_ns > times[leader].critical_ns ? id : leader;
		background =
			times[id].background_ns > times[background].background_ns ? id : background;
	}
	double ns = times[leader].critical_ns, background_ns = times[background].background_ns;
	// One that the path does visit shares the work, and only happens to finish first.
	if (background_ns < 3 * HW_WORTH_SAYING * finder->wall_ns || ns < finder->wall_ns / 2 ||
	    times[background].critical_ns >= HW_WORTH_SAYING * finder->wall_ns)
		return;
	HW_AUTO_FREE const char **names = hw_name_wakers(finder->profile);
	const struct hw_tally_row *call = main_call_on_path(finder);
	HW_AUTO_FREE char *within =
		call ? hw_format(", and %s is %s", hw_finder_definition(finder, call->key),
				 hw_percent(call->total.critical_ns, finder->wall_ns).text)
		     : hw_strdup("");
	struct hw_finding *finding = hw_add_finding(
		finder, "path", HW_NONE, ns, HW_EVIDENCE("critical-path"),
		"Thread %s sets the run's length: it is %s (%s) of the critical path%s. Nothing "
		"waited "
		"for %s (%s) of work in %s.",
		hw_brief_name(finder, names[leader]), hw_duration_ns(ns).text,
		hw_percent(ns, finder->wall_ns).text, within, hw_duration_ns(background_ns).text,
		hw_percent(background_ns, finder->wall_ns).text,
		hw_brief_name(finder, names[background]));
	finding->name = names[leader];
	finding->subject = call ? call->key : HW_NONE;
}
