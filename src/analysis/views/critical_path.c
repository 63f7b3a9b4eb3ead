#include "analysis/views/critical_path.h"

#include "analysis/sums/function_rows.h"
#include "base/clock.h"
#include "base/text/phrases.h"
#include "profile/select/selection_time.h"

struct hw_path_doubts hw_path_doubts_of(const struct hw_selection *selection)
{
	uint64_t ns[2] = {0};
	hw_vec_each(step, &selection->profile->critical_path)
		if ((step->is_inferred || step->is_unknown) && selection->has_thread[step->thread])
			ns[step->is_unknown] +=
				hw_selection_ns(selection, step->thread, step->begin, step->end);
	return (struct hw_path_doubts){hw_per_rank(selection->profile, (double)ns[false]),
				       hw_per_rank(selection->profile, (double)ns[true])};
}

/** The path may run through a paused or ignored thread while another is being recorded. */
static double unrecorded_ns(const struct hw_profile *profile)
{
	uint64_t ns = 0;
	hw_vec_each(step, &profile->critical_path) {
		hw_each_overlap(piece, &profile->recorded, step->begin, step->end)
			ns += piece.end - piece.begin;
		hw_each_overlap(piece, profile->threads.at[step->thread].active, step->begin,
				step->end)
			ns -= piece.end - piece.begin;
	}
	return (double)ns;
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
	    unrecorded_ns(profile) > 0)
		hw_table_warn(table,
			      "Another %s of the path is in threads that were paused or ignored "
			      "while others were recorded.",
			      hw_duration_ns(unrecorded_ns(profile)).text);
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
