#include "profile/job/merge.h"

#include "result/dropped.h"

#include <math.h>

void hw_merger_init(struct hw_merger *merger, struct hw_job *job)
{
	struct hw_profile *profile = hw_new(struct hw_profile);
	*merger = (struct hw_merger){.job = profile, .names.into = &profile->result};
	profile->result = job->facts;
	job->facts = (struct hw_result){0};
	profile->rank_count = (uint32_t)job->ranks.count;
	profile->elapsed_ns = hw_result_number(&profile->result, HW_FACT_RECORDED_UNTIL);
}

static hw_spans *moved_spans(struct hw_merger *merger, const hw_spans *own)
{
	hw_spans *spans = hw_arena_alloc(&merger->job->arena, sizeof(*spans));
	hw_vec_each(span, own)
		hw_spans_append(spans, span->begin + merger->begin_ns,
				span->end + merger->begin_ns);
	return spans;
}

static uint32_t merge_pool(struct hw_merger *merger, uint32_t pool)
{
	const char *name = hw_merged_text(merger, merger->rank->pools.at[pool]);
	uint32_t id = hw_intern(&merger->pool_keys, name);
	if (id == merger->job->pools.count)
		hw_vec_push(&merger->job->pools, name);
	return id;
}

static void merge_threads(struct hw_merger *merger, uint32_t number)
{
	const struct hw_profile *rank = merger->rank;
	struct hw_profile *job = merger->job;
	size_t first_process = job->processes.count, first_lane = merger->lanes;
	hw_vec_each(process, &rank->processes)
		hw_vec_push(&job->processes,
			    (struct hw_process){hw_merged_text(merger, process->name), process->pid,
						hw_moved(process->parent, first_process),
						hw_merged_thread(merger, process->main_thread),
						number});
	hw_spans *usual = rank->paused_ns ? NULL : &job->recorded;
	for (size_t id = 0; id < rank->threads.count; id++) {
		struct hw_thread thread = rank->threads.at[id];
		thread.name = hw_merged_text(merger, thread.name);
		thread.begin += merger->begin_ns;
		thread.end += merger->begin_ns;
		thread.process = hw_moved(thread.process, first_process);
		thread.creator = hw_merged_thread(merger, thread.creator);
		thread.pool = merge_pool(merger, thread.pool);
		thread.lane = hw_moved(thread.lane, first_lane);
		merger->lanes = HW_MAX(merger->lanes, thread.lane + 1);
		thread.start_node = hw_merged_node(merger, thread.start_node);
		thread.forked_at = hw_merged_node(merger, thread.forked_at);
		if (thread.active == &rank->recorded)
			thread.active = usual = usual ? usual : moved_spans(merger, thread.active);
		else
			thread.active = moved_spans(merger, thread.active);
		hw_vec_push(&job->threads, thread);
	}
}

/** Views ask only for its kind and its call. */
static uint32_t merge_catch(struct hw_merger *merger, uint32_t own)
{
	if (own == HW_NONE)
		return HW_NONE;
	const struct hw_catch_row *row = &merger->rank->result.catches.at[own];
	uint32_t key[] = {row->kind, hw_merged_string(merger, row->call),
			  hw_merged_string(merger, row->path)};
	uint32_t id = hw_intern_bytes(&merger->catch_keys, key, sizeof(key));
	if (id == merger->job->result.catches.count)
		hw_union_carry(&merger->names, HW_TABLE_CATCHES, own);
	return id;
}

static uint32_t add_wait(struct hw_merger *merger, struct hw_wait wait)
{
	wait.begin += merger->begin_ns;
	wait.end += merger->begin_ns;
	wait.resumed += merger->begin_ns;
	wait.thread = hw_merged_thread(merger, wait.thread);
	wait.node = hw_merged_node(merger, wait.node);
	wait.caught = merge_catch(merger, wait.caught);
	wait.object = hw_merged_string(merger, wait.object);
	wait.joined = hw_merged_thread(merger, wait.joined);
	wait.lock_wait = hw_moved(wait.lock_wait, merger->first_lock_wait);
	hw_vec_push(&merger->job->waits, wait);
	return (uint32_t)merger->job->waits.count - 1;
}

