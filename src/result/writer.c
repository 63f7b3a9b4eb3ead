#include "result/writer.h"

#include "base/buffer.h"
#include "base/os/file.h"
#include "result/schema.h"

#include <errno.h>
#include <zstd.h>

/** Large chunks come in bursts of events, where a program that fills every CPU pays for them. */
enum { USUAL_LEVEL = 3, BURST_LEVEL = 1, BURST_SIZE = 64 << 10 };

struct hw_writer {
	int fd;
	int failure; ///< An errno.
	bool begun, was_overwritten;
	uint64_t size; ///< Of the file, unless someone else has written to it.
	struct hw_result *result;
	size_t written[HW_TABLE_COUNT];
	hw_buffer chunk, column, packed;
	ZSTD_CCtx *zstd;
};

static uint64_t size_of(int fd, uint64_t if_unknown)
{
	struct hw_file_status status;
	return hw_file_status(fd, &status) && status.kind == HW_FILE_REGULAR ? status.size
									     : if_unknown;
}

/** The program may have opened the same name for output of its own, which we must not spoil. */
static bool may_write(struct hw_writer *writer)
{
	if (!writer->failure && size_of(writer->fd, writer->size) != writer->size) {
		writer->was_overwritten = true;
		writer->failure = EBUSY;
	}
	return !writer->failure;
}

static void put(struct hw_writer *writer, const void *bytes, size_t size)
{
	if (may_write(writer))
		writer->failure = hw_write_all(writer->fd, bytes, size);
	writer->size += size;
}

struct hw_writer *hw_writer_create(int fd, struct hw_result *result)
{
	struct hw_writer *writer = hw_new(struct hw_writer);
	*writer = (struct hw_writer){.fd = fd, .result = result, .zstd = ZSTD_createCCtx()};
	if (!writer->zstd)
		hw_out_of_memory();
	writer->size = size_of(fd, 0);
	return writer;
}

static void begin_file(struct hw_writer *writer)
{
	writer->begun = true;
	if (may_write(writer) && !hw_file_truncate(writer->fd))
		writer->failure = errno;
	writer->size = 0;
	uint32_t version = HW_FORMAT_VERSION;
	put(writer, HW_MAGIC, HW_MAGIC_SIZE);
	put(writer, &version, sizeof(version));
}

void hw_writer_destroy(struct hw_writer *writer)
{
	if (!writer)
		return;
	ZSTD_freeCCtx(writer->zstd);
	hw_vec_deinit(&writer->chunk);
	hw_vec_deinit(&writer->column);
	hw_vec_deinit(&writer->packed);
	free(writer);
}

static void end_column(struct hw_writer *writer)
{
	hw_buffer_add_varint(&writer->chunk, writer->column.count);
	hw_buffer_add(&writer->chunk, writer->column.at, writer->column.count);
	writer->column.count = 0;
}

static void add_strings(struct hw_writer *writer, size_t first, size_t end)
{
	const struct hw_bytes *strings = writer->result->strings.items.at;
	hw_buffer_add_varint(&writer->chunk, 1);
	for (size_t i = first; i < end; i++) {
		hw_buffer_add_varint(&writer->column, strings[i].size);
		hw_buffer_add(&writer->column, strings[i].at, strings[i].size);
	}
	end_column(writer);
}

static uint64_t load_field(const char *at, size_t size)
{
	// Constant sizes let the compiler make each copy one load.
	uint64_t wide = 0;
	uint32_t usual;
	if (size == sizeof(usual)) {
		memcpy(&usual, at, sizeof(usual));
		return usual;
	}
	if (size == sizeof(wide)) {
		memcpy(&wide, at, sizeof(wide));
		return wide;
	}
	return size == 1 ? (uint8_t)at[0] : (uint64_t)((uint8_t)at[0] | (uint8_t)at[1] << 8);
}

static inline char *put_values(char *to, const char *fields, size_t row_size, size_t count,
			       size_t size, bool is_reference, bool is_delta)
{
	uint64_t previous = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t value = load_field(fields + i * row_size, size);
		if (is_reference)
			value = (uint32_t)(value + 1); // HW_NONE becomes 0.
		uint64_t step = value - previous;
		previous = value;
		to = hw_put_varint(to, is_delta ? step << 1 ^ -(step >> 63) : value);
	}
	return to;
}

static void add_column(struct hw_writer *writer, const struct hw_column_schema *column,
		       const char *rows, size_t row_size, size_t count)
{
	hw_vec_reserve(&writer->column, count * HW_LONGEST_VARINT);
	char *to = writer->column.at;
	const char *fields = rows + column->offset;
	// The usual shapes get loops of their own.
	if (column->role != HW_PLAIN)
		to = column->delta ? put_values(to, fields, row_size, count, 4, true, true)
				   : put_values(to, fields, row_size, count, 4, true, false);
	else if (column->size == 8 && column->delta)
		to = put_values(to, fields, row_size, count, 8, false, true);
	else if (column->size == 1 && !column->delta)
		to = put_values(to, fields, row_size, count, 1, false, false);
	else
		to = put_values(to, fields, row_size, count, column->size, false, column->delta);
	writer->column.count = (size_t)(to - writer->column.at);
}

