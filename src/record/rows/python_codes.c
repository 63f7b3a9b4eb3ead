#include "record/rows/python_codes.h"

#include "base/cursor.h"
#include "cpython/lines.h"
#include "symbols/symbols.h"
#include "wire/python.h"

/** A description, taken apart. Its bytes may lie at any alignment. */
struct code {
	uint32_t first_line;
	unsigned minor;
	struct hw_bytes name, file, table;
};

static struct code code_in(const char *description)
{
	struct hw_wire_code head;
	memcpy(&head, description, sizeof(head));
	const char *name = description + sizeof(head), *file = name + head.name_size;
	return (struct code){head.first_line,
			     head.minor,
			     {name, head.name_size},
			     {file, head.file_size},
			     {file + head.file_size, head.table_size}};
}

static struct hw_python_lines lines_of(const struct code *code)
{
	return hw_python_lines_of(code->table.at, code->table.size, code->minor, code->first_line);
}

void hw_python_rows_learn(struct hw_python_rows *rows, const void *bytes, size_t size)
{
	HW_AUTO_FREE hw_buffer keyless = {0};
	for (struct hw_cursor rest = hw_cursor_over(bytes, size);
	     hw_cursor_left(&rest) >= sizeof(struct hw_wire_code);) {
		struct hw_wire_code head;
		memcpy(&head, rest.pos, sizeof(head));
		size_t byte_count = (size_t)head.name_size + head.file_size + head.table_size;
		const char *whole = hw_cursor_take(&rest, hw_wire_code_size(byte_count));
		if (!whole)
			return;
		keyless.count = 0;
		hw_buffer_add(&keyless, whole, sizeof(head) + byte_count);
		memset(keyless.at, 0, sizeof(head.key));
		*hw_map_at(&rows->by_key, head.key) =
			hw_intern_bytes(&rows->descriptions, keyless.at, keyless.count);
	}
}

bool hw_python_rows_know(const struct hw_python_rows *rows, uint64_t key)
{
	return hw_map_get(&rows->by_key, key) != HW_NONE;
}

/** 3.10 has only the last part of a name, so the rest is read from the source. */
static char *name_of(struct hw_python_rows *rows, const struct code *code, uint32_t module,
		     const char *file)
{
	HW_AUTO_FREE char *name = code->name.size
					  ? hw_format("%.*s", (int)code->name.size, code->name.at)
					  : hw_strdup("<unnamed>");
	if (code->minor > 10)
		return hw_move(name);
	uint32_t id = hw_map_number(&rows->outline_ids, module);
	if (id == rows->outlines.count)
		hw_python_scopes_init(hw_vec_add(&rows->outlines), file);
	return hw_python_qualified_name(&rows->outlines.at[id], code->first_line, name);
}

static void store_places(struct hw_result *result, const struct code *code, uint32_t function)
{
	hw_cleanup(hw_map_deinit) struct hw_map stored = {0};
	for (struct hw_python_lines lines = lines_of(code); hw_python_next_line(&lines);) {
		size_t count = stored.count;
		if (lines.line && hw_map_number(&stored, lines.line) == count)
			hw_vec_push(&result->places,
				    (struct hw_place_row){HW_NONE, function,
							  result->functions.at[function].file,
							  lines.line});
	}
}

/** Code that is compiled again, as by `exec` in a loop, is the same function. */
static uint32_t store_function(struct hw_python_rows *rows, const struct code *code)
{
	struct hw_result *result = rows->modules->result;
	HW_AUTO_FREE char *file = code->file.size
					  ? hw_format("%.*s", (int)code->file.size, code->file.at)
					  : hw_strdup("<unknown>");
	struct hw_function_row row = {.module = hw_modules_python_file(rows->modules, file),
				      .file = hw_result_add_text(result, file),
				      .line = code->first_line,
				      .named_by = HW_NAMED_BY_DEBUG_INFO};
	HW_AUTO_FREE char *name = name_of(rows, code, row.module, file);
	row.name = row.full_name = hw_result_add_text(result, name);
	const uint32_t key[] = {row.module, row.name, row.line};
	uint32_t id = hw_intern_bytes(&rows->function_keys, key, sizeof(key));
	if (id == rows->functions_by_key.count) {
		hw_vec_push(&rows->functions_by_key, (uint32_t)result->functions.count);
		hw_vec_push(&result->functions, row);
		store_places(result, code, rows->functions_by_key.at[id]);
	}
	return rows->functions_by_key.at[id];
}

static uint32_t line_at(const struct code *code, uint32_t unit)
{
	struct hw_python_lines lines = lines_of(code);
	while (unit != HW_UNKNOWN_UNIT && hw_python_next_line(&lines))
		if (unit < lines.end_unit)
			return lines.line;
	return 0;
}

static uint32_t store_location(struct hw_python_rows *rows, uint32_t description, uint32_t unit)
{
	struct hw_result *result = rows->modules->result;
	struct code code = code_in(hw_interned(&rows->descriptions, description));
	hw_vec_extend(&rows->functions, (size_t)description + 1, 0xff);
	if (rows->functions.at[description] == HW_NONE)
		rows->functions.at[description] = store_function(rows, &code);
	uint32_t function = rows->functions.at[description], line = line_at(&code, unit);
	struct hw_function_row row = result->functions.at[function];
	// A stand-in for an address, which is the same in every run of this source.
	uint64_t address = hw_python_mix(hw_pair(row.line, line), code.name.size);
	for (size_t i = 0; i < code.name.size; i++)
		address = hw_python_mix(address, (uint8_t)code.name.at[i]);
	size_t count = result->locations.count;
	uint32_t location = hw_modules_location(
		rows->modules, &(struct hw_mapping){.module = row.module}, address >> 16, true);
	if (location == count)
		hw_vec_push(&result->frames,
			    (struct hw_frame_row){location, function, row.file, line});
	return location;
}

uint32_t hw_python_location(struct hw_python_rows *rows, uint64_t word)
{
	uint32_t description = hw_map_get(&rows->by_key, hw_python_key_in(word)),
		 unit = word & HW_UNKNOWN_UNIT;
	if (description == HW_NONE)
		return HW_NONE;
	uint32_t *location = hw_map_at(&rows->by_word, hw_pair(description, unit));
	if (*location == HW_NONE)
		*location = store_location(rows, description, unit);
	return *location;
}

void hw_python_rows_deinit(struct hw_python_rows *rows)
{
	hw_interner_deinit(&rows->descriptions);
	hw_vec_deinit(&rows->functions);
	hw_map_deinit(&rows->by_key);
	hw_map_deinit(&rows->by_word);
	hw_interner_deinit(&rows->function_keys);
	hw_vec_deinit(&rows->functions_by_key);
	hw_map_deinit(&rows->outline_ids);
	hw_vec_each(outline, &rows->outlines)
		hw_python_scopes_deinit(outline);
	hw_vec_deinit(&rows->outlines);
}
