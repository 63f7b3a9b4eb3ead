/**
 * @file A result file, through `hotwait report` and `export`. Its last bytes, which lie past the
 * end of the result, choose the view and the options. The mutator changes rows by the schema, and
 * chunks beneath their checksum and compression, so new tables and views need no change here.
 */
#include "fuzz.h"

#include "analysis/view_list.h"
#include "base/os/file.h"
#include "cli/commands/export.h"
#include "cli/commands/report.h"
#include "cli/commands/vtune.h"
#include "result/schema.h"
#include "result/writer.h"
#include "timeline.h"

#include <zstd.h>

struct choices {
	uint8_t view, format, group_by, options[2];
};

static char *const formats[] = {"text", "json", "csv"};
static char *const exports[] = {"pprof", "perfetto", "folded", "html"};
static char *const options[] = {
	"--all",	   "--function=f",	   "--function=*",
	"--file=app.c",	   "--module=app",	   "--thread=101",
	"--process=app",   "--exclude-function=g", "--task=*",
	"--domain=*",	   "--region=*",	   "--instance=1",
	"--time=2ms:9ms",  "--working=1",	   "--limit=2",
	"--full-names",	   "--merge-templates",	   "--merge-inlines",
	"--system-frames", "--no-skid-correction", "--rank=1",
	"--memory=1K",
};

static char *const vtune_reports[][3] = {
	{"-R=summary"},
	{"-R=hotspots", "-group-by=thread,function,source-line,sync-obj"},
	{"-R=hotspots", "-source-object=function=f"},
	{"-R=hotspots", "-source-object=function=f", "-group-by=address"},
	{"-R=hotspots", "-source-object=source-file=app.c"},
	{"-R=top-down", "-call-stack-mode=user-plus-one", "-filter=module=app"},
	{"-R=callstacks", "-inline-mode=off", "-format=csv"},
};

static size_t view_count(void)
{
	size_t count = 1;
	while (hw_views[count])
		count++;
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct choices chosen = {0};
	if (size >= sizeof(chosen))
		memcpy(&chosen, data + size - sizeof(chosen), sizeof(chosen));
	hw_cleanup(hw_closep) int fd = file_holding(data, size);
	HW_AUTO_FREE char *path = path_of(fd);
	size_t key = chosen.group_by % (2 * HW_GROUP_KEY_COUNT);
	const char *words[] = {hw_views[chosen.view % view_count()]->name,
			       path,
			       "--format",
			       formats[chosen.format % HW_COUNT(formats)],
			       options[chosen.options[0] % HW_COUNT(options)],
			       options[chosen.options[1] % HW_COUNT(options)],
			       key < HW_GROUP_KEY_COUNT ? NULL : "--group-by",
			       hw_columns[hw_group_columns[key % HW_GROUP_KEY_COUNT]].name,
			       NULL};
	hw_report_definition.run((char **)words);
	const char *exporting[] = {
		path,	  "--output=-", "--format", exports[chosen.format % HW_COUNT(exports)],
		words[4], words[5],	NULL};
	hw_export_definition.run((char **)exporting);
	char *const *report = vtune_reports[chosen.view % HW_COUNT(vtune_reports)];
	hw_vtune_command((char *[]){"-r", path, report[0], report[1], report[2], NULL}, "");
	return 0;
}

static char *field_at(struct hw_result *result, enum hw_table_id table, size_t row,
		      const struct hw_column_schema *column)
{
	return hw_rows_of(result, table).at + row * hw_schema[table].row_size + column->offset;
}

/** One that the reader accepts, if there is any. */
static uint64_t any_reference(const struct hw_result *result, enum hw_table_id table, size_t row,
			      const struct hw_column_schema *column, uint64_t *seed)
{
	size_t count = column->target == table ? row : hw_rows_of(result, column->target).count;
	bool may_be_none = column->role == HW_OPTIONAL_REFERENCE || !count;
	return random_below(seed, count + may_be_none) - may_be_none;
}

/** Times and the like ascend; kinds and ids are small. */
static void add_plausible_row(struct hw_result *result, enum hw_table_id table, uint64_t *seed)
{
	size_t row = hw_rows_of(result, table).count;
	hw_rows_resize(result, table, row + 1);
	for (const struct hw_column_schema *column = hw_schema[table].columns; column->size;
	     column++) {
		uint64_t value = 0;
		if (column->role != HW_PLAIN) {
			value = any_reference(result, table, row, column, seed);
		} else if (column->delta) {
			if (row)
				memcpy(&value, field_at(result, table, row - 1, column),
				       column->size);
			value += random_below(seed, column->size == sizeof(value) ? HW_MS : 3);
		} else {
			value = random_below(seed, column->size == 1 ? 32 : 4);
		}
		memcpy(field_at(result, table, row, column), &value, column->size);
	}
}

