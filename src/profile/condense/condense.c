#include "profile/condense/condense.h"

#include "profile/condense/lock_totals.h"
#include "profile/condense/slice_sums.h"
#include "profile/condense/time_sums.h"
#include "profile/waits/askers.h"

#include <assert.h>

struct hw_condensing {
	struct hw_condenser condenser;
	struct hw_filters filters; ///< For a segment.
	struct hw_run_locks locks;
	struct hw_run_regions regions;
	struct hw_slice_sums slices;
	struct hw_lock_totals lock_totals;
	struct hw_time_sums time;
	hw_thread_list threads; ///< The outline's, with what segments find out about them.
	uint64_t cpu_total_ns;
};

struct hw_condensing *hw_begin_condensing(struct hw_profile *outline, struct hw_span part,
					  const struct hw_filters *filters, size_t most_rows)
{
	struct hw_condensing *all = hw_new(struct hw_condensing);
	struct hw_condensed *condensed = hw_new(struct hw_condensed);
	// Other filters need each slice's count of threads, for the summary's chart of them.
	condensed->counts_working = !hw_filters_select_only_time(filters);
	condensed->is_cut = filters->by_working || filters->only_serial || filters->tasks.count ||
			    filters->domains.count || filters->regions.count;
	hw_intern_bytes(&condensed->region_lists, "", 0);
	all->condenser =
		(struct hw_condenser){outline, condensed, part, most_rows,
				      .task_of_node = hw_new_ids(outline->annotations.nodes.count)};
	all->filters = *filters;
	all->filters.by_time = false; // No segment reaches beyond that.
	all->filters.locks.count = 0; // Their names are settled only at the end.
	all->filters.may_match_nothing = true;
	if (!outline->annotations.tasks.count)
		all->filters.splits_by_task = all->filters.fits_tasks = false;
	all->threads = outline->threads;
	hw_vec_unshare(&all->threads);
	hw_slice_sums_init(&all->slices, &all->condenser);
	hw_lock_totals_init(&all->lock_totals, &all->condenser);
	hw_time_sums_init(&all->time, &all->condenser);
	return all;
}

static uint32_t location_of(const struct hw_calls *calls, uint32_t node)
{
	return node == HW_NONE ? HW_NONE : calls->nodes.at[node].location;
}

/** Finds or adds the run's node for each that the segment has made. */
static void match_nodes(struct hw_condenser *condenser)
{
	const struct hw_calls *calls = &condenser->segment->calls;
	uint32_t shared = (uint32_t)condenser->run->calls.nodes.count;
	condenser->node_ids.count = 0;
	for (uint32_t id = shared; id < calls->nodes.count; id++) {
		// `corrected` and `fell_at` may have no id yet, so they go by their location.
		const struct hw_node *node = &calls->nodes.at[id];
		uint32_t key[] = {hw_run_node(condenser, node->parent),
				  node->function,
				  node->file,
				  node->line,
				  node->location,
				  hw_run_node(condenser, node->foreign),
				  node->inlined,
				  location_of(calls, node->corrected),
				  location_of(calls, node->fell_at)};
		hw_vec_push(&condenser->node_ids,
			    shared + hw_intern_bytes(&condenser->node_keys, key, sizeof(key)));
	}
	for (uint32_t id = shared; id < calls->nodes.count; id++) {
		if (hw_run_node(condenser, id) != shared + condenser->nodes.count)
			continue;
		struct hw_node node = calls->nodes.at[id];
		uint32_t *links[] = {&node.parent,    &node.asker,   &node.entry,
				     &node.corrected, &node.fell_at, &node.foreign};
		for (size_t i = 0; i < HW_COUNT(links); i++)
			*links[i] = hw_run_node(condenser, *links[i]);
		hw_vec_push(&condenser->nodes, node);
	}
}

