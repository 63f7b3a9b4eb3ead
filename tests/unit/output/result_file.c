/** @file The result file: what is written is read, and damage never reads as other rows. */
#include "base/buffer.h"
#include "base/os/file.h"
#include "memory_file.h"
#include "result/schema.h"
#include "result/writer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum { CHUNKS = 3, ROWS_PER_CHUNK = 3, HEADER_SIZE = HW_MAGIC_SIZE + sizeof(uint32_t) };

/** Adds rows to every table, with any values that the schema allows. */
static void add_rows(struct hw_result *result, uint64_t *seed)
{
	for (int i = 0; i < ROWS_PER_CHUNK; i++) {
		const size_t text[] = {0, result->strings.items.count}; // It holds NULs.
		hw_intern_bytes(&result->strings, text, sizeof(text));
	}
	for (enum hw_table_id table = HW_TABLE_FACTS; table < HW_TABLE_COUNT; table++) {
		const struct hw_table_schema *schema = &hw_schema[table];
		size_t first = hw_rows_of(result, table).count;
		hw_rows_resize(result, table, first + ROWS_PER_CHUNK);
		for (size_t row = first; row < first + ROWS_PER_CHUNK; row++) {
			char *at = hw_rows_of(result, table).at + row * schema->row_size;
			for (const struct hw_column_schema *column = schema->columns; column->size;
			     column++) {
				uint64_t value = random_below(seed, UINT64_MAX);
				size_t targets = column->target == table
							 ? row
							 : hw_rows_of(result, column->target).count;
				if (column->role == HW_PLAIN)
					value >>= random_below(seed, 3) * 28;
				else if (column->role == HW_REFERENCE)
					value %= targets;
				else
					value = value % (targets + 1) - 1;
				memcpy(at + column->offset, &value, column->size);
			}
		}
	}
}

/** A whole file. `ends` gets the offset at which each chunk of rows ends. */
static hw_buffer write_file(size_t ends[CHUNKS])
{
	hw_cleanup(hw_closep) int fd = memfd_create("result", 0);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	struct hw_writer *writer = hw_writer_create(fd, &result);
	uint64_t seed = 1;
	for (size_t i = 0; i < CHUNKS; i++) {
		add_rows(&result, &seed);
		hw_writer_flush(writer);
		assert_int_equal(result.samples.count, 0);
		ends[i] = (size_t)lseek(fd, 0, SEEK_CUR);
	}
	assert_ok(hw_writer_finish(writer));
	hw_writer_destroy(writer);
	return contents_of(fd);
}

static struct hw_error *read_bytes(const hw_buffer *bytes, size_t size, enum hw_read_extent extent,
				   struct hw_result *ret)
{
	hw_cleanup(hw_closep) int fd = file_holding(bytes->at, size);
	HW_AUTO_FREE char *path = path_of(fd);
	return hw_result_read(ret, path, extent);
}

static void assert_first_chunks(const struct hw_result *result, size_t chunks)
{
	hw_cleanup(hw_result_deinit) struct hw_result expected = {0};
	uint64_t seed = 1;
	for (size_t i = 0; i < chunks; i++)
		add_rows(&expected, &seed);
	for (enum hw_table_id table = 0; table < HW_TABLE_COUNT; table++) {
		struct hw_rows got = hw_rows_of(result, table), want = hw_rows_of(&expected, table);
		assert_int_equal(got.count, want.count);
		assert_memory_equal(got.at, want.at, want.count * hw_schema[table].row_size);
	}
	for (uint32_t id = 0; id < expected.strings.items.count; id++) {
		struct hw_bytes want = expected.strings.items.at[id];
		assert_int_equal(result->strings.items.at[id].size, want.size);
		assert_memory_equal(result->strings.items.at[id].at, want.at, want.size);
	}
}

static void every_table_survives_a_round_trip(void **state)
{
	size_t ends[CHUNKS];
	HW_AUTO_FREE hw_buffer file = write_file(ends);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	assert_ok(read_bytes(&file, file.count, HW_READ_ALL, &result));
	assert_false(result.truncated);
	assert_first_chunks(&result, CHUNKS);
}

