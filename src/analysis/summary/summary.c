#include "analysis/summary/summary.h"

#include "analysis/summary/findings.h"
#include "base/clock.h"
#include "base/workers.h"
#include "profile/select/company.h"

bool hw_summary_lacks_samples(const struct hw_summary *summary)
{
	enum { FEWEST_PERIODS = 20 };
	return summary->cpu_ns <
	       FEWEST_PERIODS * (double)summary->query->selection->profile->period_ns;
}

bool hw_is_off_the_path(const struct hw_summary *summary, const struct hw_tally_row *row)
{
	enum { FEWEST_SAMPLES = 10, UNSURE_PART = 5 };
	return row->self.samples >= FEWEST_SAMPLES &&
	       row->self.critical_ns < row->self.wall_ns / 20 &&
	       summary->path.inferred_ns + summary->path.unknown_ns <
		       row->self.wall_ns / UNSURE_PART &&
	       !hw_profile_has_dropped(summary->query->selection->profile,
				       HW_DROPPED_LOCKS | HW_DROPPED_TASKS) &&
	       !hw_profile_number(summary->query->selection->profile, HW_FACT_LOST_NOTES);
}

/** One rank's long wait has no one count of working threads, so this goes by the clock. */
static void count_working_in_job(struct hw_summary *summary)
{
	const struct hw_selection *selection = summary->query->selection;
	const struct hw_working *working = &selection->profile->working;
	summary->working_ns.count = 0;
	hw_vec_extend(&summary->working_ns, 2, 0);
	for (const struct hw_working_step *step = working->steps.at;
	     step < hw_vec_last(&working->steps); step++) {
		hw_vec_extend(&summary->working_ns, (size_t)step->count + 1, 0);
		hw_each_overlap(recorded, &selection->profile->recorded, step->time, step[1].time)
			hw_each_overlap(piece, &selection->time, recorded.begin, recorded.end)
				summary->working_ns.at[step->count] +=
					(double)(piece.end - piece.begin);
	}
}

/** Such slices tell only whether they were alone, and the profile's steps have the rest. */
static void count_working_in_sums(struct hw_summary *summary)
{
	const struct hw_working *working = &summary->query->selection->profile->working;
	summary->working_ns.count = 2;
	for (const struct hw_working_step *step = working->steps.at;
	     step < hw_vec_last(&working->steps); step++) {
		hw_vec_extend(&summary->working_ns, (size_t)step->count + 1, 0);
		if (step->count > 1)
			summary->working_ns.at[step->count] += (double)(step[1].time - step->time);
	}
}

static void sum_slices(void *context)
{
	struct hw_summary *summary = context;
	const struct hw_selection *selection = summary->query->selection;
	hw_vec_extend(&summary->working_ns, 2, 0);
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (!hw_selection_has(selection, slice) || slice->state == HW_BLOCKED)
			continue;
		uint32_t working = hw_slice_company(selection->profile, slice);
		hw_vec_extend(&summary->working_ns, (size_t)working + 1, 0);
		summary->working_ns.at[working] += slice->wall_ns;
		uint32_t node = hw_selection_node(selection, slice);
		struct hw_company *company =
			&summary->company[hw_selection_function(selection, node)];
		if (hw_is_own_work(slice)) {
			summary->work[node].wall_ns += slice->wall_ns;
			if (working == 1 && !hw_is_sideline(selection->profile, slice))
				summary->work[node].alone_ns += slice->wall_ns;
		}
		if (slice->state == HW_HOLDING_UP)
			company->held_up_ns += slice->wall_ns;
		else if (working == 1)
			company->alone_ns += slice->wall_ns;
		if (slice->state != HW_HOLDING_UP && working == 1)
			summary->alone_ns[selection->profile->threads.at[slice->thread].process] +=
				slice->wall_ns;
		if (slice->state == HW_RUNNING || slice->state == HW_SPINNING)
			summary->cpu_ns += slice->thread_ns;
		if (slice->state == HW_SPINNING && working &&
		    selection->profile->calls.nodes.at[slice->node].function !=
			    HW_PSEUDO_KERNEL_POLLING)
			summary->standing_by_ns += slice->thread_ns;
		if (slice->state == HW_READY) {
			summary->ready_ns += slice->wall_ns > 0 ? slice->thread_ns : 0;
			summary->ready_wall_ns += slice->wall_ns;
			company->queued_ns += slice->in_system ? slice->wall_ns : 0;
		}
	}
	if (selection->profile->rank_count)
		count_working_in_job(summary);
	if (selection->profile->condensed && !selection->profile->condensed->counts_working)
		count_working_in_sums(summary);
}