static bool holds_up_by_polling(const struct hw_profile *rank, const struct hw_slice *slice)
{
	return slice->state == HW_HOLDING_UP && slice->wait != HW_NONE &&
	       slice->lock_wait == HW_NONE && rank->waits.at[slice->wait].polls;
}

/**
 * Each preemption cuts a wait in MPI. This joins the parts of its wall, and moves `*id` to the
 * last.
 */
static struct hw_slice take_slice(const struct hw_profile *rank, size_t *id)
{
	struct hw_slice slice = *hw_slices_get(&rank->slices, *id);
	for (; holds_up_by_polling(rank, &slice) && *id + 1 < hw_slices_count(&rank->slices);
	     ++*id) {
		struct hw_slice next = *hw_slices_get(&rank->slices, *id + 1);
		if (!holds_up_by_polling(rank, &next) || next.begin != slice.end ||
		    next.node != slice.node || next.thread != slice.thread)
			break;
		slice.end = next.end;
		slice.wall_ns += next.wall_ns;
	}
	return slice;
}

/** With the waits that they refer to. */
static void merge_slices(struct hw_merger *merger)
{
	const struct hw_profile *rank = merger->rank;
	struct hw_profile *job = merger->job;
	HW_AUTO_FREE uint32_t *waits = hw_new_ids(rank->waits.count);
	for (size_t id = 0; id < hw_slices_count(&rank->slices); id++) {
		struct hw_slice slice = take_slice(rank, &id);
		slice.begin += merger->begin_ns;
		slice.end += merger->begin_ns;
		slice.wall_ns = hw_per_rank(job, slice.wall_ns);
		slice.critical_ns = (float)hw_per_rank(job, slice.critical_ns);
		slice.thread = hw_merged_thread(merger, slice.thread);
		slice.node = hw_merged_node(merger, slice.node);
		slice.sampled_at += merger->begin_ns;
		if (slice.wait != HW_NONE && waits[slice.wait] == HW_NONE)
			waits[slice.wait] = add_wait(merger, rank->waits.at[slice.wait]);
		slice.wait = slice.wait == HW_NONE ? HW_NONE : waits[slice.wait];
		slice.lock_wait = hw_moved(slice.lock_wait, merger->first_lock_wait);
		hw_slices_add(&job->slices, &slice);
	}
}

/** Hands out the job's time before or after the rank's own, unless the rank was paused there. */
static void add_margin(struct hw_merger *merger, struct hw_span margin, uint32_t node,
		       bool is_recorded)
{
	struct hw_profile *job = merger->job;
	if (margin.begin >= margin.end)
		return;
	double ns = hw_per_rank(job, (double)(margin.end - margin.begin));
	if (!is_recorded) {
		merger->paused_ns += ns;
		return;
	}
	hw_vec_push(&job->recorded, margin);
	if (merger->rank->threads.count)
		hw_slices_add(&job->slices, &(struct hw_slice){.begin = margin.begin,
							       .end = margin.end,
							       .wall_ns = ns,
							       .critical_ns = (float)ns,
							       .thread = merger->first_thread,
							       .node = hw_merged_node(merger, node),
							       .wait = HW_NONE,
							       .lock_wait = HW_NONE,
							       .task = HW_NONE,
							       .state = HW_HOLDING_UP,
							       .in_system = true});
}

static void merge_time(struct hw_merger *merger, uint32_t before, uint32_t after)
{
	const struct hw_profile *rank = merger->rank;
	struct hw_profile *job = merger->job;
	uint64_t begin = merger->begin_ns, end = begin + rank->elapsed_ns;
	add_margin(merger, (struct hw_span){0, begin}, before,
		   !rank->paused_ns || hw_span_at(&rank->recorded, 0));
	add_margin(merger, (struct hw_span){end, job->elapsed_ns}, after,
		   !rank->paused_ns || hw_span_at(&rank->recorded, rank->elapsed_ns - 1));
	hw_vec_each(span, &rank->recorded)
		hw_vec_push(&job->recorded,
			    (struct hw_span){span->begin + begin, span->end + begin});
	merger->paused_ns += hw_per_rank(job, (double)rank->paused_ns);
	hw_working_stretches(&rank->working, begin, &merger->working);
	hw_vec_each(step, &rank->critical_path)
		hw_vec_push(&job->critical_path,
			    (struct hw_path_step){step->begin + begin, step->end + begin,
						  hw_merged_thread(merger, step->thread),
						  step->is_inferred});
}

