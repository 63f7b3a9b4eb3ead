#include "profile/windows/queueing.h"

#include "base/clock.h"

/** Of Windows' clock, at its slowest. */
#define TICK_NS (15625 * HW_US)
/** The share of a CPU that a thread got is worked out for each stretch with so much work in it. */
#define STRETCH_NS (10 * TICK_NS)

/** From `time` on, `rate` of each runnable thread's time is queueing. */
struct crowd {
	uint64_t time;
	double rate, queued_before_ns;
};

typedef HW_VEC(struct crowd) crowds;

/** Some of a thread's life, which begins where the one before it ends. */
struct stretch {
	uint64_t end;
	double ready_share; ///< Of the time in which the thread was not blocked.
};

typedef HW_VEC(struct stretch) stretches;

static void list_runnable(const struct hw_history *history, const hw_spans *blocked, hw_spans *ret)
{
	uint64_t time = history->begin;
	hw_vec_each(span, blocked) {
		if (time < span->begin)
			hw_vec_push(ret, (struct hw_span){time, span->begin});
		time = span->end;
	}
	if (time < history->end)
		hw_vec_push(ret, (struct hw_span){time, history->end});
}

static void count_crowds(const hw_spans *runnable, size_t thread_count, uint64_t cpus, crowds *ret)
{
	HW_AUTO_FREE hw_keyed_ids changes = {0};
	for (size_t id = 0; id < thread_count; id++) {
		hw_vec_each(span, &runnable[id]) {
			hw_vec_push(&changes, (struct hw_keyed_id){span->begin, true});
			hw_vec_push(&changes, (struct hw_keyed_id){span->end, false});
		}
	}
	hw_sort_by_key(&changes);
	hw_vec_push(ret, (struct crowd){0});
	uint64_t count = 0;
	hw_vec_each(change, &changes) {
		count = change->id ? count + 1 : count - 1;
		struct crowd last = *hw_vec_last(ret);
		if (count <= cpus && last.rate == 0)
			continue;
		hw_vec_push(ret,
			    (struct crowd){change->key,
					   count > cpus ? 1 - (double)cpus / (double)count : 0,
					   last.queued_before_ns +
						   last.rate * (double)(change->key - last.time)});
	}
}

static double queued_until(const crowds *all, uint64_t time)
{
	const struct crowd *crowd = &all->at[hw_vec_rank(all, time, time) - 1];
	return crowd->queued_before_ns + crowd->rate * (double)(time - crowd->time);
}

/** What a stretch holds so far. */
struct tally {
	uint64_t runnable_ns;
	uint64_t long_ns; ///< The part of that in runs of a tick or more.
	double crowded_ns;
};

static void add_to_tally(struct tally *tally, const hw_spans *runnable, const crowds *all,
			 uint64_t from, uint64_t to)
{
	hw_each_overlap(piece, runnable, from, to) {
		const struct hw_span *run = &runnable->at[piece.next - 1];
		tally->runnable_ns += piece.end - piece.begin;
		tally->long_ns += run->end - run->begin >= TICK_NS ? piece.end - piece.begin : 0;
		tally->crowded_ns += queued_until(all, piece.end) - queued_until(all, piece.begin);
	}
}

/** `*spare_ns` is CPU time that earlier stretches had no room for. A total lags by up to a tick. */
static double ready_share_of(const struct tally *tally, uint64_t cpu_ns, uint64_t *spare_ns)
{
	if (!tally->runnable_ns)
		return 0;
	if (2 * tally->long_ns < tally->runnable_ns)
		return tally->crowded_ns / (double)tally->runnable_ns;
	// A thread that was sampled has run, whatever its total says.
	const double most = 0.99;
	cpu_ns += *spare_ns;
	*spare_ns = HW_MIN(hw_ns_since(tally->runnable_ns, cpu_ns), TICK_NS);
	double share = HW_MAX((double)hw_ns_since(cpu_ns, tally->runnable_ns), tally->crowded_ns) /
		       (double)tally->runnable_ns;
	return HW_MIN(share, most);
}

