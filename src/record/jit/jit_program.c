#include "record/jit/jit_program.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/text/strings.h"
#include "wire/jit.h"

/** Files are dated by a clock that moves once in a scheduler tick. */
#define FILE_CLOCK_LAG_NS (20 * HW_MS)

static const char stale[] = "it is older than the process";

/** A method that could not be kept is still entered, since it ends the one that was there. */
static uint32_t add_load(struct hw_jit_program *program, const struct hw_jit_load *load,
			 bool is_timed)
{
	uint64_t time = is_timed ? load->time : program->read_at;
	uint32_t method = load->moved_from
				  ? hw_jit_program_find(program, load->moved_from, time, false)
				  : hw_jit_methods_add(program->methods, load);
	if (load->moved_from && method != HW_NONE)
		method = hw_jit_methods_move(program->methods, method, load->runtime_addr,
					     load->size);
	struct hw_jit_map *map = is_timed ? &program->timed : &program->untimed;
	if (method != HW_NONE || hw_jit_map_find(map, load->runtime_addr, time) != HW_NONE)
		hw_jit_map_add(
			map, (struct hw_jit_tenancy){time, load->runtime_addr, load->size, method});
	return method;
}

static struct hw_cursor unparsed_of(const struct hw_jit_file *file)
{
	return hw_cursor_over(file->unparsed.at, file->unparsed.count);
}

static bool was_written_before(const struct hw_file_status *status, uint64_t time)
{
	uint64_t date = hw_date_ns() - hw_now_ns() + time;
	return (int64_t)status->modified_ns < (int64_t)date;
}

/** Whether there is a perf map to read. What an earlier owner of the pid left in it is passed. */
static bool look_at_perf_map(struct hw_jit_program *program, struct hw_file_status *ret)
{
	struct hw_jit_file *file = &program->perf_map;
	if (!program->perf_map_path || program->perf_map_is_damaged)
		return false;
	// A file that has been removed is read to its end, and then another may have taken its
	// place.
	if (file->is_open &&
	    (!hw_file_status(file->fd, ret) || (ret->is_removed && ret->size <= file->offset)))
		hw_jit_file_close(file);
	if (!file->is_open) {
		const char *objection = hw_jit_file_open(file, program->perf_map_path);
		program->perf_map_objection = objection && *objection ? objection : NULL;
		if (objection || !hw_file_status(file->fd, ret))
			return false;
	}
	bool is_stale = was_written_before(ret, program->began_at - FILE_CLOCK_LAG_NS);
	program->perf_map_objection = is_stale ? stale : NULL;
	if (is_stale)
		hw_jit_file_skip(file, ret->size);
	return !is_stale;
}

static void read_perf_map(struct hw_jit_program *program)
{
	struct hw_jit_file *file = &program->perf_map;
	struct hw_file_status status;
	if (!look_at_perf_map(program, &status))
		return;
	hw_jit_file_rewind_if_rewritten(file);
	while (!program->perf_map_is_damaged && hw_jit_file_read(file, status.size)) {
		struct hw_cursor input = unparsed_of(file);
		for (struct hw_jit_load load; hw_perf_map_next(&input, &load);)
			add_load(program, &load, false);
		program->perf_map_is_damaged = !hw_jit_file_consume(file, &input);
	}
	if (program->perf_map_is_damaged)
		program->perf_map_objection = "it has a line without an end";
}

static void read_dump(struct hw_jit_program *program)
{
	struct hw_jit_file *file = &program->dump_file;
	struct hw_jitdump *dump = &program->dump;
	struct hw_file_status status;
	if (!file->is_open || dump->is_damaged || !hw_file_status(file->fd, &status))
		return;
	if (hw_jit_file_rewind_if_rewritten(file))
		hw_jitdump_deinit(dump);
	while (!dump->is_damaged && hw_jit_file_read(file, status.size)) {
		struct hw_cursor input = unparsed_of(file);
		uint64_t now = hw_now_ns();
		// The monotonic clock is only a convention, so a time must be one that can be true.
		for (struct hw_jit_load load; hw_jitdump_next(dump, &input, &load);)
			add_load(program, &load,
				 load.time >= program->began_at && load.time <= now);
		dump->is_damaged |= !hw_jit_file_consume(file, &input);
	}
}

