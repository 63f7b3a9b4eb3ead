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
enum { FEWEST_POINTS_APART = 8 };

/** Some of a thread's running time, and the ticks that fell in it. */
struct stratum {
	hw_spans runs;
	hw_ids points;
	hw_ids samples; ///< Those of them that have a stack.
	uint64_t total_ns;
	double wall_ns, weight, wall_weight; ///< Of the runs; and the sums over the ticks.
};

/** For one thread. */
struct weigher {
	struct hw_profile *profile;
	const hw_spans *alone; ///< When exactly one thread worked.
	uint32_t thread;
	struct hw_history *history;
	hw_sample_points points;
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

static double wall_weight(const struct hw_sample_point *point)
{
	return point->weight / HW_MAX(point->working, 1);
}

static void deal_points(struct weigher *weigher)
{
	size_t counts[2] = {0};
	hw_vec_each_far(point, &weigher->points) {
		uint32_t working = hw_working_count(&weigher->profile->working, point->time);
		point->working = (uint16_t)HW_MIN(working, UINT16_MAX);
		counts[working == 1]++;
	}
	weigher->is_apart = HW_MIN(counts[0], counts[1]) >= FEWEST_POINTS_APART;
	for (uint32_t id = 0; id < weigher->points.count; id++) {
		const struct hw_sample_point *point = &weigher->points.at[id];
		hw_read_ahead(point);
		struct stratum *stratum =
			&weigher->strata[weigher->is_apart && point->working == 1];
		hw_vec_push(&stratum->points, id);
		if (point->sample != HW_NONE)
			hw_vec_push(&stratum->samples, id);
		stratum->weight += point->weight;
		stratum->wall_weight += wall_weight(point);
	}
}

static void deal_runs(struct weigher *weigher)
{
	hw_vec_each(interval, &weigher->history->intervals) {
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
static uint64_t sampled_at(const struct weigher *weigher, const struct hw_sample_point *point)
{
	if (point->sample != HW_NONE)
		return point->time;
	return point->lender == HW_NONE ? 0 : weigher->history->samples.at[point->lender].time;
}

static void weigh_stratum(struct weigher *weigher, struct stratum *stratum)
{
	if (!stratum->runs.count)
		return;
	struct hw_profile *profile = weigher->profile;
	const struct hw_sample_point *points = weigher->points.at;
	uint64_t total_ns = stratum->total_ns, laid_ns = 0;
	struct layer layer = {stratum->runs.at, hw_vec_last(&stratum->runs),
			      stratum->runs.at->begin};
	struct meter meter = {stratum->runs.at, hw_vec_last(&stratum->runs) + 1, 0};
	hw_vec_each(id, &stratum->points) {
		const struct hw_sample_point *point = &points[*id];
		hw_read_ahead(point);
		uint64_t own_ns = measure(&meter, point->time);
		uint64_t until_ns = id == hw_vec_last(&stratum->points)
					    ? total_ns
					    : (own_ns + measure(&meter, points[id[1]].time)) / 2;
		struct hw_slice whole = {
			.thread_ns = (double)total_ns * point->weight / stratum->weight,
			.wall_ns = stratum->wall_ns * wall_weight(point) / stratum->wall_weight,
			.thread = weigher->thread,
			.node = point->node,
			.sampled_at = sampled_at(weigher, point),
			.is_sampled = point->lender != HW_NONE,
			.wait = HW_NONE,
			.lock_wait = HW_NONE,
			.state = point->is_stolen ? HW_READY : HW_RUNNING,
			.in_system = point->in_kernel,
			.is_first = point->sample != HW_NONE,
		};
		lay_out(profile, &layer, &whole, until_ns - laid_ns);
		laid_ns = until_ns;
	}
}

/** A thread is preempted in the kind of code that it was running just then, serial or parallel. */
static const struct hw_sample_point *point_for_ready(const struct weigher *weigher, uint64_t begin,
						     uint64_t run_ns)
{
	bool alone = weigher->is_apart && begin &&
		     hw_working_count(&weigher->profile->working, begin - 1) == 1;
	const hw_ids *samples = &weigher->strata[alone].samples;
	const struct hw_sample_point *before = NULL, *after = NULL;
	for (size_t low = 0, high = samples->count ? samples->count : weigher->points.count;
	     low < high;) {
		size_t middle = low + (high - low) / 2;
		const struct hw_sample_point *point =
			&weigher->points.at[samples->count ? samples->at[middle] : middle];
		if (point->run_ns <= run_ns) {
			before = point;
			low = middle + 1;
		} else {
			after = point;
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
	hw_vec_each(interval, &weigher->history->intervals) {
		if (interval->state == HW_RUNNING)
			run_ns += hw_length(interval);
		if (interval->state != HW_READY || !hw_length(interval) || interval->polls)
			continue;
		const struct hw_sample_point *point =
			point_for_ready(weigher, interval->begin, run_ns);
		struct hw_slice slice = {
			.thread = weigher->thread,
			.node = point->node,
			.wait = HW_NONE,
			.lock_wait = HW_NONE,
			.state = HW_READY,
			.in_system = point->in_kernel,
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
		} else if (point->lender !=
			   HW_NONE) { // Else a task would show another's functions.
			slice.sampled_at = sampled_at(weigher, point);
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
	bool unrecorded = weigher->history->escaped || weigher->history->has_unrecorded_extra ||
			  profile->lost;
	uint32_t node = hw_calls_known_child(&profile->calls, HW_NONE,
					     unrecorded ? HW_PSEUDO_UNRECORDED : HW_PSEUDO_KERNEL);
	hw_slices_add(&profile->slices,
		      &(struct hw_slice){.begin = end,
					 .end = end,
					 .thread_ns = (double)weigher->history->extra_ns *
						      weigher->active_share,
					 .thread = weigher->thread,
					 .node = node,
					 .wait = HW_NONE,
					 .lock_wait = HW_NONE,
					 .state = HW_RUNNING});
}

/** With no sample at all, what the dropped ticks do not account for could be anywhere. */
static void add_unsampled_point(struct weigher *weigher)
{
	struct hw_profile *profile = weigher->profile;
	double weight = weigher->working_share *
			(double)hw_running_ns(&weigher->history->intervals) /
			(double)profile->period_ns;
	hw_vec_each_far(point, &weigher->points)
		weight -= point->weight;
	if (weigher->points.count && weight <= 0)
		return;
	struct hw_sample_point unsampled = {
		.weight = weigher->points.count ? weight : 1,
		.node = hw_known_pseudo_node(profile, weigher->thread, HW_PSEUDO_UNSAMPLED),
		.sample = HW_NONE,
		.lender = HW_NONE};
	hw_vec_push(&weigher->points, unsampled);
	memmove(weigher->points.at + 1, weigher->points.at,
		(weigher->points.count - 1) * sizeof(unsampled));
	weigher->points.at[0] = unsampled;
}

static inline bool works_at(const struct weigher *weigher, uint64_t time)
{
	return hw_is_active_at(weigher->profile, weigher->thread, time) &&
	       !hw_interval_at(&weigher->history->intervals, time)->polls;
}

static void leave_out_pauses_and_polling(struct weigher *weigher)
{
	const struct hw_history *history = weigher->history;
	uint64_t running_ns = hw_running_ns(&history->intervals), active_ns = 0, polling_ns = 0;
	hw_vec_each(interval, &history->intervals)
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
				 (double)(running_ns - history->stolen_ns + history->extra_ns);
	size_t kept = 0;
	hw_vec_each_far(point, &weigher->points) {
		const struct hw_sample_row *lender =
			point->lender == HW_NONE ? NULL : &history->samples.at[point->lender];
		if (lender && (lender->source == HW_SAMPLED_PAUSED ||
			       (lender->time != point->time && !works_at(weigher, lender->time))))
			continue;
		if (works_at(weigher, point->time))
			weigher->points.at[kept++] = *point;
	}
	weigher->points.count = kept;
}

struct work {
	struct hw_profile *profile;
	struct hw_history *histories;
	hw_spans alone;
	double dropped_scale;
};

/** It changes nothing that is shared. */
static void *list_points(void *context, size_t thread)
{
	const struct work *work = context;
	struct hw_profile *profile = work->profile;
	struct weigher *weigher = hw_new(struct weigher);
	*weigher =
		(struct weigher){profile, &work->alone, (uint32_t)thread, &work->histories[thread],
				 .active = profile->threads.at[thread].active};
	double dropped = work->dropped_scale * fmax(hw_count_dropped(profile, weigher->history), 0);
	hw_list_points(profile, weigher->thread, weigher->history, dropped, &weigher->points);
	if (weigher->history->has_thinned_samples)
		hw_demote_thinned(profile, weigher->thread, weigher->history, &weigher->points);
	leave_out_pauses_and_polling(weigher);
	if (!weigher->history->period_samples || !weigher->points.count)
		add_unsampled_point(weigher);
	deal_points(weigher);
	deal_runs(weigher);
	return weigher;
}

static void add_slices(void *context, size_t thread, void *listed)
{
	HW_AUTO_FREE struct weigher *weigher = listed;
	struct hw_profile *profile = weigher->profile;
	struct hw_history *history = weigher->history;
	profile->cpu_total_ns -= HW_MIN(profile->cpu_total_ns, (uint64_t)weigher->paused_cpu_ns);
	size_t first = hw_slices_count(&profile->slices);
	for (size_t i = 0; i < HW_COUNT(weigher->strata); i++) {
		size_t from = hw_slices_count(&profile->slices);
		weigh_stratum(weigher, &weigher->strata[i]);
		hw_place_steals(&profile->slices, from, &history->steals);
	}
	if (history->stolen_ns)
		hw_spread_stolen(&profile->slices, first,
				 (double)history->stolen_ns * weigher->working_share);
	add_ready_time(weigher);
	if (history->extra_ns && weigher->active_share > 0)
		add_extra_cpu(weigher);
	hw_vec_deinit(&history->samples);
	hw_vec_deinit(&weigher->points);
	for (size_t i = 0; i < HW_COUNT(weigher->strata); i++) {
		hw_vec_deinit(&weigher->strata[i].runs);
		hw_vec_deinit(&weigher->strata[i].points);
		hw_vec_deinit(&weigher->strata[i].samples);
	}
}

void hw_weigh_work(struct hw_profile *profile, struct hw_history *histories)
{
	// Threads that share a CPU also share its timer, so one's missing ticks may be another's.
	double net = 0, gross = 0;
	size_t sample_count = 0;
	for (size_t id = 0; id < profile->threads.count; id++) {
		double dropped = hw_count_dropped(profile, &histories[id]);
		net += dropped;
		gross += fmax(dropped, 0);
		sample_count += histories[id].samples.count;
	}
	hw_vec_reserve(&profile->slices.packed, sample_count + sample_count / 8);
	hw_make_pseudo_nodes(profile);
	struct work work = {profile, histories, .dropped_scale = net > 0 ? net / gross : 0};
	hw_working_spans(&profile->working, 1, 1, &work.alone);
	hw_work_in_order(profile->threads.count, list_points, add_slices, &work);
	hw_vec_deinit(&work.alone);
}
