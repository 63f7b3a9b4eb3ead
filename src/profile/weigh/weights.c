#include "profile/weigh/weights.h"

#include "base/workers.h"
#include "profile/threads/estimator.h"
#include "profile/weigh/preempted_calls.h"
#include "profile/weigh/stolen_time.h"

/** With fewer points than this on either side, the two are fitted as one. */
enum { FEWEST_POINTS_APART = 8 };
/** So they are where states are estimated, and over this part of the points are in the kernel. */
enum { MOST_KERNEL_PART = 4 };
/** And with perf events, where the timer places over this part, and company changes quickly. */
enum { MOST_TIMED_PART = 50 };

/** Some of a thread's running time, and the points that fell in it. */
struct stratum {
	hw_spans runs;
	hw_ids points;
	hw_ids samples; ///< Those of them that have a stack.
	uint64_t total_ns;
	double wall_ns, weight, wall_weight; ///< Of the runs; and the sums over the points.
};

/** What the threads' weighers share. Only add_slices writes through it, one thread at a time. */
struct work {
	const struct hw_input *input;
	const struct hw_calls *calls;
	const struct hw_histories *histories;
	const struct hw_threads *threads;
	const struct hw_sync_model *syncs;
	hw_samples *samples;
	hw_spans alone; ///< When exactly one thread worked.
	struct hw_preempted_calls preempted_calls;
	struct hw_weights *weights;
};

/** For one thread. */
struct weigher {
	const struct work *work;
	const struct hw_working *working;
	struct hw_sampled_thread thread;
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
	hw_each_overlap(alone, &weigher->work->alone, begin, end) {
		add_run(&weigher->strata[0], begin, alone.begin);
		add_run(&weigher->strata[1], alone.begin, alone.end);
		begin = alone.end;
	}
	add_run(&weigher->strata[0], begin, end);
}

static double wall_weight(const struct hw_sample_point *point)
{
	return point->weight / HW_MAX(point->working, 1);
}

/** Whether the thread passes between running alone and beside others more than once a period. */
static bool changes_company_quickly(const struct weigher *weigher)
{
	uint64_t changes = 0;
	hw_vec_each(run, weigher->thread.intervals)
		hw_each_overlap(alone, &weigher->work->alone, run->begin,
				run->state == HW_RUNNING ? run->end : 0)
			changes += (unsigned)(alone.begin > run->begin) + (alone.end < run->end);
	return changes > weigher->thread.history->running_ns / weigher->thread.history->period_ns;
}

/**
 * The timer's sample in a system call comes as the call returns, and when in the call the thread
 * ran is a guess. A call that wakes another thread thus seems to have run beside that thread.
 */
static bool is_company_known(const struct weigher *weigher)
{
	size_t in_kernel = 0;
	double timed = 0;
	hw_vec_each_far(point, &weigher->points) {
		in_kernel += point->in_kernel;
		if (point->in_kernel && point->sample != HW_NONE &&
		    weigher->thread.samples->at[point->sample].source == HW_SAMPLED_KERNEL_TIMER)
			timed += point->weight;
	}
	if (weigher->work->histories->wait_resolution_ns)
		return in_kernel * MOST_KERNEL_PART <= weigher->points.count;
	return timed * MOST_TIMED_PART <= (double)weigher->points.count ||
	       !changes_company_quickly(weigher);
}

static void deal_points(struct weigher *weigher)
{
	size_t counts[2] = {0};
	hw_vec_each_far(point, &weigher->points) {
		uint32_t working = hw_working_count(weigher->working, point->time);
		point->working = (uint16_t)HW_MIN(working, UINT16_MAX);
		counts[working == 1]++;
	}
	weigher->is_apart =
		HW_MIN(counts[0], counts[1]) >= FEWEST_POINTS_APART && is_company_known(weigher);
	for (uint32_t id = 0; id < weigher->points.count; id++) {
		const struct hw_sample_point *point = &weigher->points.at[id];
		hw_read_ahead(point);
		struct stratum *stratum =
			&weigher->strata[weigher->is_apart && point->working == 1];
		hw_vec_push(&stratum->points, id);
		if (point->sample != HW_NONE || point->takes_ready_time)
			hw_vec_push(&stratum->samples, id);
		stratum->weight += point->weight;
		stratum->wall_weight += wall_weight(point);
	}
}

