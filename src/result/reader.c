/** @file Reads a result file, a chunk on each core. */
#include "base/os/file.h"
#include "base/workers.h"
#include "result/chunk.h"
#include "result/dropped.h"
#include "result/masking.h"
#include "result/memory_need.h"
#include "result/result_file.h"

#include <errno.h>

/** A few crafted bytes can unpack to gigabytes. A flood of tasks unpacks to 65 times its size. */
enum { ALLOWED_ANYWAY = 512 << 20, ALLOWED_PER_BYTE = 1000 };
/** Below this, reading the tasks costs next to nothing. */
enum { MANY_STEPS = 2000000 };

struct stored_chunk {
	struct hw_chunk_header header;
	uint64_t offset; ///< Of its packed bytes.
};

struct hw_result_file {
	const char *path;
	int fd;
	uint64_t size;
	HW_VEC(struct stored_chunk) chunks;
	bool has_end;
};

struct reader {
	const struct hw_result_file *file;
	struct hw_result *result;
	enum hw_read_extent extent;
	const struct hw_chunk_watcher *watcher;
	struct hw_read_budget budget;
	_Atomic uint64_t wanted; ///< A bit for each table.
	_Atomic bool is_damaged, was_ended;
	uint64_t dropped; ///< Bits of hw_dropped.
};

/** Returns whether it came to the chunk that ends a whole file. */
static bool find_chunks(struct hw_result_file *file, uint64_t offset)
{
	struct hw_chunk_header header;
	while (hw_file_read_at(file->fd, &header, sizeof(header), offset) == sizeof(header)) {
		offset += sizeof(header);
		// Zeros, as a crash of the machine can leave, would be a great many empty chunks.
		if (offset + header.packed_size > file->size || header.size > HW_MAX_CHUNK_SIZE ||
		    (!header.packed_size && hw_chunk_checksum(&header, NULL) != header.checksum))
			return false;
		hw_vec_push(&file->chunks, (struct stored_chunk){header, offset});
		if (header.kind == HW_CHUNK_END)
			return true;
		offset += header.packed_size;
	}
	return false;
}

struct hw_error *hw_result_file_open(const char *path, struct hw_result_file **ret)
{
	hw_cleanup(hw_result_file_closep) struct hw_result_file *file =
		hw_new(struct hw_result_file);
	*file = (struct hw_result_file){path, .fd = hw_file_open(path, HW_OPEN_READ)};
	struct hw_file_status status;
	if (file->fd < 0 || !hw_file_status(file->fd, &status))
		return hw_error_os(errno, "cannot read %s", path);
	struct {
		char magic[HW_MAGIC_SIZE];
		uint32_t version;
	} start;
	if (status.kind != HW_FILE_REGULAR ||
	    hw_file_read_at(file->fd, &start, sizeof(start), 0) != sizeof(start) ||
	    memcmp(start.magic, HW_MAGIC, HW_MAGIC_SIZE) != 0)
		return hw_error_new("%s is not a hotwait result; `hotwait list` shows those here",
				    path);
	if (start.version != HW_FORMAT_VERSION)
		return hw_error_new("%s has format version %u, and this hotwait reads version %d; "
				    "use a newer hotwait",
				    path, start.version, HW_FORMAT_VERSION);
	file->size = status.size;
	file->has_end = find_chunks(file, sizeof(start));
	*ret = hw_move(file);
	return NULL;
}

void hw_result_file_close(struct hw_result_file *file)
{
	if (!file)
		return;
	hw_closep(&file->fd);
	hw_vec_deinit(&file->chunks);
	free(file);
}

/** NULL if it is damaged. */
static struct hw_chunk *read_chunk(const struct hw_result_file *file, size_t index, uint64_t wanted,
				   struct hw_read_budget *budget)
{
	const struct stored_chunk *stored = &file->chunks.at[index];
	const struct hw_chunk_header *header = &stored->header;
	HW_AUTO_FREE char *packed = hw_realloc(NULL, header->packed_size, 1);
	if (hw_file_read_at(file->fd, packed, header->packed_size, stored->offset) !=
		    header->packed_size ||
	    hw_chunk_checksum(header, packed) != header->checksum)
		return NULL;
	HW_AUTO_FREE struct hw_chunk *chunk = hw_new(struct hw_chunk);
	if (header->kind != HW_CHUNK_ROWS || hw_chunk_decode(chunk, header, packed, wanted, budget))
		return hw_move(chunk);
	hw_chunk_deinit(chunk);
	return NULL;
}

static void *decode_chunk(void *context, size_t index)
{
	struct reader *reader = context;
	return reader->is_damaged || reader->was_ended
		       ? NULL
		       : read_chunk(reader->file, index, reader->wanted, &reader->budget);
}