static void the_schema_leaves_out_no_field(void **state)
{
	// All but padding: a row's columns lie end to end, up to its alignment.
	for (enum hw_table_id table = HW_TABLE_FACTS; table < HW_TABLE_COUNT; table++) {
		size_t stored = 0, end = 0, widest = 0;
		for (const struct hw_column_schema *column = hw_schema[table].columns; column->size;
		     column++) {
			stored += column->size;
			end = HW_MAX(end, column->offset + column->size);
			widest = HW_MAX(widest, column->size);
			assert_true(
				column->role == HW_PLAIN ||
				(column->target <= table && !hw_schema[column->target].streamed));
		}
		assert_int_equal(stored, end);
		assert_true(hw_schema[table].row_size - end < widest);
	}
}

static void assert_rows_in_tables(const char *path, enum hw_table_id first, enum hw_table_id last)
{
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	assert_ok(hw_result_read(&result, path, HW_READ_ALL));
	assert_false(result.truncated);
	for (enum hw_table_id table = first; table <= last; table++)
		if (!hw_rows_of(&result, table).count)
			fail_msg("table %d is empty", table);
}

static void the_released_files_have_rows_in_every_table(void **state)
{
	assert_rows_in_tables(HW_RELEASED "/format-1.hw", 0, HW_TABLE_REPEATS);
	assert_rows_in_tables(HW_RELEASED "/format-1-all.hw", HW_TABLE_LOSSES + 1,
			      HW_TABLE_COUNT - 1);
}

static void only_a_flood_of_tasks_is_left_unread(void **state)
{
	for (size_t steps = 2000000; steps <= 2000001; steps++) {
		hw_cleanup(hw_closep) int fd = memfd_create("result", 0);
		hw_cleanup(hw_result_deinit) struct hw_result written = {0}, read = {0};
		struct hw_writer *writer = hw_writer_create(fd, &written);
		add_rows(&written, &(uint64_t){1});
		hw_vec_extend(&written.steps, steps, 0);
		assert_ok(hw_writer_finish(writer));
		hw_writer_destroy(writer);
		HW_AUTO_FREE char *path = path_of(fd);
		assert_ok(hw_result_read(&read, path, HW_READ_FEW_TASKS));
		assert_int_equal(read.lacks_tasks, steps % 2);
		assert_int_equal(read.steps.count, steps % 2 ? 0 : steps);
		assert_int_equal(read.samples.count, ROWS_PER_CHUNK);
	}
}

static void facts_can_be_read_alone(void **state)
{
	size_t ends[CHUNKS];
	HW_AUTO_FREE hw_buffer file = write_file(ends);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	assert_ok(read_bytes(&file, file.count, HW_READ_FACTS, &result));
	assert_false(result.truncated);
	assert_int_equal(result.facts.count, CHUNKS * ROWS_PER_CHUNK);
	assert_int_equal(result.samples.count, 0);
}

/** The first `size` bytes read as the chunks that end by `sound`, or as an error if none does. */
static void assert_sound_part(const hw_buffer *file, size_t size, const size_t *ends, size_t sound)
{
	size_t chunks = 0;
	while (chunks < CHUNKS && ends[chunks] <= sound)
		chunks++;
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		read_bytes(file, size, HW_READ_ALL, &result);
	assert_int_equal(err != NULL, chunks == 0);
	if (err)
		return;
	assert_true(result.truncated);
	assert_first_chunks(&result, chunks);
}

static void a_file_cut_anywhere_keeps_its_whole_chunks(void **state)
{
	size_t ends[CHUNKS];
	HW_AUTO_FREE hw_buffer file = write_file(ends);
	for (size_t size = 0; size < file.count; size++)
		assert_sound_part(&file, size, ends, size);
}

static void a_changed_byte_ends_the_file_at_its_chunk(void **state)
{
	size_t ends[CHUNKS];
	HW_AUTO_FREE hw_buffer file = write_file(ends);
	for (size_t at = 0; at < file.count; at++) {
		char kept = file.at[at];
		file.at[at] = (char)(kept ^ 1 << at % 8);
		assert_sound_part(&file, file.count, ends, at);
		file.at[at] = kept;
	}
}

