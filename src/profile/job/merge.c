#include "profile/job/merge.h"

#include "profile/job/merge_annotations.h"
#include "profile/job/merge_locks.h"
#include "profile/job/merge_nodes.h"
#include "profile/job/roles.h"
#include "result/dropped.h"

#include <math.h>

void hw_merger_init(struct hw_merger *merger, struct hw_job *job)
{
	struct hw_profile *profile = hw_new(struct hw_profile);
	*merger = (struct hw_merger){.job = profile, .names.into = &profile->result};
	profile->result = job->facts;
	job->facts = (struct hw_result){0};
	profile->segment = HW_WHOLE_RUN;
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

static uint32_t merged_pool(struct hw_merger *merger, uint32_t pool)
{
	const char *name = hw_merged_text(merger, merger->rank->pools.at[pool]);
	uint32_t id = hw_intern(&merger->pool_keys, name);
	if (id == merger->job->pools.count)
		hw_vec_push(&merger->job->pools, name);
	return id;
}

/** Catches that differ in nothing that hw_stored_call gives, nor in their file, become one. */
static uint32_t merged_catch(struct hw_merger *merger, uint32_t own)
{
	const struct hw_catch_row *row = &merger->rank->result.catches.at[own];
	uint32_t key[] = {row->kind, hw_union_id(&merger->names, HW_TABLE_STRINGS, row->call),
			  hw_union_id(&merger->names, HW_TABLE_STRINGS, row->path)};
	uint32_t id = hw_intern_bytes(&merger->catch_keys, key, sizeof(key));
	if (id == merger->job->result.catches.count)
		hw_union_carry(&merger->names, HW_TABLE_CATCHES, own);
	return id;
}

static uint32_t wait_id(struct hw_merger *merger, uint32_t own);

// clang-format off
#define HW_ROLE_POOL(x) (x) = merged_pool(merger, x)
#define HW_ROLE_LANE(x) (x) = hw_moved(x, merger->first_lane)
#define HW_ROLE_CATCH(x) (x) = (x) == HW_NONE ? HW_NONE : merged_catch(merger, x)
#define HW_ROLE_WAIT(x) (x) = (x) == HW_NONE ? HW_NONE : wait_id(merger, x)

#define PROCESS_ROLES(X) X(TEXT, name) X(KEPT, pid) X(PROCESS, parent) X(THREAD, main_thread) \
	X(BY_HAND, rank) X(TEXT, arguments) X(TEXT, title) X(KEPT, exit_status)
HW_DEFINE_MERGED(merged_process, hw_process, PROCESS_ROLES)
#define THREAD_ROLES(X) X(TEXT, name) X(TIME, begin) X(TIME, end) X(KEPT, tid) X(PROCESS, process) \
	X(THREAD, creator) X(POOL, pool) X(LANE, lane) X(NODE, start_node) X(NODE, forked_at) \
	X(KEPT, switches) X(KEPT, only_polls) X(BY_HAND, active)
HW_DEFINE_MERGED(merged_thread, hw_thread, THREAD_ROLES)
#define WAIT_ROLES(X) X(TIME, begin) X(TIME, end) X(TIME, resumed) X(TIME, woken_at) \
	X(THREAD, thread) X(NODE, node) X(CATCH, caught) X(STRING, object) X(THREAD, joined) X(LOCK_WAIT, lock_wait) \
	X(THREAD, waker) X(NODE, asked_by) X(KEPT, ender) X(KEPT, is_estimated) \
	X(KEPT, is_continued) X(KEPT, timed_out) X(KEPT, polls)
HW_DEFINE_MERGED(merged_wait, hw_wait, WAIT_ROLES)
// Only a selection sets `task`. `sampled_at` is in a union, which would want braces.
#pragma GCC diagnostic ignored "-Wmissing-braces"
#define SLICE_ROLES(X) X(TIME, begin) X(TIME, end) X(TIME, sampled_at) X(KEPT, thread_ns) \
	X(SHARED, wall_ns) X(SHARED, critical_ns) X(THREAD, thread) X(NODE, node) X(WAIT, wait) \
	X(LOCK_WAIT, lock_wait) X(KEPT, task) X(KEPT, state) X(KEPT, in_system) \
	X(KEPT, is_sampled) X(KEPT, is_estimated) X(KEPT, borrows_task) X(KEPT, is_first) \
	X(KEPT, is_sum)
HW_DEFINE_MERGED(merged_slice, hw_slice, SLICE_ROLES)
#define STEP_ROLES(X) X(TIME, begin) X(TIME, end) X(THREAD, thread) X(KEPT, is_inferred) \
	X(KEPT, is_unknown)
HW_DEFINE_MERGED(merged_step, hw_path_step, STEP_ROLES)
#define PROFILE_ROLES(X) X(BY_HAND, result) X(BY_HAND, calls) X(BY_HAND, working) \
	X(BY_HAND, processes) X(BY_HAND, threads) X(BY_HAND, pools) X(BY_HAND, waits) \
	X(BY_HAND, slices) X(BY_HAND, annotations) X(BY_HAND, locks) X(BY_HAND, warnings) \
	X(EMPTIED, wait_graph) X(BY_HAND, critical_path) X(BY_HAND, recorded) \
	X(BY_HAND, elapsed_ns) X(BY_HAND, paused_ns) X(BY_HAND, period_ns) X(BY_HAND, cpu_total_ns) \
	X(BY_HAND, sample_count) X(BY_HAND, lost) X(BY_HAND, crash_count) \
	X(BY_HAND, rank_count) X(BY_HAND, has_escapes) X(BY_HAND, complete_stacks) X(EMPTIED, arena) \
	X(BY_HAND, segment) X(EMPTIED, outline) X(EMPTIED, owns_outline) X(EMPTIED, condensed)
HW_CHECK_ROLES(hw_profile, PROFILE_ROLES)
// clang-format on

/** Adds the wait to the job, when a slice first refers to it. */
static uint32_t wait_id(struct hw_merger *merger, uint32_t own)
{
	uint32_t *id = &merger->wait_ids.at[own];
	if (*id == HW_NONE) {
		*id = (uint32_t)merger->job->waits.count;
		hw_vec_push(&merger->job->waits, merged_wait(merger, merger->rank->waits.at[own]));
	}
	return *id;
}

static void merge_threads(struct hw_merger *merger, uint32_t number)
{
	const struct hw_profile *rank = merger->rank;
	struct hw_profile *job = merger->job;
	hw_vec_each(process, &rank->processes) {
		hw_vec_push(&job->processes, merged_process(merger, *process));
		hw_vec_last(&job->processes)->rank = number;
	}
	hw_spans *shared = NULL; // By the threads that were paused only when the whole rank was.
	hw_vec_each(own, &rank->threads) {
		struct hw_thread thread = merged_thread(merger, *own);
		merger->lanes = HW_MAX(merger->lanes, thread.lane + 1);
		if (own->active != &rank->recorded)
			thread.active = moved_spans(merger, own->active);
		else if (rank->paused_ns)
			thread.active = shared = shared ? shared : moved_spans(merger, own->active);
		else
			thread.active = &job->recorded;
		hw_vec_push(&job->threads, thread);
	}
}

static bool holds_up_by_polling(const struct hw_profile *rank, const struct hw_slice *slice)
{
	return slice->state == HW_HOLDING_UP && slice->wait != HW_NONE &&
	       slice->lock_wait == HW_NONE && rank->waits.at[slice->wait].polls;
}

/**
 * The slice at `*id`. Each preemption cuts a wait in MPI, so this joins the idle time that is
 * blamed on its parts, and moves `*id` to the last of them.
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
	hw_vec_extend(&merger->wait_ids, rank->waits.count, 0xff);
	for (size_t id = 0; id < hw_slices_count(&rank->slices); id++) {
		struct hw_slice slice = merged_slice(merger, take_slice(rank, &id));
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
							       .node = merger->node_ids.at[node],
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
		hw_vec_push(&job->critical_path, merged_step(merger, *step));
}

static void merge_quality(struct hw_merger *merger, uint32_t number)
{
	const struct hw_profile *rank = merger->rank;
	struct hw_profile *job = merger->job;
	job->period_ns = HW_MAX(job->period_ns, rank->period_ns);
	job->cpu_total_ns += rank->cpu_total_ns;
	job->sample_count += rank->sample_count;
	job->crash_count += rank->crash_count;
	job->has_escapes |= rank->has_escapes;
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
	merger->first_process = (uint32_t)job->processes.count;
	merger->first_lane = merger->lanes;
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
	merge_quality(merger, place->number);
	hw_ids *ids[] = {&merger->node_ids,   &merger->wait_ids,      &merger->lock_ids,
			 &merger->family_ids, &merger->task_node_ids, &merger->region_ids};
	for (size_t i = 0; i < HW_COUNT(ids); i++)
		hw_vec_deinit(ids[i]);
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
	// A selection looks these up, for time that drew no sample.
	for (uint32_t id = 0; id < merger->nodes.count; id++)
		if (merger->nodes.at[id].function == HW_PSEUDO_UNSAMPLED &&
		    merger->nodes.at[id].foreign == HW_NONE)
			*hw_map_at(&job->calls.placeless,
				   hw_pair(merger->nodes.at[id].parent, HW_PSEUDO_UNSAMPLED)) = id;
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
	return job;
}
