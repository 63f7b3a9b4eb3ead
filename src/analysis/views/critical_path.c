#include "analysis/views/critical_path.h"

#include "analysis/sums/function_rows.h"
#include "base/clock.h"
#include "base/text/phrases.h"
#include "profile/select/path_doubts.h"

struct hw_path_doubts hw_path_doubts_of(const struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	HW_AUTO_FREE struct hw_path_total *totals =
		hw_new_array(struct hw_path_total, profile->threads.count);
	hw_add_path_doubts(selection, totals);
	uint64_t inferred_ns = 0, unknown_ns = 0;
	for (size_t thread = 0; thread < profile->threads.count; thread++) {
		inferred_ns += selection->has_thread[thread] ? totals[thread].inferred_ns : 0;
		unknown_ns += selection->has_thread[thread] ? totals[thread].unknown_ns : 0;
	}
	return (struct hw_path_doubts){hw_per_rank(profile, (double)inferred_ns),
				       hw_per_rank(profile, (double)unknown_ns)};
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_profile *profile = query->selection->profile;
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	HW_AUTO_FREE struct hw_sightings *sightings = hw_tally_functions(&tally, query);
	double path_ns = 0;
	hw_vec_each(row, &tally.rows) {
		if (row->total.critical_ns <= 0)
			continue;
		hw_tally_emit(&tally, row, HW_NONE, table);
		hw_describe_function(query->selection, row->key, sightings[row->key], table);
		path_ns += row->self.critical_ns;
	}
	table->wall = path_ns / (double)HW_SECOND;
	struct hw_path_doubts doubts = hw_path_doubts_of(query->selection);
	double run_ns = (double)(profile->elapsed_ns - profile->paused_ns);
	if (doubts.inferred_ns > 0)
		hw_table_warn(
			table,
			"%s of the path (%s) rests on wake-ups that were inferred, not observed.",
			hw_duration_ns(doubts.inferred_ns).text,
			hw_percent(doubts.inferred_ns, run_ns).text);
	if (doubts.unknown_ns > run_ns / 100)
		hw_table_warn(table,
			      "For %s (%s) the path is unknown. It is shown in waits whose wakers "
			      "were not seen, while other threads worked.",
			      hw_duration_ns(doubts.unknown_ns).text,
			      hw_percent(doubts.unknown_ns, run_ns).text);
	if (hw_filters_select_all(query->selection->filters) && !profile->rank_count &&
	    (double)hw_unrecorded_path_ns(profile) > 0)
		hw_table_warn(table,
			      "Another %s of the path is in threads that were paused or ignored "
			      "while others were recorded.",
			      hw_duration_ns((double)hw_unrecorded_path_ns(profile)).text);
}

const struct hw_view hw_critical_path_view = {
	.name = "critical-path",
	.row_meaning = "a function on the chain of work and waits that set the run's length",
	.example = "--group-by thread",
	.columns = HW_COLUMN_LIST(HW_COLUMN_FUNCTION, HW_COLUMN_MODULE, HW_COLUMN_FILE,
				  HW_COLUMN_LINE, HW_COLUMN_VIA, HW_COLUMN_CRITICAL,
				  HW_COLUMN_CRITICAL_SELF, HW_COLUMN_WALL, HW_COLUMN_WALL_SELF),
	.text_columns =
		HW_COLUMN_LIST(HW_COLUMN_CRITICAL_SELF, HW_COLUMN_FUNCTION, HW_COLUMN_CRITICAL,
			       HW_COLUMN_WALL_SELF, HW_COLUMN_MODULE, HW_COLUMN_VIA),
	.sort = HW_COLUMN_CRITICAL_SELF,
	.tie_breaker = HW_COLUMN_CRITICAL,
	.own_keys = 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.fill = fill,
};
