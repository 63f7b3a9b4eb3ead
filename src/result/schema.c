#include "result/schema.h"

#include <zlib.h>

#define TABLE(member, is_streamed)                                             \
	.offset = offsetof(struct hw_result, member), .row_size = sizeof(ROW), \
	.streamed = is_streamed
#define FIELD(field) .offset = offsetof(ROW, field), .size = sizeof(((ROW *)0)->field)
// clang-format off
#define PLAIN(field) {FIELD(field)}
#define DELTA(field) {FIELD(field), .delta = true}
#define REF(field, table) {FIELD(field), .role = HW_REFERENCE, .target = HW_TABLE_##table}
#define OPTIONAL(field, table) {FIELD(field), .role = HW_OPTIONAL_REFERENCE, .target = HW_TABLE_##table}
#define NEAR_REF(field, table) {FIELD(field), .delta = true, .role = HW_REFERENCE, .target = HW_TABLE_##table}
#define NEAR_OPTIONAL(field, table) {FIELD(field), .delta = true, .role = HW_OPTIONAL_REFERENCE, .target = HW_TABLE_##table}
#define TEXT(field) NEAR_OPTIONAL(field, STRINGS)

const struct hw_table_schema hw_schema[HW_TABLE_COUNT] = {
	[HW_TABLE_STRINGS] = {.offset = offsetof(struct hw_result, strings.items)},
#define ROW struct hw_fact_row
	[HW_TABLE_FACTS] = {TABLE(facts, false), {PLAIN(key), PLAIN(number), TEXT(text)}},
#undef ROW
#define ROW struct hw_module_row
	[HW_TABLE_MODULES] = {TABLE(modules, false),
		{TEXT(path), TEXT(build_id), PLAIN(size), PLAIN(modified), PLAIN(kind)}},
#undef ROW
#define ROW struct hw_location_row
	[HW_TABLE_LOCATIONS] = {TABLE(locations, false),
		{REF(module, MODULES), DELTA(elf_addr), PLAIN(after_call), PLAIN(alias)}},
#undef ROW
#define ROW struct hw_stack_row
	[HW_TABLE_STACKS] = {TABLE(stacks, false),
		{NEAR_OPTIONAL(parent, STACKS), OPTIONAL(location, LOCATIONS)}},
#undef ROW
#define ROW struct hw_process_row
	[HW_TABLE_PROCESSES] = {TABLE(processes, false), {DELTA(pid), OPTIONAL(parent, PROCESSES)}},
#undef ROW
#define ROW struct hw_thread_row
	[HW_TABLE_THREADS] = {TABLE(threads, false),
		{DELTA(time), DELTA(tid), REF(process, PROCESSES), OPTIONAL(creator, THREADS),
		 OPTIONAL(stack, STACKS), OPTIONAL(location, LOCATIONS)}},
#undef ROW
#define ROW struct hw_event_row
	[HW_TABLE_EVENTS] = {TABLE(events, true),
		{DELTA(time), REF(thread, THREADS), PLAIN(kind), TEXT(text), OPTIONAL(other, THREADS),
		 PLAIN(number)}},
#undef ROW
#define ROW struct hw_switch_row
	[HW_TABLE_SWITCHES] = {TABLE(switches, true),
		{DELTA(time), REF(thread, THREADS), PLAIN(cpu), PLAIN(kind)}},
#undef ROW
#define ROW struct hw_reading_row
	[HW_TABLE_READINGS] = {TABLE(readings, true),
		{DELTA(time), REF(thread, THREADS), DELTA(cpu_ns), DELTA(delay_ns), DELTA(runs), DELTA(waits),
		 PLAIN(kind)}},
#undef ROW
#define ROW struct hw_loss_row
	[HW_TABLE_LOSSES] = {TABLE(losses, true),
		{DELTA(time), DELTA(until), PLAIN(count), PLAIN(cpu)}},
#undef ROW
#define ROW struct hw_sample_row
	[HW_TABLE_SAMPLES] = {TABLE(samples, true),
		{DELTA(time), REF(thread, THREADS), REF(stack, STACKS), DELTA(period_ns), PLAIN(source),
		 PLAIN(in_kernel)}},
#undef ROW
#define ROW struct hw_object_row
	[HW_TABLE_OBJECTS] = {TABLE(objects, false),
		{REF(process, PROCESSES), DELTA(address), OPTIONAL(module, MODULES), DELTA(elf_addr),
		 OPTIONAL(site, LOCATIONS), OPTIONAL(original, OBJECTS)}},
#undef ROW
#define ROW struct hw_catch_row
	[HW_TABLE_CATCHES] = {TABLE(catches, true),
		{DELTA(time), REF(thread, THREADS), REF(stack, STACKS), PLAIN(kind), TEXT(call),
		 TEXT(path), OPTIONAL(object, OBJECTS), DELTA(deadline), PLAIN(ns), PLAIN(outcome),
		 PLAIN(endpoint), PLAIN(pid), PLAIN(faults), PLAIN(counted_from)}},
#undef ROW
#define ROW struct hw_function_row
	[HW_TABLE_FUNCTIONS] = {TABLE(functions, false),
		{TEXT(name), TEXT(full_name), REF(module, MODULES), TEXT(file), PLAIN(line),
		 PLAIN(named_by)}},
#undef ROW
#define ROW struct hw_frame_row
	[HW_TABLE_FRAMES] = {TABLE(frames, false),
		{NEAR_REF(location, LOCATIONS), NEAR_REF(function, FUNCTIONS), TEXT(file), DELTA(line)}},
#undef ROW
#define ROW struct hw_instruction_row
	[HW_TABLE_INSTRUCTIONS] = {TABLE(instructions, true),
		{NEAR_REF(location, LOCATIONS), NEAR_OPTIONAL(blamed, LOCATIONS), OPTIONAL(kind, STRINGS),
		 OPTIONAL(import, STRINGS), PLAIN(polling), PLAIN(is_case)}},
#undef ROW
#define ROW struct hw_body_row
	[HW_TABLE_BODIES] = {TABLE(bodies, false),
		{REF(module, MODULES), DELTA(entry_addr), PLAIN(alias)}},
#undef ROW
#define ROW struct hw_range_row
	[HW_TABLE_RANGES] = {TABLE(ranges, true),
		{NEAR_REF(body, BODIES), DELTA(elf_addr), NEAR_REF(bytes, STRINGS)}},
#undef ROW
#define ROW struct hw_place_row
	[HW_TABLE_PLACES] = {TABLE(places, false),
		{NEAR_OPTIONAL(caller, PLACES), NEAR_REF(function, FUNCTIONS), TEXT(file), DELTA(line)}},
#undef ROW
#define ROW struct hw_stretch_row
	[HW_TABLE_STRETCHES] = {TABLE(stretches, true),
		{NEAR_REF(body, BODIES), DELTA(elf_addr), NEAR_REF(place, PLACES)}},
#undef ROW
#define ROW struct hw_source_row
	[HW_TABLE_SOURCES] = {TABLE(sources, false),
		{REF(module, MODULES), NEAR_REF(file, STRINGS), TEXT(path), TEXT(text), TEXT(checksum),
		 PLAIN(state)}},
#undef ROW
#define ROW struct hw_line_fact_row
	[HW_TABLE_LINE_FACTS] = {TABLE(line_facts, true),
		{NEAR_REF(source, SOURCES), DELTA(line), PLAIN(other_line), PLAIN(kind)}},
#undef ROW
#define ROW struct hw_label_row
	[HW_TABLE_LABELS] = {TABLE(labels, false),
		{TEXT(name), TEXT(domain), OPTIONAL(site, LOCATIONS), OPTIONAL(function, LOCATIONS)}},
#undef ROW
#define ROW struct hw_step_row
	[HW_TABLE_STEPS] = {TABLE(steps, true),
		{DELTA(time), REF(thread, THREADS), OPTIONAL(label, LABELS)}},
#undef ROW
#define ROW struct hw_note_row
	[HW_TABLE_NOTES] = {TABLE(notes, true),
		{DELTA(time), PLAIN(kind), OPTIONAL(thread, THREADS), OPTIONAL(label, LABELS), PLAIN(a),
		 PLAIN(b), DELTA(position), OPTIONAL(text, STRINGS), OPTIONAL(stack, STACKS)}},
#undef ROW
#define ROW struct hw_sync_row
#define SYNC_COLUMNS \
		DELTA(time), REF(thread, THREADS), PLAIN(action), PLAIN(kind), \
		NEAR_OPTIONAL(object, OBJECTS), OPTIONAL(stack, STACKS), OPTIONAL(function, LOCATIONS), \
		OPTIONAL(other, OBJECTS), OPTIONAL(owner, THREADS), PLAIN(was_taken), PLAIN(count), \
		PLAIN(ns), PLAIN(longest_ns), OPTIONAL(text, STRINGS)
	[HW_TABLE_SYNCS] = {TABLE(syncs, true), {SYNC_COLUMNS}},
#undef ROW
#define ROW struct hw_variable_row
	[HW_TABLE_VARIABLES] = {TABLE(variables, true),
		{NEAR_REF(object, OBJECTS), TEXT(name), TEXT(file), PLAIN(line)}},
#undef ROW
#define ROW struct hw_sync_row
	[HW_TABLE_PATTERNS] = {TABLE(patterns, false), {SYNC_COLUMNS}},
#undef ROW
#define ROW struct hw_repeat_row
	[HW_TABLE_REPEATS] = {TABLE(repeats, true),
		{DELTA(time), REF(pattern, PATTERNS), DELTA(position)}},
#undef ROW
#define ROW struct hw_excerpt_row
	[HW_TABLE_EXCERPTS] = {TABLE(excerpts, true),
		{NEAR_REF(source, SOURCES), DELTA(line), NEAR_REF(text, STRINGS)}},
#undef ROW
#define ROW struct hw_transfer_row
	[HW_TABLE_TRANSFERS] = {TABLE(transfers, true),
		{DELTA(time), PLAIN(ns), REF(thread, THREADS), PLAIN(action), PLAIN(endpoint), PLAIN(other),
		 PLAIN(pid), OPTIONAL(stack, STACKS), PLAIN(bytes)}},
#undef ROW
#define ROW struct hw_use_row
	[HW_TABLE_USES] = {TABLE(uses, true),
		{DELTA(time), PLAIN(ns), REF(thread, THREADS), PLAIN(kind), DELTA(address), PLAIN(is_shared),
		 PLAIN(count), PLAIN(site)}},
#undef ROW
#define ROW struct hw_hop_row
	[HW_TABLE_HOPS] = {TABLE(hops, true),
		{NEAR_REF(call, LOCATIONS), NEAR_REF(reached, LOCATIONS), NEAR_REF(location, LOCATIONS),
		 PLAIN(kind)}},
#undef ROW
#define ROW struct hw_callee_row
	[HW_TABLE_CALLEES] = {TABLE(callees, true),
		{NEAR_REF(body, BODIES), DELTA(elf_addr), REF(name, STRINGS)}},
#undef ROW
};
// clang-format on