static void deal_runs(struct weigher *weigher)
{
	hw_vec_each(interval, weigher->thread.intervals) {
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
			stratum->wall_ns +=
				hw_working_wall_ns(weigher->working, run->begin, run->end);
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

/** Spreads a point's whole slice over the next `length_ns` of the runs. */
static inline void lay_out(struct hw_slices *slices, struct layer *layer, struct hw_slice *slice,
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
		hw_slices_add(slices, slice);
		slice->is_first = false;
		left_ns -= piece_ns;
	} while (left_ns);
}

/** When the sample whose stack it has was taken, or 0. */
static uint64_t sampled_at(const struct weigher *weigher, const struct hw_sample_point *point)
{
	if (point->sample != HW_NONE)
		return point->time;
	return point->lender == HW_NONE ? 0 : weigher->thread.samples->at[point->lender].time;
}

static bool is_in_kernel_row(const struct weigher *weigher, const struct hw_sample_point *point)
{
	return point->lender == HW_NONE &&
	       weigher->work->calls->nodes.at[point->node].function == HW_PSEUDO_KERNEL;
}

static void weigh_stratum(struct weigher *weigher, struct stratum *stratum)
{
	if (!stratum->runs.count)
		return;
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
			.thread = weigher->thread.id,
			.node = point->node,
			.sampled_at = sampled_at(weigher, point),
			.is_sampled = point->lender != HW_NONE,
			.is_estimated = true,
			.wait = HW_NONE,
			.lock_wait = HW_NONE,
			.state = point->is_stolen ? HW_READY : HW_RUNNING,
			.in_system = point->in_kernel || is_in_kernel_row(weigher, point),
			.is_first = point->sample != HW_NONE && !point->is_echo,
		};
		lay_out(&weigher->work->weights->slices, &layer, &whole, until_ns - laid_ns);
		laid_ns = until_ns;
	}
}

/** A thread is preempted in the kind of code that it was running just then, serial or parallel. */
static const struct hw_sample_point *point_for_ready(const struct weigher *weigher, uint64_t begin,
						     uint64_t run_ns)
{
	bool alone =
		weigher->is_apart && begin && hw_working_count(weigher->working, begin - 1) == 1;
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
	uint32_t start_node = weigher->work->threads->all.at[weigher->thread.id].start_node;
	uint64_t run_ns = 0;
	hw_vec_each(interval, weigher->thread.intervals) {
		if (interval->state == HW_RUNNING)
			run_ns += hw_length(interval);
		if (interval->state != HW_READY || !hw_length(interval) || interval->polls)
			continue;
		const struct hw_sample_point *point =
			point_for_ready(weigher, interval->begin, run_ns);
		struct hw_slice slice = {
			.thread = weigher->thread.id,
			.node = point->node,
			.wait = HW_NONE,
			.lock_wait = HW_NONE,
			.state = HW_READY,
			.in_system = point->in_kernel,
		};
		// A woken thread is still inside its wait, and a new one has called nothing.
		const struct hw_wait *wait =
			interval->wait == HW_NONE ? NULL
						  : &weigher->work->syncs->waits.at[interval->wait];
		uint32_t index = (uint32_t)(interval - weigher->thread.intervals->at);
		uint32_t call = hw_map_get(&weigher->work->preempted_calls.of_interval,
					   hw_pair(weigher->thread.id, index));
		if (interval->lock_wait != HW_NONE) {
			slice.node = weigher->work->syncs->locks.waits.at[interval->lock_wait].node;
			slice.lock_wait = interval->lock_wait;
			slice.in_system = true;
		} else if (wait && (wait->caught != HW_NONE || wait->lock_wait != HW_NONE)) {
			slice.node = wait->node;
			slice.sampled_at = hw_lent_at(weigher->work->input->result, wait);
			slice.lock_wait = wait->lock_wait;
			slice.in_system = true;
		} else if (interval->has_yielded) {
			slice.node = hw_place_at(
				&weigher->work->syncs->activities[weigher->thread.id].yields,
				interval->begin);
			slice.in_system = true;
		} else if (call != HW_NONE) {
			slice.node = weigher->work->preempted_calls.all.at[call].id;
			slice.sampled_at = weigher->work->preempted_calls.all.at[call].key;
			slice.in_system = true;
		} else if (!run_ns && start_node != HW_NONE &&
			   weigher->work->input->result->threads.at[weigher->thread.id].location !=
				   HW_NONE) {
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
				hw_working_wall_ns(weigher->working, piece.begin, piece.end);
			hw_slices_add(&weigher->work->weights->slices, &slice);
		}
	}
}

