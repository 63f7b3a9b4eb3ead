#include "analysis/views/lock_sums.h"
#include "analysis/table/groups.h"
#include "base/sort.h"
#include "profile/select/selection_time.h"

struct summer {
	const struct hw_query *query;
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	hw_lock_rows *rows;
	struct hw_interner keys;
	struct hw_map weight_ids;
	struct hw_holder_runs runs;
	HW_VEC(double) weights;
	bool *has_row; ///< By lock, or by family.
};

static bool groups_by(const struct summer *summer, enum hw_group_key key)
{
	return summer->query->group_by & 1U << key;
}

uint32_t hw_lock_user(const struct hw_selection *selection, uint32_t node)
{
	if (node == HW_NONE || selection->filters->system_frames)
		return node;
	return hw_selection_shown_node(selection,
				       hw_calls_lock_user(&selection->profile->calls, node));
}

static uint32_t function_of(const struct summer *summer, uint32_t node)
{
	return node == HW_NONE ? HW_NONE : hw_selection_function(summer->selection, node);
}

static struct hw_lock_key bare_key(const struct summer *summer, uint32_t lock)
{
	return (struct hw_lock_key){summer->profile->locks.all.at[lock].family,
				    summer->selection->filters->expands_locks ? lock : HW_NONE,
				    HW_NONE,
				    HW_NONE,
				    HW_NONE,
				    HW_NONE,
				    HW_NONE};
}

static uint32_t row_for(struct summer *summer, const struct hw_lock_key *key, uint32_t thread,
			uint32_t task)
{
	uint32_t id = hw_intern_bytes(&summer->keys, key, sizeof(*key));
	if (id == summer->rows->count) {
		hw_vec_push(summer->rows,
			    (struct hw_lock_row){*key, thread, task, .waiter.node = HW_NONE,
						 .holder.node = HW_NONE});
		summer->has_row[key->lock == HW_NONE ? key->family : key->lock] = true;
	}
	return id;
}

/** `waiter` and `holder` are the program's own nodes; either may be HW_NONE. */
static uint32_t row_at(struct summer *summer, uint32_t lock, uint32_t thread, uint32_t task,
		       uint32_t waiter, uint32_t holder)
{
	struct hw_lock_key key = bare_key(summer, lock);
	key.thread_key = hw_thread_key(summer->query, thread);
	key.task_key = hw_task_key(summer->query, task);
	if (groups_by(summer, HW_BY_FUNCTION))
		key.waiter = function_of(summer, waiter);
	if (groups_by(summer, HW_BY_MODULE))
		key.module = hw_function_at(summer->profile, waiter)->module;
	if (groups_by(summer, HW_BY_HOLDER))
		key.holder = function_of(summer, holder);
	return row_for(summer, &key, thread, task);
}

static uint32_t row_of(struct summer *summer, const struct hw_lock_wait *wait, uint32_t waiter,
		       uint32_t holder)
{
	uint32_t task = hw_task_at(&summer->profile->annotations, wait->thread, wait->begin);
	return row_at(summer, wait->lock, wait->thread, task, waiter, holder);
}

static double *weight_of(struct summer *summer, uint32_t row, uint32_t kind, uint32_t item)
{
	uint32_t id = hw_map_number(&summer->weight_ids, hw_pair(row << 2 | kind, item));
	hw_vec_extend(&summer->weights, (size_t)id + 1, 0);
	return &summer->weights.at[id];
}

/** The heaviest function wins, or of equals the first by id; and then its heaviest stack. */
static void weigh(struct summer *summer, uint32_t row, bool is_holder, uint32_t node, double ns)
{
	if (node == HW_NONE)
		return;
	struct hw_heaviest *best =
		is_holder ? &summer->rows->at[row].holder : &summer->rows->at[row].waiter;
	uint32_t function = function_of(summer, node);
	double function_ns = *weight_of(summer, row, is_holder, function) += ns;
	double node_ns = *weight_of(summer, row, 2U + is_holder, node) += ns;
	if (function_ns < best->ns ||
	    (function_ns == best->ns && function > function_of(summer, best->node)))
		return;
	if (function != function_of(summer, best->node) ||
	    node_ns > *weight_of(summer, row, 2U + is_holder, best->node))
		best->node = node;
	best->ns = function_ns;
}

static void add_sum(struct summer *summer, const struct hw_lock_wait *wait)
{
	struct hw_lock_sum sum = hw_stored_sum(summer->profile, wait->sum);
	uint32_t own = hw_lock_user(summer->selection, wait->node);
	const struct hw_locks *locks = &summer->profile->locks;
	uint32_t held_at = sum.is_hold ? wait->node : hw_holder_at(locks, wait, wait->begin).node;
	uint32_t holder = hw_lock_user(summer->selection, held_at);
	uint32_t id = row_of(summer, wait, own, holder);
	struct hw_lock_row *row = &summer->rows->at[id];
	if (sum.is_hold) {
		row->acquired += sum.count;
		row->held_ns += (double)sum.ns;
		row->longest_hold_ns = HW_MAX(row->longest_hold_ns, (double)sum.longest_ns);
		return;
	}
	row->wait_count += sum.count;
	row->waited_ns += (double)sum.ns;
	row->squares += (double)sum.ns * (double)sum.ns / (double)HW_MAX(sum.count, 1);
	row->longest_ns = HW_MAX(row->longest_ns, (double)sum.longest_ns);
	row->real_ns += (double)hw_cover_brief_waits(&row->covered_until, wait, sum);
	weigh(summer, id, false, own, (double)sum.ns);
	weigh(summer, id, true, holder, (double)sum.ns);
	row->waited_at = row->waiter.node == own ? wait->node : row->waited_at;
}

