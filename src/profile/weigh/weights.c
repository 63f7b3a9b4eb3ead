/**
 * @file Shares each thread's exact running time and share of real time among its ticks.
 *
 * The time that a thread ran alone is known exactly, and so is the time that it ran in company.
 * Each is shared among its own ticks only, so that neither chance nor a loop in step with the
 * timer can move time between the serial and the parallel code.
 */
#include "base/workers.h"
#include "profile/linux/perf/steal_time.h"
#include "profile/linux/perf/thinned_samples.h"

#include <math.h>

/** With fewer ticks than this on either side, the two are fitted as one. */
enum { MIN_TICKS_APART = 8 };

/** Some of a thread's running time, and the ticks that fell in it. */
struct stratum {
	hw_spans runs;
	hw_ids ticks;
	hw_ids samples; ///< Those of them that have a stack.
	uint64_t total_ns;
	double wall_ns, weight, wall_weight; ///< Of the runs; and the sums over the ticks.
};

/** For one thread. */
struct weigher {
	struct hw_profile *profile;
	const hw_spans *alone; ///< When exactly one thread worked.
	uint32_t thread;
	struct hw_life *life;
	hw_ticks ticks;
	struct stratum strata[2]; ///< In company, and alone; or the first for both.
	bool is_apart;
	const hw_spans *active;
	double active_share, working_share; ///< Of its running time.
	double paused_cpu_ns;
};

static void add_run(struct stratum *stratum, uint64_t begin, uint64_t end)
{
	if (begin < end)
		hw_vec_push(&stratum->runs, (struct hw_span){begin, end});
}

static void split_run(struct weigher *weigher, uint64_t begin, uint64_t end)
{
	const hw_spans *alone = weigher->alone;
	for (size_t i = hw_vec_rank(alone, end, begin);
	     i < alone->count && alone->at[i].begin < end; i++) {
		add_run(&weigher->strata[0], begin, alone->at[i].begin);
		add_run(&weigher->strata[1], HW_MAX(begin, alone->at[i].begin),
			HW_MIN(end, alone->at[i].end));
		begin = alone->at[i].end;
	}
	add_run(&weigher->strata[0], begin, end);
}

static double wall_weight(const struct hw_tick *tick)
{
	return tick->weight / HW_MAX(tick->working, 1);
}

static void deal_ticks(struct weigher *weigher)
{
	size_t counts[2] = {0};
	hw_vec_each_far(tick, &weigher->ticks) {
		uint32_t working = hw_working_count(&weigher->profile->working, tick->time);
		tick->working = (uint16_t)HW_MIN(working, UINT16_MAX);
		counts[working == 1]++;
	}
	weigher->is_apart = HW_MIN(counts[0], counts[1]) >= MIN_TICKS_APART;
	for (uint32_t id = 0; id < weigher->ticks.count; id++) {
		const struct hw_tick *tick = &weigher->ticks.at[id];
		hw_read_ahead(tick);
		struct stratum *stratum = &weigher->strata[weigher->is_apart && tick->working == 1];
		hw_vec_push(&stratum->ticks, id);
		if (tick->sample != HW_NONE)
			hw_vec_push(&stratum->samples, id);
		stratum->weight += tick->weight;
		stratum->wall_weight += wall_weight(tick);
	}
}

static void deal_runs(struct weigher *weigher)
{
	hw_vec_each(interval, &weigher->life->intervals) {
		if (interval->state != HW_RUNNING || interval->polls)
			continue;
		hw_each_overlap(piece, weigher->active, interval->begin, interval->end) {
			if (weigher->is_apart)
				split_run(weigher, piece.begin, piece.end);
			else
				add_run(&weigher->strata[0], piece.begin, piece.end);
		}
	}
	for (struct stratum *stratum = weigher->strata; stratum < weigher->strata + 2; stratum++) {
		hw_vec_each(run, &stratum->runs) {
			stratum->total_ns += run->end - run->begin;
			stratum->wall_ns += hw_working_wall_ns(&weigher->profile->working,
							       run->begin, run->end);
		}
	}
}

/** Moves forwards through a stratum's runs. */
struct meter {
	const struct hw_span *run, *end;
	uint64_t before_ns;
};

/** The stratum's own time until then. */
static uint64_t measure(struct meter *meter, uint64_t time)
{
	for (; meter->run < meter->end && meter->run->end <= time; meter->run++)
		meter->before_ns += meter->run->end - meter->run->begin;
	return meter->before_ns +
	       (meter->run < meter->end ? time - HW_MIN(time, meter->run->begin) : 0);
}

