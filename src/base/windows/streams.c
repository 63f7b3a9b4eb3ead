#include "base/buffer.h"
#include "base/os/file.h"
#include "base/windows/system.h"

#undef fclose
#undef fwrite

struct memory_stream {
	FILE stream; ///< Its descriptor is IN_MEMORY, and the C library never sees it.
	hw_buffer text;
	char **ret;
	size_t *ret_size;
};
enum { IN_MEMORY = -77 };

FILE *open_memstream(char **ret, size_t *ret_size)
{
	struct memory_stream *memory = hw_new(struct memory_stream);
	*memory =
		(struct memory_stream){.stream._file = IN_MEMORY, .ret = ret, .ret_size = ret_size};
	return &memory->stream;
}

int hw_libc_fclose(FILE *stream)
{
	if (stream->_file != IN_MEMORY)
		return fclose(stream);
	struct memory_stream *memory = (struct memory_stream *)stream;
	*memory->ret_size = memory->text.count;
	hw_vec_push(&memory->text, '\0');
	*memory->ret = memory->text.at;
	free(memory);
	return 0;
}

FILE *hw_libc_freopen(const char *path, const char *mode, FILE *stream)
{
	hw_cleanup(hw_closep) int fd = hw_file_open(path, HW_OPEN_WRITE | HW_OPEN_CREATE);
	if (fd < 0 || (GetFileType(hw_file_handle(fd)) == FILE_TYPE_DISK && !hw_file_truncate(fd)))
		return NULL;
	fflush(stream);
	return hw_file_redirect(stream->_file, fd) ? stream : NULL;
}

size_t hw_libc_fwrite(const void *items, size_t size, size_t count, FILE *stream)
{
	if (stream->_file == IN_MEMORY)
		hw_buffer_add(&((struct memory_stream *)stream)->text, items, size * count);
	else if (!hw_console_write(stream->_file, items, size * count))
		return fwrite(items, size, count, stream);
	return count;
}

static int put(const char *bytes, size_t size, FILE *stream)
{
	return hw_libc_fwrite(bytes, 1, size, stream) == size ? (int)size : EOF;
}

int hw_libc_fputs(const char *text, FILE *stream)
{
	return put(text, strlen(text), stream);
}

int hw_libc_fputc(int byte, FILE *stream)
{
	return put(&(char){(char)byte}, 1, stream) == EOF ? EOF : (unsigned char)byte;
}

int hw_libc_fprintf(FILE *stream, const char *format, ...)
{
	char usual[512]; // Running out of memory is reported through here too.
	va_list args;
	va_start(args, format);
	int length = vsnprintf(usual, sizeof(usual), format, args);
	va_end(args);
	if (length < (int)sizeof(usual))
		return length < 0 ? EOF : put(usual, (size_t)length, stream);
	va_start(args, format);
	HW_AUTO_FREE char *text = hw_vformat(format, args);
	va_end(args);
	return put(text, (size_t)length, stream);
}