static bool is_blank(const struct hw_column_schema *column, const char *rows, size_t row_size,
		     size_t count)
{
	uint64_t blank = column->role == HW_PLAIN ? 0 : HW_NONE;
	for (size_t i = 0; i < count; i++)
		if (load_field(rows + i * row_size + column->offset, column->size) != blank)
			return false;
	return true;
}

/** A reader takes the columns that are left off at the end for blank. */
static void add_rows(struct hw_writer *writer, enum hw_table_id table, size_t first, size_t end)
{
	const struct hw_table_schema *schema = &hw_schema[table];
	const char *rows = hw_rows_of(writer->result, table).at + first * schema->row_size;
	size_t column_count = 0;
	while (schema->columns[column_count].size)
		column_count++;
	while (column_count > 1 &&
	       is_blank(&schema->columns[column_count - 1], rows, schema->row_size, end - first))
		column_count--;
	hw_buffer_add_varint(&writer->chunk, column_count);
	for (size_t i = 0; i < column_count; i++) {
		add_column(writer, &schema->columns[i], rows, schema->row_size, end - first);
		end_column(writer);
	}
}

static void add_blocks(struct hw_writer *writer, enum hw_table_id table, size_t first, size_t end)
{
	enum { ROWS_IN_CACHE = 4096 }; // Each column is a pass over them.
	for (size_t until; first < end; first = until) {
		until = hw_schema[table].streamed ? HW_MIN(first + ROWS_IN_CACHE, end) : end;
		hw_buffer_add_varint(&writer->chunk, table);
		hw_buffer_add_varint(&writer->chunk, until - first);
		if (table == HW_TABLE_STRINGS)
			add_strings(writer, first, until);
		else
			add_rows(writer, table, first, until);
	}
}

static void put_chunk(struct hw_writer *writer, struct hw_chunk_header header, const void *packed)
{
	header.checksum = hw_chunk_checksum(&header, packed);
	put(writer, &header, sizeof(header));
	put(writer, packed, header.packed_size);
}

static void write_chunk(struct hw_writer *writer, enum hw_chunk_kind kind)
{
	size_t size = writer->chunk.count, packed_size = 0;
	writer->chunk.count = 0;
	if (size > HW_MAX_CHUNK_SIZE && !writer->failure)
		writer->failure = EFBIG;
	if (size && !writer->failure) {
		hw_vec_reserve(&writer->packed, ZSTD_compressBound(size));
		packed_size = ZSTD_compressCCtx(writer->zstd, writer->packed.at,
						writer->packed.capacity, writer->chunk.at, size,
						size < BURST_SIZE ? USUAL_LEVEL : BURST_LEVEL);
		if (ZSTD_isError(packed_size)) // With room for the output, nothing else fails.
			hw_out_of_memory();
	}
	if (writer->failure)
		return;
	struct hw_chunk_header header = {
		.kind = kind, .packed_size = (uint32_t)packed_size, .size = (uint32_t)size};
	put_chunk(writer, header, writer->packed.at);
}

void hw_writer_flush(struct hw_writer *writer)
{
	if (!writer->begun)
		begin_file(writer);
	for (enum hw_table_id table = 0; table < HW_TABLE_COUNT; table++) {
		size_t first = writer->written[table];
		size_t end = hw_rows_of(writer->result, table).count;
		add_blocks(writer, table, first, end);
		if (hw_schema[table].streamed)
			hw_rows_resize(writer->result, table, 0);
		else
			writer->written[table] = end;
	}
	if (writer->chunk.count)
		write_chunk(writer, HW_CHUNK_ROWS);
}

struct hw_error *hw_writer_finish(struct hw_writer *writer)
{
	hw_writer_flush(writer);
	write_chunk(writer, HW_CHUNK_END);
	if (writer->was_overwritten)
		return hw_error_new("another program wrote into it, so the recording is lost; name "
				    "another file with -o");
	return writer->failure ? hw_error_os(writer->failure, "the result is cut short") : NULL;
}

/** Compressing takes memory, so this is a frame of one raw block: RFC 8878, section 3.1.1. */
static void put_last_fact(struct hw_writer *writer, uint8_t key, uint8_t number)
{
	enum { SIZE = 7, SINGLE_SEGMENT = 0x20, LAST_RAW_BLOCK = SIZE << 3 | 1 };
	const uint8_t frame[] = {0x28, 0xb5, 0x2f, 0xfd, SINGLE_SEGMENT, SIZE, LAST_RAW_BLOCK, 0, 0,
				 // One row, and two columns of one byte each.
				 HW_TABLE_FACTS, 1, 2, 1, key, 1, number};
	put_chunk(writer,
		  (struct hw_chunk_header){
			  .kind = HW_CHUNK_ROWS, .packed_size = sizeof(frame), .size = SIZE},
		  frame);
}

bool hw_writer_give_up(struct hw_writer *writer, unsigned dropped)
{
	if (!writer->begun)
		begin_file(writer);
	if (dropped) {
		put_last_fact(writer, HW_FACT_DROPPED, (uint8_t)dropped);
		put_last_fact(writer, HW_FACT_STOPPED, 1);
	}
	put_chunk(writer, (struct hw_chunk_header){.kind = HW_CHUNK_END}, "");
	return !writer->failure;
}
