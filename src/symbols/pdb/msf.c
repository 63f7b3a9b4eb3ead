#include "symbols/pdb/msf.h"

#include "base/os/file.h"

enum { SMALLEST_BLOCK = 512, LARGEST_BLOCK = 64 << 10 };

static const char magic[32] = "Microsoft C/C++ MSF 7.00\r\n\032DS";

static uint32_t block_number(const uint8_t *blocks, size_t index)
{
	uint32_t number;
	memcpy(&number, blocks + index * sizeof(number), sizeof(number));
	return number;
}

/** The size of the list of blocks that hold so many bytes. */
static uint32_t list_size(const struct hw_msf *msf, uint32_t size)
{
	return (size / msf->block_size + (size % msf->block_size != 0)) * 4;
}

static struct hw_cursor read_blocks(struct hw_msf *msf, const uint8_t *blocks, uint64_t offset,
				    size_t size)
{
	if (!blocks)
		return hw_msf_nothing();
	uint8_t *bytes = hw_arena_alloc(&msf->arena, size);
	for (size_t done = 0, run; done < size; done += run) {
		size_t index = (offset + done) / msf->block_size;
		size_t within = (offset + done) % msf->block_size;
		uint64_t first = block_number(blocks, index);
		run = msf->block_size - within;
		for (size_t n = 1;
		     run < size - done && block_number(blocks, index + n) == first + n; n++)
			run += msf->block_size;
		run = HW_MIN(run, size - done);
		if (hw_file_read_at(msf->fd, bytes + done, run, first * msf->block_size + within) !=
		    (int64_t)run)
			return hw_msf_nothing();
	}
	return hw_cursor_over(bytes, size);
}

static bool list_streams(struct hw_msf *msf, struct hw_cursor directory, uint64_t file_size)
{
	size_t count = hw_cursor_u32(&directory);
	struct hw_cursor sizes = hw_cursor_split(&directory, count * sizeof(uint32_t));
	uint64_t total = 0; // No block is in two streams, which bounds the memory that they take.
	while (hw_cursor_left(&sizes)) {
		uint32_t size = hw_cursor_u32(&sizes);
		size = size == UINT32_MAX ? 0 : size; // It was deleted.
		total += size;
		const uint8_t *blocks = hw_cursor_take(&directory, list_size(msf, size));
		hw_vec_push(&msf->streams, (struct hw_msf_stream){.size = size, .blocks = blocks});
	}
	return !directory.overrun && total <= file_size;
}

struct hw_error *hw_msf_init(int fd, struct hw_msf *ret)
{
	ret->fd = fd;
	uint8_t start[SMALLEST_BLOCK];
	struct hw_file_status status;
	int64_t got =
		hw_file_status(fd, &status) ? hw_file_read_at(fd, start, sizeof(start), 0) : -1;
	if (got < 0)
		return hw_error_os(errno, "it cannot be read");
	if (got < (int64_t)sizeof(magic) || memcmp(start, magic, sizeof(magic)) != 0)
		return hw_error_new("it is not a PDB of native code");
	struct hw_cursor header = hw_cursor_over(start, (size_t)got);
	hw_cursor_take(&header, sizeof(magic));
	uint32_t block_size = ret->block_size = hw_cursor_u32(&header);
	hw_cursor_u32(&header); // The map of free blocks.
	uint64_t block_count = hw_cursor_u32(&header);
	uint32_t directory_size = hw_cursor_u32(&header);
	hw_cursor_u32(&header);
	if (block_size < SMALLEST_BLOCK || block_size > LARGEST_BLOCK ||
	    (block_size & (block_size - 1)))
		return hw_error_new("it is damaged");
	if (block_count * block_size > status.size || directory_size > status.size)
		return hw_error_new("it is cut short");
	// The header lists the blocks of a map, which lists those of the directory.
	uint32_t map_size = list_size(ret, directory_size);
	struct hw_cursor map =
		read_blocks(ret, hw_cursor_take(&header, list_size(ret, map_size)), 0, map_size);
	struct hw_cursor directory =
		read_blocks(ret, hw_cursor_take(&map, map_size), 0, directory_size);
	return list_streams(ret, directory, status.size) ? NULL : hw_error_new("it is damaged");
}

void hw_msf_deinit(struct hw_msf *msf)
{
	hw_vec_deinit(&msf->streams);
	hw_arena_deinit(&msf->arena);
}

uint32_t hw_msf_size(const struct hw_msf *msf, uint32_t stream)
{
	return stream < msf->streams.count ? msf->streams.at[stream].size : 0;
}

struct hw_cursor hw_msf_read(struct hw_msf *msf, uint32_t stream, uint32_t offset, uint32_t size)
{
	if (stream >= msf->streams.count || (uint64_t)offset + size > hw_msf_size(msf, stream))
		return hw_msf_nothing();
	return read_blocks(msf, msf->streams.at[stream].blocks, offset, size);
}

struct hw_cursor hw_msf_whole(struct hw_msf *msf, uint32_t stream)
{
	if (stream >= msf->streams.count)
		return hw_msf_nothing();
	struct hw_msf_stream *whole = &msf->streams.at[stream];
	if (!whole->bytes) {
		struct hw_cursor read = hw_msf_read(msf, stream, 0, whole->size);
		if (read.overrun) {
			whole->blocks = NULL; // Trying again would only take more memory.
			return read;
		}
		whole->bytes = read.pos;
	}
	return hw_cursor_over(whole->bytes, whole->size);
}