static void list_stretches(const struct hw_result *result, const struct hw_history *history,
			   const hw_spans *runnable, const crowds *all, stretches *ret)
{
	struct tally tally = {0};
	uint64_t time = history->begin, cpu_ns = 0, last_cpu_ns = 0, spare_ns = TICK_NS / 2;
	hw_vec_each(id, &history->readings) {
		const struct hw_reading_row *reading = &result->readings.at[*id];
		uint64_t until = HW_MIN(HW_MAX(reading->time, time), history->end);
		add_to_tally(&tally, runnable, all, time, until);
		time = until;
		last_cpu_ns = HW_MAX(reading->cpu_ns, last_cpu_ns);
		if (tally.runnable_ns < STRETCH_NS && id != hw_vec_last(&history->readings))
			continue;
		hw_vec_push(ret, (struct stretch){time, ready_share_of(&tally, last_cpu_ns - cpu_ns,
								       &spare_ns)});
		tally = (struct tally){0};
		cpu_ns = last_cpu_ns;
	}
	add_to_tally(&tally, runnable, all, time, history->end);
	tally.long_ns = 0; // No total covers this.
	hw_vec_push(ret, (struct stretch){history->end, ready_share_of(&tally, 0, &spare_ns)});
}

static void lay(hw_intervals *intervals, uint64_t begin, uint64_t end, enum hw_state state)
{
	if (begin == end)
		return;
	if (state != HW_BLOCKED && intervals->count && hw_vec_last(intervals)->state == state)
		hw_vec_last(intervals)->end = end;
	else
		hw_vec_push(intervals, hw_new_interval(begin, end, state, false));
}

/** When it queued is unknown, so that is spread evenly, and never comes first or last in a run. */
static void lay_run(hw_intervals *intervals, uint64_t begin, uint64_t end, double ready_share,
		    uint64_t step_ns)
{
	while (ready_share > 0 && begin < end) {
		uint64_t length = HW_MIN(step_ns, end - begin);
		uint64_t ready_ns = (uint64_t)(ready_share * (double)length);
		uint64_t ready_at = begin + (length - ready_ns) / 2;
		lay(intervals, begin, ready_at, HW_RUNNING);
		lay(intervals, ready_at, ready_at + ready_ns, HW_READY);
		lay(intervals, ready_at + ready_ns, begin + length, HW_RUNNING);
		begin += length;
	}
	lay(intervals, begin, end, HW_RUNNING);
}

static void lay_thread(struct hw_history *history, const hw_spans *blocked, const stretches *all)
{
	const struct stretch *stretch = all->at;
	uint64_t time = history->begin;
	// However long a damaged result says that the run was, there are few steps for each row.
	uint64_t step_ns = HW_MAX(history->period_ns, (history->end - history->begin) / 64 /
							      (history->readings.count + 1));
	for (size_t i = 0; i <= blocked->count; i++) {
		uint64_t until = i < blocked->count ? blocked->at[i].begin : history->end;
		while (time < until) {
			while (stretch->end <= time)
				stretch++;
			uint64_t end = HW_MIN(until, stretch->end);
			lay_run(&history->intervals, time, end, stretch->ready_share, step_ns);
			time = end;
		}
		if (i < blocked->count) {
			time = blocked->at[i].end;
			lay(&history->intervals, until, time, HW_BLOCKED);
		}
	}
	if (!history->intervals.count)
		hw_vec_push(&history->intervals,
			    hw_new_interval(history->begin, history->end, HW_RUNNING, false));
}

void hw_lay_out_states(const struct hw_input *input, const hw_spans *blocked,
		       struct hw_histories *histories)
{
	HW_AUTO_FREE hw_spans *runnable = hw_new_array(hw_spans, histories->count);
	for (size_t id = 0; id < histories->count; id++)
		list_runnable(&histories->of[id], &blocked[id], &runnable[id]);
	HW_AUTO_FREE crowds all = {0};
	uint64_t cpus = hw_result_number(input->result, HW_FACT_CPUS);
	count_crowds(runnable, histories->count, cpus ? cpus : UINT64_MAX, &all);
	for (size_t id = 0; id < histories->count; id++) {
		HW_AUTO_FREE stretches own = {0};
		list_stretches(input->result, &histories->of[id], &runnable[id], &all, &own);
		lay_thread(&histories->of[id], &blocked[id], &own);
		hw_vec_deinit(&runnable[id]);
	}
}