void hw_jit_program_catch_up(struct hw_jit_program *program, uint64_t time)
{
	for (; program; time = program->began_at, program = program->parent) {
		if (program->has_ended || !program->generates_code || program->read_at > time)
			continue;
		uint64_t now = hw_now_ns();
		read_dump(program);
		read_perf_map(program);
		program->read_at = now;
	}
}

static void close_dump(struct hw_jit_program *program)
{
	if (program->dump.is_damaged || program->dump_file.unparsed.count)
		hw_result_warn(
			program->methods->result,
			"%s %s, so some generated code may lack its name or have an earlier one.",
			program->dump_path, program->dump.is_damaged ? "is damaged" : "ends early");
	hw_jit_file_close(&program->dump_file);
	hw_jitdump_deinit(&program->dump);
	free(hw_move(program->dump_path));
}

static void stop_reading(struct hw_jit_program *program)
{
	if (program->generates_code && program->perf_map_objection)
		hw_result_warn(program->methods->result, "%s was ignored: %s.",
			       program->perf_map_path, program->perf_map_objection);
	close_dump(program);
	hw_jit_file_close(&program->perf_map);
	hw_map_deinit(&program->last_loads);
	hw_map_deinit(&program->locations);
	program->has_ended = true;
}

void hw_jit_program_end(struct hw_jit_program *program)
{
	hw_jit_program_catch_up(program, UINT64_MAX);
	stop_reading(program);
}

void hw_jit_program_begin(struct hw_jit_program *program, struct hw_jit_program *before)
{
	struct hw_file_status status;
	program->read_at = program->began_at;
	if (program->parent) {
		program->generates_code = program->parent->generates_code;
		hw_jit_program_catch_up(program->parent, program->began_at);
	}
	if (before && !before->has_ended) {
		// Both have the same files. We are behind, so what is there may be the new one's.
		read_dump(before);
		if (before->generates_code && look_at_perf_map(before, &status) &&
		    was_written_before(&status, program->began_at))
			read_perf_map(before);
		program->perf_map = before->perf_map;
		before->perf_map = (struct hw_jit_file){0};
		stop_reading(before);
	}
	// Seen before the program appends to it, a stale file's lines can be told from its own.
	look_at_perf_map(program, &status);
}

void hw_jit_program_open_dump(struct hw_jit_program *program, const struct hw_seen_mapping *seen)
{
	if (program->dump_path && hw_equal(program->dump_path, seen->path))
		return;
	read_dump(program);
	close_dump(program);
	program->generates_code = true;
	program->dump_path = hw_strdup(seen->path);
	struct hw_jit_file *file = &program->dump_file;
	const char *objection = hw_jit_file_open(file, seen->path);
	struct hw_file_status status;
	if (!objection && seen->inode &&
	    (!hw_file_status(file->fd, &status) || status.inode != seen->inode))
		objection = "another file has taken its place";
	if (objection) {
		hw_jit_file_close(file);
		hw_result_warn(program->methods->result, "%s was ignored: %s.", seen->path,
			       *objection ? objection : "it is gone");
	}
	read_dump(program);
}

static void take_load(struct hw_jit_program *program, uint64_t time,
		      const struct hw_wire_note *note, struct hw_cursor payload)
{
	const char *name = (const char *)payload.pos;
	size_t size = hw_cursor_left(&payload), name_size = strnlen(name, size);
	if (!name_size || name_size + 1 >= size || name[size - 1] ||
	    !hw_jit_range_is_sound(note->a, note->b)) {
		*hw_map_at(&program->last_loads, note->a) = HW_NONE;
		return;
	}
	struct hw_jit_load load = {.time = time,
				   .runtime_addr = note->a,
				   .size = (uint32_t)note->b,
				   .name = {name, name_size},
				   .file = name + name_size + 1};
	*hw_map_at(&program->last_loads, note->a) = add_load(program, &load, true);
}

