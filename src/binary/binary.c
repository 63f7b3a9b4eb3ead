#include "binary/binary.h"

#include "base/text/strings.h"

#include <errno.h>

#ifdef __ELF__
static const struct hw_binary_format *const formats[] = {&hw_elf_format, &hw_pe_format};
#define FORMAT_NAMES "an ELF or PE"
#else
static const struct hw_binary_format *const formats[] = {&hw_pe_format};
#define FORMAT_NAMES "a PE"
#endif

static const struct hw_binary_format *format_of(int fd)
{
	char start[8] = {0};
	hw_file_read_at(fd, start, sizeof(start) - 1, 0);
	for (size_t i = 0; i < HW_COUNT(formats); i++)
		if (hw_starts_with(start, formats[i]->magic))
			return formats[i];
	return NULL;
}

struct hw_error *hw_binary_create(int fd, const char *path, struct hw_binary **ret)
{
	struct hw_file_status status;
	if (!hw_file_status(fd, &status))
		return hw_error_os(errno, "reading %s", path);
	if (status.kind != HW_FILE_REGULAR)
		return hw_error_new("%s is not a regular file", path);
	const struct hw_binary_format *format = format_of(fd);
	if (!format)
		return hw_error_new("%s is not " FORMAT_NAMES " file", path);
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = hw_new(struct hw_binary);
	*binary = (struct hw_binary){format, .fd = fd, .path = hw_strdup(path), .status = status};
	struct hw_error *err = format->read_headers(binary);
	if (!err)
		*ret = hw_move(binary);
	return err;
}

struct hw_error *hw_binary_open(const char *path, struct hw_binary **ret)
{
	// The path may come from a binary's contents, so it must not wait for a named pipe.
	int fd = hw_file_open(path, HW_OPEN_READ);
	if (fd < 0)
		return hw_error_os(errno, "opening %s", path);
	struct hw_error *err = hw_binary_create(fd, path, ret);
	if (err)
		hw_closep(&fd);
	else
		(*ret)->owns_fd = true;
	return err;
}

void hw_binary_close(struct hw_binary *binary)
{
	binary->format->close(binary->reader);
	if (binary->owns_fd)
		hw_closep(&binary->fd);
	binary->fd = -1;
}

void hw_binary_destroy(struct hw_binary *binary)
{
	if (!binary)
		return;
	hw_binary_close(binary);
	binary->format->destroy(binary->reader);
	free(binary->path);
	free(binary->build_id);
	hw_vec_deinit(&binary->segments);
	hw_vec_deinit(&binary->sections);
	hw_vec_deinit(&binary->code);
	hw_arena_deinit(&binary->arena);
	free(binary);
}

bool hw_binary_has_changed(const struct hw_binary *binary)
{
	struct hw_file_status now;
	return hw_file_status(binary->fd, &now) &&
	       (now.size != binary->status.size || now.modified_ns != binary->status.modified_ns);
}

const struct hw_binary_section *hw_binary_section(const struct hw_binary *binary, const char *name)
{
	// In a .dwo file, gcc puts sections of type units before their namesake with the code.
	for (size_t i = binary->sections.count; i-- > 0;) {
		const struct hw_binary_section *section = &binary->sections.at[i];
		if (section->has_contents && !strcmp(section->name, name))
			return section;
	}
	return NULL;
}

struct hw_cursor hw_binary_contents(const struct hw_binary *binary, const char *name)
{
	const struct hw_binary_section *section = hw_binary_section(binary, name);
	return section ? binary->format->read_contents(binary, section) : hw_cursor_over("", 0);
}

bool hw_binary_read(const struct hw_binary *binary, uint64_t file_offset, size_t size, void *ret)
{
	return hw_file_read_at(binary->fd, ret, size, file_offset) == (int64_t)size;
}

const uint8_t *hw_binary_loaded_bytes(struct hw_binary *binary, uint64_t elf_addr, uint64_t size)
{
	hw_vec_each(segment, &binary->segments) {
		uint64_t offset = elf_addr - segment->elf_addr;
		if (offset >= segment->file_size || size > segment->file_size - offset ||
		    size > binary->status.size)
			continue;
		uint8_t *bytes = hw_arena_alloc(&binary->arena, size);
		return hw_binary_read(binary, segment->file_offset + offset, size, bytes) ? bytes
											  : NULL;
	}
	return NULL;
}

void hw_binary_read_imports(const struct hw_binary *binary, struct hw_imports *ret)
{
	if (!ret->is_read)
		binary->format->read_imports(binary, ret);
	ret->is_read = true;
}

void hw_binary_read_exports(const struct hw_binary *binary, struct hw_exports *ret)
{
	if (!ret->is_read)
		binary->format->read_exports(binary, ret);
	ret->is_read = true;
}