static void judge_parallelism(struct hw_summary *summary)
{
	double wall_ns = summary->functions.wall_ns;
	double in_company_ns = wall_ns - summary->working_ns.at[0] - summary->working_ns.at[1];
	in_company_ns += summary->standing_by_ns;
	summary->is_parallel = in_company_ns > wall_ns / 50 && in_company_ns > (double)(5 * HW_MS);
	summary->is_parallel |= summary->query->selection->profile->rank_count > 1;
}

static int by_own_wall(const void *a, const void *b, void *context)
{
	const struct hw_tally_row *rows = context;
	return HW_COMPARE(rows[*(const uint32_t *)b].self.wall_ns,
			  rows[*(const uint32_t *)a].self.wall_ns);
}

static void rank_functions(void *context)
{
	struct hw_summary *summary = context;
	struct hw_query lean = *summary->query;
	lean.skips_elapsed = true;
	free(hw_tally_functions(&summary->functions, &lean));
	summary->peers = hw_find_peers(&summary->functions);
	for (uint32_t id = 0; id < summary->functions.rows.count; id++)
		if (summary->functions.rows.at[id].self.wall_ns > 0)
			hw_vec_push(&summary->ranking, id);
	if (summary->ranking.count)
		qsort_r(summary->ranking.at, summary->ranking.count, sizeof(uint32_t), by_own_wall,
			summary->functions.rows.at);
}

void hw_summary_init(struct hw_summary *summary, const struct hw_query *query)
{
	const struct hw_calls *calls = &query->selection->profile->calls;
	*summary = (struct hw_summary){
		.query = query,
		.company = hw_new_array(struct hw_company, calls->functions.count),
		.alone_ns = hw_new_array(double, query->selection->profile->processes.count),
		.work = hw_new_array(struct hw_node_work, calls->nodes.count)};
	hw_work_on_both(rank_functions, sum_slices, summary);
	judge_parallelism(summary);
	hw_find_commands(&summary->functions, summary->alone_ns, &summary->arena,
			 &summary->commands);
	summary->path = hw_path_doubts_of(query->selection);
	hw_sum_locks(query, &summary->locks);
	hw_add_findings(summary);
}

void hw_summary_deinit(struct hw_summary *summary)
{
	hw_tally_deinit(&summary->functions);
	hw_vec_deinit(&summary->ranking);
	free(summary->company);
	free(summary->peers);
	free(summary->work);
	free(summary->alone_ns);
	hw_vec_deinit(&summary->commands);
	hw_vec_deinit(&summary->locks);
	hw_vec_deinit(&summary->working_ns);
	hw_vec_deinit(&summary->findings);
	hw_arena_deinit(&summary->arena);
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	hw_cleanup(hw_summary_deinit) struct hw_summary summary;
	hw_summary_init(&summary, query);
	table->wall = summary.functions.wall_ns / (double)HW_SECOND;
	if (summary.assumptions)
		table->assumptions = hw_arena_strdup(&table->arena, summary.assumptions);
	hw_vec_each(finding, &summary.findings) {
		hw_table_add_row(table, HW_NONE);
		hw_table_set_text(table, HW_COLUMN_KIND, finding->kind);
		hw_table_copy_text(table, HW_COLUMN_NAME, finding->name);
		hw_table_set_time(table, HW_COLUMN_SECONDS, finding->ns);
		hw_table_copy_text(table, HW_COLUMN_TEXT, finding->text);
		hw_table_copy_text(table, HW_COLUMN_COMMAND, finding->command);
	}
}

static const enum hw_column_id columns[] = {HW_COLUMN_KIND, HW_COLUMN_NAME,    HW_COLUMN_SECONDS,
					    HW_COLUMN_TEXT, HW_COLUMN_COMMAND, HW_END_OF_COLUMNS};

const struct hw_view hw_summary_view = {
	.name = "summary",
	.row_meaning = "a finding: a function, serial code, imbalance, a wait, a lock, a deadlock, "
		       "a slow MPI rank, spinning or a lack of CPUs",
	.example = "--time 2:5",
	.columns = columns,
	.text_columns = columns,
	.sort = HW_COLUMN_SECONDS,
	.tie_breaker = HW_COLUMN_NAME,
	.has_own_order = true,
	.when_empty = "Nothing stands out.",
	.fill = fill,
};