static void add_wait(struct summer *summer, const struct hw_lock_wait *wait)
{
	uint32_t own = hw_lock_user(summer->selection, wait->node), first = HW_NONE,
		 previous = HW_NONE;
	double run_ns = 0;
	for (uint64_t time = wait->begin; time < wait->end || first == HW_NONE;) {
		struct hw_holder holder = hw_holder_run_at(&summer->runs, &summer->profile->locks,
							   wait, time, wait->end);
		uint64_t ns = hw_selection_ns(summer->selection, wait->thread, time, holder.until),
			 from = time;
		time = holder.until;
		if (!ns && (time < wait->end || first != HW_NONE))
			continue;
		uint32_t blamed = hw_lock_user(summer->selection, holder.node),
			 id = row_of(summer, wait, own, blamed);
		struct hw_lock_row *row = &summer->rows->at[id];
		row->wait_count += first == HW_NONE && !wait->is_continued;
		first = first == HW_NONE ? id : first;
		run_ns = (id == previous ? run_ns : 0) + (double)ns;
		previous = id;
		row->waited_ns += (double)ns;
		// What this part adds to the square of run_ns.
		row->squares += (2 * run_ns - (double)ns) * (double)ns;
		row->longest_ns = HW_MAX(row->longest_ns, run_ns);
		row->is_estimated |= wait->is_estimated;
		if (wait->critical_ns)
			row->critical_ns += (double)wait->critical_ns * (double)ns /
					    (double)hw_ns_in_core(&summer->profile->segment,
								  wait->begin, wait->end);
		uint64_t *covered = &row->covered_until;
		row->real_ns += (double)hw_selection_ns(summer->selection, wait->thread,
							HW_MAX(from, *covered), time);
		*covered = HW_MAX(*covered, time);
		weigh(summer, id, false, own, (double)ns);
		weigh(summer, id, true, blamed, (double)ns);
		row->waited_at = row->waiter.node == own ? wait->node : row->waited_at;
	}
}

static void add_total(struct summer *summer, const struct hw_lock_total *total)
{
	uint32_t own = hw_lock_user(summer->selection, total->node),
		 holder = hw_lock_user(summer->selection, total->holder_node),
		 id = row_at(summer, total->lock, total->thread, total->task, own, holder);
	struct hw_lock_row *row = &summer->rows->at[id];
	if (total->is_hold) {
		row->acquired += (uint64_t)total->count;
		row->held_ns += total->ns;
		row->longest_hold_ns = HW_MAX(row->longest_hold_ns, total->whole.longest_ns);
		return;
	}
	struct hw_wait_lengths lengths =
		groups_by(summer, HW_BY_HOLDER) ? total->by_holder : total->whole;
	row->wait_count += (uint64_t)total->count;
	row->waited_ns += total->ns;
	row->squares += lengths.squares;
	row->longest_ns = HW_MAX(row->longest_ns, lengths.longest_ns);
	row->is_estimated |= total->is_estimated;
	row->critical_ns += total->critical_ns;
	row->real_ns += total->real_ns;
	weigh(summer, id, false, own, total->ns);
	weigh(summer, id, true, holder, total->ns);
	row->waited_at = row->waiter.node == own ? total->node : row->waited_at;
}

/** With a filter on anything but locks, a lock that was not waited for passes none. */
static void add_quiet_locks(struct summer *summer)
{
	struct hw_filters others = *summer->selection->filters;
	others.locks.count = 0;
	const struct hw_locks *locks = &summer->profile->locks;
	for (uint32_t id = 0; hw_filters_select_all(&others) && id < locks->all.count; id++) {
		struct hw_lock_key key = bare_key(summer, id);
		if (key.family != HW_NONE && hw_selection_has_lock(summer->selection, id) &&
		    !summer->has_row[key.lock == HW_NONE ? key.family : id])
			row_for(summer, &key, HW_NONE, HW_NONE);
	}
}

void hw_sum_locks(const struct hw_query *query, hw_lock_rows *ret)
{
	const struct hw_profile *profile = query->selection->profile;
	const struct hw_locks *locks = &profile->locks;
	HW_AUTO_FREE bool *has_row = hw_new_array(bool, locks->all.count);
	struct summer summer = {query, query->selection, profile, ret, .has_row = has_row};
	HW_AUTO_FREE hw_keyed_ids by_begin = hw_selected_lock_waits(summer.selection);
	hw_vec_each(item, &by_begin) {
		const struct hw_lock_wait *wait = &locks->waits.at[item->id];
		if (wait->sum == HW_NONE)
			add_wait(&summer, wait);
		else
			add_sum(&summer, wait);
	}
	hw_vec_each(hold, &locks->holds)
		if (hw_is_lock_wait_selected(summer.selection, hold))
			add_sum(&summer, hold);
	if (profile->condensed)
		hw_vec_each(total, &profile->condensed->lock_totals)
			if (hw_is_lock_total_selected(summer.selection, total))
				add_total(&summer, total);
	add_quiet_locks(&summer);
	hw_interner_deinit(&summer.keys);
	hw_map_deinit(&summer.weight_ids);
	hw_holder_runs_deinit(&summer.runs);
	hw_vec_deinit(&summer.weights);
}
