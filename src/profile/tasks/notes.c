#include "profile/tasks/notes.h"

#include "profile/model/region_instances.h"

#include <math.h>

/** A frame, region or event that has begun. */
struct opened {
	uint32_t note, earlier;
};

struct reader {
	const struct hw_input *input;
	const struct hw_calls *calls;
	const struct hw_threads *threads;
	struct hw_annotations *all;
	const struct hw_note_row *notes;
	struct hw_map open; ///< By what an end must share with its begin: an index in `opened`.
	HW_VEC(struct opened) opened;
	struct hw_map regions;
	struct hw_map counters; ///< By process and name: the latest of `totals`.
	HW_VEC(double) totals;
	hw_ids *unclaimed; ///< By thread: metadata that waits for a frame.
};

static uint32_t process_of(const struct reader *reader, uint32_t thread)
{
	return reader->threads->all.at[thread].process;
}

static const struct hw_label_row *label_of(const struct reader *reader,
					   const struct hw_note_row *note)
{
	static const struct hw_label_row none = {HW_NONE, HW_NONE, HW_NONE, HW_NONE};
	return note->label == HW_NONE ? &none : &reader->input->result->labels.at[note->label];
}

static uint64_t name_key(const struct reader *reader, const struct hw_note_row *note)
{
	return hw_pair(label_of(reader, note)->name, label_of(reader, note)->domain);
}

static uint32_t *open_slot(struct reader *reader, const struct hw_note_row *note)
{
	bool is_frame = note->kind == HW_NOTE_FRAME_BEGIN || note->kind == HW_NOTE_FRAME_END;
	bool is_event = note->kind == HW_NOTE_EVENT_BEGIN || note->kind == HW_NOTE_EVENT_END;
	uint32_t scope = is_event ? note->thread : process_of(reader, note->thread);
	uint64_t what = is_frame ? name_key(reader, note) : note->a;
	return hw_map_at(&reader->open, hw_id_key(scope * 4 + is_frame * 2U + is_event, what));
}

static void add_instance(struct reader *reader, const struct hw_note_row *opener, uint64_t begin,
			 uint64_t end)
{
	struct hw_annotations *all = reader->all;
	bool is_frame = opener->kind != HW_NOTE_REGION_BEGIN;
	hw_ids *metadata = &reader->unclaimed[opener->thread];
	end = HW_MAX(begin, HW_MIN(end, reader->input->elapsed_ns));
	if (!hw_was_recorded(reader->threads, HW_NONE, begin, end)) {
		metadata->count = 0;
		return;
	}
	uint32_t region =
		hw_map_number(&reader->regions, hw_id_key(is_frame, name_key(reader, opener)));
	const char *domain = hw_label_domain(reader->calls, opener->label);
	const struct hw_frame_row *site = hw_label_site(reader->calls, opener->label);
	bool uses_domain = is_frame && label_of(reader, opener)->name == HW_NONE && *domain;
	if (region == all->regions.count)
		hw_vec_push(&all->regions,
			    (struct hw_region){
				    .name = uses_domain
						    ? domain
						    : hw_label_name(reader->calls, opener->label),
				    .domain = domain,
				    .kind = is_frame ? HW_REGION_FRAME : HW_REGION_MARKED,
				    .file = site && site->line ? site->file : HW_NONE,
				    .line = site ? site->line : 0});
	uint32_t id = (uint32_t)all->region_instances.count;
	hw_add_region_instance(all, region, opener->thread, begin, end);
	hw_vec_each(note, metadata)
		hw_vec_push(&all->metadata,
			    (struct hw_keyed_id){hw_pair(HW_OF_REGION_INSTANCE, id), *note});
	metadata->count = 0;
}

/** Returns whether it was recorded. */
static bool add_marker(struct reader *reader, const struct hw_note_row *note, uint64_t end,
		       bool has_duration)
{
	if (note->thread == HW_NONE
		    ? note->time > reader->input->elapsed_ns
		    : !hw_was_recorded(reader->threads, note->thread, note->time, end))
		return false;
	const char *name = note->label == HW_NONE
				   ? hw_result_text(reader->input->result, note->text)
				   : hw_label_name(reader->calls, note->label);
	hw_vec_push(&reader->all->markers,
		    (struct hw_marker){name, hw_label_domain(reader->calls, note->label),
				       note->time, end, note->thread, has_duration});
	return true;
}

/** `end` is UINT64_MAX if none came. */
static void close_newest(struct reader *reader, uint32_t *slot, uint64_t end)
{
	struct opened *opened = &reader->opened.at[*slot];
	const struct hw_note_row *opener = &reader->notes[opened->note];
	*slot = opened->earlier;
	opened->note = HW_NONE;
	if (opener->kind == HW_NOTE_EVENT_BEGIN)
		add_marker(reader, opener, end == UINT64_MAX ? opener->time : end,
			   end != UINT64_MAX);
	else
		add_instance(reader, opener, opener->time, end);
}

static void begin_span(struct reader *reader, uint32_t id)
{
	const struct hw_note_row *note = &reader->notes[id];
	uint32_t *slot = open_slot(reader, note);
	if (*slot != HW_NONE && note->kind != HW_NOTE_EVENT_BEGIN) {
		// A repeat with the open id is ignored; any other frame ends the open one.
		if (note->kind == HW_NOTE_REGION_BEGIN ||
		    (note->a && note->a == reader->notes[reader->opened.at[*slot].note].a))
			return;
		close_newest(reader, slot, note->time);
	}
	hw_vec_push(&reader->opened, (struct opened){id, *slot});
	*slot = (uint32_t)reader->opened.count - 1;
}

