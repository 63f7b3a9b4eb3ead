#include "analysis/summary/region_findings.h"

#include "analysis/table/suggest.h"
#include "analysis/views/region_sums.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "profile/select/serial_time.h"

static void describe_imbalance(struct hw_finder *finder, const struct hw_region_row *row,
			       double saving_ns, hw_buffer *text)
{
	const struct hw_region *region =
		&finder->profile->annotations.regions.at[row->first->region];
	bool is_usual = row->slowest_thread != HW_NONE &&
			row->times_slowest * 3 >= hw_durations_count(&row->durations) * 2 &&
			region->kind != HW_REGION_THREADS;
	hw_buffer_printf(text, "Threads wait %s at %s%s", hw_duration_ns(row->barrier_wait_ns).text,
			 region->kind != HW_REGION_BARRIER ? "the end of " : "",
			 hw_brief_name(finder, region->name));
	if (region->kind != HW_REGION_BARRIER && region->line)
		hw_buffer_printf(text, " (%s:%u)",
				 hw_base_name(hw_profile_text(finder->profile, region->file)),
				 region->line);
	hw_buffer_printf(text, " for %s",
			 is_usual ? finder->profile->threads.at[row->slowest_thread].name
				  : "the slowest");
	if (row->functions.count && row->functions.at[0].id >= HW_PSEUDO_COUNT &&
	    (double)row->functions.at[0].key > row->cpu_ns / 2) {
		const char *name = finder->selection->names[row->functions.at[0].id];
		if (!hw_equal(name, region->name))
			hw_buffer_printf(text, " to end %s", hw_brief_name(finder, name));
		// A slight imbalance is not all that there is to say of a costly function.
		finder->explained[row->functions.at[0].id] |=
			saving_ns > hw_per_rank(finder->profile, row->total_ns) / 5;
	}
	hw_buffer_add_text(text, ".");
}

static void add_region(struct hw_finder *finder, const struct hw_region_row *row)
{
	const struct hw_annotations *all = &finder->profile->annotations;
	const struct hw_region *region = &all->regions.at[row->first->region];
	// With fewer cores than threads, those that end early only make room for the others.
	double cpus = hw_per_rank(finder->profile, finder->cpus);
	double saving_ns = row->most_threads > cpus && cpus > 0
				   ? HW_MIN(row->imbalance_ns, row->total_ns - row->cpu_ns / cpus)
				   : row->imbalance_ns;
	double excess_ns = 0, least_ns = HW_WORTH_SAYING / 2 * finder->wall_ns;
	const struct hw_region_instance *worst = hw_worst_outlier(all, row, &excess_ns);
	saving_ns = hw_per_rank(finder->profile, saving_ns);
	excess_ns = hw_per_rank(finder->profile, excess_ns);
	// Threads that mostly sleep, such as a server's, share no work out.
	bool is_uneven = saving_ns >= least_ns &&
			 (region->kind != HW_REGION_THREADS || row->cpu_ns > row->total_ns / 2);
	if (!is_uneven && excess_ns < 2 * least_ns)
		return;
	HW_AUTO_FREE hw_buffer text = {0};
	if (is_uneven)
		describe_imbalance(finder, row, saving_ns, &text);
	else
		hw_buffer_printf(&text, "%s loses %s to its slowest instances.",
				 hw_brief_name(finder, region->name),
				 hw_duration_ns(excess_ns).text);
	bool names_outlier = worst && (!is_uneven || excess_ns > saving_ns / 10);
	if (names_outlier)
		hw_buffer_printf(&text, " Instance %u of %s is %s outlier: %s, against a usual %s.",
				 worst->number, hw_grouped(region->instances.count).text,
				 row->outliers.count > 1 ? "the worst" : "an",
				 hw_duration_ns((double)(worst->end - worst->begin)).text,
				 hw_duration_ns((double)region->usual_ns).text);
	struct hw_evidence evidence = {
		"functions", .group_by = "thread",
		.region = hw_region_selector(finder->profile, region, &finder->summary->arena)};
	// To pick out one instance would take reading all of a condensed run at once.
	if (names_outlier && !finder->selection->filters->instance && !finder->profile->condensed)
		evidence.instance = worst->number;
	struct hw_finding *finding = hw_add_finding(finder, is_uneven ? "imbalance" : "outlier",
						    HW_NONE, is_uneven ? saving_ns : excess_ns,
						    evidence, "%s", hw_buffer_text(&text));
	finding->name = region->name;
	finding->subject = row->first->region;
}

static void measure_serial_time(struct hw_finder *finder)
{
	const struct hw_condensed *condensed = finder->profile->condensed;
	HW_AUTO_FREE hw_spans serial = {0};
	double inside_ns = (double)(condensed ? condensed->parallel_ns
					      : hw_find_serial_time(finder->profile, &serial)),
	       serial_ns = condensed ? (double)condensed->serial_ns : 0;
	hw_vec_each(span, &serial)
		serial_ns += (double)(span->end - span->begin);
	if (inside_ns < HW_WORTH_SAYING * finder->wall_ns || serial_ns <= 0)
		return;
	finder->summary->outside_regions_ns = serial_ns;
	if (serial_ns >= HW_WORTH_SAYING * finder->wall_ns)
		hw_add_finding(finder, "outside", HW_NONE, serial_ns,
			       HW_EVIDENCE("tree", .serial = true),
			       "%s (%s) is serial, outside parallel regions.",
			       hw_duration_ns(serial_ns).text,
			       hw_percent(serial_ns, finder->wall_ns).text);
}

void hw_find_region_trouble(struct hw_finder *finder)
{
	hw_cleanup(hw_region_rows_deinit) hw_region_rows rows = {0};
	hw_sum_regions(finder->summary->query, &rows);
	hw_vec_each(row, &rows)
		add_region(finder, row);
	if (hw_filters_select_all(finder->selection->filters) && !finder->profile->rank_count)
		measure_serial_time(finder);
}
