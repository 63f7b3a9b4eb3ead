#include "base/buffer.h"
#include "base/cursor.h"
#include "result/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

/** A few crafted bytes can unpack to gigabytes. A flood of tasks unpacks to 65 times its size. */
enum { ALLOWED_ANYWAY = 512 << 20, ALLOWED_PER_BYTE = 1000, BYTES_PER_STRING = 32 };

struct reader {
	struct hw_result *result;
	enum hw_table_id table_limit; ///< Tables from this one on are skipped.
	FILE *file;
	hw_buffer packed, chunk;
	ZSTD_DCtx *zstd;
	uint64_t unpacked, allowed; ///< Bytes of chunks and of the rows made from them.
	uint64_t held, memory;	    ///< Bytes of rows, and of this machine.
};

static bool is_within_limits(const struct reader *reader)
{
	return reader->unpacked <= reader->allowed && reader->held <= reader->memory;
}

/** Comes before the allocation. */
static bool admit_rows(struct reader *reader, enum hw_table_id table, uint64_t count)
{
	size_t row_size = table == HW_TABLE_STRINGS ? BYTES_PER_STRING : hw_schema[table].row_size;
	reader->unpacked += count * row_size;
	reader->held += count * row_size;
	return is_within_limits(reader) &&
	       hw_rows_of(reader->result, table).count + count < HW_NONE;
}

static bool read_strings(struct hw_result *result, size_t count, struct hw_cursor *column)
{
	for (size_t i = 0; i < count; i++) {
		size_t size = hw_cursor_varint(column), id = result->strings.items.count;
		const void *bytes = hw_cursor_take(column, size);
		if (!bytes || hw_intern_bytes(&result->strings, bytes, size) != id)
			return false;
	}
	return true;
}

static bool read_column(struct hw_result *result, enum hw_table_id table, size_t first,
			const struct hw_column_schema *column, struct hw_cursor *bytes)
{
	struct hw_rows rows = hw_rows_of(result, table);
	size_t row_size = hw_schema[table].row_size;
	uint64_t value = 0, largest = UINT64_MAX >> (64 - 8 * column->size);
	for (size_t i = first; i < rows.count; i++) {
		uint64_t stored = hw_cursor_varint(bytes);
		value = column->delta ? value + (stored >> 1 ^ -(stored & 1)) : stored;
		if (value > largest)
			return false;
		uint64_t field = value - (column->role != HW_PLAIN);
		char *at = rows.at + i * row_size + column->offset;
		// Constant sizes let the compiler make each copy one store.
		if (column->size == sizeof(uint64_t))
			memcpy(at, &field, sizeof(uint64_t));
		else if (column->size == sizeof(uint32_t))
			memcpy(at, &field, sizeof(uint32_t));
		else
			memcpy(at, &field, column->size);
	}
	return !bytes->overrun;
}

static bool references_hold(const struct hw_result *result, enum hw_table_id table, size_t first)
{
	const struct hw_table_schema *schema = &hw_schema[table];
	struct hw_rows rows = hw_rows_of(result, table);
	for (const struct hw_column_schema *column = schema->columns; column->size; column++) {
		if (column->role == HW_PLAIN)
			continue;
		size_t target_count = hw_rows_of(result, column->target).count;
		for (size_t i = first; i < rows.count; i++) {
			uint32_t id;
			memcpy(&id, rows.at + i * schema->row_size + column->offset, sizeof(id));
			// Within a table a row refers backwards, which rules out cycles.
			if (id == HW_NONE ? column->role == HW_REFERENCE
					  : id >= (column->target == table ? i : target_count))
				return false;
		}
	}
	return true;
}

static bool read_table(struct reader *reader, struct hw_cursor *chunk)
{
	struct hw_result *result = reader->result;
	uint64_t number = hw_cursor_varint(chunk);
	uint64_t row_count = hw_cursor_varint(chunk);
	uint64_t column_count = hw_cursor_varint(chunk);
	if (!column_count || row_count > hw_cursor_left(chunk))
		return false;
	bool known = number < reader->table_limit;
	enum hw_table_id table = known ? (enum hw_table_id)number : HW_TABLE_STRINGS;
	if (known && !admit_rows(reader, table, row_count))
		return false;
	size_t first = hw_rows_of(result, table).count;
	if (table != HW_TABLE_STRINGS)
		hw_rows_resize(result, table, first + row_count);
	for (uint64_t i = 0; i < column_count; i++) {
		size_t size = hw_cursor_varint(chunk);
		const void *bytes = hw_cursor_take(chunk, size);
		if (!bytes)
			return false;
		struct hw_cursor column = hw_cursor_over(bytes, size);
		if (number == HW_TABLE_STRINGS && i == 0 &&
		    !read_strings(result, row_count, &column))
			return false;
		if (i < HW_MAX_COLUMNS && hw_schema[table].columns[i].size &&
		    !read_column(result, table, first, &hw_schema[table].columns[i], &column))
			return false;
	}
	return references_hold(result, table, first);
}