/** Each entry gives its line to the open stretch, and opens one with no line where it ends. */
static void take_lines(struct hw_jit_methods *methods, uint32_t id, struct hw_cursor payload)
{
	struct hw_jit_method *method = &methods->all.at[id];
	if (!method->lines.count)
		hw_jit_methods_add_line(methods, id, (struct hw_jit_line){0, 0, method->file});
	while (method->lines.count && hw_cursor_left(&payload) >= sizeof(struct hw_wire_jit_line)) {
		uint32_t end_offset = hw_cursor_u32(&payload), line = hw_cursor_u32(&payload);
		struct hw_jit_line *open = hw_vec_last(&method->lines);
		if (open->line || end_offset <= open->offset)
			continue;
		open->line = line;
		hw_jit_methods_add_line(methods, id,
					(struct hw_jit_line){end_offset, 0, method->file});
	}
}

void hw_jit_program_take_note(struct hw_jit_program *program, uint64_t time,
			      const struct hw_wire_note *note)
{
	struct hw_jit_methods *methods = program->methods;
	struct hw_cursor payload = hw_cursor_over(note->bytes, note->event.count);
	uint64_t part = hw_cursor_u64(&payload);
	uint32_t id = hw_map_get(&program->last_loads, note->a);
	if (part == HW_WIRE_JIT_LOAD)
		take_load(program, time, note, payload);
	else if (id == HW_NONE || methods->all.at[id].function != HW_NONE)
		return;
	else if (part == HW_WIRE_JIT_LINES)
		take_lines(methods, id, payload);
	else if (part == HW_WIRE_JIT_CODE && note->b == methods->all.at[id].code.count)
		hw_jit_methods_add_code(methods, id, payload.pos, hw_cursor_left(&payload));
}

bool hw_jit_program_lags(const struct hw_jit_program *program, uint64_t time)
{
	for (; program; time = program->began_at, program = program->parent) {
		// A buffer is written out when it is full, which is hardly ever at a record's end.
		const struct hw_jitdump *dump = &program->dump;
		bool is_buffered = program->dump_file.unparsed.count ||
				   (!dump->latest_time && !dump->counts_cycles);
		if (program->dump_file.is_open && !dump->is_damaged && is_buffered &&
		    dump->latest_time <= time)
			return true;
	}
	return false;
}

uint32_t hw_jit_program_find(const struct hw_jit_program *program, uint64_t runtime_addr,
			     uint64_t time, bool or_later)
{
	uint32_t method = HW_NONE;
	uint64_t until = time;
	for (const struct hw_jit_program *at = program; at && method == HW_NONE;
	     until = at->began_at, at = at->parent) {
		method = hw_jit_map_find(&at->timed, runtime_addr, until);
		if (method == HW_NONE)
			method = hw_jit_map_find(&at->untimed, runtime_addr, until);
	}
	until = time;
	for (const struct hw_jit_program *at = program; at && method == HW_NONE && or_later;
	     until = at->began_at, at = at->parent)
		method = hw_jit_map_find_next(&at->untimed, runtime_addr, until);
	return method;
}

void hw_jit_program_deinit(struct hw_jit_program *program)
{
	hw_jit_map_deinit(&program->timed);
	hw_jit_map_deinit(&program->untimed);
	hw_jit_file_close(&program->perf_map);
	hw_jit_file_close(&program->dump_file);
	hw_jitdump_deinit(&program->dump);
	free(program->dump_path);
	free(program->perf_map_path);
	hw_map_deinit(&program->last_loads);
	hw_map_deinit(&program->locations);
}
