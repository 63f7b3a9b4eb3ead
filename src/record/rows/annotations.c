#include "record/rows/annotations.h"

#include "base/buffer.h"

#include "base/clock.h"
#include <inttypes.h>
#include <math.h>

struct stream {
	struct hw_annotator *annotator;
	struct hw_annotations_sink *sink;
	struct hw_result *result;
	const struct hw_space *space;
	uint32_t thread;
	uint64_t time; ///< Of the event in hand, as the result counts it.
};

struct hw_note_row *hw_sink_add_note(struct hw_annotations_sink *sink, enum hw_note_kind kind,
				     uint64_t time, uint32_t thread)
{
	struct hw_result *result = sink->modules->result;
	hw_vec_push(&result->notes, (struct hw_note_row){.time = time,
							 .position = sink->step_count,
							 .thread = thread,
							 .label = HW_NONE,
							 .text = HW_NONE,
							 .stack = HW_NONE,
							 .kind = (uint8_t)kind});
	return hw_vec_last(&result->notes);
}

static struct hw_note_row *add_note(struct stream *stream, enum hw_note_kind kind)
{
	return hw_sink_add_note(stream->sink, kind, stream->time, stream->thread);
}

static void add_step(struct stream *stream, uint32_t label)
{
	hw_vec_push(&stream->result->steps,
		    (struct hw_step_row){stream->time, stream->thread, label});
	stream->sink->step_count++;
}

static void end_unasked(struct stream *stream, enum hw_note_kind why)
{
	add_note(stream, why);
	add_step(stream, HW_NONE);
	stream->annotator->open.count--;
}

/** Ends the tasks at `depth` and deeper, whose own ends were lost. */
static void close_from(struct stream *stream, uint64_t depth)
{
	const struct hw_annotator *annotator = stream->annotator;
	while (annotator->open.count && hw_vec_last(&annotator->open)->depth >= depth)
		end_unasked(stream, HW_NOTE_END_LOST);
}

static const struct hw_slot *slot_of(const struct stream *stream, const struct hw_wire_event *event)
{
	const struct hw_slot *slots = stream->annotator->slots;
	return slots && event->slot < HW_LABEL_SLOTS && slots[event->slot].label != HW_NONE
		       ? &slots[event->slot]
		       : NULL;
}

static void push(struct stream *stream, const struct hw_wire_event *event)
{
	const struct hw_slot *slot = slot_of(stream, event);
	uint32_t depth = event->count - stream->annotator->abandoned;
	close_from(stream, depth);
	if (!slot)
		return;
	hw_vec_push(&stream->annotator->open, (struct hw_open_task){depth, slot->library});
	add_step(stream, slot->label);
	if (event->size >= sizeof(struct hw_wire_note)) {
		struct hw_note_row *row = add_note(stream, HW_NOTE_TASK_ID);
		row->a = ((const struct hw_wire_note *)event)->a;
		row->b = ((const struct hw_wire_note *)event)->b;
	}
}

static void pop(struct stream *stream, const struct hw_wire_event *event)
{
	struct hw_annotator *annotator = stream->annotator;
	if (event->count < annotator->abandoned) {
		annotator->abandoned--;
		add_note(stream, HW_NOTE_STRAY_END);
		return;
	}
	uint32_t depth = event->count - annotator->abandoned;
	close_from(stream, (uint64_t)depth + 1);
	if (annotator->open.count && hw_vec_last(&annotator->open)->depth == depth) {
		annotator->open.count--;
		add_step(stream, HW_NONE);
	}
}

static uint32_t location_of(struct stream *stream, uint64_t runtime_addr, bool after_call)
{
	return runtime_addr ? hw_modules_locate(stream->sink->modules, stream->space, runtime_addr,
						after_call)
			    : HW_NONE;
}

static uint32_t text_of(struct stream *stream, const char *bytes, size_t room)
{
	size_t length = strnlen(bytes, room);
	if (length >= HW_WIRE_MAX_TEXT)
		hw_result_warn(stream->result, "Some names or metadata were cut at %d bytes.",
			       HW_WIRE_MAX_TEXT);
	return length ? hw_intern_bytes(&stream->result->strings, bytes, length) : HW_NONE;
}

static void define_label(struct stream *stream, const struct hw_wire_note *note, size_t size)
{
	struct hw_annotator *annotator = stream->annotator;
	if (note->event.slot >= HW_LABEL_SLOTS)
		return;
	if (!annotator->slots)
		annotator->slots = memset(hw_new_array(struct hw_slot, HW_LABEL_SLOTS), 0xff,
					  HW_LABEL_SLOTS * sizeof(struct hw_slot));
	size_t name_size = HW_MIN(strnlen(note->bytes, size) + 1, size);
	struct hw_label_row row;
	row.name = text_of(stream, note->bytes, size);
	row.domain = text_of(stream, note->bytes + name_size, size - name_size);
	row.site = location_of(stream, note->a, true);
	row.function = location_of(stream, note->b, false);
	uint32_t label = hw_intern_bytes(&stream->sink->labels, &row, sizeof(row));
	if (label == stream->result->labels.count)
		hw_vec_push(&stream->result->labels, row);
	const struct hw_mapping *mapping = hw_space_find(stream->space, note->a);
	annotator->slots[note->event.slot] = (struct hw_slot){
		label, {mapping ? mapping->bias : UINT64_MAX, mapping ? mapping->start : 0}};
}

