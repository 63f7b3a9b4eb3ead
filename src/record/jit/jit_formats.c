/* The formats are in Linux's tools/perf/Documentation: jit-interface.txt and jitdump-*.txt. */
#include "record/jit/jit_formats.h"

#include "base/text/strings.h"
#include "record/jit/jit_map.h"

#include <ctype.h>

/** A number and the blanks after it. One that is too large becomes UINT64_MAX, which is unsound. */
static bool take_hex(struct hw_cursor *line, uint64_t *ret)
{
	// A line's end follows the cursor's, and stops each of these calls.
	char *end;
	if (!isxdigit(*line->pos))
		return false;
	*ret = strtoull((const char *)line->pos, &end, 16);
	line->pos = (const uint8_t *)end + strspn(end, " \t");
	return isblank((unsigned char)*end);
}

bool hw_perf_map_next(struct hw_cursor *input, struct hw_jit_load *ret)
{
	for (const uint8_t *end;
	     hw_cursor_left(input) && (end = memchr(input->pos, '\n', hw_cursor_left(input)));) {
		struct hw_cursor line = {.pos = input->pos, .end = end};
		input->pos = end + 1;
		if (line.end > line.pos && line.end[-1] == '\r')
			line.end--;
		uint64_t runtime_addr, size;
		if (!take_hex(&line, &runtime_addr) || !take_hex(&line, &size) ||
		    !hw_jit_range_is_sound(runtime_addr, size))
			continue;
		const char *name = (const char *)line.pos;
		*ret = (struct hw_jit_load){.runtime_addr = runtime_addr,
					    .size = (uint32_t)size,
					    .name = {name, strnlen(name, hw_cursor_left(&line))}};
		if (ret->name.size)
			return true;
	}
	return false;
}

enum { MAGIC = 0x4A695444, HEADER_SIZE = 40, RECORD_HEADER_SIZE = 16, COUNTS_TICKS = 1 };
enum { RECORD_LOAD = 0, RECORD_MOVE = 1, RECORD_LINES = 2 };
#define SAME_FILE "\xff" ///< As that of the entry before.

/**
 * V8 signs the header's padding, and allows in its lines for the ELF header of `perf inject`. The
 * file names in its lines often start with garbage, but the method's name has the file's too.
 */
#define V8_PADDING 0xdeadbeefU
enum { V8_LINE_BIAS = 64, V8_LOST_BYTES = 16 };

static void take_header(struct hw_jitdump *dump, struct hw_cursor *input)
{
	struct hw_cursor header = *input;
	uint32_t magic = hw_cursor_u32(&header);
	hw_cursor_u32(&header); // The version: 1 and 2 have the same records.
	uint32_t size = hw_cursor_u32(&header);
	hw_cursor_u32(&header); // The machine.
	dump->is_from_v8 = hw_cursor_u32(&header) == V8_PADDING;
	dump->pid = hw_cursor_u32(&header);
	hw_cursor_u64(&header); // A time, on whichever clock.
	dump->counts_cycles = hw_cursor_u64(&header) & COUNTS_TICKS;
	if (header.overrun)
		return;
	dump->is_damaged = magic != MAGIC || size < HEADER_SIZE;
	dump->has_header = !dump->is_damaged && size <= hw_cursor_left(input);
	if (dump->has_header)
		input->pos += size;
}

static bool is_file_name(const char *text)
{
	for (const char *at = text; *at; at++)
		if (iscntrl((unsigned char)*at))
			return false;
	return *text;
}

static int by_offset(const void *a, const void *b)
{
	const struct hw_jit_line *first = a, *second = b;
	return first->offset != second->offset ? HW_COMPARE(first->offset, second->offset)
					       : HW_COMPARE(first->line, second->line);
}

/** Takes the next entry's file name, which must be `script` but for its first bytes. */
static const char *take_script(struct hw_cursor *record, const char *script)
{
	if (hw_cursor_left(record) >= sizeof(SAME_FILE) &&
	    memcmp(record->pos, SAME_FILE, sizeof(SAME_FILE)) == 0)
		return hw_cursor_text(record);
	size_t size = strlen(script) + 1, lost = HW_MIN(size - 1, V8_LOST_BYTES);
	const char *name = hw_cursor_take(record, size);
	return name && memcmp(name + lost, script + lost, size - lost) == 0 ? script : NULL;
}

