#include "profile/linux/perf/switches.h"

static void deal_switches(const struct hw_result *result, hw_keyed_ids *by_thread)
{
	for (uint32_t id = 0; id < result->switches.count; id++)
		hw_vec_push(&by_thread[result->switches.at[id].thread],
			    (struct hw_keyed_id){result->switches.at[id].time, id});
}

/** Ends the last interval at `time`, as near as the order allows, and begins another. */
static void enter(struct hw_history *history, uint64_t time, enum hw_state state, uint16_t cpu)
{
	struct hw_interval *last = hw_vec_last(&history->intervals);
	last->end = HW_MAX(time, last->begin);
	uint64_t begin = last->end;
	*hw_vec_add(&history->intervals) =
		(struct hw_interval){begin, .wait = HW_NONE, .cpu = cpu, .state = (uint8_t)state};
}

struct tracer {
	uint64_t period_ns;
	struct hw_history *history;
	size_t next_sample;
	uint64_t last_seen_running;
};

/** A sample of a thread that seems off its CPU means that the switch to it was lost. */
static void pass_samples(struct tracer *tracer, uint64_t until)
{
	struct hw_history *history = tracer->history;
	for (; tracer->next_sample < history->samples.count; tracer->next_sample++) {
		const struct hw_sample_row *sample = &history->samples.at[tracer->next_sample];
		if (sample->time >= until)
			return;
		if (sample->source == HW_SAMPLED_KERNEL_TIMER) // It was stamped by another clock.
			continue;
		const struct hw_interval *last = hw_vec_last(&history->intervals);
		if (last->state != HW_RUNNING && sample->time > last->begin)
			enter(history, sample->time - HW_MIN(sample->time, sample->period_ns),
			      HW_RUNNING, last->cpu);
		tracer->last_seen_running = sample->time;
	}
}

static void pass_switch(struct tracer *tracer, const struct hw_switch_row *row)
{
	struct hw_history *history = tracer->history;
	pass_samples(tracer, row->time);
	if (row->kind != HW_SWITCH_IN) {
		enter(history, row->time, row->kind == HW_SWITCH_BLOCKED ? HW_BLOCKED : HW_READY,
		      row->cpu);
		return;
	}
	if (hw_vec_last(&history->intervals)->state == HW_RUNNING) // The switch from it was lost.
		enter(history, HW_MIN(tracer->last_seen_running + tracer->period_ns, row->time),
		      HW_BLOCKED, row->cpu);
	enter(history, row->time, HW_RUNNING, row->cpu);
	tracer->last_seen_running = row->time;
}

/** Each CPU has its own timer for the thread, which keeps what is left of a period. */
static uint64_t count_expected_samples(const struct hw_history *history, uint64_t period_ns)
{
	HW_AUTO_VEC(uint64_t) on_cpu = {0};
	hw_vec_each(interval, &history->intervals) {
		if (interval->state == HW_RUNNING) {
			hw_vec_extend(&on_cpu, (size_t)interval->cpu + 1, 0);
			on_cpu.at[interval->cpu] += hw_length(interval);
		}
	}
	uint64_t samples = 0;
	hw_vec_each(running_ns, &on_cpu)
		samples += *running_ns / period_ns;
	return samples;
}

/** Elsewhere a run would seem to have lost its samples. Queueing needs none, and is no wait. */
static void run_only_in(struct hw_span read, hw_intervals *intervals)
{
	hw_intervals cut = {0};
	hw_vec_reserve(&cut, intervals->count + 2);
	hw_vec_each(interval, intervals) {
		struct hw_interval own = *interval;
		if (own.state == HW_RUNNING) {
			own.begin = HW_MIN(HW_MAX(interval->begin, read.begin), interval->end);
			own.end = HW_MAX(HW_MIN(interval->end, read.end), own.begin);
		}
		if (interval->begin < own.begin)
			hw_vec_push(&cut,
				    hw_new_interval(interval->begin, own.begin, HW_READY, false));
		hw_vec_push(&cut, own);
		if (own.end < interval->end)
			hw_vec_push(&cut, hw_new_interval(own.end, interval->end, HW_READY, false));
	}
	hw_vec_deinit(intervals);
	*intervals = cut;
}

static void trace_thread(const struct hw_input *input, struct hw_trace *trace,
			 const hw_keyed_ids *switches)
{
	struct hw_history *history = trace->history;
	hw_vec_reserve(&history->intervals, switches->count + 1);
	hw_vec_push(&history->intervals, hw_new_interval(history->begin, 0, HW_READY, false));
	struct tracer tracer = {.period_ns = history->period_ns, .history = history};
	hw_vec_each(item, switches) {
		const struct hw_switch_row *change = &input->result->switches.at[item->id];
		if (change->time > history->end)
			break;
		pass_switch(&tracer, change);
		history->switches += change->kind != HW_SWITCH_IN &&
				     hw_is_in_core(&input->segment, change->time);
	}
	pass_samples(&tracer, history->end);
	hw_vec_last(&history->intervals)->end = history->end;
	if (history->begin < input->segment.read.begin || history->end > input->segment.read.end)
		run_only_in(input->segment.read, &history->intervals);
	trace->expected_samples = count_expected_samples(history, history->period_ns);
}

void hw_follow_switches(const struct hw_tracing *tracing)
{
	HW_AUTO_FREE hw_keyed_ids *switches = hw_new_array(hw_keyed_ids, tracing->count);
	deal_switches(tracing->input->result, switches);
	for (size_t id = 0; id < tracing->count; id++) {
		hw_sort_by_key(&switches[id]); // A late record is out of order.
		trace_thread(tracing->input, &tracing->traces[id], &switches[id]);
		hw_vec_deinit(&switches[id]);
	}
}
