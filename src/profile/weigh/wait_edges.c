#include "profile/weigh/wait_edges.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "profile/weigh/coincidences.h"

/** Real work, as opposed to a ticker's or a watchdog's moment awake, lasts longer than this. */
#define REAL_WORK_NS (1 * HW_MS)
/** A thread may start to wait for another this long before or after the wake-up that it caused. */
#define SLACK_NS (1 * HW_MS)
enum {
	/** A sender starts to wait for the answer within this part of the wait that it ended. */
	SENDER_PART = 10,
	/** A thread that finds its flag set is done within this part of one of its sleeps. */
	FLAG_PART = 2,
	/** A thread that looks at a flag has lived for at least so many sleeps before its last. */
	FLAG_SLEEPS = 3,
};

static const struct hw_wait_edge no_edge = {.waker = HW_NONE};

static struct hw_wait_edge edge_from(uint32_t waker, uint64_t time, enum hw_edge_kind kind,
				     enum hw_edge_evidence evidence)
{
	return waker == HW_NONE ? no_edge
				: (struct hw_wait_edge){time, waker, (uint8_t)kind,
							(uint8_t)evidence, false};
}

struct run {
	uint64_t begin, end;
	uint32_t thread;
};

struct process_index {
	/** By `begin`. Each holds the end and the thread of whichever run so far ends last. */
	HW_VEC(struct run) runs;
	bool needs_runs;
	hw_keyed_ids child_exits; ///< When each child's last thread exited.
	uint64_t exited_at;
	uint32_t last_thread;
};

struct builder {
	const struct hw_profile *profile;
	const struct hw_activity *activities;
	struct hw_wait_graph *graph;
	struct process_index *processes;
};

static struct process_index *process_of(const struct builder *builder, uint32_t thread)
{
	return &builder->processes[builder->profile->threads.at[thread].process];
}

/** What the wait was caught in, or HW_WAIT_OTHER. */
static unsigned kind_of(const struct hw_profile *profile, const struct hw_wait *wait)
{
	return wait->caught == HW_NONE ? HW_WAIT_OTHER
				       : profile->result.catches.at[wait->caught].kind;
}

/** NULL unless the runtime saw the call that the wait was in. */
static const struct hw_catch_row *call_of(const struct hw_profile *profile,
					  const struct hw_wait *wait)
{
	const struct hw_catch_row *row =
		wait->caught == HW_NONE ? NULL : &profile->result.catches.at[wait->caught];
	return row && row->ns ? row : NULL;
}

/** MPI's helper threads only pass on news from other ranks. */
static bool is_in_mpi(const struct hw_profile *profile, const struct hw_wait *wait)
{
	return profile->calls.nodes.at[wait->node].mpi;
}

static void find_enders(const struct builder *builder)
{
	const struct hw_profile *profile = builder->profile;
	for (uint32_t id = 0; id < profile->threads.count; id++) {
		struct process_index *process = process_of(builder, id);
		uint64_t exited_at = builder->activities[id].exited_at;
		exited_at = exited_at ? exited_at : UINT64_MAX;
		if (exited_at > process->exited_at) {
			process->exited_at = exited_at;
			process->last_thread = id;
		}
	}
	for (uint32_t id = 0; id < profile->processes.count; id++) {
		const struct process_index *process = &builder->processes[id];
		uint32_t main = profile->processes.at[id].main_thread,
			 parent = profile->processes.at[id].parent;
		uint64_t main_exit = main == HW_NONE ? 0 : builder->activities[main].exited_at;
		bool is_outlived =
			main_exit && process->exited_at - main_exit >= HW_KILLED_WITHIN_NS;
		builder->graph->processes.at[id].ender = is_outlived ? process->last_thread : main;
		if (parent != HW_NONE)
			hw_vec_push(&builder->processes[parent].child_exits,
				    (struct hw_keyed_id){process->exited_at, id});
	}
	for (size_t id = 0; id < profile->processes.count; id++)
		hw_sort_by_key(&builder->processes[id].child_exits);
	// Whichever thread is killed last frees the memory, and so may seem to outlive the others.
	hw_vec_each(event, &profile->result.events)
		if (event->kind == HW_EVENT_QUIT)
			builder->graph->processes.at[profile->threads.at[event->thread].process]
				.ender = event->thread;
}

static void find_bursts(const struct builder *builder, uint32_t thread)
{
	struct hw_graph_process *all = builder->graph->processes.at,
				*own = &all[builder->profile->threads.at[thread].process];
	uint64_t begin = 0, ns = 0;
	hw_vec_each(interval, &builder->activities[thread].intervals) {
		if (interval->state == HW_BLOCKED || interval->polls)
			ns = 0;
		if (interval->state != HW_RUNNING || interval->polls)
			continue;
		begin = ns ? begin : interval->begin;
		if (ns <= REAL_WORK_NS && ns + hw_length(interval) > REAL_WORK_NS) {
			hw_vec_push(&all->bursts, (struct hw_keyed_id){begin, thread});
			if (own != all)
				hw_vec_push(&own->bursts, (struct hw_keyed_id){begin, thread});
		}
		ns += hw_length(interval);
	}
}

