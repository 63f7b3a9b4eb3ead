#include "runtime/events/annotate.h"

#include <string.h>

HW_THREAD_LOCAL uint32_t hw_task_depth;

uint64_t hw_hash_text(const char *text)
{
	uint64_t hash = 0, word = 0;
	for (size_t length = 1; text && *text && length <= HW_WIRE_MAX_TEXT; text++, length++) {
		word = word << 8 | (uint8_t)*text;
		if (length % sizeof(word) == 0)
			hash = hw_mix(hash, word);
	}
	return hw_mix(hash, word);
}

static char *add_text(char *to, const char *text, size_t length)
{
	if (length)
		memcpy(to, text, length);
	to[length] = '\0';
	return to + length + 1;
}

bool hw_define_label(const struct hw_label *label, uint64_t key)
{
	size_t name_length = label->name ? strnlen(label->name, HW_WIRE_MAX_TEXT) : 0;
	size_t domain_length = label->domain ? strnlen(label->domain, HW_WIRE_MAX_TEXT) : 0;
	struct hw_wire_note *note =
		hw_note_begin(HW_WIRE_LABEL, (uintptr_t)label->site, (uintptr_t)label->function,
			      name_length + domain_length + 2);
	if (!note)
		return false;
	add_text(add_text(note->bytes, label->name, name_length), label->domain, domain_length);
	uint8_t slot = note->event.slot = key % HW_KEPT_LABELS;
	hw_sender.labels[slot] = key;
	hw_event_end(&note->event);
	return true;
}

static struct hw_wire_note *begin_labelled(enum hw_wire_kind kind, const struct hw_label *label,
					   uint64_t a, uint64_t b, size_t size)
{
	return hw_note_in(hw_labelled_begin(kind, label, hw_note_size(size)), a, b, size);
}

void hw_annotate(enum hw_wire_kind kind, const struct hw_label *label, uint64_t a, uint64_t b,
		 uint64_t time_ns)
{
	struct hw_wire_note *note = begin_labelled(kind, label, a, b, 0);
	if (note) {
		hw_set_time(&note->event, time_ns);
		hw_event_end(&note->event);
	}
}

void hw_annotate_bytes(enum hw_wire_kind kind, const struct hw_label *label, uint64_t a, uint64_t b,
		       const void *bytes, size_t size)
{
	size = !bytes ? 0 : size < HW_WIRE_MAX_TEXT ? size : HW_WIRE_MAX_TEXT;
	struct hw_wire_note *note = begin_labelled(kind, label, a, b, size);
	if (note && size)
		memcpy(note->bytes, bytes, size);
	if (note)
		hw_event_end(&note->event);
}

void hw_annotate_counter(enum hw_wire_kind kind, const struct hw_label *label, double value,
			 uint64_t time_ns)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof(bits));
	hw_annotate(kind, label, 0, bits, time_ns);
}

void hw_pause(void)
{
	struct hw_wire_event *event = hw_event_begin(HW_WIRE_PAUSE, sizeof(*event));
	if (!event)
		return;
	uint64_t stamp = event->time;
	hw_event_end(event);
	struct hw_channel *channel = hw_channel();
	if (!channel->pauses_by_thread &&
	    !atomic_load_explicit(&channel->paused_since, memory_order_relaxed))
		atomic_store_explicit(&channel->paused_since, stamp, memory_order_relaxed);
}

void hw_resume(void)
{
	struct hw_channel *channel = hw_channel();
	// First the hint and then the time, so that no resumed sample is taken for paused.
	if (channel && atomic_load_explicit(&channel->paused_since, memory_order_relaxed))
		atomic_store_explicit(&channel->paused_since, 0, memory_order_relaxed);
	struct hw_wire_event *event =
		channel ? hw_event_begin(HW_WIRE_RESUME, sizeof(*event)) : NULL;
	if (!event)
		return;
	if (!atomic_load_explicit(&channel->first_resume, memory_order_relaxed))
		atomic_store_explicit(&channel->first_resume, event->time, memory_order_relaxed);
	hw_event_end(event);
}

void hw_detach(void)
{
	struct hw_channel *channel = hw_channel();
	if (channel && !atomic_load(&channel->detached))
		atomic_store(&channel->detached, hw_stamp());
}