static uint32_t mutate_text(struct hw_result *result, uint32_t string)
{
	uint8_t text[512];
	struct hw_bytes old = string < result->strings.items.count
				      ? result->strings.items.at[string]
				      : (struct hw_bytes){"", 1};
	size_t size = HW_MIN(old.size, sizeof(text));
	memcpy(text, old.at, size);
	return hw_intern_bytes(&result->strings, text, LLVMFuzzerMutate(text, size, sizeof(text)));
}

static void mutate_field(struct hw_result *result, enum hw_table_id table, uint64_t *seed)
{
	const struct hw_column_schema *columns = hw_schema[table].columns;
	size_t column_count = 1, row_count = hw_rows_of(result, table).count;
	while (columns[column_count].size)
		column_count++;
	const struct hw_column_schema *column = &columns[random_below(seed, column_count)];
	size_t row = random_below(seed, row_count);
	uint64_t value = 0, way = random_below(seed, 4);
	// Half the time from another row, since equal values make edge cases.
	size_t from = way % 2 && column->role == HW_PLAIN ? random_below(seed, row_count) : row;
	memcpy(&value, field_at(result, table, from, column), column->size);
	if (column->role != HW_PLAIN && column->target == HW_TABLE_STRINGS && way % 2)
		value = mutate_text(result, (uint32_t)value);
	else if (column->role != HW_PLAIN)
		value = any_reference(result, table, row, column, seed);
	else if (way == 0) // Near a power of two, or its negative.
		value = ((UINT64_C(1) << random_below(seed, 64)) - random_below(seed, 2)) ^
			-random_below(seed, 2);
	else if (way != 1)
		LLVMFuzzerMutate((uint8_t *)&value, column->size, column->size);
	memcpy(field_at(result, table, row, column), &value, column->size);
}

static void mutate_rows(struct hw_result *result, uint64_t *seed)
{
	for (uint64_t left = 1 + random_below(seed, 6); left > 0; left--) {
		enum hw_table_id table =
			HW_TABLE_FACTS + (unsigned)random_below(seed, HW_TABLE_COUNT - 1);
		size_t count = hw_rows_of(result, table).count;
		uint64_t way = random_below(seed, 10);
		if (!count || way == 0)
			add_plausible_row(result, table, seed);
		else if (way == 1 && hw_schema[table].streamed)
			hw_rows_resize(result, table, random_below(seed, count));
		else
			mutate_field(result, table, seed);
	}
}

/** It has one chunk of rows. */
static hw_buffer file_of(struct hw_result *result)
{
	hw_cleanup(hw_closep) int fd = file_holding("", 0);
	struct hw_writer *writer = hw_writer_create(fd, result);
	assert_ok(hw_writer_finish(writer));
	hw_writer_destroy(writer);
	return contents_of(fd);
}