/** Finds what hw_leading_wait chooses from. */
static void find_leads(const struct builder *builder)
{
	const struct hw_profile *profile = builder->profile;
	HW_AUTO_FREE bool *in_go_main = hw_new_array(bool, profile->calls.nodes.count);
	for (uint32_t id = 0; id < profile->calls.nodes.count; id++) {
		uint32_t parent = profile->calls.nodes.at[id].parent;
		in_go_main[id] = (parent != HW_NONE && in_go_main[parent]) ||
				 hw_equal(hw_function_at(profile, id)->name, "runtime.main");
	}
	for (uint32_t id = 0; id < profile->waits.count; id++) {
		const struct hw_wait *wait = &profile->waits.at[id];
		uint32_t process = profile->threads.at[wait->thread].process;
		if (in_go_main[wait->node])
			hw_vec_push(&builder->graph->processes.at[process].go_waits,
				    (struct hw_keyed_id){wait->begin, id});
	}
	for (uint32_t id = 0; id < profile->threads.count; id++)
		find_bursts(builder, id);
	hw_vec_each(process, &builder->graph->processes) {
		hw_sort_by_key(&process->bursts);
		hw_sort_by_key(&process->go_waits);
	}
}

/** Where the call does not say which child ended it, and several ended, it is a guess that the last
 * did. */
static struct hw_wait_edge edge_from_child(const struct builder *builder,
					   const struct hw_wait *wait)
{
	const hw_keyed_ids *exits = &process_of(builder, wait->thread)->child_exits;
	const struct hw_catch_row *call = call_of(builder->profile, wait);
	uint32_t pid = call && call->outcome == HW_OUTCOME_CHILD ? call->pid : 0;
	size_t rank = hw_vec_rank(exits, key, call ? call->time + call->ns : wait->resumed);
	while (pid && rank && exits->at[rank - 1].key > wait->begin &&
	       builder->profile->processes.at[exits->at[rank - 1].id].pid != pid)
		rank--;
	if (!rank || exits->at[rank - 1].key <= wait->begin)
		return no_edge;
	const struct hw_keyed_id *last = &exits->at[rank - 1];
	const struct hw_keyed_id *first = &exits->at[hw_vec_rank(exits, key, wait->begin)];
	// The first to end sends the signal. Others may follow before the parent has a CPU.
	if (call && call->outcome == HW_OUTCOME_SIGNAL &&
	    last->key - first->key < HW_KILLED_WITHIN_NS)
		last = first;
	return edge_from(builder->graph->processes.at[last->id].ender, last->key, HW_EDGE_CHILD,
			 pid || last == first ? HW_OBSERVED : HW_INFERRED);
}

/** The edge that the wait's own records give. HW_EDGE_RAN_NEAREST has no waker yet. */
static struct hw_wait_edge recorded_edge(const struct builder *builder, const struct hw_wait *wait)
{
	const struct hw_profile *profile = builder->profile;
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	if (is_in_mpi(profile, wait))
		return no_edge;
	if (known && known->waker != HW_NONE)
		return edge_from(known->waker, known->woken_at, HW_EDGE_LOCK, HW_OBSERVED);
	if (wait->waker != HW_NONE)
		return edge_from(wait->waker, wait->woken_at, HW_EDGE_CALL, HW_OBSERVED);
	if (known && hw_turned_back(known))
		return no_edge;
	if (wait->joined != HW_NONE)
		return edge_from(wait->joined,
				 HW_MIN(profile->threads.at[wait->joined].end, wait->resumed),
				 HW_EDGE_JOIN, HW_OBSERVED);
	const struct hw_catch_row *call = call_of(profile, wait);
	if (call && !known) // A signal that no one was seen to send may be for a child's end.
		return call->outcome == HW_OUTCOME_CHILD || call->outcome == HW_OUTCOME_SIGNAL
			       ? edge_from_child(builder, wait)
			       : no_edge;
	const struct hw_wait_traits *traits =
		hw_wait_traits(known || wait->polls ? HW_WAIT_FUTEX : kind_of(profile, wait));
	if (traits->awaits_child)
		return edge_from_child(builder, wait);
	bool never_woke =
		!builder->activities[wait->thread].exited_at && wait->end == profile->elapsed_ns;
	// No runtime reports who hands on an `ordered` section's turn.
	bool awaits_turn = known && profile->locks.all.at[known->lock].kind == HW_LOCK_OMP_TASKS;
	if (!traits->awaits_thread || wait->timed_out || never_woke ||
	    (wait->polls && known && !awaits_turn))
		return no_edge;
	process_of(builder, wait->thread)->needs_runs = true;
	return (struct hw_wait_edge){0, HW_NONE, HW_EDGE_RAN_NEAREST, HW_INFERRED, false};
}

