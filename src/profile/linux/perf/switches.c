/** @file Sorts a result's rows by thread, and follows each thread through its switch records. */
#include "base/sort.h"
#include "profile/linux/perf/thinned_samples.h"
#include "profile/linux/timer/estimated_states.h"

/** Declares `order`, the ids of a table's rows by time. A late record is out of order. */
#define ORDER_BY_TIME(order, rows)                                                    \
	HW_AUTO_FREE hw_keyed_ids order = {0};                                        \
	for (uint32_t id_ = 0; id_ < (rows)->count; id_++)                            \
		hw_vec_push(&order, (struct hw_keyed_id){(rows)->at[id_].time, id_}); \
	hw_sort_by_key(&order)

static void deal_switches(const struct hw_result *result, hw_ids *by_thread)
{
	ORDER_BY_TIME(order, &result->switches);
	hw_vec_each(item, &order)
		hw_vec_push(&by_thread[result->switches.at[item->id].thread], item->id);
}

static void order_by_time(struct hw_sample_row *samples, size_t count)
{
	struct {
		struct hw_sample_row *at;
		size_t count;
	} copy = {memcpy(hw_new_array(struct hw_sample_row, count), samples,
			 count * sizeof(*samples)),
		  count};
	ORDER_BY_TIME(order, &copy);
	for (size_t i = 0; i < count; i++)
		samples[i] = copy.at[order.at[i].id];
	free(copy.at);
}

static void deal_samples(struct hw_result *result, struct hw_history *histories)
{
	HW_AUTO_FREE size_t *counts = hw_new_array(size_t, result->threads.count);
	HW_AUTO_FREE bool *is_unordered = hw_new_array(bool, result->threads.count);
	hw_vec_each_far(sample, &result->samples)
		counts[sample->thread]++;
	for (size_t id = 0; id < result->threads.count; id++)
		histories[id].samples.at =
			hw_realloc(NULL, histories[id].samples.capacity = counts[id],
				   sizeof(struct hw_sample_row));
	for (size_t id = 0; id < result->samples.count; id++) {
		const struct hw_sample_row *sample = &result->samples.at[id];
		hw_read_ahead(sample);
		struct hw_history *history = &histories[sample->thread];
		is_unordered[sample->thread] |= history->samples.count &&
						sample->time < hw_vec_last(&history->samples)->time;
		history->samples.at[history->samples.count++] = *sample;
		history->period_samples += sample->source != HW_SAMPLED_KERNEL_TIMER;
		history->has_thinned_samples |= sample->source == HW_SAMPLED_THINNED;
		hw_vec_shed(&result->samples, id);
	}
	hw_vec_deinit(&result->samples);
	for (size_t id = 0; id < result->threads.count; id++) {
		if (is_unordered[id])
			order_by_time(histories[id].samples.at, histories[id].samples.count);
		if (histories[id].has_thinned_samples)
			hw_lend_stacks(&histories[id]);
	}
}

static void deal_observations(const struct hw_result *result, struct hw_history *histories)
{
	ORDER_BY_TIME(catches, &result->catches);
	hw_vec_each(item, &catches)
		hw_vec_push(&histories[result->catches.at[item->id].thread].catches, item->id);
	ORDER_BY_TIME(readings, &result->readings);
	hw_vec_each(item, &readings) {
		const struct hw_reading_row *reading = &result->readings.at[item->id];
		if (reading->cpu_ns <= HW_LONGEST_NS && reading->delay_ns <= HW_LONGEST_NS)
			hw_vec_push(&histories[reading->thread].readings, item->id);
	}
}

static struct hw_join *open_join(struct hw_history *history)
{
	struct hw_join *last = history->joins.count ? hw_vec_last(&history->joins) : NULL;
	return last && last->end == UINT64_MAX ? last : NULL;
}