static void merge_trust(struct hw_merger *merger, uint32_t number)
{
	const struct hw_profile *rank = merger->rank;
	struct hw_profile *job = merger->job;
	job->period_ns = HW_MAX(job->period_ns, rank->period_ns);
	job->cpu_total_ns += rank->cpu_total_ns;
	job->sample_count += rank->sample_count;
	job->lost += rank->lost;
	job->result.lacks_tasks |= rank->result.lacks_tasks;
	job->result.truncated |= rank->result.truncated;
	hw_inherit_dropped(&job->result, &rank->result);
	merger->complete_samples += rank->complete_stacks * (double)rank->sample_count;
	hw_vec_each(warning, hw_profile_warnings(rank)) {
		uint32_t id = hw_intern(&merger->warnings, *warning);
		hw_vec_extend(&merger->warned, (size_t)id + 1, 0);
		hw_vec_push(&merger->warned.at[id], number);
	}
}

void hw_merger_add(struct hw_merger *merger, const struct hw_rank *place, struct hw_profile *rank)
{
	struct hw_profile *job = merger->job;
	uint32_t before = hw_calls_child(&rank->calls, HW_NONE, HW_PSEUDO_NO_RANK);
	bool runs_on = rank->result.truncated || hw_result_number(&rank->result, HW_FACT_STOPPED);
	uint32_t after =
		runs_on ? hw_calls_child(&rank->calls, HW_NONE, HW_PSEUDO_UNRECORDED) : before;
	merger->rank = rank;
	merger->begin_ns = place->begin_ns;
	merger->first_thread = (uint32_t)job->threads.count;
	merger->first_lock_wait = (uint32_t)job->locks.waits.count;
	merger->first_task = (uint32_t)job->annotations.tasks.count;
	hw_union_add(&merger->names, &rank->result);
	hw_merge_nodes(merger);
	merge_threads(merger, place->number);
	merge_slices(merger);
	merge_time(merger, before, after);
	hw_merge_locks(merger);
	hw_merge_annotations(merger);
	merge_trust(merger, place->number);
}

static void add_warnings(struct hw_merger *merger)
{
	hw_warning_list_init(&merger->job->warnings, &merger->job->result);
	for (uint32_t id = 0; id < merger->warned.count; id++) {
		HW_AUTO_FREE hw_ids ranks = merger->warned.at[id];
		HW_AUTO_FREE char *names = hw_name_ranks(&ranks);
		bool is_common = ranks.count == merger->job->rank_count;
		hw_warn(&merger->job->warnings, "%s%s%s", is_common ? "" : names,
			is_common ? "" : ": ", hw_interned(&merger->warnings, id));
	}
}

struct hw_profile *hw_merger_finish(struct hw_merger *merger)
{
	struct hw_profile *job = merger->job;
	hw_calls_init(&job->calls, &job->result);
	job->calls.nodes = merger->nodes;
	hw_spans_unite(&job->recorded);
	hw_working_init(&job->working, &merger->working, job->elapsed_ns);
	hw_order_merged_annotations(&job->annotations);
	job->paused_ns = HW_MIN((uint64_t)llround(merger->paused_ns), job->elapsed_ns);
	job->complete_stacks =
		job->sample_count ? merger->complete_samples / (double)job->sample_count : 1;
	add_warnings(merger);
	struct hw_interner *interners[] = {
		&merger->node_keys,   &merger->catch_keys, &merger->pool_keys, &merger->family_keys,
		&merger->region_keys, &merger->task_keys,  &merger->warnings};
	for (size_t i = 0; i < HW_COUNT(interners); i++)
		hw_interner_deinit(interners[i]);
	hw_union_deinit(&merger->names);
	hw_vec_deinit(&merger->warned);
	hw_vec_deinit(&merger->working);
	hw_vec_deinit(&merger->node_ids);
	return job;
}