static void index_runs(const struct builder *builder)
{
	for (uint32_t id = 0; id < builder->profile->threads.count; id++) {
		struct process_index *process = process_of(builder, id);
		if (process->needs_runs)
			hw_vec_each(interval, &builder->activities[id].intervals)
				if (interval->state == HW_RUNNING && !interval->polls)
					hw_vec_push(
						&process->runs,
						(struct run){interval->begin, interval->end, id});
	}
	for (size_t id = 0; id < builder->profile->processes.count; id++) {
		struct process_index *process = &builder->processes[id];
		hw_vec_sort(&process->runs, hw_by_leading_time);
		for (size_t i = 1; i < process->runs.count; i++) {
			struct run *run = &process->runs.at[i];
			if (run->end < run[-1].end) {
				run->end = run[-1].end;
				run->thread = run[-1].thread;
			}
		}
	}
}

/** The edge from whichever other thread ran last in the wait, as of `time`. */
static struct hw_wait_edge last_to_run(const struct process_index *process,
				       const struct hw_wait *wait, uint64_t time)
{
	size_t rank = time ? hw_vec_rank_near(&process->runs, begin, time - 1) : 0;
	const struct run *run = rank ? &process->runs.at[rank - 1] : NULL;
	return run && run->end > wait->begin && run->thread != wait->thread
		       ? edge_from(run->thread, HW_MIN(run->end, time), HW_EDGE_RAN_NEAREST,
				   HW_INFERRED)
		       : no_edge;
}

/**
 * Where a wait ends and queueing for a CPU begins is only an estimate. So the waker may also be a
 * thread that began to run a little later, while this one seemed to queue.
 */
static struct hw_wait_edge nearest_to_run(const struct builder *builder, const struct hw_wait *wait)
{
	const struct process_index *process = process_of(builder, wait->thread);
	struct hw_wait_edge before = last_to_run(process, wait, wait->end);
	if (before.time == wait->end)
		return before;
	struct hw_wait_edge after = last_to_run(process, wait, wait->resumed);
	if (before.kind == HW_EDGE_NONE || after.time <= wait->end)
		return before.kind == HW_EDGE_NONE ? after : before;
	uint64_t next_run =
		process->runs.at[hw_vec_rank(&process->runs, begin, wait->end - 1)].begin;
	return next_run - wait->end < wait->end - before.time ? after : before;
}

/** HW_EDGE_MESSAGE or HW_EDGE_FLAG if a thread that then waited for this one could have ended it.
 */
static enum hw_edge_kind unseen_kind(const struct hw_profile *profile, const struct hw_wait *wait)
{
	if (hw_edge_of(profile, wait)->kind != HW_EDGE_NONE || wait->caught == HW_NONE)
		return HW_EDGE_NONE;
	unsigned kind = kind_of(profile, wait);
	if (!wait->timed_out && kind != HW_WAIT_SLEEP)
		return hw_wait_traits(kind)->takes_messages && !is_in_mpi(profile, wait) &&
				       !call_of(profile, wait)
			       ? HW_EDGE_MESSAGE
			       : HW_EDGE_NONE;
	bool repeats = wait != profile->waits.at && wait[-1].thread == wait->thread &&
		       wait[-1].node == wait->node;
	uint64_t age = wait->begin - profile->threads.at[wait->thread].begin;
	return repeats && age >= FLAG_SLEEPS * (wait->end - wait->begin) ? HW_EDGE_FLAG
									 : HW_EDGE_NONE;
}

/** When the waker let a wait go, as far as its own life goes. */
static uint64_t let_go_at(const struct hw_profile *profile, const struct hw_wait *wait)
{
	const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
	return HW_MIN(edge->time, profile->threads.at[edge->waker].end);
}

/**
 * A thread is often told to do something, or to end, through a descriptor or a signal, and then
 * awaited. Or it sleeps between looks at a flag, which is set. The runtime never sees a flag, nor a
 * message where it is absent. What shows is that another thread starts to wait for this one just
 * then. `waiters` are such waits, by their start.
 */