static void take_rows(struct reader *reader, size_t index, struct hw_chunk *chunk)
{
	struct hw_result *result = reader->result;
	const struct hw_chunk_watcher *watcher = reader->watcher;
	if (!chunk || !hw_chunk_append(chunk, reader->budget.passing, result)) {
		reader->is_damaged = true;
		return;
	}
	reader->dropped |= hw_result_number(&chunk->rows, HW_FACT_DROPPED);
	hw_discard_partial_rows(result, reader->dropped);
	result->lacks_tasks |=
		reader->extent == HW_READ_FEW_TASKS && result->steps.count > MANY_STEPS;
	if (result->lacks_tasks) {
		reader->wanted &= ~(UINT64_C(1) << HW_TABLE_STEPS);
		hw_vec_deinit(&result->steps);
	}
	const struct stored_chunk *done = &reader->file->chunks.at[index],
				  *last = hw_vec_last(&reader->file->chunks);
	hw_note_memory_need(result, (double)(done->offset + done->header.packed_size) /
					    (double)(last->offset + last->header.packed_size));
	reader->was_ended = watcher && !watcher->see(watcher->context, index, &chunk->rows);
}

static void append_chunk(void *context, size_t index, void *decoded)
{
	struct reader *reader = context;
	HW_AUTO_FREE struct hw_chunk *chunk = decoded;
	if (!reader->is_damaged && !reader->was_ended)
		take_rows(reader, index, chunk);
	if (chunk)
		hw_chunk_deinit(chunk);
}

struct hw_error *hw_result_file_read(const struct hw_result_file *file, enum hw_read_extent extent,
				     const struct hw_chunk_watcher *watcher,
				     struct hw_result *result)
{
	struct reader reader = {
		file,
		result,
		extent,
		watcher,
		.budget = {.most_unpacked = ALLOWED_ANYWAY + ALLOWED_PER_BYTE * file->size,
			   .most_held = hw_physical_memory(),
			   .passing = watcher ? watcher->passing : 0},
		.wanted = extent == HW_READ_FACTS ? 1U << HW_TABLE_STRINGS | 1U << HW_TABLE_FACTS
						  : UINT64_MAX,
	};
	hw_work_in_order(file->chunks.count, decode_chunk, append_chunk, &reader);
	result->truncated = !file->has_end || reader.is_damaged;
	result->is_damaged = reader.is_damaged;
	result->is_being_recorded = !file->has_end && hw_file_is_locked(file->fd);
	hw_mask_result(result);
	if (reader.budget.unpacked > reader.budget.most_unpacked)
		return hw_error_new(
			"%s would unpack to over %d MiB plus %d times its size, which is "
			"the limit for a result",
			file->path, ALLOWED_ANYWAY >> 20, ALLOWED_PER_BYTE);
	if (reader.budget.held > reader.budget.most_held)
		return hw_error_new(
			"%s needs more memory than this machine has; read it on a larger "
			"one, or record less",
			file->path);
	if (!result->facts.count)
		return hw_error_new("%s is damaged, or ends before anything was recorded; "
				    "record again",
				    file->path);
	hw_warn_of_dropped(result);
	return NULL;
}

bool hw_result_file_reread(const struct hw_result_file *file, size_t chunk, uint64_t tables,
			   struct hw_result *rows)
{
	// Its checksum is the one that was first read, so its rows have passed every check.
	struct hw_read_budget budget = {.most_unpacked = UINT64_MAX, .most_held = UINT64_MAX};
	HW_AUTO_FREE struct hw_chunk *decoded = read_chunk(file, chunk, tables, &budget);
	if (!decoded)
		return false;
	*rows = decoded->rows;
	decoded->rows = (struct hw_result){0};
	hw_chunk_deinit(decoded);
	return true;
}

struct hw_error *hw_result_read(struct hw_result *result, const char *path,
				enum hw_read_extent extent)
{
	hw_cleanup(hw_result_file_closep) struct hw_result_file *file = NULL;
	struct hw_error *err = hw_result_file_open(path, &file);
	return file ? hw_result_file_read(file, extent, NULL, result) : err;
}

bool hw_is_result(const char *path)
{
	hw_cleanup(hw_closep) int fd = hw_file_open(path, HW_OPEN_READ);
	char magic[HW_MAGIC_SIZE];
	return fd >= 0 && hw_file_read_at(fd, magic, sizeof(magic), 0) == sizeof(magic) &&
	       memcmp(magic, HW_MAGIC, sizeof(magic)) == 0;
}