struct layer {
	const struct hw_span *run, *last_run;
	uint64_t time;
};

/** Spreads a tick's whole slice over the next `length_ns` of the runs. */
static inline void lay_out(struct hw_profile *profile, struct layer *layer, struct hw_slice *slice,
			   uint64_t length_ns)
{
	double thread_ns = slice->thread_ns, wall_ns = slice->wall_ns;
	uint64_t left_ns = length_ns;
	do {
		if (layer->time == layer->run->end && layer->run < layer->last_run)
			layer->time = (++layer->run)->begin;
		uint64_t piece_ns = HW_MIN(left_ns, layer->run->end - layer->time);
		double share = piece_ns < length_ns ? (double)piece_ns / (double)length_ns : 1;
		slice->begin = layer->time;
		slice->end = layer->time += piece_ns;
		slice->thread_ns = thread_ns * share;
		slice->wall_ns = wall_ns * share;
		hw_slices_add(&profile->slices, slice);
		slice->is_first = false;
		left_ns -= piece_ns;
	} while (left_ns);
}

/** When the sample whose stack it has was taken, or 0. */
static uint64_t sampled_at(const struct weigher *weigher, const struct hw_tick *tick)
{
	if (tick->sample != HW_NONE)
		return tick->time;
	return tick->lender == HW_NONE ? 0 : weigher->life->samples.at[tick->lender].time;
}

static void weigh_stratum(struct weigher *weigher, struct stratum *stratum)
{
	if (!stratum->runs.count)
		return;
	struct hw_profile *profile = weigher->profile;
	const struct hw_tick *ticks = weigher->ticks.at;
	uint64_t total_ns = stratum->total_ns, laid_ns = 0;
	struct layer layer = {stratum->runs.at, hw_vec_last(&stratum->runs),
			      stratum->runs.at->begin};
	struct meter meter = {stratum->runs.at, hw_vec_last(&stratum->runs) + 1, 0};
	hw_vec_each(id, &stratum->ticks) {
		const struct hw_tick *tick = &ticks[*id];
		hw_read_ahead(tick);
		uint64_t own_ns = measure(&meter, tick->time);
		uint64_t until_ns = id == hw_vec_last(&stratum->ticks)
					    ? total_ns
					    : (own_ns + measure(&meter, ticks[id[1]].time)) / 2;
		struct hw_slice whole = {
			.thread_ns = (double)total_ns * tick->weight / stratum->weight,
			.wall_ns = stratum->wall_ns * wall_weight(tick) / stratum->wall_weight,
			.thread = weigher->thread,
			.node = tick->node,
			.sampled_at = sampled_at(weigher, tick),
			.is_sampled = tick->lender != HW_NONE,
			.wait = HW_NONE,
			.lock_wait = HW_NONE,
			.state = tick->is_stolen ? HW_READY : HW_RUNNING,
			.in_system = tick->in_kernel,
			.is_first = tick->sample != HW_NONE,
		};
		lay_out(profile, &layer, &whole, until_ns - laid_ns);
		laid_ns = until_ns;
	}
}

/** A thread is preempted in the kind of code that it was running just then, serial or parallel. */
static const struct hw_tick *tick_for_ready(const struct weigher *weigher, uint64_t begin,
					    uint64_t run_ns)
{
	bool alone = weigher->is_apart && begin &&
		     hw_working_count(&weigher->profile->working, begin - 1) == 1;
	const hw_ids *samples = &weigher->strata[alone].samples;
	const struct hw_tick *before = NULL, *after = NULL;
	for (size_t low = 0, high = samples->count ? samples->count : weigher->ticks.count;
	     low < high;) {
		size_t middle = low + (high - low) / 2;
		const struct hw_tick *tick =
			&weigher->ticks.at[samples->count ? samples->at[middle] : middle];
		if (tick->run_ns <= run_ns) {
			before = tick;
			low = middle + 1;
		} else {
			after = tick;
			high = middle;
		}
	}
	return !after || (before && after->run_ns - run_ns >= run_ns - before->run_ns) ? before
										       : after;
}