/** Changes the bytes that the one chunk unpacks to, and leaves the file without its end. */
static void mutate_chunk(hw_buffer *file)
{
	enum { FIRST_CHUNK = HW_MAGIC_SIZE + sizeof(uint32_t), GROWTH = 64 };
	struct hw_chunk_header header;
	assert(file->at && file->count > FIRST_CHUNK + sizeof(header));
	memcpy(&header, file->at + FIRST_CHUNK, sizeof(header));
	HW_AUTO_FREE uint8_t *rows = hw_new_array(uint8_t, header.size + GROWTH);
	ZSTD_decompress(rows, header.size, file->at + FIRST_CHUNK + sizeof(header),
			header.packed_size);
	header.size = (uint32_t)LLVMFuzzerMutate(rows, header.size, header.size + GROWTH);
	size_t room = ZSTD_compressBound(header.size);
	HW_AUTO_FREE char *packed = hw_new_array(char, room);
	header.packed_size = (uint32_t)ZSTD_compress(packed, room, rows, header.size, 1);
	header.checksum = hw_chunk_checksum(&header, packed);
	file->count = FIRST_CHUNK;
	hw_buffer_add(file, &header, sizeof(header));
	hw_buffer_add(file, packed, header.packed_size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned first_seed)
{
	uint64_t seed = first_seed, way = random_below(&seed, 20);
	hw_cleanup(hw_closep) int fd = file_holding(data, size);
	HW_AUTO_FREE char *path = path_of(fd);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_result_read(&result, path, HW_READ_ALL);
	if (err || way == 0)
		return LLVMFuzzerMutate(data, size, max_size);
	mutate_rows(&result, &seed);
	HW_AUTO_FREE hw_buffer file = file_of(&result);
	if (way <= 2)
		mutate_chunk(&file);
	for (size_t i = size - sizeof(struct choices); i < size; i++)
		hw_vec_push(&file,
			    (char)(random_below(&seed, 8) ? data[i] : random_below(&seed, 256)));
	if (!file.at || file.count > max_size)
		return size;
	memcpy(data, file.at, file.count);
	return file.count;
}

/** The machine code and source of `f`. A location's address is its number, so those fall in it. */
static void add_code(struct hw_result *result)
{
	// push, mov from memory, imul, div, call, jne, pop, ret
	static const char code[] =
		"\x55\x48\x8b\x07\x0f\xaf\xc0\xf7\xf1\xe8\0\0\0\0\x75\xf1\x5d\xc3";
	uint32_t file = hw_result_add_text(result, "/src/app.c");
	uint32_t text = hw_result_add_text(
		result, "void f(int *p)\n{\n\tint x = *p; /* a */\n#if 1\n\tg(\"{\");\n}\n");
	hw_vec_push(&result->sources,
		    (struct hw_source_row){APP_MODULE, file, file, text, HW_NONE, 0});
	hw_vec_push(
		&result->excerpts,
		(struct hw_excerpt_row){0, 3, hw_result_add_text(result, "\tint x = *p; /* a */")});
	hw_vec_push(&result->hops, (struct hw_hop_row){0, 1, 2, HW_HOP_TAIL_CALL});
	hw_vec_push(&result->hops, (struct hw_hop_row){0, 1, 1, HW_HOP_ALIAS});
	hw_vec_push(&result->bodies, (struct hw_body_row){0, APP_MODULE, 0});
	uint32_t bytes = hw_intern_bytes(&result->strings, code, sizeof(code) - 1);
	hw_vec_push(&result->ranges, (struct hw_range_row){0, 0, bytes});
	hw_vec_push(&result->callees, (struct hw_callee_row){0, 0, file});
	for (uint32_t i = 0; i < 3; i++) {
		uint32_t function = hw_intern(&timeline.functions, i == 2 ? "g" : "f");
		hw_vec_push(&result->places,
			    (struct hw_place_row){i == 2 ? 1 : HW_NONE, function, file, 1 + 2 * i});
		hw_vec_push(&result->stretches, (struct hw_stretch_row){4 * (uint64_t)i, 0, i});
		hw_vec_push(&result->line_facts,
			    (struct hw_line_fact_row){0, 2 + i, 5, (uint8_t)i});
	}
}

static void tell_story(void)
{
	work(MAIN, 3, "main f@3");
	uint32_t worker = spawn(MAIN, "main", "worker"), child = launch(MAIN, "child");
	queue(worker, 1);
	work(worker, 4, "worker f@5+g");
	work_in_kernel(worker, 2, "worker g libc:read");
	block(worker, 3, HW_WAIT_SLEEP, "worker g libc:nanosleep");
	take_reading(worker, 6, 1);
	leave(worker);
	work(child, 5, "? f@3");
	leave(child);
	join(MAIN, worker, 10, "main libc:pthread_join");
	block(MAIN, 2, HW_WAIT_PIPE, "main f@5 libc:read");
	work(MAIN, 2, "main f@5 f@3");
	leave(MAIN);
	hw_result_set_number(&timeline.result, HW_FACT_RECORDED_UNTIL, timeline.actors[MAIN].now);
	hw_result_set_number(&timeline.result, HW_FACT_CPU_TOTAL, 16 * HW_MS);
	hw_result_set_text(&timeline.result, HW_FACT_COMMAND, "./app");
}

static void add_seeds(void)
{
	for (uint64_t number = 0; number < HW_COUNT(formats) * view_count(); number++) {
		begin_timeline(NULL);
		tell_story();
		add_code(&timeline.result);
		for (uint32_t rank = 0; number % 2 && rank < 2; rank++) // Half are MPI jobs.
			hw_result_set_number(&timeline.result, HW_FACT_PROCESS_RANK,
					     hw_pair(rank, rank));
		uint64_t seed = number;
		for (enum hw_table_id table = HW_TABLE_FACTS; table < HW_TABLE_COUNT; table++)
			if (!hw_rows_of(&timeline.result, table).count)
				for (uint64_t left = 1 + random_below(&seed, 30); left > 0; left--)
					add_plausible_row(&timeline.result, table, &seed);
		if (number % 2)
			hw_result_set_text(&timeline.result, HW_FACT_LABEL, "-collect threading");
		HW_AUTO_FREE hw_buffer file = file_of(&timeline.result);
		struct choices chosen = {.view = (uint8_t)(number % view_count()),
					 .format = (uint8_t)(number / view_count())};
		chosen.options[0] = hw_views[chosen.view]->needs_function || chosen.format == 1;
		hw_buffer_add(&file, &chosen, sizeof(chosen));
		add_seed(&file);
		end_timeline(NULL);
	}
}