static void note_event(struct hw_history *histories, const struct hw_event_row *event)
{
	struct hw_history *history = &histories[event->thread];
	struct hw_join *join = open_join(history);
	switch (event->kind) {
	case HW_EVENT_EXIT:
	case HW_EVENT_ESCAPE:
		history->exited_at = HW_MAX(event->time, 1);
		history->escaped = event->kind == HW_EVENT_ESCAPE;
		break;
	case HW_EVENT_REAPED:
	case HW_EVENT_REAPED_LATE:
		history->reaped_at = event->time;
		history->reaped_late = event->kind == HW_EVENT_REAPED_LATE;
		break;
	case HW_EVENT_JOIN_BEGIN:
		if (join) // It was cancelled, or its end was lost.
			join->end = event->time;
		hw_vec_push(&history->joins,
			    (struct hw_join){event->time, UINT64_MAX, event->other});
		break;
	case HW_EVENT_JOIN_END:
		if (join)
			*join = (struct hw_join){join->begin, event->time, event->other};
		if (event->other != HW_NONE)
			histories[event->other].joined_at = event->time;
		break;
	default:
		break;
	}
}

/** Ends the last interval at `time`, as near as the order allows, and begins another. */
static void enter(struct hw_history *history, uint64_t time, enum hw_state state, uint16_t cpu)
{
	struct hw_interval *last = hw_vec_last(&history->intervals);
	last->end = HW_MAX(time, last->begin);
	hw_vec_push(&history->intervals, (struct hw_interval){.begin = last->end,
							      .wait = HW_NONE,
							      .cpu = cpu,
							      .state = (uint8_t)state});
}

struct tracer {
	const struct hw_profile *profile;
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
		enter(history,
		      HW_MIN(tracer->last_seen_running + tracer->profile->period_ns, row->time),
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
	uint64_t points = 0;
	hw_vec_each(running_ns, &on_cpu)
		points += *running_ns / period_ns;
	return points;
}

static void add_thread(struct hw_profile *profile, uint32_t id, const struct hw_history *history)
{
	const struct hw_thread_row *row = &profile->result.threads.at[id];
	struct hw_thread thread = {
		.tid = row->tid, .process = row->process, .creator = row->creator};
	thread.begin = id == 0 ? 0 : HW_MIN(row->time, profile->elapsed_ns);
	thread.end = history->exited_at ? HW_MIN(history->exited_at, profile->elapsed_ns)
					: profile->elapsed_ns;
	thread.end = HW_MAX(thread.begin, thread.end);
	hw_vec_push(&profile->threads, thread);
}

static void trace_thread(const struct hw_profile *profile, struct hw_thread *thread,
			 struct hw_history *history, const hw_ids *switches)
{
	hw_vec_push(&history->intervals, hw_new_interval(thread->begin, 0, HW_READY, false));
	struct tracer tracer = {.profile = profile, .history = history};
	hw_vec_each(index, switches) {
		const struct hw_switch_row *change = &profile->result.switches.at[*index];
		if (change->time > thread->end)
			break;
		pass_switch(&tracer, change);
		thread->switches += change->kind != HW_SWITCH_IN;
	}
	pass_samples(&tracer, thread->end);
	hw_vec_last(&history->intervals)->end = thread->end;
	history->expected_samples = count_expected_samples(history, profile->period_ns);
}

void hw_trace_threads(struct hw_profile *profile, struct hw_history *histories)
{
	const struct hw_result *result = &profile->result;
	profile->elapsed_ns = HW_MIN(profile->elapsed_ns, HW_LONGEST_NS);
	HW_AUTO_FREE hw_ids *switches = hw_new_array(hw_ids, result->threads.count);
	deal_switches(result, switches);
	deal_samples(&profile->result, histories);
	deal_observations(result, histories);
	hw_vec_each(event, &result->events)
		note_event(histories, event);
	for (uint32_t id = 0; id < result->threads.count; id++) {
		add_thread(profile, id, &histories[id]);
		if (!hw_has_estimated_states(profile))
			trace_thread(profile, &profile->threads.at[id], &histories[id],
				     &switches[id]);
		hw_vec_deinit(&switches[id]);
	}
	if (hw_has_estimated_states(profile))
		hw_estimate_states(profile, histories);
}
