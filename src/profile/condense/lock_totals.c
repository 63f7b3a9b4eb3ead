#include "profile/condense/lock_totals.h"

#include "profile/select/selected_locks.h"
#include "profile/select/selection_time.h"

enum { COUNT, NS, CRITICAL, REAL, SQUARES, HOLDER_SQUARES, LONGEST, HOLDER_LONGEST, WIDTH };
enum { SHARE_OF_ROWS = 4 };

struct summer {
	struct hw_lock_totals *totals;
	const struct hw_condenser *condenser;
	struct hw_run_locks *locks;
	const struct hw_profile *segment;
	struct hw_holder_runs runs;
	uint64_t *covered;	    ///< By family: how far its real time has been counted.
	struct hw_wait_tail *heads; ///< By thread: the tails for the segment before this one.
};

void hw_lock_totals_init(struct hw_lock_totals *totals, const struct hw_condenser *condenser)
{
	*totals = (struct hw_lock_totals){
		.sums = hw_binned_sums_for(condenser->part, condenser->most_rows / SHARE_OF_ROWS,
					   LONGEST, WIDTH),
		.tails = hw_new_array(struct hw_wait_tail, condenser->run->threads.count)};
}

static double *values_for(struct summer *summer, const struct hw_lock_wait *wait, bool is_hold,
			  struct hw_holder holder, struct hw_span span)
{
	const struct hw_condenser *condenser = summer->condenser;
	uint32_t task = hw_task_at(&summer->segment->annotations, wait->thread, wait->begin);
	struct hw_lock_total model = {.thread = wait->thread,
				      .node = hw_run_node(condenser, wait->node),
				      .lock = hw_run_lock(summer->locks, condenser, wait->lock),
				      .task = hw_run_task(condenser, task),
				      .holder = holder.thread,
				      .holder_node = hw_run_node(condenser, holder.node),
				      .is_hold = is_hold,
				      .is_estimated = wait->is_estimated};
	uint32_t key[] = {model.thread, model.node,	   model.lock,
			  model.task,	model.holder_node, 2U * is_hold + model.is_estimated};
	uint32_t id = hw_intern_bytes(&summer->totals->keys, key, sizeof(key));
	if (id == summer->totals->models.count)
		hw_vec_push(&summer->totals->models, model);
	return hw_binned_values(&summer->totals->sums, id, span);
}

static uint64_t *covered_for(const struct summer *summer, const struct hw_lock_wait *wait)
{
	return &summer->covered[summer->segment->locks.all.at[wait->lock].family];
}

static void add_sum(struct summer *summer, const struct hw_lock_wait *wait)
{
	struct hw_lock_sum sum = hw_stored_sum(summer->segment, wait->sum);
	struct hw_holder holder =
		sum.is_hold ? (struct hw_holder){wait->end, wait->thread, wait->node}
			    : hw_holder_at(&summer->segment->locks, wait, wait->begin);
	double *values = values_for(summer, wait, sum.is_hold, holder,
				    (struct hw_span){wait->begin, wait->end});
	double ns = (double)sum.ns, squares = ns * ns / (double)HW_MAX(sum.count, 1);
	values[COUNT] += sum.count;
	values[NS] += ns;
	values[SQUARES] += squares;
	values[HOLDER_SQUARES] += squares;
	values[LONGEST] = HW_MAX(values[LONGEST], (double)sum.longest_ns);
	values[HOLDER_LONGEST] = HW_MAX(values[HOLDER_LONGEST], (double)sum.longest_ns);
	if (!sum.is_hold)
		values[REAL] += (double)hw_cover_brief_waits(covered_for(summer, wait), wait, sum);
}

/** What the later segments, which came first, had of this wait. */
static struct hw_wait_tail tail_of(const struct summer *summer, const struct hw_lock_wait *wait)
{
	struct hw_wait_tail tail = summer->totals->tails[wait->thread];
	bool goes_on =
		wait->end > summer->segment->segment.core.end && tail.wait_begin == wait->begin;
	return goes_on ? tail : (struct hw_wait_tail){0};
}