static void add_extra_cpu(struct weigher *weigher)
{
	uint64_t end = weigher->work->threads->all.at[weigher->thread.id].end;
	bool unrecorded = weigher->thread.history->extra_is_unrecorded;
	uint32_t node = hw_calls_known_child(weigher->work->calls, HW_NONE,
					     unrecorded ? HW_PSEUDO_UNRECORDED : HW_PSEUDO_KERNEL);
	hw_slices_add(&weigher->work->weights->slices,
		      &(struct hw_slice){.begin = end,
					 .end = end,
					 .thread_ns = (double)weigher->thread.history->extra_ns *
						      weigher->active_share,
					 .thread = weigher->thread.id,
					 .node = node,
					 .wait = HW_NONE,
					 .lock_wait = HW_NONE,
					 .state = HW_RUNNING,
					 .in_system = !unrecorded});
}

/** Whether a sample from another segment is the best that there is for the time in this one. */
static bool needs_nearest(const struct weigher *weigher)
{
	const struct hw_history *history = weigher->thread.history;
	if (!history->nearest.period_ns || history->in_step_ns)
		return false;
	hw_vec_each(point, &weigher->points)
		if (point->lender != HW_NONE &&
		    weigher->thread.samples->at[point->lender].source != HW_SAMPLED_KERNEL_TIMER)
			return false;
	return true;
}

/** Adds a point for the time that the stand-ins do not account for. */
static void add_remainder(struct weigher *weigher, uint32_t node, bool in_kernel)
{
	double weight = weigher->working_share * (double)weigher->thread.history->running_ns /
			(double)weigher->thread.history->period_ns;
	hw_vec_each_far(point, &weigher->points)
		weight -= point->weight;
	if (weigher->points.count && weight <= 0)
		return;
	struct hw_sample_point rest = {.weight = weigher->points.count ? weight : 1,
				       .node = node,
				       .sample = HW_NONE,
				       .lender = HW_NONE,
				       .in_kernel = in_kernel};
	hw_vec_push(&weigher->points, rest);
	memmove(weigher->points.at + 1, weigher->points.at,
		(weigher->points.count - 1) * sizeof(rest));
	weigher->points.at[0] = rest;
}

static inline bool works_at(const struct weigher *weigher, uint64_t time)
{
	return hw_is_active_at(&weigher->work->threads->all.at[weigher->thread.id], time,
			       weigher->work->input->elapsed_ns) &&
	       !hw_interval_at(weigher->thread.intervals, time)->polls;
}

static void leave_out_pauses_and_polling(struct weigher *weigher)
{
	const struct hw_history *history = weigher->thread.history;
	uint64_t running_ns = history->running_ns, active_ns = 0, polling_ns = 0;
	hw_vec_each(interval, weigher->thread.intervals)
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
			point->lender == HW_NONE ? NULL
						 : &weigher->thread.samples->at[point->lender];
		if (lender && (lender->source == HW_SAMPLED_PAUSED ||
			       (lender->time != point->time && !works_at(weigher, lender->time))))
			continue;
		// The timer's sample ends a run, and what follows may be the queue for a CPU.
		if (lender && lender->time &&
		    hw_interval_at(weigher->thread.intervals, lender->time - 1)->polls)
			continue;
		if (works_at(weigher, point->time))
			weigher->points.at[kept++] = *point;
	}
	weigher->points.count = kept;
}

/** It changes nothing that is shared. */
static void *list_points(void *context, size_t id)
{
	const struct work *work = context;
	struct hw_sampled_thread thread = {work->input,
					   work->calls,
					   work->threads,
					   &work->histories->of[id],
					   work->histories->traces,
					   &work->syncs->activities[id].intervals,
					   &work->samples[id],
					   (uint32_t)id};
	struct weigher *weigher = hw_new(struct weigher);
	*weigher = (struct weigher){work, &work->weights->working, thread,
				    .active = work->threads->all.at[id].active};
	hw_vec_reserve(&weigher->points, thread.samples->count + thread.samples->count / 8);
	work->histories->estimator->list_points(&thread, &weigher->points);
	leave_out_pauses_and_polling(weigher);
	const struct hw_sample_row *nearest = &thread.history->nearest;
	if (needs_nearest(weigher))
		add_remainder(weigher, work->calls->node_of_stack[nearest->stack],
			      nearest->in_kernel);
	else if (!thread.history->period_samples || !weigher->points.count)
		add_remainder(weigher, hw_known_pseudo_node(&thread, HW_PSEUDO_UNSAMPLED), false);
	deal_points(weigher);
	deal_runs(weigher);
	return weigher;
}