/** All or nothing, since one bad name derails what follows. `script` may be NULL. */
static bool parse_lines(struct hw_jitdump *dump, const struct hw_jit_load *load, const char *script)
{
	struct hw_cursor record = hw_cursor_over(dump->line_record.at, dump->line_record.count);
	if (hw_cursor_u64(&record) != load->runtime_addr)
		return false;
	dump->lines.count = 0;
	for (uint64_t count = hw_cursor_u64(&record); count; count--) {
		uint64_t offset = hw_cursor_u64(&record) - load->runtime_addr -
				  (dump->is_from_v8 ? V8_LINE_BIAS : 0);
		uint32_t line = hw_cursor_u32(&record);
		hw_cursor_u32(&record); // A discriminator, or a column.
		const char *file = script ? take_script(&record, script) : hw_cursor_text(&record);
		if (!file || offset > load->size || !is_file_name(file))
			return false;
		if (dump->lines.count && hw_equal(file, SAME_FILE))
			file = hw_vec_last(&dump->lines)->file;
		hw_vec_push(&dump->lines, (struct hw_jit_line){(uint32_t)offset, line, file});
	}
	hw_vec_sort(&dump->lines, by_offset);
	return hw_cursor_left(&record) < sizeof(uint64_t); // Padding at most.
}

/** "a.js" from V8's "JS:*f a.js:2:18", where the column is optional; or NULL. */
static const char *script_of(struct hw_jitdump *dump, struct hw_bytes name)
{
	const char *space = strchr(name.at, ' '), *end = name.at + name.size;
	for (int i = 0; i < 2 && space; i++) {
		const char *digits = end;
		while (isdigit((unsigned char)digits[-1]))
			digits--;
		end = digits < end && digits[-1] == ':' ? digits - 1 : end;
	}
	if (!space)
		return NULL;
	dump->script.count = 0;
	hw_buffer_add(&dump->script, space + 1, (size_t)(end - space - 1));
	return hw_buffer_text(&dump->script);
}

static bool find_lines(struct hw_jitdump *dump, const struct hw_jit_load *load)
{
	const char *script = dump->is_from_v8 ? script_of(dump, load->name) : NULL;
	return (script && parse_lines(dump, load, script)) || parse_lines(dump, load, NULL);
}

static bool parse_method(struct hw_jitdump *dump, uint32_t id, struct hw_cursor record,
			 struct hw_jit_load *ret)
{
	uint32_t pid = hw_cursor_u32(&record);
	hw_cursor_take(&record, sizeof(uint32_t) + sizeof(uint64_t)); // The thread and the vma.
	ret->moved_from = id == RECORD_MOVE ? hw_cursor_u64(&record) : 0;
	ret->runtime_addr = hw_cursor_u64(&record);
	uint64_t size = hw_cursor_u64(&record);
	hw_cursor_u64(&record); // A serial number.
	// A forked child that writes on in its parent's file describes another address space.
	if (record.overrun || !hw_jit_range_is_sound(ret->runtime_addr, size) ||
	    (pid && dump->pid && pid != dump->pid))
		return false;
	ret->size = (uint32_t)size;
	if (id == RECORD_MOVE)
		return ret->moved_from;
	const char *name = hw_cursor_text(&record);
	if (!name || !*name)
		return false;
	ret->name = (struct hw_bytes){name, strlen(name)};
	ret->code = hw_cursor_take(&record, size);
	if (dump->line_record.count && find_lines(dump, ret)) {
		ret->lines = dump->lines.at;
		ret->line_count = dump->lines.count;
	}
	dump->line_record.count = 0;
	return true;
}

bool hw_jitdump_next(struct hw_jitdump *dump, struct hw_cursor *input, struct hw_jit_load *ret)
{
	if (!dump->has_header && !dump->is_damaged)
		take_header(dump, input);
	while (dump->has_header && !dump->is_damaged) {
		struct hw_cursor record = *input;
		uint32_t id = hw_cursor_u32(&record), size = hw_cursor_u32(&record);
		uint64_t time = hw_cursor_u64(&record);
		dump->is_damaged = !record.overrun && size < RECORD_HEADER_SIZE;
		if (record.overrun || dump->is_damaged || size > hw_cursor_left(input))
			break;
		record.end = input->pos += size;
		*ret = (struct hw_jit_load){.time = dump->counts_cycles ? 0 : time};
		dump->latest_time = HW_MAX(dump->latest_time, ret->time);
		if (id == RECORD_LINES) {
			dump->line_record.count = 0;
			hw_buffer_add(&dump->line_record, record.pos, hw_cursor_left(&record));
		} else if ((id == RECORD_LOAD || id == RECORD_MOVE) &&
			   parse_method(dump, id, record, ret)) {
			return true;
		}
	}
	return false;
}

void hw_jitdump_deinit(struct hw_jitdump *dump)
{
	hw_vec_deinit(&dump->line_record);
	hw_vec_deinit(&dump->script);
	hw_vec_deinit(&dump->lines);
	*dump = (struct hw_jitdump){0};
}
