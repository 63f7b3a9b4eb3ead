/**
 * @file Marks the time in which a thread polled inside MPI. Each sample speaks for the running time
 * nearest to it. A rank that yields its CPU as it polls draws next to no samples, but shows as a
 * series of very brief runs.
 */
#include "base/clock.h"
#include "profile/threads/thread_history.h"

#define LONGEST_YIELD_NS (30 * HW_US)
enum { FEWEST_YIELDS = 4 };

struct witness {
	uint64_t at; ///< In running time outside yields.
	uint32_t period_ns;
	uint32_t call; ///< The node of the call that polled, or HW_NONE.
};

typedef HW_VEC(struct witness) witnesses;

struct marker {
	struct hw_profile *profile;
	struct hw_life *life;
	uint32_t thread;
	witnesses in_runs;	    ///< By running time.
	hw_keyed_ids polling, work; ///< Samples by the clock: their calls; their own functions.
	size_t nearest;		    ///< Of `in_runs`.
	uint64_t run_ns;
	hw_intervals marked;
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
static bool is_brief_run(const struct hw_life *life, size_t index)
{
	if (!index || index >= life->intervals.count - 1)
		return false;
	const struct hw_interval *run = &life->intervals.at[index];
	return run->state == HW_RUNNING && hw_length(run) < LONGEST_YIELD_NS &&
	       is_preemption(run - 1) && is_preemption(run + 1);
}

/** A thread at work may also be preempted a few times in a row, with next to no run between. */
static bool is_yield(const struct marker *marker, size_t index)
{
	size_t count = 0;
	while (count < FEWEST_YIELDS && is_brief_run(marker->life, index + 2 * count))
		count++;
	for (size_t back = 1;
	     count && count < FEWEST_YIELDS && is_brief_run(marker->life, index - 2 * back); back++)
		count++;
	return count == FEWEST_YIELDS;
}

/** Returns the call in which it polled, or HW_NONE. */
static uint32_t note_sample(struct marker *marker, const struct hw_sample_row *sample)
{
	const struct hw_calls *calls = &marker->profile->calls;
	uint32_t node = calls->node_of_stack[sample->stack], call = polling_call(calls, node);
	uint32_t asker = calls->nodes.at[node].asker;
	bool is_own_work = asker != HW_NONE && !calls->nodes.at[node].mpi;
	// MPI_Finalize follows the last work as closely as the call that did the waiting.
	if (calls->nodes.at[node].mpi == HW_MPI_WAITING)
		hw_vec_push(&marker->polling, (struct hw_keyed_id){sample->time, call});
	else if (is_own_work)
		hw_vec_push(&marker->work,
			    (struct hw_keyed_id){sample->time, calls->nodes.at[asker].function});
	return call;
}

static void list_witnesses(struct marker *marker)
{
	const struct hw_life *life = marker->life;
	uint64_t before_ns = 0;
	for (size_t index = 0, next = 0; index < life->intervals.count; index++) {
		const struct hw_interval *interval = &life->intervals.at[index];
		bool runs = interval->state == HW_RUNNING && !is_yield(marker, index);
		for (; next < life->samples.count; next++) {
			const struct hw_sample_row *sample = &life->samples.at[next];
			if (sample->time >= interval->end)
				break;
			if (sample->source == HW_SAMPLED_PAUSED || sample->time < interval->begin)
				continue;
			uint32_t call = note_sample(marker, sample);
			struct witness witness = {
				before_ns + (runs ? sample->time - interval->begin : 0),
				HW_MAX(sample->period_ns, 1), call};
			if (!is_yield(marker, index))
				hw_vec_push(&marker->in_runs, witness);
		}
		before_ns += runs ? hw_length(interval) : 0;
	}
}

/** Where the witness hands over to the next. One with a longer period speaks for more. */
static uint64_t reach_of(const witnesses *all, size_t index)
{
	if (index + 1 >= all->count)
		return UINT64_MAX;
	const struct witness *own = &all->at[index], *next = own + 1;
	return own->at + (uint64_t)((double)(next->at - own->at) * own->period_ns /
				    ((double)own->period_ns + next->period_ns));
}

/** The call that the thread polls in at this point of its running, and for how much longer. */
static uint32_t sampled_call(struct marker *marker, uint64_t *ret_ns)
{
	const witnesses *all = &marker->in_runs;
	while (reach_of(all, marker->nearest) <= marker->run_ns)
		marker->nearest++;
	*ret_ns = reach_of(all, marker->nearest) - marker->run_ns;
	return all->count ? all->at[marker->nearest].call : HW_NONE;
}

/** The program's function in which the thread last worked before that time. */
static uint32_t setting_of(const struct marker *marker, uint64_t time)
{
	size_t rank = hw_vec_rank(&marker->work, key, time);
	return rank ? marker->work.at[rank - 1].id : HW_NONE;
}

/** The call of the nearest sample that polled after the same function. */
static uint32_t yielding_call(const struct marker *marker, uint64_t time)
{
	enum { MOST_TRIED = 64 };
	const hw_keyed_ids *all = &marker->polling;
	uint32_t setting = setting_of(marker, time);
	size_t later = hw_vec_rank(all, key, time), earlier = later;
	for (int i = 0; i < MOST_TRIED && (earlier || later < all->count); i++) {
		bool goes_back =
			later == all->count ||
			(earlier && time - all->at[earlier - 1].key < all->at[later].key - time);
		const struct hw_keyed_id *sample = &all->at[goes_back ? --earlier : later++];
		if (setting_of(marker, sample->key) == setting)
			return sample->id;
	}
	return hw_pseudo_node(marker->profile, marker->thread, HW_PSEUDO_MPI_WAIT);
}

static void add_part(struct marker *marker, struct hw_interval part, uint32_t call)
{
	struct hw_life *life = marker->life;
	struct hw_interval *last = marker->marked.count ? hw_vec_last(&marker->marked) : NULL;
	bool is_same_call = life->mpi_polls.count && hw_vec_last(&life->mpi_polls)->id == call;
	if (call != HW_NONE && !is_same_call)
		hw_vec_push(&life->mpi_polls, (struct hw_keyed_id){part.begin, call});
	part.polls |= call != HW_NONE;
	if (last && last->state == HW_RUNNING && part.state == HW_RUNNING &&
	    last->lock_wait == part.lock_wait && last->polls == part.polls &&
	    (call == HW_NONE || is_same_call))
		last->end = part.end;
	else
		hw_vec_push(&marker->marked, part);
}

static void add_folded_yields(struct marker *marker)
{
	struct hw_interval ready = marker->folded, running = marker->folded;
	if (!hw_length(&ready))
		return;
	uint32_t call = yielding_call(marker, ready.begin);
	ready.state = HW_READY;
	running.state = HW_RUNNING;
	running.begin = ready.end -= marker->folded_run_ns;
	if (hw_length(&ready))
		add_part(marker, ready, call);
	if (hw_length(&running))
		add_part(marker, running, call);
	marker->folded.begin = marker->folded.end;
	marker->folded_run_ns = 0;
}

/** Two ranks on one CPU yield to each other a million times a second. */
static void fold_yield(struct marker *marker, const struct hw_interval *interval)
{
	if (!hw_length(&marker->folded))
		marker->folded = *interval;
	marker->folded.end = interval->end;
	marker->folded_run_ns += interval->state == HW_RUNNING ? hw_length(interval) : 0;
	if (hw_length(&marker->folded) >= marker->profile->period_ns)
		add_folded_yields(marker);
}

static void mark_by_samples(struct marker *marker, struct hw_interval rest)
{
	bool may_poll =
		rest.lock_wait == HW_NONE && (rest.state == HW_RUNNING || is_preemption(&rest));
	do {
		uint64_t left_ns;
		uint32_t call = sampled_call(marker, &left_ns);
		struct hw_interval part = rest;
		if (rest.state == HW_RUNNING) {
			part.end = part.begin + HW_MIN(left_ns, hw_length(&rest));
			marker->run_ns += hw_length(&part);
		}
		add_part(marker, part, may_poll && hw_length(&part) ? call : HW_NONE);
		rest.begin = part.end;
	} while (hw_length(&rest));
}

static bool has_called_mpi(const struct hw_profile *profile, const struct hw_life *life)
{
	const struct hw_calls *calls = &profile->calls;
	hw_vec_each(sample, &life->samples)
		if (calls->nodes.at[calls->node_of_stack[sample->stack]].mpi)
			return true;
	return false;
}

static void mark_thread(struct hw_profile *profile, uint32_t thread, struct hw_life *life)
{
	struct marker marker = {.profile = profile, .life = life, .thread = thread};
	list_witnesses(&marker);
	for (size_t index = 0; index < life->intervals.count; index++) {
		const struct hw_interval *interval = &life->intervals.at[index];
		if (interval->lock_wait == HW_NONE &&
		    (is_yield(&marker, index) || is_yield(&marker, index + 1) ||
		     is_yield(&marker, index - 1))) {
			fold_yield(&marker, interval);
			continue;
		}
		add_folded_yields(&marker);
		mark_by_samples(&marker, *interval);
	}
	add_folded_yields(&marker);
	hw_vec_deinit(&life->intervals);
	life->intervals = marker.marked;
	hw_vec_deinit(&marker.in_runs);
	hw_vec_deinit(&marker.polling);
	hw_vec_deinit(&marker.work);
}

void hw_mark_mpi_polling(struct hw_profile *profile, struct hw_life *lives)
{
	bool uses_mpi = false;
	hw_vec_each(node, &profile->calls.nodes)
		uses_mpi |= node->mpi != HW_OUTSIDE_MPI;
	for (uint32_t thread = 0; uses_mpi && thread < profile->threads.count; thread++)
		if (has_called_mpi(profile, &lives[thread]))
			mark_thread(profile, thread, &lives[thread]);
}