static void add_ready_time(struct weigher *weigher)
{
	struct hw_profile *profile = weigher->profile;
	uint32_t start_node = profile->threads.at[weigher->thread].start_node;
	uint64_t run_ns = 0;
	hw_vec_each(interval, &weigher->life->intervals) {
		if (interval->state == HW_RUNNING)
			run_ns += hw_length(interval);
		if (interval->state != HW_READY || !hw_length(interval) || interval->polls)
			continue;
		const struct hw_tick *tick = tick_for_ready(weigher, interval->begin, run_ns);
		struct hw_slice slice = {
			.thread = weigher->thread,
			.node = tick->node,
			.wait = HW_NONE,
			.lock_wait = HW_NONE,
			.state = HW_READY,
			.in_system = tick->in_kernel,
		};
		// A thread that was woken is still inside its wait, and a new one has called
		// nothing.
		const struct hw_wait *wait =
			interval->wait == HW_NONE ? NULL : &profile->waits.at[interval->wait];
		if (wait && interval->lock_wait == HW_NONE &&
		    (wait->caught != HW_NONE || wait->lock_wait != HW_NONE)) {
			slice.node = wait->node;
			slice.lock_wait = wait->lock_wait;
			slice.in_system = true;
		} else if (interval->lock_wait != HW_NONE) {
			slice.node = profile->locks.waits.at[interval->lock_wait].node;
			slice.lock_wait = interval->lock_wait;
			slice.in_system = true;
		} else if (!run_ns && start_node != HW_NONE &&
			   profile->result.threads.at[weigher->thread].location != HW_NONE) {
			slice.node = start_node;
		} else if (tick->lender != HW_NONE) { // Else a task would show another's functions.
			slice.sampled_at = sampled_at(weigher, tick);
			slice.borrows_task = true;
		}
		hw_each_overlap(piece, weigher->active, interval->begin, interval->end) {
			slice.begin = piece.begin;
			slice.end = piece.end;
			slice.thread_ns = (double)(piece.end - piece.begin);
			slice.wall_ns =
				hw_working_wall_ns(&profile->working, piece.begin, piece.end);
			hw_slices_add(&profile->slices, &slice);
		}
	}
}

static void add_extra_cpu(struct weigher *weigher)
{
	struct hw_profile *profile = weigher->profile;
	uint64_t end = profile->threads.at[weigher->thread].end;
	bool unrecorded =
		weigher->life->escaped || weigher->life->has_unrecorded_extra || profile->lost;
	uint32_t node = hw_calls_known_child(&profile->calls, HW_NONE,
					     unrecorded ? HW_PSEUDO_UNRECORDED : HW_PSEUDO_KERNEL);
	hw_slices_add(&profile->slices,
		      &(struct hw_slice){.begin = end,
					 .end = end,
					 .thread_ns = (double)weigher->life->extra_ns *
						      weigher->active_share,
					 .thread = weigher->thread,
					 .node = node,
					 .wait = HW_NONE,
					 .lock_wait = HW_NONE,
					 .state = HW_RUNNING});
}

/** With no sample at all, what the dropped ticks do not account for could be anywhere. */
static void add_unsampled_tick(struct weigher *weigher)
{
	struct hw_profile *profile = weigher->profile;
	double weight = weigher->working_share * (double)hw_running_ns(&weigher->life->intervals) /
			(double)profile->period_ns;
	hw_vec_each_far(tick, &weigher->ticks)
		weight -= tick->weight;
	if (weigher->ticks.count && weight <= 0)
		return;
	struct hw_tick unsampled = {
		.weight = weigher->ticks.count ? weight : 1,
		.node = hw_ticks_pseudo_node(profile, weigher->thread, HW_PSEUDO_UNSAMPLED),
		.sample = HW_NONE,
		.lender = HW_NONE};
	hw_vec_push(&weigher->ticks, unsampled);
	memmove(weigher->ticks.at + 1, weigher->ticks.at,
		(weigher->ticks.count - 1) * sizeof(unsampled));
	weigher->ticks.at[0] = unsampled;
}

static inline bool works_at(const struct weigher *weigher, uint64_t time)
{
	return hw_is_active_at(weigher->profile, weigher->thread, time) &&
	       !hw_interval_at(&weigher->life->intervals, time)->polls;
}