static void add_wait(struct summer *summer, const struct hw_lock_wait *wait)
{
	const struct hw_selection *selection = summer->condenser->selection;
	const struct hw_segment *segment = &summer->segment->segment;
	uint64_t time = HW_MAX(wait->begin, segment->core.begin),
		 end = HW_MIN(wait->end, segment->core.end), *covered = covered_for(summer, wait);
	double critical_share = (double)wait->critical_ns / (double)HW_MAX(end - time, 1);
	struct hw_wait_tail later = tail_of(summer, wait), own = {.wait_begin = wait->begin};
	double so_far_ns = later.ns, held_ns = 0;
	bool has_one_holder = true;
	uint32_t last_holder = HW_NONE;
	for (bool is_first = true; time < end || is_first;) {
		uint64_t limit = hw_first_part_in_bin(&summer->totals->sums, time, end).end;
		struct hw_holder holder =
			hw_holder_run_at(&summer->runs, &summer->segment->locks, wait, time, limit);
		struct hw_span span = {time, HW_MIN(holder.until, limit)};
		double ns = (double)hw_selection_ns(selection, wait->thread, span.begin, span.end);
		time = span.end;
		if (ns == 0 && (time < end || !is_first))
			continue;
		double *values = values_for(summer, wait, false, holder, span);
		values[COUNT] +=
			is_first && !wait->is_continued && hw_segment_counts(segment, wait->begin);
		uint32_t holder_node = hw_run_node(summer->condenser, holder.node);
		has_one_holder &= is_first || holder_node == last_holder;
		double before_ns = holder_node == last_holder ? held_ns : 0;
		double after_ns =
			time >= end && holder_node == later.holder_node ? later.held_ns : 0;
		held_ns = before_ns + ns + after_ns;
		if (has_one_holder)
			own.holder_node = holder_node, own.held_ns = held_ns;
		so_far_ns += ns;
		last_holder = holder_node;
		is_first = false;
		values[NS] += ns;
		values[CRITICAL] += critical_share * ns;
		values[REAL] += (double)hw_selection_ns(selection, wait->thread,
							HW_MAX(span.begin, *covered), span.end);
		*covered = HW_MAX(*covered, span.end);
		// What this part adds to the square of all so far.
		values[SQUARES] += (2 * so_far_ns - ns) * ns;
		values[HOLDER_SQUARES] +=
			held_ns * held_ns - before_ns * before_ns - after_ns * after_ns;
		values[LONGEST] = HW_MAX(values[LONGEST], so_far_ns);
		values[HOLDER_LONGEST] = HW_MAX(values[HOLDER_LONGEST], held_ns);
	}
	own.ns = so_far_ns;
	if (wait->begin < segment->core.begin)
		summer->heads[wait->thread] = own;
}

void hw_lock_totals_add(struct hw_lock_totals *totals, const struct hw_condenser *condenser,
			struct hw_run_locks *locks)
{
	const struct hw_locks *own = &condenser->segment->locks;
	HW_AUTO_FREE uint64_t *covered = hw_new_array(uint64_t, own->families.count);
	struct summer summer = {
		totals,
		condenser,
		locks,
		condenser->segment,
		.covered = covered,
		.heads = hw_new_array(struct hw_wait_tail, condenser->run->threads.count)};
	HW_AUTO_FREE hw_keyed_ids by_begin = hw_selected_lock_waits(condenser->selection);
	hw_vec_each(item, &by_begin)
		(own->waits.at[item->id].sum == HW_NONE ? add_wait : add_sum)(
			&summer, &own->waits.at[item->id]);
	hw_vec_each(hold, &own->holds)
		if (hw_is_lock_wait_selected(condenser->selection, hold))
			add_sum(&summer, hold);
	hw_holder_runs_deinit(&summer.runs);
	free(totals->tails);
	totals->tails = summer.heads;
}

void hw_lock_totals_finish(struct hw_lock_totals *totals, const struct hw_condenser *condenser)
{
	hw_vec_each(row, &totals->sums.rows) {
		const double *values = hw_values_of(&totals->sums, row);
		struct hw_lock_total total = totals->models.at[row->place];
		total.begin = row->span.begin;
		total.end = row->span.end;
		total.count = values[COUNT];
		total.ns = values[NS];
		total.critical_ns = values[CRITICAL];
		total.real_ns = values[REAL];
		total.whole = (struct hw_wait_lengths){values[SQUARES], values[LONGEST]};
		total.by_holder =
			(struct hw_wait_lengths){values[HOLDER_SQUARES], values[HOLDER_LONGEST]};
		hw_vec_push(&condenser->condensed->lock_totals, total);
	}
	hw_vec_sort(&condenser->condensed->lock_totals, hw_by_leading_time);
	hw_note_bins(condenser, &totals->sums);
	free(totals->tails);
	hw_interner_deinit(&totals->keys);
	hw_vec_deinit(&totals->models);
	hw_binned_sums_deinit(&totals->sums);
}