struct hw_rows hw_rows_of(const struct hw_result *result, enum hw_table_id table)
{
	struct hw_rows rows;
	memcpy(&rows, (const char *)result + hw_schema[table].offset, sizeof(rows));
	return rows;
}

void hw_rows_set(struct hw_result *result, enum hw_table_id table, struct hw_rows rows)
{
	memcpy((char *)result + hw_schema[table].offset, &rows, sizeof(rows));
}

/** Leaves new rows unset. Returns the table as it was, but in its new place. */
static struct hw_rows set_count(struct hw_result *result, enum hw_table_id table, size_t count)
{
	struct hw_rows rows = hw_rows_of(result, table);
	if (count > rows.capacity)
		rows.at = hw_vec_grow(rows.at, &rows.capacity, count, hw_schema[table].row_size);
	hw_rows_set(result, table, (struct hw_rows){rows.at, count, rows.capacity});
	return rows;
}

void hw_rows_resize(struct hw_result *result, enum hw_table_id table, size_t count)
{
	const struct hw_table_schema *schema = &hw_schema[table];
	struct hw_rows rows = set_count(result, table, count);
	if (count <= rows.count)
		return;
	size_t size = (count - rows.count) * schema->row_size;
	char *fresh = memset(rows.at + rows.count * schema->row_size, 0, schema->row_size);
	for (const struct hw_column_schema *column = schema->columns; column->size; column++)
		if (column->role != HW_PLAIN)
			memset(fresh + column->offset, 0xff, sizeof(uint32_t));
	for (size_t done = schema->row_size; done < size; done *= 2)
		memcpy(fresh + done, fresh, HW_MIN(done, size - done));
}

void hw_rows_append(struct hw_result *result, enum hw_table_id table, struct hw_rows more)
{
	size_t row_size = hw_schema[table].row_size;
	struct hw_rows rows =
		set_count(result, table, hw_rows_of(result, table).count + more.count);
	if (more.count)
		memcpy(rows.at + rows.count * row_size, more.at, more.count * row_size);
}

uint32_t hw_chunk_checksum(const struct hw_chunk_header *header, const void *packed)
{
	size_t skipped = sizeof(header->checksum);
	uLong crc = crc32_z(0, (const Bytef *)header + skipped, sizeof(*header) - skipped);
	return (uint32_t)(header->packed_size ? crc32_z(crc, packed, header->packed_size) : crc);
}