static void leave_out_pauses_and_polling(struct weigher *weigher)
{
	const struct hw_life *life = weigher->life;
	uint64_t running_ns = hw_running_ns(&life->intervals), active_ns = 0, polling_ns = 0;
	hw_vec_each(interval, &life->intervals)
		hw_each_overlap(piece, weigher->active, interval->begin,
				interval->state == HW_RUNNING ? interval->end : 0) {
			active_ns += piece.end - piece.begin;
			polling_ns += interval->polls ? piece.end - piece.begin : 0;
		}
	weigher->active_share =
		running_ns ? (double)active_ns / (double)running_ns : weigher->active->count > 0;
	weigher->working_share =
		weigher->active_share - (polling_ns ? (double)polling_ns / (double)running_ns : 0);
	weigher->paused_cpu_ns = (1 - weigher->active_share) *
				 (double)(running_ns - life->stolen_ns + life->extra_ns);
	size_t kept = 0;
	hw_vec_each_far(tick, &weigher->ticks) {
		const struct hw_sample_row *lender =
			tick->lender == HW_NONE ? NULL : &life->samples.at[tick->lender];
		if (lender && (lender->source == HW_SAMPLED_PAUSED ||
			       (lender->time != tick->time && !works_at(weigher, lender->time))))
			continue;
		if (works_at(weigher, tick->time))
			weigher->ticks.at[kept++] = *tick;
	}
	weigher->ticks.count = kept;
}

struct work {
	struct hw_profile *profile;
	struct hw_life *lives;
	hw_spans alone;
	double dropped_scale;
};

/** It changes nothing that is shared. */
static void *list_ticks(void *context, size_t thread)
{
	const struct work *work = context;
	struct hw_profile *profile = work->profile;
	struct weigher *weigher = hw_new(struct weigher);
	*weigher = (struct weigher){profile, &work->alone, (uint32_t)thread, &work->lives[thread],
				    .active = profile->threads.at[thread].active};
	double dropped = work->dropped_scale * fmax(hw_ticks_dropped(profile, weigher->life), 0);
	hw_ticks_list(profile, weigher->thread, weigher->life, dropped, &weigher->ticks);
	if (weigher->life->has_thinned_samples)
		hw_demote_thinned_ticks(profile, weigher->thread, weigher->life, &weigher->ticks);
	leave_out_pauses_and_polling(weigher);
	if (!weigher->life->sampled_ticks || !weigher->ticks.count)
		add_unsampled_tick(weigher);
	deal_ticks(weigher);
	deal_runs(weigher);
	return weigher;
}

static void add_slices(void *context, size_t thread, void *listed)
{
	HW_AUTO_FREE struct weigher *weigher = listed;
	struct hw_profile *profile = weigher->profile;
	struct hw_life *life = weigher->life;
	profile->cpu_total_ns -= HW_MIN(profile->cpu_total_ns, (uint64_t)weigher->paused_cpu_ns);
	size_t first = hw_slices_count(&profile->slices);
	for (size_t i = 0; i < HW_COUNT(weigher->strata); i++) {
		size_t from = hw_slices_count(&profile->slices);
		weigh_stratum(weigher, &weigher->strata[i]);
		hw_place_thefts(&profile->slices, from, &life->thefts);
	}
	if (life->stolen_ns)
		hw_spread_theft(&profile->slices, first,
				(double)life->stolen_ns * weigher->working_share);
	add_ready_time(weigher);
	if (life->extra_ns && weigher->active_share > 0)
		add_extra_cpu(weigher);
	hw_vec_deinit(&life->samples);
	hw_vec_deinit(&weigher->ticks);
	for (size_t i = 0; i < HW_COUNT(weigher->strata); i++) {
		hw_vec_deinit(&weigher->strata[i].runs);
		hw_vec_deinit(&weigher->strata[i].ticks);
		hw_vec_deinit(&weigher->strata[i].samples);
	}
}

void hw_weigh_work(struct hw_profile *profile, struct hw_life *lives)
{
	// Threads that share a CPU also share its timer, so one's missing ticks may be another's.
	double net = 0, gross = 0;
	size_t sample_count = 0;
	for (size_t id = 0; id < profile->threads.count; id++) {
		double dropped = hw_ticks_dropped(profile, &lives[id]);
		net += dropped;
		gross += fmax(dropped, 0);
		sample_count += lives[id].samples.count;
	}
	hw_vec_reserve(&profile->slices.packed, sample_count + sample_count / 8);
	hw_ticks_prepare(profile);
	struct work work = {profile, lives, .dropped_scale = net > 0 ? net / gross : 0};
	hw_working_spans(&profile->working, 1, 1, &work.alone);
	hw_work_in_order(profile->threads.count, list_ticks, add_slices, &work);
	hw_vec_deinit(&work.alone);
}
