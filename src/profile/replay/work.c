#include "profile/replay/work.h"

#include "profile/replay/stalls.h"
#include "profile/select/selection_time.h"

#include <math.h>

/** Work with so many samples needs no others. Any other gets a window of like work's. */
enum { ENOUGH_SAMPLES = 4, WINDOW = 32 };
/** More would only make each replay slower. */
enum { MOST_SAMPLES = 400000 };

struct gatherer {
	const struct hw_draft *draft;
	struct hw_script *script;
	HW_VEC(struct hw_script_sample) samples;
	hw_keyed_ids cues; ///< The samples, each with its cue.
	hw_stalls stalls;
	uint32_t cue; ///< The last that was looked up.
};

/** The thread's first cue at or after `time`, but for its start; or its last. */
static uint32_t cue_after(struct gatherer *gatherer, uint32_t thread, uint64_t time)
{
	enum { FEW = 8 };
	const struct hw_script_thread *own = &gatherer->script->threads.at[thread];
	const uint64_t *times = gatherer->draft->times;
	uint32_t low = HW_MIN(own->first_cue + 1, own->last_cue), high = own->last_cue;
	// Slices mostly come in time order.
	if (gatherer->cue > low && gatherer->cue <= high && times[gatherer->cue - 1] < time) {
		low = gatherer->cue;
		high = low + FEW < high && times[low + FEW] >= time ? low + FEW : high;
	}
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		if (times[middle] < time)
			low = middle + 1;
		else
			high = middle;
	}
	return gatherer->cue = low;
}

/** Sums are kept in double precision, since one cue may have millions of slices. */
static void add_work(struct gatherer *gatherer, double *work_ns, uint32_t thread, uint64_t begin,
		     uint64_t end)
{
	uint32_t last = gatherer->script->threads.at[thread].last_cue;
	for (uint32_t cue = cue_after(gatherer, thread, begin + 1); begin < end; cue++) {
		uint64_t until = cue == last ? end : HW_MIN(end, gatherer->draft->times[cue]);
		work_ns[cue] += (double)(until - begin);
		begin = until;
	}
}

/** Work that was estimated to fall in a stall was done just before or after it. */
static void add_work_around(struct gatherer *gatherer, double *work_ns, uint32_t thread,
			    struct hw_span span, enum hw_stall_kind kind)
{
	if (kind == HW_STALL_KIND_COUNT) {
		add_work(gatherer, work_ns, thread, span.begin, span.end);
		return;
	}
	const hw_spans *stalls = &gatherer->stalls.at[thread].of[kind];
	hw_each_overlap(piece, stalls, span.begin, span.end) {
		add_work_around(gatherer, work_ns, thread,
				(struct hw_span){span.begin, piece.begin}, kind + 1);
		const struct hw_span *stall = hw_span_at(stalls, piece.begin);
		uint64_t time = kind == HW_STALL_AFTER_GIVING ? stall->begin : stall->end + 1;
		work_ns[cue_after(gatherer, thread, time)] += (double)(piece.end - piece.begin);
		span.begin = piece.end;
	}
	add_work_around(gatherer, work_ns, thread, span, kind + 1);
}

/** What a thread did while it was paused is unknown, but for its waits. The rest counts as work. */
static void add_paused_work(struct gatherer *gatherer, double *work_ns, uint32_t id)
{
	const struct hw_profile *profile = gatherer->draft->profile;
	const struct hw_thread *thread = &profile->threads.at[id];
	const hw_spans *active = thread->active;
	if (active->count == 1 && active->at->begin <= thread->begin &&
	    active->at->end >= thread->end)
		return;
	uint32_t first = profile->wait_graph.first_wait.at[id],
		 end = profile->wait_graph.first_wait.at[id + 1];
	for (uint32_t wait = first; wait <= end; wait++) {
		uint64_t time = wait == first ? thread->begin : profile->waits.at[wait - 1].resumed;
		uint64_t until = wait == end ? thread->end : profile->waits.at[wait].begin;
		hw_each_overlap(piece, active, time, until) {
			add_work(gatherer, work_ns, id, time, piece.begin);
			time = piece.end;
		}
		add_work(gatherer, work_ns, id, time, until);
	}
}