static void add_threads(struct hw_condensing *all)
{
	const struct hw_profile *segment = all->condenser.segment;
	hw_vec_each(thread, &all->threads) {
		const struct hw_thread *own = &segment->threads.at[thread - all->threads.at];
		thread->switches += own->switches;
		thread->end = HW_MAX(thread->end, own->end);
		if (own->forked_at != HW_NONE)
			thread->forked_at = hw_run_node(&all->condenser, own->forked_at);
	}
}

void hw_condense(struct hw_condensing *all, const struct hw_profile *segment)
{
	struct hw_condenser *condenser = &all->condenser;
	hw_cleanup(hw_selection_deinit) struct hw_selection selection;
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_selection_init(&selection, segment, &all->filters);
	assert(!err);
	condenser->segment = segment;
	condenser->selection = &selection;
	match_nodes(condenser);
	add_threads(all);
	hw_run_locks_begin(&all->locks, condenser);
	hw_run_regions_add(&all->regions, condenser);
	hw_slice_sums_add(&all->slices, condenser, &all->locks, &all->regions);
	hw_lock_totals_add(&all->lock_totals, condenser, &all->locks);
	hw_time_sums_add(&all->time, condenser);
	hw_run_locks_end(&all->locks, condenser);
	all->cpu_total_ns += segment->cpu_total_ns;
	condenser->segment = NULL;
	condenser->selection = NULL;
}

/**
 * Segments are not fitted to the kernel's count. What they lack is its work at switches and exits,
 * so it is shared out by those.
 */
static void add_missing_cpu(struct hw_profile *run, struct hw_span part)
{
	uint64_t counted_ns = hw_profile_number(run, HW_FACT_CPU_TOTAL);
	if (counted_ns <= run->cpu_total_ns || run->paused_ns || part.begin ||
	    part.end < run->elapsed_ns || !run->threads.count)
		return;
	double missing_ns = (double)(counted_ns - run->cpu_total_ns), shares = 0;
	run->cpu_total_ns = counted_ns;
	if (run->condensed->is_cut)
		return;
	hw_vec_each(thread, &run->threads)
		shares += thread->switches + 1.0;
	bool is_unrecorded = run->has_escapes || run->lost;
	struct hw_slice slice = {.sum.circumstances = (uint32_t)run->condensed->circumstances.count,
				 .node = hw_calls_known_child(&run->calls, HW_NONE,
							      is_unrecorded ? HW_PSEUDO_UNRECORDED
									    : HW_PSEUDO_KERNEL),
				 .wait = HW_NONE,
				 .lock_wait = HW_NONE,
				 .task = HW_NONE,
				 .state = HW_RUNNING,
				 .in_system = !is_unrecorded,
				 .is_sum = true};
	hw_vec_push(&run->condensed->circumstances, (struct hw_circumstances){.region = HW_NONE});
	hw_vec_each(thread, &run->threads) {
		slice.begin = slice.end = thread->end;
		slice.thread = (uint32_t)(thread - run->threads.at);
		slice.thread_ns = missing_ns * (thread->switches + 1.0) / shares;
		hw_slices_add(&run->slices, &slice);
	}
}

void hw_finish_condensing(struct hw_condensing *all)
{
	struct hw_condenser *condenser = &all->condenser;
	struct hw_profile *run = condenser->run;
	hw_interner_deinit(&condenser->node_keys);
	hw_slice_sums_finish(&all->slices, condenser);
	hw_lock_totals_finish(&all->lock_totals, condenser);
	hw_time_sums_finish(&all->time, condenser);
	hw_run_locks_finish(&all->locks, condenser);
	hw_run_regions_finish(&all->regions, condenser);
	hw_vec_each(node, &condenser->nodes)
		hw_vec_push(&run->calls.nodes, *node);
	hw_find_askers(&run->calls, &run->waits); // One segment may have seen only one of them.
	hw_vec_deinit(&run->threads);
	run->threads = all->threads;
	run->condensed = condenser->condensed;
	run->cpu_total_ns = all->cpu_total_ns;
	add_missing_cpu(run, condenser->part);
	hw_vec_deinit(&condenser->nodes);
	hw_vec_deinit(&condenser->node_ids);
	free(condenser->task_of_node);
	free(all);
}