/** As JSON: one number, or a list. */
static uint32_t numbers_as_text(struct stream *stream, uint64_t type, const char *bytes,
				size_t size)
{
	size_t each = hw_wire_number_size(type), count = each ? size / each : 0;
	HW_AUTO_FREE hw_buffer text = {0};
	hw_buffer_add_text(&text, count == 1 ? "" : "[");
	for (size_t i = 0; i < count; i++) {
		double value = hw_wire_number_value(type, bytes + i * each);
		uint64_t whole = 0;
		memcpy(&whole, bytes + i * each, each);
		hw_buffer_add_text(&text, i ? ", " : "");
		if (type == HW_U64)
			hw_buffer_printf(&text, "%" PRIu64, whole);
		else if (type == HW_S64)
			hw_buffer_printf(&text, "%" PRId64, (int64_t)whole);
		else if (isfinite(value))
			hw_buffer_printf(&text, "%.*g", type == HW_FLOAT ? 7 : 15, value);
		else
			hw_buffer_add_text(&text, "null");
	}
	hw_buffer_add_text(&text, count == 1 ? "" : "]");
	return hw_result_add_text(stream->result, hw_buffer_text(&text));
}

static void take_note(struct stream *stream, unsigned kind, const struct hw_wire_note *note)
{
#define SAME(name) [HW_WIRE_##name] = HW_NOTE_##name
	static const uint8_t stored_as[HW_WIRE_KIND_COUNT] = {
		[HW_WIRE_STRAY_POP] = HW_NOTE_STRAY_END,
		SAME(TASK_ID),
		SAME(OVERLAPPED_BEGIN),
		SAME(OVERLAPPED_END),
		SAME(GROUP),
		SAME(ID_BOUNDARY),
		SAME(CHILD_OF),
		SAME(TEXT),
		SAME(NUMBERS),
		SAME(REGION_BEGIN),
		SAME(REGION_END),
		SAME(FRAME_BEGIN),
		SAME(FRAME_END),
		SAME(FRAME),
		SAME(MARK),
		SAME(EVENT_BEGIN),
		SAME(EVENT_END),
		SAME(COUNTER_SET),
		SAME(COUNTER_ADD),
		SAME(THREAD_NAME),
		SAME(IGNORE_THREAD),
	};
	struct hw_annotator *annotator = stream->annotator;
	size_t size = HW_MIN(note->event.count, note->event.size - sizeof(*note));
	const struct hw_slot *slot = slot_of(stream, &note->event);
	if (kind == HW_WIRE_LABEL)
		define_label(stream, note, size);
	for (; kind == HW_WIRE_UNLOADED && annotator->open.count &&
	       (note->b ? hw_vec_last(&annotator->open)->library.start == note->b
			: hw_vec_last(&annotator->open)->library.bias == note->a);
	     annotator->abandoned++)
		end_unasked(stream, HW_NOTE_UNLOADED);
	if (kind >= HW_WIRE_KIND_COUNT || !stored_as[kind] || !slot)
		return;
	uint32_t text = kind == HW_WIRE_NUMBERS
				? numbers_as_text(stream, note->b, note->bytes, size)
				: text_of(stream, note->bytes, size);
	struct hw_note_row *row = add_note(stream, stored_as[kind]);
	row->label = slot->label;
	row->text = text;
	row->a = note->a;
	row->b = kind == HW_WIRE_FRAME ? hw_ns_since(stream->sink->origin, note->b) : note->b;
}

void hw_annotator_take(struct hw_annotator *annotator, struct hw_annotations_sink *sink,
		       uint32_t thread, const struct hw_space *space,
		       const struct hw_seen_annotations *seen)
{
	struct stream stream = {annotator, sink, sink->modules->result, space, thread, 0};
	for (const char *at = seen->events; at < seen->events + seen->size;) {
		const struct hw_wire_event *event = (const void *)at;
		at += event->size;
		unsigned kind = event->kind & ~(unsigned)HW_WIRE_OWN_TIME;
		if (kind == HW_WIRE_SYNC || hw_wire_is_of_call(kind))
			continue;
		uint64_t time = event->time;
		// Two rounds of the recorder may convert a few nanoseconds apart.
		if (kind == event->kind)
			time = annotator->last_time =
				HW_MAX(hw_stamp_clock_ns(&seen->clock, time), annotator->last_time);
		stream.time = hw_ns_since(sink->origin, time);
		if (kind == HW_WIRE_PUSH)
			push(&stream, event);
		else if (kind == HW_WIRE_POP)
			pop(&stream, event);
		else if (kind == HW_WIRE_PAUSE || kind == HW_WIRE_RESUME)
			add_note(&stream, kind == HW_WIRE_PAUSE ? HW_NOTE_PAUSE : HW_NOTE_RESUME);
		else if (event->size >= sizeof(struct hw_wire_note))
			take_note(&stream, kind, (const void *)event);
	}
}

void hw_annotator_deinit(struct hw_annotator *annotator)
{
	free(annotator->slots);
	hw_vec_deinit(&annotator->open);
	*annotator = (struct hw_annotator){0};
}
