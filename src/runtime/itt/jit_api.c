/** @file The collector for the ITT JIT API. */
#include "runtime/itt/jit_api.h"

#include "runtime/events/addresses.h"
#include "runtime/events/send.h"
#include "wire/jit.h"

#include <string.h>

enum { LOAD = 13, UPDATE = 15, LOAD_V2 = 21, LOAD_V3 = 22 };
enum {
	PART_SIZE = 4000, ///< Four fill a block.
	LINES_PER_PART = PART_SIZE / sizeof(struct hw_wire_jit_line),
	MOST_LINES = 1 << 16,
	LARGEST_CODE = 1 << 20,
};

/** What every version of a load starts with. */
struct method {
	unsigned id;
	const char *name;
	const char *code;
	unsigned size, line_count;
	const struct hw_wire_jit_line *lines;
};

struct load {
	struct method method;
	unsigned class_id;
	const char *class_file, *source_file;
};

struct load_v2 {
	struct method method;
	const char *class_file, *source_file;
};

/** A note with room for `size` bytes at payload_of, or NULL. */
static struct hw_wire_note *begin_part(const struct method *method, uint64_t part, uint64_t b,
				       size_t size)
{
	struct hw_wire_note *note =
		hw_note_begin(HW_WIRE_JIT, (uintptr_t)method->code, b, sizeof(part) + size);
	if (note)
		memcpy(note->bytes, &part, sizeof(part));
	return note;
}

static char *payload_of(struct hw_wire_note *note)
{
	return note->bytes + sizeof(uint64_t);
}

static bool send_load(const struct method *method, const char *file)
{
	size_t name_size = strnlen(method->name, HW_WIRE_MAX_TEXT);
	size_t file_size = strnlen(file, HW_WIRE_MAX_TEXT);
	struct hw_wire_note *note =
		begin_part(method, HW_WIRE_JIT_LOAD, method->size, name_size + file_size + 2);
	if (!note)
		return false;
	char *name_end = mempcpy(payload_of(note), method->name, name_size);
	char *file_end = mempcpy(name_end + 1, file, file_size);
	*name_end = *file_end = '\0';
	hw_event_end(&note->event);
	return true;
}

static void send_lines(const struct method *method)
{
	for (size_t sent = 0; sent < method->line_count && sent < MOST_LINES;
	     sent += LINES_PER_PART) {
		size_t left = method->line_count - sent;
		size_t size =
			(left < LINES_PER_PART ? left : LINES_PER_PART) * sizeof(*method->lines);
		struct hw_wire_note *note = begin_part(method, HW_WIRE_JIT_LINES, 0, size);
		if (!note)
			return;
		memcpy(payload_of(note), method->lines + sent, size);
		hw_event_end(&note->event);
	}
}

static void send_code(const struct method *method)
{
	for (size_t sent = 0; sent < method->size; sent += PART_SIZE) {
		size_t left = method->size - sent, size = left < PART_SIZE ? left : PART_SIZE;
		struct hw_wire_note *note = begin_part(method, HW_WIRE_JIT_CODE, sent, size);
		if (!note)
			return;
		bool copied = hw_copy_checked(payload_of(note), method->code + sent, size);
		if (!copied)
			note->event.count = 0;
		hw_event_end(&note->event);
		if (!copied)
			return;
	}
}

/** An unload needs nothing: ids collide between libraries, and the next load there replaces it. */
void hw_jit_notify(unsigned event, const void *data)
{
	bool is_v2 = event == LOAD_V2 || event == LOAD_V3;
	const struct method *method = data;
	if (!(is_v2 || event == LOAD || event == UPDATE) || !method || !method->name)
		return;
	const char *file = is_v2 ? ((const struct load_v2 *)data)->source_file
				 : ((const struct load *)data)->source_file;
	if (send_load(method, file ? file : "")) {
		if (method->lines && file)
			send_lines(method);
		if (method->size <= LARGEST_CODE)
			send_code(method);
	}
}