/** Takes all of a chunk's rows or none, so that the tables always end at the same moment. */
static bool read_rows(struct reader *reader, size_t size)
{
	reader->unpacked += size;
	if (!is_within_limits(reader) ||
	    ZSTD_getFrameContentSize(reader->packed.at, reader->packed.count) != size)
		return false;
	hw_vec_reserve(&reader->chunk, size + 1);
	if (ZSTD_decompressDCtx(reader->zstd, reader->chunk.at, size, reader->packed.at,
				reader->packed.count) != size)
		return false;
	size_t counts[HW_TABLE_COUNT];
	for (enum hw_table_id table = HW_TABLE_FACTS; table < HW_TABLE_COUNT; table++)
		counts[table] = hw_rows_of(reader->result, table).count;
	struct hw_cursor chunk = hw_cursor_over(reader->chunk.at, size);
	bool sound = true;
	while (sound && hw_cursor_left(&chunk))
		sound = read_table(reader, &chunk);
	for (enum hw_table_id table = HW_TABLE_FACTS; !sound && table < HW_TABLE_COUNT; table++)
		hw_rows_resize(reader->result, table, counts[table]);
	return sound;
}

/** Returns whether it came to the mark that ends a whole file. */
static bool read_chunks(struct reader *reader, size_t file_size)
{
	struct hw_chunk_header header;
	while (fread(&header, sizeof(header), 1, reader->file) == 1) {
		if (header.packed_size > file_size || header.size > HW_MAX_CHUNK_SIZE)
			return false;
		hw_vec_reserve(&reader->packed, (size_t)header.packed_size + 1);
		reader->packed.count =
			fread(reader->packed.at, 1, header.packed_size, reader->file);
		if (reader->packed.count != header.packed_size ||
		    hw_chunk_checksum(&header, reader->packed.at) != header.checksum)
			return false;
		if (header.kind == HW_CHUNK_END)
			return true;
		if (header.kind == HW_CHUNK_ROWS && !read_rows(reader, header.size))
			return false;
	}
	return false;
}

static struct hw_error *read_file(struct reader *reader, const char *path)
{
	struct stat status;
	if (fstat(fileno(reader->file), &status) < 0)
		return hw_error_os(errno, "cannot read %s", path);
	char magic[HW_MAGIC_SIZE];
	uint32_t version;
	if (!S_ISREG(status.st_mode) || fread(magic, sizeof(magic), 1, reader->file) != 1 ||
	    memcmp(magic, HW_MAGIC, sizeof(magic)) != 0 ||
	    fread(&version, sizeof(version), 1, reader->file) != 1)
		return hw_error_new("%s is not a hotwait result; `hotwait list` shows those here",
				    path);
	if (version != HW_FORMAT_VERSION)
		return hw_error_new("%s has format version %u, and this hotwait reads version %d; "
				    "use a newer hotwait",
				    path, version, HW_FORMAT_VERSION);
	reader->allowed = ALLOWED_ANYWAY + ALLOWED_PER_BYTE * (uint64_t)status.st_size;
	reader->memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	reader->result->truncated = !read_chunks(reader, (size_t)status.st_size);
	if (reader->unpacked > reader->allowed)
		return hw_error_new(
			"%s would unpack to over %d MiB plus %d times its size, which is "
			"the limit for a result",
			path, ALLOWED_ANYWAY >> 20, ALLOWED_PER_BYTE);
	if (reader->held > reader->memory)
		return hw_error_new(
			"%s needs more memory than this machine has; read it on a larger "
			"one, or record less",
			path);
	if (!reader->result->facts.count)
		return hw_error_new("%s is damaged, or ends before anything was recorded; "
				    "record again",
				    path);
	return NULL;
}

struct hw_error *hw_result_read(struct hw_result *result, const char *path,
				enum hw_read_extent extent)
{
	// Without O_NONBLOCK, a named pipe would hang us.
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	if (!file) {
		hw_closep(&fd);
		return hw_error_os(errno, "cannot read %s", path);
	}
	struct reader reader = {
		.result = result,
		.table_limit = extent == HW_READ_FACTS ? HW_TABLE_FACTS + 1 : HW_TABLE_COUNT,
		.file = file,
		.zstd = ZSTD_createDCtx(),
	};
	struct hw_error *err = read_file(&reader, path);
	ZSTD_freeDCtx(reader.zstd);
	hw_vec_deinit(&reader.packed);
	hw_vec_deinit(&reader.chunk);
	fclose(file);
	return err;
}

bool hw_is_result(const char *path)
{
	hw_cleanup(hw_closep) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[HW_MAGIC_SIZE];
	return fd >= 0 && read(fd, magic, sizeof(magic)) == sizeof(magic) &&
	       memcmp(magic, HW_MAGIC, sizeof(magic)) == 0;
}
