#include "symbols/elf/mini_debug.h"

#include "binary/elf/elf_file.h"

#include <lzma.h>

static bool decompress(const Elf_Data *data, int fd)
{
	enum { MAX_SIZE = 1 << 30, BLOCK_SIZE = 64 << 10 };
	hw_cleanup(lzma_end) lzma_stream stream = LZMA_STREAM_INIT;
	HW_AUTO_FREE uint8_t *block = hw_calloc(BLOCK_SIZE, 1);
	lzma_ret status = lzma_stream_decoder(&stream, MAX_SIZE, 0);
	stream.next_in = data->d_buf;
	stream.avail_in = data->d_size;
	while (status == LZMA_OK && stream.total_out < MAX_SIZE) {
		stream.next_out = block;
		stream.avail_out = BLOCK_SIZE;
		status = lzma_code(&stream, LZMA_FINISH);
		size_t size = BLOCK_SIZE - stream.avail_out;
		hw_admit_memory(size);
		if (!hw_given_memory(!hw_write_all(fd, block, size)))
			return false;
	}
	if (status == LZMA_MEM_ERROR)
		hw_out_of_memory();
	return status == LZMA_STREAM_END;
}

struct hw_binary *hw_open_mini_debug(const struct hw_binary *binary, struct hw_warnings *warnings)
{
	const Elf_Data *data = hw_elf_data(binary, hw_binary_section(binary, ".gnu_debugdata"));
	if (!data)
		return NULL;
	struct hw_binary *elf = NULL;
	int fd = hw_file_open_unnamed("gnu_debugdata");
	if (fd >= 0 && decompress(data, fd))
		hw_error_destroy(hw_binary_create(fd, binary->path, &elf));
	if (elf) {
		elf->owns_fd = true;
		return elf;
	}
	hw_closep(&fd);
	hw_warnings_add(warnings,
			"The compressed symbol table in %s could not be read, so some functions "
			"have no names.",
			binary->path);
	return NULL;
}
