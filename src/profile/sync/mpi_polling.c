#include "profile/sync/mpi_polling.h"

#include "base/clock.h"

#define LONGEST_YIELD_NS (30 * HW_US)
enum { FEWEST_YIELDS = 4 };

/** A sample, as evidence of polling or of work. */
struct sighting {
	uint64_t at; ///< In running time outside yields.
	uint32_t period_ns;
	uint32_t call; ///< The node of the call that polled, or HW_NONE.
};

typedef HW_VEC(struct sighting) sightings;

struct splitter {
	const struct hw_syncs *syncs;
	const hw_intervals *intervals;
	const hw_samples *samples;
	uint32_t thread;
	sightings in_runs;	    ///< By running time.
	hw_keyed_ids polling, work; ///< Samples by the clock: their calls; their own functions.
	size_t nearest;		    ///< Of `in_runs`.
	uint64_t run_ns;
	hw_intervals split;
	/** Yields that are yet to be added, as one time ready and one running. */
	struct hw_interval folded;
	uint64_t folded_run_ns;
};

/** The outermost frame of MPI's, if the stack is one that polls; else HW_NONE. */
static uint32_t polling_call(const struct hw_calls *calls, uint32_t node)
{
	const struct hw_node *nodes = calls->nodes.at;
	enum hw_mpi_role role = nodes[node].mpi;
	if (role != HW_MPI_WAITING && role != HW_MPI_ENDING)
		return HW_NONE;
	while (nodes[node].parent != HW_NONE && nodes[nodes[node].parent].mpi == role)
		node = nodes[node].parent;
	return node;
}

static bool is_preemption(const struct hw_interval *interval)
{
	return interval->state == HW_READY && !interval->after_wake;
}

/** `index` may be out of range. */
static bool is_brief_run(const hw_intervals *intervals, size_t index)
{
	if (!index || index >= intervals->count - 1)
		return false;
	const struct hw_interval *run = &intervals->at[index];
	return run->state == HW_RUNNING && hw_length(run) < LONGEST_YIELD_NS &&
	       is_preemption(run - 1) && is_preemption(run + 1);
}

/** A thread at work may also be preempted a few times in a row, with next to no run between. */
static bool is_yield(const struct splitter *splitter, size_t index)
{
	size_t count = 0;
	while (count < FEWEST_YIELDS && is_brief_run(splitter->intervals, index + 2 * count))
		count++;
	for (size_t back = 1;
	     count && count < FEWEST_YIELDS && is_brief_run(splitter->intervals, index - 2 * back);
	     back++)
		count++;
	return count == FEWEST_YIELDS;
}

/** Returns the call in which it polled, or HW_NONE. */
static uint32_t note_sample(struct splitter *splitter, const struct hw_sample_row *sample)
{
	const struct hw_calls *calls = splitter->syncs->calls;
	uint32_t node = calls->node_of_stack[sample->stack], call = polling_call(calls, node);
	uint32_t asker = calls->nodes.at[node].asker;
	bool is_own_work = asker != HW_NONE && !calls->nodes.at[node].mpi;
	// MPI_Finalize follows the last work as closely as the call that did the waiting.
	if (calls->nodes.at[node].mpi == HW_MPI_WAITING)
		hw_vec_push(&splitter->polling, (struct hw_keyed_id){sample->time, call});
	else if (is_own_work)
		hw_vec_push(&splitter->work,
			    (struct hw_keyed_id){sample->time, calls->nodes.at[asker].function});
	return call;
}

static void list_sightings(struct splitter *splitter)
{
	const hw_intervals *intervals = splitter->intervals;
	uint64_t before_ns = 0;
	for (size_t index = 0, next = 0; index < intervals->count; index++) {
		const struct hw_interval *interval = &intervals->at[index];
		bool runs = interval->state == HW_RUNNING && !is_yield(splitter, index);
		for (; next < splitter->samples->count; next++) {
			const struct hw_sample_row *sample = &splitter->samples->at[next];
			if (sample->time >= interval->end)
				break;
			if (sample->source == HW_SAMPLED_PAUSED || sample->time < interval->begin)
				continue;
			uint32_t call = note_sample(splitter, sample);
			struct sighting sighting = {
				before_ns + (runs ? sample->time - interval->begin : 0),
				HW_MAX(sample->period_ns, 1), call};
			if (!is_yield(splitter, index))
				hw_vec_push(&splitter->in_runs, sighting);
		}
		before_ns += runs ? hw_length(interval) : 0;
	}
}

/** Where a sighting hands over to the next. One with a longer period speaks for more. */
static uint64_t reach_of(const sightings *all, size_t index)
{
	if (index + 1 >= all->count)
		return UINT64_MAX;
	const struct sighting *own = &all->at[index], *next = own + 1;
	return own->at + (uint64_t)((double)(next->at - own->at) * own->period_ns /
				    ((double)own->period_ns + next->period_ns));
}

/** The call that the thread polls in at this point of its running, and for how much longer. */
static uint32_t sampled_call(struct splitter *splitter, uint64_t *ret_ns)
{
	const sightings *all = &splitter->in_runs;
	while (reach_of(all, splitter->nearest) <= splitter->run_ns)
		splitter->nearest++;
	*ret_ns = reach_of(all, splitter->nearest) - splitter->run_ns;
	return all->count ? all->at[splitter->nearest].call : HW_NONE;
}

