#include "profile/linux/perf/fine_series.h"

/** With fewer samples than this, half a period is too much to be out by in each thread. */
enum { FEWEST_PERIODS = 5 };
/** With so many alike, the error is no longer that of a few samples. */
enum { MANY_THREADS = 12 };

static bool is_fine(const struct hw_input *input, const struct hw_sample_row *sample)
{
	return sample->source != HW_SAMPLED_KERNEL_TIMER && sample->period_ns >= HW_US &&
	       sample->period_ns < input->period_ns;
}

static void choose_clock(const struct hw_input *input, const hw_spans *changes,
			 struct hw_history *history)
{
	bool is_whole = !hw_spans_touch(changes, history->begin, history->end);
	hw_vec_each(sample, &history->samples)
		if (is_whole && is_fine(input, sample))
			history->period_ns = sample->period_ns;
	bool has_fine = history->period_ns != input->period_ns;
	size_t kept = 0;
	hw_vec_each(sample, &history->samples) {
		if (sample->source == HW_SAMPLED_KERNEL_TIMER ||
		    (has_fine ? sample->period_ns == history->period_ns : !is_fine(input, sample)))
			history->samples.at[kept++] = *sample;
	}
	history->period_samples -= history->samples.count - kept;
	history->samples.count = kept;
}

void hw_choose_clocks(const struct hw_tracing *tracing)
{
	HW_AUTO_FREE hw_spans changes = {0};
	hw_vec_each(note, &tracing->input->result->notes)
		if (note->kind == HW_NOTE_CLOCK_CHANGE && note->time < HW_LONGEST_NS)
			hw_vec_push(&changes, (struct hw_span){note->time, note->time + 1});
	hw_spans_unite(&changes);
	for (size_t id = 0; changes.count && id < tracing->count; id++)
		choose_clock(tracing->input, &changes, &tracing->histories->of[id]);
}

/** Threads with one start function, or with one creator where that is not known. */
static uint64_t family_of(const struct hw_thread_row *thread)
{
	return hw_pair(thread->location, thread->location == HW_NONE ? thread->creator : 0);
}

/** Threads that take a CPU from each other hand on its timer too, which spreads their samples. */
static bool was_in_a_crowd(const struct hw_history *history)
{
	enum { CROWD = 10 };
	uint64_t queued_ns = 0;
	hw_vec_each(interval, &history->intervals)
		queued_ns += interval->state == HW_READY ? hw_length(interval) : 0;
	return queued_ns / CROWD > history->running_ns;
}

/** A process starts with an exec, whose length varies enough to spread its samples. */
static bool is_short_thread(const struct hw_tracing *tracing, size_t id)
{
	const struct hw_result *result = tracing->input->result;
	const struct hw_thread_row *thread = &result->threads.at[id];
	const struct hw_history *history = &tracing->histories->of[id];
	return thread->tid != result->processes.at[thread->process].pid &&
	       history->period_samples &&
	       history->running_ns < FEWEST_PERIODS * tracing->input->period_ns &&
	       !was_in_a_crowd(history);
}

void hw_find_repeating_threads(const struct hw_tracing *tracing)
{
	const struct hw_thread_row *threads = tracing->input->result->threads.at;
	const struct hw_history *histories = tracing->histories->of;
	hw_cleanup(hw_map_deinit) struct hw_map numbers = {0};
	HW_AUTO_FREE struct family {
		size_t coarse, fine;
	} *families = hw_new_array(struct family, tracing->count);
	for (size_t id = 0; id < tracing->count; id++) {
		if (!is_short_thread(tracing, id))
			continue;
		struct family *family = &families[hw_map_number(&numbers, family_of(&threads[id]))];
		++*(histories[id].period_ns < tracing->input->period_ns ? &family->fine
									: &family->coarse);
	}
	for (size_t id = 0; id < tracing->count; id++) {
		if (!is_short_thread(tracing, id) ||
		    histories[id].period_ns < tracing->input->period_ns)
			continue;
		const struct family *family =
			&families[hw_map_get(&numbers, family_of(&threads[id]))];
		// A few among many with the finer clock cannot move the shares far.
		tracing->traces[id].repeats_others =
			family->coarse >= MANY_THREADS && family->coarse > family->fine / 8;
	}
}
