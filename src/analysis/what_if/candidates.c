#include "analysis/what_if/candidates.h"

#include "analysis/sums/function_rows.h"
#include "analysis/views/lock_sums.h"
#include "analysis/views/region_sums.h"
#include "profile/model/cores.h"
#include "profile/replay/delays.h"

#include <math.h>

/** A candidate concerns at least this part of the real time, and is among the largest of its kind.
 */
enum { LEAST_PART = 50, MOST_OF_A_KIND = 8 };

struct lister {
	const struct hw_selection *selection;
	double least_ns;
	hw_keyed_ids ranking;
};

static void consider(struct lister *lister, uint32_t id, double ns)
{
	if (ns >= lister->least_ns && ns > 0)
		hw_vec_push(&lister->ranking, (struct hw_keyed_id){~(uint64_t)ns, id});
}

/** The largest of those that were considered since the last call. The caller frees the list. */
static hw_keyed_ids take_largest(struct lister *lister)
{
	hw_keyed_ids largest = lister->ranking;
	lister->ranking = (hw_keyed_ids){0};
	hw_sort_by_key(&largest);
	largest.count = HW_MIN(largest.count, MOST_OF_A_KIND);
	return largest;
}

static void add_functions(struct lister *lister, const struct hw_tally *functions,
			  struct hw_arena *arena, hw_edits *ret)
{
	for (uint32_t id = 0; id < functions->rows.count; id++) {
		const struct hw_tally_row *row = &functions->rows.at[id];
		if (row->key >= HW_PSEUDO_COUNT)
			consider(lister, id,
				 fmin(row->self.in_state_ns[HW_RUNNING],
				      fmax(row->self.wall_ns, row->self.critical_ns)));
	}
	HW_AUTO_FREE hw_keyed_ids largest = take_largest(lister);
	hw_vec_each(entry, &largest)
		hw_vec_push(ret, hw_edit_own_time(lister->selection, &functions->rows.at[entry->id],
						  arena));
}

static void add_waits(struct lister *lister, struct hw_arena *arena, hw_edits *ret)
{
	const struct hw_selection *selection = lister->selection;
	const struct hw_profile *profile = selection->profile;
	HW_AUTO_FREE struct {
		double wall_ns, critical_ns;
	} *sums = hw_calloc(profile->calls.functions.count, sizeof(*sums));
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (slice->wait == HW_NONE || !hw_selection_has(selection, slice) ||
		    !hw_is_delay(profile, &profile->waits.at[slice->wait]))
			continue;
		uint32_t function =
			hw_selection_function(selection, hw_selection_node(selection, slice));
		sums[function].wall_ns += slice->wall_ns;
		sums[function].critical_ns += slice->critical_ns;
	}
	for (uint32_t id = HW_PSEUDO_COUNT; id < profile->calls.functions.count; id++)
		consider(lister, id, fmax(sums[id].wall_ns, sums[id].critical_ns));
	HW_AUTO_FREE hw_keyed_ids largest = take_largest(lister);
	hw_vec_each(entry, &largest)
		hw_vec_push(ret, hw_edit_function(selection, HW_EDIT_WAIT, entry->id, arena));
}

static void add_locks(struct lister *lister, const struct hw_query *query, struct hw_arena *arena,
		      hw_edits *ret)
{
	const struct hw_profile *profile = lister->selection->profile;
	HW_AUTO_FREE hw_lock_rows rows = {0};
	hw_sum_locks(query, &rows);
	hw_vec_each(row, &rows)
		if (!hw_lock_of_row(profile, row)->is_idle)
			consider(lister, row->key.family, row->real_ns);
	HW_AUTO_FREE hw_keyed_ids largest = take_largest(lister);
	hw_vec_each(entry, &largest)
		hw_vec_push(ret, hw_edit_lock(profile, entry->id, arena));
}

static void add_regions(struct lister *lister, const struct hw_query *query, struct hw_arena *arena,
			hw_edits *ret)
{
	hw_cleanup(hw_region_rows_deinit) hw_region_rows rows = {0};
	hw_sum_regions(query, &rows);
	hw_vec_each(row, &rows)
		consider(lister, row->first->region, row->imbalance_ns);
	HW_AUTO_FREE hw_keyed_ids largest = take_largest(lister);
	hw_vec_each(entry, &largest)
		hw_vec_push(ret, hw_edit_region(lister->selection->profile, entry->id, arena));
}

struct hw_edit hw_edit_more_cores(const struct hw_profile *profile)
{
	return (struct hw_edit){HW_EDIT_CORES, .amount = 2 * ceil(hw_usable_cores(profile))};
}

void hw_list_candidates(const struct hw_query *query, struct hw_arena *arena, hw_edits *ret)
{
	struct hw_query lean = *query;
	lean.skips_elapsed = true;
	hw_cleanup(hw_tally_deinit) struct hw_tally functions;
	free(hw_tally_functions(&functions, &lean));
	struct lister lister = {query->selection, .least_ns = functions.wall_ns / LEAST_PART};
	add_functions(&lister, &functions, arena, ret);
	add_waits(&lister, arena, ret);
	add_locks(&lister, &lean, arena, ret);
	add_regions(&lister, &lean, arena, ret);
	hw_vec_push(ret, hw_edit_more_cores(query->selection->profile));
}