static void add_chunk(hw_buffer *file, uint32_t kind, const char *bytes, size_t size)
{
	char packed[4096];
	size_t packed_size = size ? ZSTD_compress(packed, sizeof(packed), bytes, size, 1) : 0;
	struct hw_chunk_header header = {0, kind, (uint32_t)packed_size, (uint32_t)size};
	header.checksum = hw_chunk_checksum(&header, packed);
	hw_buffer_add(file, &header, sizeof(header));
	hw_buffer_add(file, packed, packed_size);
}

/** As docs/format.md lays them out: table, rows, columns, then each column's size and bytes. */
#define STRING_HI \
	"\0\1\1"  \
	"\3\2hi"
#define RATE_IS_9 \
	"\1\1\3"  \
	"\1\7"    \
	"\1\11"   \
	"\1\0"
#define BYTES(literal) literal, sizeof(literal) - 1

/** Reads a file of a sound chunk, the given one and the end mark. */
static void read_with_chunk(uint32_t kind, const char *bytes, size_t size, struct hw_result *ret)
{
	HW_AUTO_FREE hw_buffer file = {0};
	hw_buffer_add(&file, BYTES("HOTWAIT\n\1\0\0\0"));
	add_chunk(&file, HW_CHUNK_ROWS, BYTES(STRING_HI RATE_IS_9));
	add_chunk(&file, kind, bytes, size);
	add_chunk(&file, HW_CHUNK_END, NULL, 0);
	assert_ok(read_bytes(&file, file.count, HW_READ_ALL, ret));
}

static void what_a_newer_writer_adds_is_skipped(void **state)
{
	// clang-format off
	static const struct { const char *name; uint32_t kind; const char *bytes; size_t size; uint64_t rate; } cases[] = {
		{"a chunk kind", 77, BYTES("anything"), 9},
		{"a table", HW_CHUNK_ROWS, BYTES("\177\2\1" "\2ab" "\1\1\3" "\1\7" "\1\5" "\1\0"), 5},
		{"a column", HW_CHUNK_ROWS, BYTES("\1\1\4" "\1\7" "\1\5" "\1\0" "\3abc"), 5},
		{"an older writer's missing column", HW_CHUNK_ROWS, BYTES("\1\1\2" "\1\7" "\1\5"), 5},
	};
	// clang-format on
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_cleanup(hw_result_deinit) struct hw_result result = {0};
		read_with_chunk(cases[i].kind, cases[i].bytes, cases[i].size, &result);
		if (result.truncated || hw_result_number(&result, HW_FACT_RATE) != cases[i].rate ||
		    *hw_result_fact_text(&result, HW_FACT_RATE))
			fail_msg("%s", cases[i].name);
	}
}

static void a_chunk_with_a_bad_row_is_dropped_whole(void **state)
{
	// clang-format off
	static const struct { const char *name, *bytes; size_t size; bool sound; } cases[] = {
		{"a string that exists", BYTES(RATE_IS_9 "\1\1\3" "\1\1" "\1\0" "\1\2"), true},
		{"one that does not", BYTES(RATE_IS_9 "\1\1\3" "\1\1" "\1\0" "\1\4"), false},
		{"one that exists modulo 2^32", BYTES(RATE_IS_9 "\1\1\3" "\1\1" "\1\0" "\5\202\200\200\200\40"), false},
		{"a string again", BYTES(RATE_IS_9 STRING_HI), false},
		{"a stack under an earlier one", BYTES(RATE_IS_9 "\4\2\1" "\2\0\2"), true},
		{"a stack under itself", BYTES(RATE_IS_9 "\4\1\1" "\1\2"), false},
		{"a location with no module", BYTES(RATE_IS_9 "\3\1\1" "\1\0"), false},
		{"a short column", BYTES(RATE_IS_9 "\1\2\2" "\2\7\7" "\1\5"), false},
		{"a column past the end", BYTES(RATE_IS_9 "\1\1\1" "\11\7"), false},
		{"more rows than bytes", BYTES(RATE_IS_9 "\1\377\377\377\377\177\1" "\1\7"), false},
	};
	// clang-format on
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_cleanup(hw_result_deinit) struct hw_result result = {0};
		read_with_chunk(HW_CHUNK_ROWS, cases[i].bytes, cases[i].size, &result);
		if (result.truncated == cases[i].sound ||
		    (result.facts.count > 1) != cases[i].sound)
			fail_msg("%s", cases[i].name);
	}
}