static void add_slices(void *context, size_t thread, void *listed)
{
	const struct work *work = context;
	HW_AUTO_FREE struct weigher *weigher = listed;
	const struct hw_history *history = weigher->thread.history;
	struct hw_weights *weights = work->weights;
	weights->cpu_total_ns -= HW_MIN(weights->cpu_total_ns, (uint64_t)weigher->paused_cpu_ns);
	size_t first = hw_slices_count(&weights->slices);
	for (size_t i = 0; i < HW_COUNT(weigher->strata); i++) {
		size_t from = hw_slices_count(&weights->slices);
		weigh_stratum(weigher, &weigher->strata[i]);
		hw_place_steals(&weights->slices, from, &history->steals);
	}
	if (history->stolen_ns)
		hw_spread_stolen(&weights->slices, first,
				 (double)history->stolen_ns * weigher->working_share);
	add_ready_time(weigher);
	if (history->extra_ns && weigher->active_share > 0)
		add_extra_cpu(weigher);
	hw_vec_deinit(&work->samples[thread]);
	hw_vec_deinit(&weigher->points);
	for (size_t i = 0; i < HW_COUNT(weigher->strata); i++) {
		hw_vec_deinit(&weigher->strata[i].runs);
		hw_vec_deinit(&weigher->strata[i].points);
		hw_vec_deinit(&weigher->strata[i].samples);
	}
}

/** The lengths of waits are known, so they need no samples. */
static void add_wait_slices(const struct work *work, uint32_t thread)
{
	const struct hw_sync_model *syncs = work->syncs;
	const hw_spans *active = work->threads->all.at[thread].active;
	const struct hw_activity *activity = &syncs->activities[thread];
	for (uint32_t id = activity->first_wait; id < activity->first_wait + activity->wait_count;
	     id++) {
		const struct hw_wait *wait = &syncs->waits.at[id];
		struct hw_slice slice = {
			.thread = thread,
			.node = wait->node,
			.wait = wait->polls ? HW_NONE : id,
			.lock_wait = wait->lock_wait,
			.state = HW_BLOCKED,
			.in_system = true,
			.is_first = !wait->polls && !wait->is_continued &&
				    hw_segment_counts(&work->input->segment, wait->begin)};
		if (wait->polls)
			slice.state = hw_interval_at(&activity->intervals, wait->begin)->state ==
						      HW_RUNNING
					      ? HW_SPINNING
					      : HW_READY;
		// Even a wait that was all queueing counts as one.
		hw_each_overlap(piece, active, wait->begin, HW_MAX(wait->end, wait->begin + 1)) {
			slice.begin = piece.begin;
			slice.end = HW_MIN(piece.end, wait->end);
			slice.thread_ns = (double)(slice.end - slice.begin);
			hw_slices_add(&work->weights->slices, &slice);
			slice.is_first = false;
		}
	}
}

static void count_working(const struct work *work)
{
	HW_AUTO_FREE hw_spans stretches = {0};
	for (size_t id = 0; id < work->threads->all.count; id++) {
		hw_vec_each(interval, &work->syncs->activities[id].intervals) {
			if (interval->state == HW_BLOCKED || interval->polls)
				continue;
			hw_each_overlap(piece, work->threads->all.at[id].active, interval->begin,
					interval->end) {
				if (stretches.count && hw_vec_last(&stretches)->end == piece.begin)
					hw_vec_last(&stretches)->end = piece.end;
				else
					hw_vec_push(&stretches,
						    (struct hw_span){piece.begin, piece.end});
			}
		}
	}
	hw_working_init(&work->weights->working, &stretches, work->input->elapsed_ns);
}

struct hw_weights hw_weigh(const struct hw_input *input, const struct hw_calls *calls,
			   const struct hw_histories *histories, const struct hw_threads *threads,
			   const struct hw_sync_model *syncs, hw_samples *samples)
{
	struct hw_weights weights = {.cpu_total_ns = histories->cpu_total_ns};
	struct work work = {input, calls, histories, threads, syncs, samples, .weights = &weights};
	size_t sample_count = 0;
	for (uint32_t id = 0; id < histories->count; id++) {
		size_t first = hw_slices_count(&weights.slices);
		add_wait_slices(&work, id);
		hw_steal_from_spinning(&weights.slices, first, &histories->of[id]);
		sample_count += samples[id].count;
	}
	count_working(&work);
	hw_vec_reserve(&weights.slices.packed, sample_count + sample_count / 8);
	hw_working_spans(&weights.working, 1, 1, &work.alone);
	hw_find_preempted_calls(syncs, &work.preempted_calls);
	hw_work_in_order(histories->count, list_points, add_slices, &work);
	hw_vec_deinit(&work.alone);
	hw_map_deinit(&work.preempted_calls.of_interval);
	hw_vec_deinit(&work.preempted_calls.all);
	free(samples);
	return weights;
}
