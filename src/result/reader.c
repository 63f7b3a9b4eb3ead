/** @file Reads a result file, a chunk on each core. */
#include "base/os/file.h"
#include "base/workers.h"
#include "result/chunk.h"
#include "result/dropped.h"
#include "result/masking.h"
#include "result/memory_need.h"

#include <errno.h>

/** A few crafted bytes can unpack to gigabytes. A flood of tasks unpacks to 65 times its size. */
enum { ALLOWED_ANYWAY = 512 << 20, ALLOWED_PER_BYTE = 1000 };
/** Below this, reading the tasks costs next to nothing. */
enum { MANY_STEPS = 2000000 };

struct stored_chunk {
	struct hw_chunk_header header;
	uint64_t offset; ///< Of its packed bytes.
};

struct reader {
	struct hw_result *result;
	enum hw_read_extent extent;
	int fd;
	HW_VEC(struct stored_chunk) chunks;
	struct hw_read_budget budget;
	_Atomic uint64_t wanted; ///< A bit for each table.
	_Atomic bool is_damaged;
	uint64_t dropped; ///< Bits of hw_dropped.
};

/** Returns whether it came to the chunk that ends a whole file. */
static bool find_chunks(struct reader *reader, uint64_t offset, uint64_t file_size)
{
	struct hw_chunk_header header;
	while (hw_file_read_at(reader->fd, &header, sizeof(header), offset) == sizeof(header)) {
		offset += sizeof(header);
		// Zeros, as a crash of the machine can leave, would be a great many empty chunks.
		if (offset + header.packed_size > file_size || header.size > HW_MAX_CHUNK_SIZE ||
		    (!header.packed_size && hw_chunk_checksum(&header, NULL) != header.checksum))
			return false;
		hw_vec_push(&reader->chunks, (struct stored_chunk){header, offset});
		if (header.kind == HW_CHUNK_END)
			return true;
		offset += header.packed_size;
	}
	return false;
}

/** NULL if it is damaged, or one before it was. */
static void *decode_chunk(void *context, size_t index)
{
	struct reader *reader = context;
	if (reader->is_damaged)
		return NULL;
	const struct stored_chunk *stored = &reader->chunks.at[index];
	const struct hw_chunk_header *header = &stored->header;
	HW_AUTO_FREE char *packed = hw_realloc(NULL, header->packed_size, 1);
	if (hw_file_read_at(reader->fd, packed, header->packed_size, stored->offset) !=
		    header->packed_size ||
	    hw_chunk_checksum(header, packed) != header->checksum)
		return NULL;
	HW_AUTO_FREE struct hw_chunk *chunk = hw_new(struct hw_chunk);
	if (header->kind != HW_CHUNK_ROWS ||
	    hw_chunk_decode(chunk, header, packed, reader->wanted, &reader->budget))
		return hw_move(chunk);
	hw_chunk_deinit(chunk);
	return NULL;
}

static void append_chunk(void *context, size_t index, void *decoded)
{
	struct reader *reader = context;
	struct hw_result *result = reader->result;
	HW_AUTO_FREE struct hw_chunk *chunk = decoded;
	if (!chunk || (!reader->is_damaged && !hw_chunk_append(chunk, result)))
		reader->is_damaged = true;
	if (!reader->is_damaged && chunk)
		reader->dropped |= hw_result_number(&chunk->rows, HW_FACT_DROPPED);
	if (chunk)
		hw_chunk_deinit(chunk);
	hw_discard_partial_rows(result, reader->dropped);
	result->lacks_tasks |=
		reader->extent == HW_READ_FEW_TASKS && result->steps.count > MANY_STEPS;
	if (result->lacks_tasks) {
		reader->wanted &= ~(UINT64_C(1) << HW_TABLE_STEPS);
		hw_vec_deinit(&result->steps);
	}
	const struct stored_chunk *done = &reader->chunks.at[index],
				  *last = hw_vec_last(&reader->chunks);
	hw_note_memory_need(result, (double)(done->offset + done->header.packed_size) /
					    (double)(last->offset + last->header.packed_size));
}

static struct hw_error *read_file(struct reader *reader, const char *path)
{
	struct hw_file_status status;
	if (!hw_file_status(reader->fd, &status))
		return hw_error_os(errno, "cannot read %s", path);
	struct {
		char magic[HW_MAGIC_SIZE];
		uint32_t version;
	} start;
	if (status.kind != HW_FILE_REGULAR ||
	    hw_file_read_at(reader->fd, &start, sizeof(start), 0) != sizeof(start) ||
	    memcmp(start.magic, HW_MAGIC, HW_MAGIC_SIZE) != 0)
		return hw_error_new("%s is not a hotwait result; `hotwait list` shows those here",
				    path);
	if (start.version != HW_FORMAT_VERSION)
		return hw_error_new("%s has format version %u, and this hotwait reads version %d; "
				    "use a newer hotwait",
				    path, start.version, HW_FORMAT_VERSION);
	struct hw_read_budget *budget = &reader->budget;
	budget->most_unpacked = ALLOWED_ANYWAY + ALLOWED_PER_BYTE * status.size;
	budget->most_held = hw_physical_memory();
	bool has_end = find_chunks(reader, sizeof(start), status.size);
	hw_work_in_order(reader->chunks.count, decode_chunk, append_chunk, reader);
	reader->result->truncated = !has_end || reader->is_damaged;
	reader->result->is_damaged = reader->is_damaged;
	reader->result->is_being_recorded = !has_end && hw_file_is_locked(reader->fd);
	if (budget->unpacked > budget->most_unpacked)
		return hw_error_new(
			"%s would unpack to over %d MiB plus %d times its size, which is "
			"the limit for a result",
			path, ALLOWED_ANYWAY >> 20, ALLOWED_PER_BYTE);
	if (budget->held > budget->most_held)
		return hw_error_new(
			"%s needs more memory than this machine has; read it on a larger "
			"one, or record less",
			path);
	if (!reader->result->facts.count)
		return hw_error_new("%s is damaged, or ends before anything was recorded; "
				    "record again",
				    path);
	hw_warn_of_dropped(reader->result);
	return NULL;
}

struct hw_error *hw_result_read(struct hw_result *result, const char *path,
				enum hw_read_extent extent)
{
	hw_cleanup(hw_closep) int fd = hw_file_open(path, HW_OPEN_READ);
	if (fd < 0)
		return hw_error_os(errno, "cannot read %s", path);
	struct reader reader = {
		.result = result,
		.extent = extent,
		.fd = fd,
		.wanted = extent == HW_READ_FACTS ? 1U << HW_TABLE_STRINGS | 1U << HW_TABLE_FACTS
						  : UINT64_MAX,
	};
	struct hw_error *err = read_file(&reader, path);
	hw_vec_deinit(&reader.chunks);
	hw_mask_result(result);
	return err;
}

bool hw_is_result(const char *path)
{
	hw_cleanup(hw_closep) int fd = hw_file_open(path, HW_OPEN_READ);
	char magic[HW_MAGIC_SIZE];
	return fd >= 0 && hw_file_read_at(fd, magic, sizeof(magic), 0) == sizeof(magic) &&
	       memcmp(magic, HW_MAGIC, sizeof(magic)) == 0;
}
