#include "record/jit/jit_file.h"

#include "base/os/file.h"
#include "base/os/process.h"

enum { PIECE_SIZE = 1 << 20, LONGEST_RECORD = 32 << 20 };

static const char *objection_to(const struct hw_file_status *status)
{
	return status->kind == HW_FILE_LINK	 ? "it is a symbolic link"
	       : status->kind != HW_FILE_REGULAR ? "it is not a regular file"
	       : status->owner != hw_own_user()	 ? "it belongs to another user"
						 : NULL;
}

const char *hw_jit_file_open(struct hw_jit_file *file, const char *path)
{
	// Merely opening a device can have effects, so look first, and again in case of a swap.
	struct hw_file_status status;
	if (!hw_link_status_at(path, &status))
		return "";
	if (objection_to(&status))
		return objection_to(&status);
	int fd = hw_file_open(path, HW_OPEN_READ | HW_OPEN_NO_LINK);
	const char *objection = fd < 0 || !hw_file_status(fd, &status) ? "it cannot be read"
								       : objection_to(&status);
	if (objection)
		hw_closep(&fd);
	else
		*file = (struct hw_jit_file){.is_open = true, .fd = fd};
	return objection;
}

static size_t tail_size(const struct hw_jit_file *file)
{
	return HW_MIN(file->offset, HW_JIT_TAIL_SIZE);
}

static bool read_tail(const struct hw_jit_file *file, char *ret)
{
	size_t size = tail_size(file);
	return hw_file_read_at(file->fd, ret, size, file->offset - size) == (int64_t)size;
}

void hw_jit_file_skip(struct hw_jit_file *file, uint64_t size)
{
	file->unparsed.count = 0;
	file->offset = size;
	read_tail(file, file->tail);
}

bool hw_jit_file_rewind_if_rewritten(struct hw_jit_file *file)
{
	char tail[HW_JIT_TAIL_SIZE];
	if (read_tail(file, tail) && memcmp(tail, file->tail, tail_size(file)) == 0)
		return false;
	hw_jit_file_skip(file, 0);
	return true;
}

bool hw_jit_file_read(struct hw_jit_file *file, uint64_t size)
{
	if (size <= file->offset)
		return false;
	size_t wanted = HW_MIN(size - file->offset, PIECE_SIZE);
	hw_buffer *unparsed = &file->unparsed;
	hw_vec_reserve(unparsed, unparsed->count + wanted);
	int64_t got =
		hw_file_read_at(file->fd, unparsed->at + unparsed->count, wanted, file->offset);
	if (got <= 0)
		return false;
	unparsed->count += (size_t)got;
	file->offset += (size_t)got;
	read_tail(file, file->tail);
	return true;
}

bool hw_jit_file_consume(struct hw_jit_file *file, const struct hw_cursor *rest)
{
	file->unparsed.count = hw_cursor_left(rest);
	memmove(file->unparsed.at, rest->pos, file->unparsed.count);
	return file->unparsed.count <= LONGEST_RECORD;
}

void hw_jit_file_close(struct hw_jit_file *file)
{
	if (file->is_open)
		hw_file_close(file->fd);
	hw_vec_deinit(&file->unparsed);
	file->is_open = false;
}