static void count(struct reader *reader, const struct hw_note_row *note)
{
	double value;
	memcpy(&value, &note->b, sizeof(value));
	uint32_t id = hw_map_number(&reader->counters, hw_id_key(process_of(reader, note->thread),
								 name_key(reader, note)));
	hw_vec_extend(&reader->totals, (size_t)id + 1, 0);
	value += note->kind == HW_NOTE_COUNTER_ADD ? reader->totals.at[id] : 0;
	if (!isfinite(value))
		return;
	reader->totals.at[id] = value;
	if (hw_was_recorded(reader->threads, note->thread, note->time, note->time))
		hw_vec_push(
			&reader->all->counter_values,
			(struct hw_counter_value){note->time, value, note->thread, note->label});
}

static void take_note(struct reader *reader, uint32_t id)
{
	const struct hw_note_row *note = &reader->notes[id];
	if (note->kind == HW_NOTE_MARK)
		add_marker(reader, note, note->time, false);
	if (note->thread == HW_NONE)
		return;
	switch (note->kind) {
	case HW_NOTE_FRAME_BEGIN:
	case HW_NOTE_REGION_BEGIN:
	case HW_NOTE_EVENT_BEGIN:
		begin_span(reader, id);
		break;
	case HW_NOTE_FRAME_END:
	case HW_NOTE_REGION_END:
	case HW_NOTE_EVENT_END: {
		uint32_t *slot = open_slot(reader, note);
		if (*slot != HW_NONE)
			close_newest(reader, slot, note->time);
		break;
	}
	case HW_NOTE_FRAME:
		add_instance(reader, note, HW_MIN(note->b, note->time), note->time);
		break;
	case HW_NOTE_COUNTER_SET:
	case HW_NOTE_COUNTER_ADD:
		count(reader, note);
		break;

	case HW_NOTE_TEXT:
	case HW_NOTE_NUMBERS:
		hw_vec_push(&reader->unclaimed[note->thread], id);
		break;
	default:
		break;
	}
}

/** Besides these, the stage reads the metadata that no task takes. */
static bool is_read_here(const struct hw_note_row *note)
{
	static const bool kinds[] = {
		[HW_NOTE_REGION_BEGIN] = true, [HW_NOTE_REGION_END] = true,
		[HW_NOTE_FRAME_BEGIN] = true,  [HW_NOTE_FRAME_END] = true,
		[HW_NOTE_FRAME] = true,	       [HW_NOTE_MARK] = true,
		[HW_NOTE_EVENT_BEGIN] = true,  [HW_NOTE_EVENT_END] = true,
		[HW_NOTE_COUNTER_SET] = true,  [HW_NOTE_COUNTER_ADD] = true,
	};
	return note->kind < HW_COUNT(kinds) && kinds[note->kind];
}

/** A frame's own times may lie before the metadata that was sent ahead of it. */
static void order_notes(const struct hw_result *result, const hw_ids *loose, hw_keyed_ids *ret)
{
	HW_AUTO_FREE uint64_t *latest = hw_new_array(uint64_t, result->threads.count);
	size_t next_loose = 0;
	for (uint32_t id = 0; id < result->notes.count; id++) {
		const struct hw_note_row *note = &result->notes.at[id];
		bool is_loose = next_loose < loose->count && loose->at[next_loose] == id;
		next_loose += is_loose;
		uint64_t time = note->time;
		if (note->thread != HW_NONE && (is_loose || note->kind == HW_NOTE_FRAME))
			time = latest[note->thread] = HW_MAX(latest[note->thread], time);
		if (is_loose || is_read_here(note))
			hw_vec_push(ret, (struct hw_keyed_id){time, id});
	}
	hw_sort_by_key(ret);
}

static void finish(struct reader *reader)
{
	struct hw_annotations *all = reader->all;
	for (size_t i = reader->opened.count; i-- > 0;)
		if (reader->opened.at[i].note != HW_NONE)
			close_newest(reader, &(uint32_t){(uint32_t)i}, UINT64_MAX);
	for (size_t thread = 0; thread < reader->threads->all.count; thread++) {
		hw_vec_each(id, &reader->unclaimed[thread]) {
			uint64_t owner = hw_pair(HW_OF_MARKER, (uint32_t)all->markers.count);
			if (add_marker(reader, &reader->notes[*id], reader->notes[*id].time, false))
				hw_vec_push(&all->metadata, (struct hw_keyed_id){owner, *id});
		}
		hw_vec_deinit(&reader->unclaimed[thread]);
	}
	hw_sort_by_key(&all->metadata);
	hw_rank_region_instances(all);
}

struct hw_annotations hw_read_notes(const struct hw_input *input, const struct hw_calls *calls,
				    const struct hw_threads *threads,
				    const struct hw_task_pairs *pairs)
{
	struct hw_annotations all = {0};
	hw_vec_reserve(&all.metadata, pairs->metadata.count);
	hw_vec_each(item, &pairs->metadata)
		hw_vec_push(&all.metadata, *item);
	HW_AUTO_FREE hw_ids *unclaimed = hw_new_array(hw_ids, threads->all.count);
	struct reader reader = {
		input, calls, threads, &all, input->result->notes.at, .unclaimed = unclaimed};
	HW_AUTO_FREE hw_keyed_ids in_order = {0};
	order_notes(input->result, &pairs->loose_metadata, &in_order);
	hw_vec_each(item, &in_order)
		take_note(&reader, item->id);
	finish(&reader);
	hw_map_deinit(&reader.open);
	hw_vec_deinit(&reader.opened);
	hw_map_deinit(&reader.regions);
	hw_map_deinit(&reader.counters);
	hw_vec_deinit(&reader.totals);
	return all;
}
