#include "naming/binaries.h"

#include "base/text/strings.h"
#include "binary/binary.h"

#include <errno.h>

int hw_open_regular(const char *path, struct hw_file_status *ret)
{
	// Merely opening a device can have effects, so look first.
	if (!hw_file_status_at(path, ret) || ret->kind != HW_FILE_REGULAR)
		return -1;
	int fd = hw_file_open(path, HW_OPEN_READ);
	if (fd >= 0 && (!hw_file_status(fd, ret) || ret->kind != HW_FILE_REGULAR))
		hw_closep(&fd);
	return fd;
}

bool hw_is_unchanged_binary(const struct hw_module_row *module, int fd)
{
	struct hw_file_status status;
	return hw_file_status(fd, &status) && status.size == module->size &&
	       status.modified_ns == module->modified;
}

static bool is_that_build(const struct hw_result *result, const struct hw_module_row *module,
			  int fd)
{
	if (module->build_id == HW_NONE)
		return hw_is_unchanged_binary(module, fd);
	// What is no binary is not that build. If none is, the user is told that it is gone.
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = NULL;
	hw_error_destroy(hw_binary_create(fd, "", &binary));
	return binary && hw_equal(binary->build_id, hw_result_text(result, module->build_id));
}

int hw_find_binary(const struct hw_result *result, uint32_t module, const hw_texts *search_dirs)
{
	const struct hw_module_row *row = &result->modules.at[module];
	const char *path = hw_result_text(result, row->path);
	for (size_t tried = 0; row->kind != HW_MODULE_GENERATED && tried <= search_dirs->count;
	     tried++) {
		HW_AUTO_FREE char *candidate =
			tried ? hw_format("%s/%s", search_dirs->at[tried - 1], hw_base_name(path))
			      : hw_strdup(path);
		struct hw_file_status status;
		int fd = row->kind == HW_MODULE_VDSO ? hw_open_vdso()
						     : hw_open_regular(candidate, &status);
		if (fd >= 0 && is_that_build(result, row, fd))
			return fd;
		hw_closep(&fd);
	}
	return -1;
}

struct hw_error *hw_explain_missing_binary(const char *path)
{
	errno = 0;
	hw_cleanup(hw_closep) int fd = hw_open_regular(path, &(struct hw_file_status){0});
	if (fd >= 0 || !errno)
		return hw_error_new("the file has changed since it ran");
	return errno == ENOENT ? hw_error_new("the file is gone")
			       : hw_error_os(errno, "cannot read it");
}
