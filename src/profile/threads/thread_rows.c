#include "profile/threads/thread_rows.h"

static void order_by_time(hw_samples *samples)
{
	HW_ORDER_BY_TIME(order, samples);
	HW_AUTO_FREE struct hw_sample_row *unordered = samples->at;
	samples->at = hw_new_array(struct hw_sample_row, samples->count);
	for (size_t i = 0; i < samples->count; i++)
		samples->at[i] = unordered[order.at[i].id];
}

static uint64_t distance_from(struct hw_span core, uint64_t time)
{
	return time < core.begin ? core.begin - time : time - core.end;
}

static void note_if_nearer(const struct hw_segment *segment, const struct hw_sample_row *sample,
			   struct hw_sample_row *nearest)
{
	if ((sample->source == HW_SAMPLED_PERF || sample->source == HW_SAMPLED_TIMER) &&
	    !(segment->is_first && segment->is_last) &&
	    (!nearest->period_ns || distance_from(segment->core, sample->time) <
					    distance_from(segment->core, nearest->time)))
		*nearest = *sample;
}

static void deal_samples(const struct hw_segment *segment, hw_samples samples,
			 struct hw_histories *histories)
{
	HW_AUTO_FREE size_t *counts = hw_new_array(size_t, histories->count);
	HW_AUTO_FREE bool *is_unordered = hw_new_array(bool, histories->count);
	hw_vec_each_far(sample, &samples)
		counts[sample->thread]++;
	for (size_t id = 0; id < histories->count; id++)
		histories->of[id].samples.at =
			hw_realloc(NULL, histories->of[id].samples.capacity = counts[id],
				   sizeof(struct hw_sample_row));
	for (size_t id = 0; id < samples.count; id++) {
		const struct hw_sample_row *sample = &samples.at[id];
		hw_read_ahead(sample);
		struct hw_history *history = &histories->of[sample->thread];
		if (!hw_is_in_core(segment, sample->time)) {
			note_if_nearer(segment, sample, &history->nearest);
			if (sample->time < segment->read.begin || sample->time >= segment->read.end)
				continue;
		}
		is_unordered[sample->thread] |= history->samples.count &&
						sample->time < hw_vec_last(&history->samples)->time;
		history->samples.at[history->samples.count++] = *sample;
		history->period_samples += sample->source != HW_SAMPLED_KERNEL_TIMER;
		history->has_thinned_samples |= sample->source == HW_SAMPLED_THINNED;
		hw_vec_shed(&samples, id);
	}
	hw_vec_deinit(&samples);
	for (size_t id = 0; id < histories->count; id++)
		if (is_unordered[id])
			order_by_time(&histories->of[id].samples);
}

static void deal_observations(const struct hw_result *result, struct hw_histories *histories)
{
	HW_ORDER_BY_TIME(catches, &result->catches);
	hw_vec_each(item, &catches)
		hw_vec_push(&histories->of[result->catches.at[item->id].thread].catches, item->id);
	HW_ORDER_BY_TIME(readings, &result->readings);
	hw_vec_each(item, &readings) {
		const struct hw_reading_row *reading = &result->readings.at[item->id];
		if (reading->cpu_ns <= HW_LONGEST_NS && reading->delay_ns <= HW_LONGEST_NS)
			hw_vec_push(&histories->of[reading->thread].readings, item->id);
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

void hw_begin_histories(const struct hw_input *input, hw_samples samples, struct hw_histories *ret)
{
	const struct hw_result *result = input->result;
	size_t count = result->threads.count;
	*ret = (struct hw_histories){hw_new_array(struct hw_history, count), .count = count};
	deal_samples(&input->segment, samples, ret);
	deal_observations(result, ret);
	hw_vec_each(event, &result->events)
		note_event(ret->of, event);
	for (size_t id = 0; id < count; id++) {
		struct hw_history *history = &ret->of[id];
		uint64_t end = history->exited_at ? history->exited_at : input->elapsed_ns;
		history->period_ns = input->period_ns;
		history->begin =
			id == 0 ? 0 : HW_MIN(result->threads.at[id].time, input->elapsed_ns);
		history->end = HW_MAX(history->begin, HW_MIN(end, input->elapsed_ns));
	}
}

hw_spans *hw_list_known_waits(const struct hw_result *result)
{
	hw_spans *waits = hw_new_array(hw_spans, result->threads.count);
	hw_vec_each(sync, &result->syncs) {
		hw_spans *own = &waits[sync->thread];
		struct hw_span *open =
			own->count && hw_vec_last(own)->end == UINT64_MAX ? hw_vec_last(own) : NULL;
		bool begins = sync->action == HW_SYNC_WAIT && sync->kind != HW_LOCK_SPINLOCK;
		if (open &&
		    (begins || sync->action == HW_SYNC_WAITED || sync->action == HW_SYNC_GAVE_UP))
			open->end = HW_MAX(sync->time, open->begin);
		uint64_t begin =
			own->count ? HW_MAX(sync->time, hw_vec_last(own)->end) : sync->time;
		if (begins)
			hw_vec_push(own, (struct hw_span){begin, UINT64_MAX});
	}
	HW_AUTO_FREE bool *has_calls = hw_new_array(bool, result->threads.count);
	hw_vec_each(call, &result->catches) {
		if (!call->ns || call->time > HW_LONGEST_NS || call->ns > HW_LONGEST_NS)
			continue;
		hw_vec_push(&waits[call->thread],
			    (struct hw_span){call->time, call->time + call->ns});
		has_calls[call->thread] = true;
	}
	for (size_t id = 0; id < result->threads.count; id++)
		if (has_calls[id])
			hw_spans_unite(&waits[id]);
	return waits;
}