static void gather(struct gatherer *gatherer, double *work_ns)
{
	const struct hw_selection *selection = gatherer->draft->selection;
	const struct hw_profile *profile = selection->profile;
	uint64_t stride = profile->sample_count / MOST_SAMPLES + 1, seen = 0;
	struct hw_slice last = {.thread = HW_NONE};
	for (size_t id = 0; id < hw_slices_count(&profile->slices); id++) {
		const struct hw_slice *slice = hw_slices_get(&profile->slices, id);
		if (slice->state != HW_RUNNING || slice->begin == slice->end)
			continue;
		add_work_around(gatherer, work_ns, slice->thread,
				(struct hw_span){slice->begin, slice->end},
				gatherer->stalls.count ? 0 : HW_STALL_KIND_COUNT);
		if (slice->in_system)
			gatherer->script->threads.at[slice->thread].kernel_ns += slice->thread_ns;
		// A sample's time is in pieces if the thread was interrupted.
		bool goes_on = slice->thread == last.thread &&
			       slice->sampled_at == last.sampled_at && slice->node == last.node;
		last.thread = slice->thread;
		last.sampled_at = slice->sampled_at;
		last.node = slice->node;
		if ((seen += !goes_on) % stride != 1 % stride)
			continue;
		if (!goes_on) {
			bool is_selected = hw_selection_has(selection, slice) &&
					   hw_selection_has_instant(selection, slice->thread,
								    hw_slice_time(slice));
			uint32_t cue = gatherer->cue;
			hw_vec_push(&gatherer->cues,
				    (struct hw_keyed_id){cue_after(gatherer, slice->thread,
								   hw_slice_time(slice)),
							 (uint32_t)gatherer->samples.count});
			gatherer->cue = cue;
			hw_vec_push(&gatherer->samples,
				    (struct hw_script_sample){
					    is_selected ? hw_selection_innermost(selection, slice)
							: HW_NONE,
					    hw_selection_function(
						    selection, hw_selection_node(selection, slice)),
					    0});
		}
		hw_vec_last(&gatherer->samples)->weight += (float)slice->thread_ns;
	}
	for (uint32_t thread = 0; thread < profile->threads.count; thread++)
		add_paused_work(gatherer, work_ns, thread);
}

/** `width` items around `middle`, within `bounds`. */
static struct hw_sample_window window_around(struct hw_sample_window bounds, uint32_t middle,
					     uint32_t width)
{
	width = HW_MIN(width, bounds.end - bounds.begin);
	uint32_t begin = middle > bounds.begin + width / 2 ? middle - width / 2 : bounds.begin;
	begin = HW_MIN(begin, bounds.end - width);
	return (struct hw_sample_window){begin, begin + width};
}

static uint64_t likeness(const struct hw_draft *draft, uint32_t thread, uint32_t cue)
{
	uint32_t size = (uint32_t)ilogbf(draft->script->work_ns[cue]);
	return hw_id_key(draft->profile->threads.at[thread].lane << 6 | (size & 63),
			 hw_pair(draft->tags[cue - 1], draft->tags[cue]));
}

/** The samples of brief work are listed again, by its kind. */
struct windower {
	const struct hw_draft *draft;
	const uint32_t *first_sample;
	struct hw_map numbers;
	HW_VEC(struct hw_sample_window) kinds;
};

static struct hw_sample_window samples_of(const struct windower *windower, uint32_t first,
					  uint32_t last)
{
	return (struct hw_sample_window){windower->first_sample[first],
					 windower->first_sample[last + 1]};
}

static bool is_brief(const struct windower *windower, uint32_t cue)
{
	struct hw_sample_window own = samples_of(windower, cue, cue);
	return own.end - own.begin < ENOUGH_SAMPLES && windower->draft->script->work_ns[cue] > 0;
}