static void a_small_file_that_unpacks_to_gigabytes_is_refused(void **state)
{
	enum { ROWS = 12000000, UNKNOWN_TABLE = 127 };
	// One chunk of many wide rows; and many chunks that would take long only to be skipped.
	static const struct {
		uint64_t table, copies;
	} cases[] = {{HW_TABLE_NOTES, 1}, {UNKNOWN_TABLE, 60}};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_buffer rows = {0};
		const uint64_t numbers[] = {cases[i].table, ROWS, 1, ROWS};
		for (size_t n = 0; n < HW_COUNT(numbers); n++)
			hw_buffer_add_varint(&rows, numbers[n]);
		hw_vec_extend(&rows, rows.count + ROWS, 0);
		HW_AUTO_FREE hw_buffer chunk = {0};
		add_chunk(&chunk, HW_CHUNK_ROWS, rows.at, rows.count);
		HW_AUTO_FREE hw_buffer file = {0};
		hw_buffer_add(&file, BYTES("HOTWAIT\n\1\0\0\0"));
		add_chunk(&file, HW_CHUNK_ROWS, BYTES(STRING_HI RATE_IS_9));
		for (size_t copy = 0; copy < cases[i].copies; copy++)
			hw_buffer_add(&file, chunk.at, chunk.count);
		hw_cleanup(hw_result_deinit) struct hw_result result = {0};
		hw_cleanup(hw_error_destroyp) struct hw_error *err =
			read_bytes(&file, file.count, HW_READ_ALL, &result);
		assert_true(err && strstr(err->message, "would unpack to over 512 MiB"));
		assert_int_equal(result.notes.capacity, 0);
	}
}

static void a_failed_write_is_reported_at_the_end(void **state)
{
	hw_cleanup(hw_closep) int fd = memfd_create("result", MFD_ALLOW_SEALING);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	struct hw_writer *writer = hw_writer_create(fd, &result);
	hw_writer_flush(writer);
	assert_int_equal(fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE), 0);
	add_rows(&result, &(uint64_t){1});
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_writer_finish(writer);
	hw_writer_destroy(writer);
	assert_non_null(err);
	assert_int_equal(result.samples.count, 0);
	assert_int_equal(lseek(fd, 0, SEEK_END), HEADER_SIZE);
}

static void a_later_fact_replaces_and_warnings_add_up(void **state)
{
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	hw_result_set_number(&result, HW_FACT_RATE, 1);
	hw_result_set_number(&result, HW_FACT_RATE, 2);
	for (int i = 0; i < 4; i++)
		hw_result_warn(&result, "warning %d", i % 2);
	assert_int_equal(hw_result_number(&result, HW_FACT_RATE), 2);
	assert_int_equal(result.facts.count, 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_table_survives_a_round_trip),
		cmocka_unit_test(the_schema_leaves_out_no_field),
		cmocka_unit_test(the_released_files_have_rows_in_every_table),
		cmocka_unit_test(only_a_flood_of_tasks_is_left_unread),
		cmocka_unit_test(facts_can_be_read_alone),
		cmocka_unit_test(a_file_cut_anywhere_keeps_its_whole_chunks),
		cmocka_unit_test(a_changed_byte_ends_the_file_at_its_chunk),
		cmocka_unit_test(what_a_newer_writer_adds_is_skipped),
		cmocka_unit_test(a_chunk_with_a_bad_row_is_dropped_whole),
		cmocka_unit_test(a_small_file_that_unpacks_to_gigabytes_is_refused),
		cmocka_unit_test(a_failed_write_is_reported_at_the_end),
		cmocka_unit_test(a_later_fact_replaces_and_warnings_add_up),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