/** The program's function in which the thread last worked before that time. */
static uint32_t last_worked_in(const struct splitter *splitter, uint64_t time)
{
	size_t rank = hw_vec_rank(&splitter->work, key, time);
	return rank ? splitter->work.at[rank - 1].id : HW_NONE;
}

/** The call of the nearest sample that polled after the same function. */
static uint32_t yielding_call(const struct splitter *splitter, uint64_t time)
{
	enum { MOST_TRIED = 64 };
	const hw_keyed_ids *all = &splitter->polling;
	uint32_t worked_in = last_worked_in(splitter, time);
	size_t later = hw_vec_rank(all, key, time), earlier = later;
	for (int i = 0; i < MOST_TRIED && (earlier || later < all->count); i++) {
		bool goes_back =
			later == all->count ||
			(earlier && time - all->at[earlier - 1].key < all->at[later].key - time);
		const struct hw_keyed_id *sample = &all->at[goes_back ? --earlier : later++];
		if (last_worked_in(splitter, sample->key) == worked_in)
			return sample->id;
	}
	return hw_pseudo_node(splitter->syncs, splitter->thread, HW_PSEUDO_MPI_WAIT);
}

static void add_part(struct splitter *splitter, struct hw_interval part, uint32_t call)
{
	hw_keyed_ids *polls = &splitter->syncs->polls[splitter->thread];
	struct hw_interval *last = splitter->split.count ? hw_vec_last(&splitter->split) : NULL;
	bool is_same_call = polls->count && hw_vec_last(polls)->id == call;
	if (call != HW_NONE && !is_same_call)
		hw_vec_push(polls, (struct hw_keyed_id){part.begin, call});
	part.polls |= call != HW_NONE;
	if (last && last->state == HW_RUNNING && part.state == HW_RUNNING &&
	    last->lock_wait == part.lock_wait && last->polls == part.polls &&
	    (call == HW_NONE || is_same_call))
		last->end = part.end;
	else
		hw_vec_push(&splitter->split, part);
}

static void add_folded_yields(struct splitter *splitter)
{
	struct hw_interval ready = splitter->folded, running = splitter->folded;
	if (!hw_length(&ready))
		return;
	uint32_t call = yielding_call(splitter, ready.begin);
	ready.state = HW_READY;
	running.state = HW_RUNNING;
	running.begin = ready.end -= splitter->folded_run_ns;
	if (hw_length(&ready))
		add_part(splitter, ready, call);
	if (hw_length(&running))
		add_part(splitter, running, call);
	splitter->folded.begin = splitter->folded.end;
	splitter->folded_run_ns = 0;
}

/** Two ranks on one CPU yield to each other a million times a second. */
static void fold_yield(struct splitter *splitter, const struct hw_interval *interval)
{
	if (!hw_length(&splitter->folded))
		splitter->folded = *interval;
	splitter->folded.end = interval->end;
	splitter->folded_run_ns += interval->state == HW_RUNNING ? hw_length(interval) : 0;
	if (hw_length(&splitter->folded) >= splitter->syncs->input->period_ns)
		add_folded_yields(splitter);
}

static void split_by_samples(struct splitter *splitter, struct hw_interval rest)
{
	bool may_poll =
		rest.lock_wait == HW_NONE && (rest.state == HW_RUNNING || is_preemption(&rest));
	do {
		uint64_t left_ns;
		uint32_t call = sampled_call(splitter, &left_ns);
		struct hw_interval part = rest;
		if (rest.state == HW_RUNNING) {
			part.end = part.begin + HW_MIN(left_ns, hw_length(&rest));
			splitter->run_ns += hw_length(&part);
		}
		add_part(splitter, part, may_poll && hw_length(&part) ? call : HW_NONE);
		rest.begin = part.end;
	} while (hw_length(&rest));
}

static bool has_called_mpi(const struct hw_calls *calls, const struct hw_history *history)
{
	hw_vec_each(sample, &history->samples)
		if (calls->nodes.at[calls->node_of_stack[sample->stack]].mpi)
			return true;
	return false;
}

static void split_thread(const struct hw_syncs *syncs, uint32_t thread)
{
	hw_intervals *intervals = &syncs->model->activities[thread].intervals;
	struct splitter splitter = {syncs, intervals, &syncs->histories->of[thread].samples,
				    .thread = thread};
	list_sightings(&splitter);
	for (size_t index = 0; index < intervals->count; index++) {
		const struct hw_interval *interval = &intervals->at[index];
		if (interval->lock_wait == HW_NONE &&
		    (is_yield(&splitter, index) || is_yield(&splitter, index + 1) ||
		     is_yield(&splitter, index - 1))) {
			fold_yield(&splitter, interval);
			continue;
		}
		add_folded_yields(&splitter);
		split_by_samples(&splitter, *interval);
	}
	add_folded_yields(&splitter);
	hw_vec_deinit(intervals);
	*intervals = splitter.split;
	hw_vec_deinit(&splitter.in_runs);
	hw_vec_deinit(&splitter.polling);
	hw_vec_deinit(&splitter.work);
}

void hw_split_at_mpi_polling(const struct hw_syncs *syncs)
{
	bool uses_mpi = false;
	hw_vec_each(node, &syncs->calls->nodes)
		uses_mpi |= node->mpi != HW_OUTSIDE_MPI;
	for (uint32_t thread = 0; uses_mpi && thread < syncs->threads->all.count; thread++)
		if (has_called_mpi(syncs->calls, &syncs->histories->of[thread]))
			split_thread(syncs, thread);
}