/** Until the kinds have their places, a window holds the cue's kind and its rank in that. */
static void count_kinds(struct windower *windower, uint32_t id)
{
	struct hw_script *script = windower->draft->script;
	const struct hw_script_thread *thread = &script->threads.at[id];
	for (uint32_t cue = thread->first_cue + 1; cue <= thread->last_cue; cue++) {
		struct hw_sample_window own = script->windows[cue] = samples_of(windower, cue, cue);
		if (!is_brief(windower, cue))
			continue;
		uint32_t kind =
			hw_map_number(&windower->numbers, likeness(windower->draft, id, cue));
		hw_vec_extend(&windower->kinds, (size_t)kind + 1, 0);
		script->windows[cue] =
			(struct hw_sample_window){kind, windower->kinds.at[kind].end};
		windower->kinds.at[kind].end += own.end - own.begin;
	}
}

static void fill_kinds(const struct windower *windower, const struct hw_script_thread *thread)
{
	struct hw_script *script = windower->draft->script;
	struct hw_sample_window all = samples_of(windower, thread->first_cue, thread->last_cue);
	for (uint32_t cue = thread->first_cue + 1; cue <= thread->last_cue; cue++) {
		if (!is_brief(windower, cue))
			continue;
		struct hw_sample_window own = samples_of(windower, cue, cue),
					like = windower->kinds.at[script->windows[cue].begin];
		uint32_t place = like.begin + script->windows[cue].end;
		script->windows[cue] = like.begin < like.end
					       ? window_around(like, place, WINDOW)
					       : window_around(all, own.begin, WINDOW);
		for (uint32_t sample = own.begin; sample < own.end; sample++)
			script->sample_order.at[place++] = sample;
	}
}

static void find_windows(const struct hw_draft *draft, const uint32_t *first_sample)
{
	struct hw_script *script = draft->script;
	struct windower windower = {draft, .first_sample = first_sample};
	for (uint32_t id = 0; id < script->threads.count; id++)
		count_kinds(&windower, id);
	hw_vec_each(kind, &windower.kinds) {
		kind->begin = (uint32_t)script->sample_order.count;
		kind->end += kind->begin;
		hw_vec_extend(&script->sample_order, kind->end, 0);
	}
	hw_vec_each(thread, &script->threads)
		fill_kinds(&windower, thread);
	hw_map_deinit(&windower.numbers);
	hw_vec_deinit(&windower.kinds);
}

uint32_t *hw_find_work(const struct hw_draft *draft)
{
	struct hw_script *script = draft->script;
	struct gatherer gatherer = {draft, .script = script,
				    .stalls = hw_find_stalls(draft->profile)};
	HW_AUTO_FREE double *work_ns = hw_new_array(double, script->cue_count);
	gather(&gatherer, work_ns);
	hw_stalls_deinit(&gatherer.stalls);
	script->work_ns = hw_new_array(float, script->cue_count);
	for (size_t cue = 0; cue < script->cue_count; cue++)
		script->work_ns[cue] = (float)work_ns[cue];
	hw_sort_by_key(&gatherer.cues);
	uint32_t *first_sample = hw_new_array(uint32_t, script->cue_count + 1);
	hw_vec_each(entry, &gatherer.cues) {
		hw_vec_push(&script->sample_order, (uint32_t)script->samples.count);
		hw_vec_push(&script->samples, gatherer.samples.at[entry->id]);
		first_sample[entry->key + 1]++;
	}
	for (size_t cue = 0; cue < script->cue_count; cue++)
		first_sample[cue + 1] += first_sample[cue];
	hw_vec_deinit(&gatherer.samples);
	hw_vec_deinit(&gatherer.cues);
	script->windows = hw_new_array(struct hw_sample_window, script->cue_count);
	find_windows(draft, first_sample);
	return first_sample;
}
