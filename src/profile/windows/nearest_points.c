#include "profile/windows/nearest_points.h"

#include "base/clock.h"

enum {
	/** A sample stands for at most so many of its periods on either side. */
	REACH_IN_PERIODS = 4,
	LONG_RUN_IN_PERIODS = 2,
	/** How far a run without a sample looks for one to borrow, on either side. */
	NEIGHBOURING_RUNS = 32,
};

void hw_list_breaks(const struct hw_input *input, const hw_spans *blocked,
		    struct hw_histories *histories)
{
	// A barrier's lock, its wait and its wake-up come together, and are one break.
	uint64_t near_ns = input->period_ns / 8;
	hw_vec_each(sync, &input->result->syncs)
		if ((sync->action == HW_SYNC_RELEASE || sync->action == HW_SYNC_RELEASE_ALL) &&
		    sync->time <= HW_LONGEST_NS)
			hw_vec_push(&histories->of[sync->thread].breaks,
				    (struct hw_span){sync->time, sync->time + near_ns});
	for (size_t id = 0; id < histories->count; id++) {
		hw_spans *breaks = &histories->of[id].breaks;
		hw_vec_each(wait, &blocked[id])
			hw_vec_push(breaks, (struct hw_span){wait->begin, wait->end + near_ns});
		hw_spans_unite(breaks);
		hw_vec_each(joined, breaks)
			joined->end -= near_ns;
	}
}

/** The run that the break at `index` ends. It must have a break before it too. */
static struct hw_span run_before(const struct hw_sampled_thread *thread, size_t index)
{
	const struct hw_span *breaks = thread->history->breaks.at;
	return (struct hw_span){breaks[index - 1].end, breaks[index].begin};
}

/** Whether the breaks from `first` to before `end` have long runs on both sides. */
static bool part_long_runs(const struct hw_sampled_thread *thread, size_t first, size_t end)
{
	for (size_t i = HW_MAX(first, 1); i <= end && i < thread->history->breaks.count; i++) {
		struct hw_span run = run_before(thread, i);
		if (run.end - run.begin < LONG_RUN_IN_PERIODS * thread->input->period_ns)
			return false;
	}
	return first < end;
}

/** A sample from the nearest run that is as long as the one before that break; or HW_NONE. */
static uint32_t lender_for(const struct hw_sampled_thread *thread, size_t index)
{
	struct hw_span missed = run_before(thread, index);
	uint64_t ns = missed.end - missed.begin;
	if (ns > 2 * thread->input->period_ns * REACH_IN_PERIODS)
		return HW_NONE;
	for (size_t step = 2; step < 2 * (size_t)NEIGHBOURING_RUNS + 2; step++) {
		size_t other = step % 2 ? index + step / 2 : index - HW_MIN(step / 2, index);
		if (other == 0 || other >= thread->history->breaks.count)
			continue;
		struct hw_span run = run_before(thread, other);
		size_t first = hw_vec_rank(thread->samples, time, run.begin),
		       end = hw_vec_rank(thread->samples, time, run.end);
		if (first < end && run.end - run.begin >= ns * 3 / 4 &&
		    run.end - run.begin <= ns * 4 / 3)
			return (uint32_t)(first + index % (end - first));
	}
	return HW_NONE;
}

/** Moves forwards through a thread's running time, and gives it out. */
struct dealer {
	const struct hw_sampled_thread *thread;
	struct hw_run_cursor cursor;
	uint64_t dealt_ns;
	hw_sample_points *points;
};

/** With the stack of the sample `lender`; or as [unsampled], if that is HW_NONE. */
static void stand_in_until(struct dealer *dealer, uint64_t until_ns, uint32_t lender)
{
	const struct hw_sampled_thread *thread = dealer->thread;
	size_t first = dealer->points->count;
	hw_add_stand_ins(thread,
			 lender == HW_NONE
				 ? hw_known_pseudo_node(thread, HW_PSEUDO_UNSAMPLED)
				 : thread->calls->node_of_stack[thread->samples->at[lender].stack],
			 &dealer->cursor, dealer->dealt_ns, until_ns, dealer->points);
	for (size_t i = first; i < dealer->points->count; i++) {
		dealer->points->at[i].lender = lender;
		dealer->points->at[i].takes_ready_time = lender != HW_NONE;
		dealer->points->at[i].in_kernel =
			lender != HW_NONE && thread->samples->at[lender].in_kernel;
	}
	dealer->dealt_ns = HW_MAX(dealer->dealt_ns, until_ns);
}

/** A point is weighed by who else worked at its time, so a long stretch gets several. */
static void deal_to_sample(struct dealer *dealer, const struct hw_sample_row *sample,
			   uint64_t run_ns, uint64_t until_ns)
{
	const struct hw_sampled_thread *thread = dealer->thread;
	uint32_t id = (uint32_t)(sample - thread->samples->at);
	uint64_t reach_ns = REACH_IN_PERIODS * (uint64_t)sample->period_ns,
		 period_ns = thread->history->period_ns;
	stand_in_until(dealer, hw_ns_since(reach_ns, run_ns), HW_NONE);
	if (dealer->dealt_ns + period_ns * 3 / 4 < run_ns)
		stand_in_until(dealer, run_ns - period_ns / 4, id);
	uint64_t from_ns = dealer->dealt_ns, reached_ns = HW_MIN(until_ns, run_ns + reach_ns);
	dealer->dealt_ns = HW_MAX(reached_ns > run_ns + period_ns * 3 / 4 ? run_ns + period_ns / 4
									  : reached_ns,
				  from_ns);
	hw_add_sample_point(thread, sample, run_ns, dealer->points);
	hw_vec_last(dealer->points)->weight =
		(double)HW_MAX(dealer->dealt_ns - from_ns, 1) / (double)period_ns;
	stand_in_until(dealer, reached_ns, id);
	stand_in_until(dealer, until_ns, HW_NONE);
}

void hw_list_nearest_points(const struct hw_sampled_thread *thread, hw_sample_points *points)
{
	const hw_spans *breaks = &thread->history->breaks;
	struct hw_run_cursor cursor = hw_first_run(thread->intervals);
	struct dealer dealer = {thread, cursor, 0, points};
	hw_vec_each(sample, thread->samples) {
		if (sample->time > cursor.last->end)
			break;
		uint64_t run_ns = hw_run_ns_at(&cursor, sample->time);
		if (sample == hw_vec_last(thread->samples) || sample[1].time > cursor.last->end) {
			deal_to_sample(&dealer, sample, run_ns, thread->history->running_ns);
			break;
		}
		size_t first = hw_vec_rank(breaks, begin, sample->time),
		       end = hw_vec_rank(breaks, begin, sample[1].time);
		if (!part_long_runs(thread, first, end)) {
			uint64_t next_ns = hw_run_ns_at(&cursor, sample[1].time);
			deal_to_sample(&dealer, sample, run_ns, run_ns + (next_ns - run_ns) / 2);
			continue;
		}
		deal_to_sample(&dealer, sample, run_ns,
			       hw_run_ns_at(&cursor, breaks->at[first].begin));
		for (size_t i = first + 1; i < end; i++)
			stand_in_until(&dealer, hw_run_ns_at(&cursor, breaks->at[i].begin),
				       lender_for(thread, i));
	}
	stand_in_until(&dealer, thread->history->running_ns, HW_NONE);
}