static struct hw_wait_edge edge_from_waiter(const struct hw_profile *profile,
					    const struct hw_wait *wait, enum hw_edge_kind kind,
					    const hw_keyed_ids *waiters)
{
	uint64_t length = wait->end - wait->begin;
	bool is_flag = kind == HW_EDGE_FLAG;
	uint64_t after = is_flag || length <= SLACK_NS ? wait->begin : wait->end - SLACK_NS - 1,
		 until = is_flag ? wait->resumed + SLACK_NS : wait->end + length / SENDER_PART;
	for (size_t i = hw_vec_rank(waiters, key, after);
	     i < waiters->count && waiters->at[i].key <= until; i++) {
		const struct hw_wait *other = &profile->waits.at[waiters->at[i].id];
		if (!is_flag || let_go_at(profile, other) <= wait->resumed + length / FLAG_PART)
			return edge_from(other->thread, HW_MIN(wait->end, waiters->at[i].key), kind,
					 HW_INFERRED_FOR_WAKER);
	}
	return no_edge;
}

/** Lists each observed wait under its waker; or, if that was yet to be, under its creator. */
static void list_waiters(const struct hw_profile *profile, const bool *is_wanted, hw_keyed_ids *ret)
{
	for (uint32_t id = 0; id < profile->waits.count; id++) {
		const struct hw_wait *wait = &profile->waits.at[id];
		const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
		// Finding a lock taken tells its holder nothing.
		if (edge->kind == HW_EDGE_NONE || edge->evidence != HW_OBSERVED ||
		    hw_awaits_holder(profile, wait))
			continue;
		uint64_t since = hw_awaited_since(profile, wait);
		uint32_t thread = edge->waker;
		while (thread != HW_NONE && profile->threads.at[thread].begin > since)
			thread = profile->threads.at[thread].creator;
		if (thread != HW_NONE && thread != wait->thread && is_wanted[thread] &&
		    let_go_at(profile, wait) > since)
			hw_vec_push(&ret[thread], (struct hw_keyed_id){since, id});
	}
}

static void add_edges_from_waiters(const struct builder *builder)
{
	const struct hw_profile *profile = builder->profile;
	const uint32_t *first_wait = builder->graph->first_wait.at;
	HW_AUTO_FREE bool *is_wanted = hw_new_array(bool, profile->threads.count);
	HW_AUTO_FREE hw_keyed_ids *waiters = hw_new_array(hw_keyed_ids, profile->threads.count);
	hw_vec_each(wait, &profile->waits)
		is_wanted[wait->thread] = is_wanted[wait->thread] || unseen_kind(profile, wait);
	list_waiters(profile, is_wanted, waiters);
	for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
		HW_AUTO_FREE hw_keyed_ids own = waiters[thread];
		hw_sort_by_key(&own);
		for (uint32_t id = first_wait[thread]; own.count && id < first_wait[thread + 1];
		     id++) {
			const struct hw_wait *wait = &profile->waits.at[id];
			enum hw_edge_kind kind = unseen_kind(profile, wait);
			if (kind != HW_EDGE_NONE)
				builder->graph->edges.at[id] =
					edge_from_waiter(profile, wait, kind, &own);
		}
	}
}

void hw_build_wait_graph(struct hw_profile *profile, const struct hw_activity *activities)
{
	struct hw_wait_graph *graph = &profile->wait_graph;
	HW_AUTO_FREE struct process_index *processes =
		hw_new_array(struct process_index, profile->processes.count);
	struct builder builder = {profile, activities, graph, processes};
	hw_vec_extend(&graph->processes, profile->processes.count, 0);
	for (size_t id = 0; id < profile->threads.count; id++)
		hw_vec_push(&graph->first_wait, activities[id].first_wait);
	hw_vec_push(&graph->first_wait, (uint32_t)profile->waits.count);
	find_enders(&builder);
	find_leads(&builder);
	hw_vec_reserve(&graph->edges, profile->waits.count);
	hw_vec_each(wait, &profile->waits)
		hw_vec_push(&graph->edges, recorded_edge(&builder, wait));
	index_runs(&builder);
	for (size_t id = 0; id < profile->waits.count; id++)
		if (graph->edges.at[id].kind == HW_EDGE_RAN_NEAREST)
			graph->edges.at[id] = nearest_to_run(&builder, &profile->waits.at[id]);
	for (size_t id = 0; id < profile->processes.count; id++) {
		hw_vec_deinit(&processes[id].runs);
		hw_vec_deinit(&processes[id].child_exits);
	}
	add_edges_from_waiters(&builder);
	hw_add_polled_edges(profile);
	hw_mark_incidental_edges(profile);
	hw_vec_each(wait, &profile->waits) {
		const struct hw_wait_edge *edge = hw_edge_of(profile, wait);
		if (edge->kind == HW_EDGE_NONE || edge->evidence != HW_OBSERVED)
			continue;
		wait->waker = edge->waker;
		wait->woken_at = edge->time;
		wait->ender = HW_ENDER_THREAD;
	}
}
