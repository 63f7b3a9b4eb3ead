#include "naming/binaries.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "symbols/symbols.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

int hw_open_regular(const char *path, struct stat *ret)
{
	// Merely opening a device can have effects, so look first.
	if (stat(path, ret) < 0 || !S_ISREG(ret->st_mode))
		return -1;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd >= 0 && (fstat(fd, ret) < 0 || !S_ISREG(ret->st_mode))) {
		close(fd);
		return -1;
	}
	return fd;
}

int hw_open_vdso(void)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
	if (fd < 0)
		return -1;
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	if (write(fd, header, size) != (ssize_t)size) {
		close(fd);
		return -1;
	}
	return fd;
}

uint64_t hw_modified_ns(const struct stat *status)
{
	return (uint64_t)status->st_mtim.tv_sec * HW_SECOND + (uint64_t)status->st_mtim.tv_nsec;
}

bool hw_is_unchanged_binary(const struct hw_module_row *module, int fd)
{
	struct stat status;
	return fstat(fd, &status) == 0 && (uint64_t)status.st_size == module->size &&
	       hw_modified_ns(&status) == module->modified;
}

static bool is_that_build(const struct hw_result *result, const struct hw_module_row *module,
			  int fd)
{
	if (module->build_id == HW_NONE)
		return hw_is_unchanged_binary(module, fd);
	struct hw_symbols_source source = {.fd = fd, .path = hw_result_text(result, module->path)};
	struct hw_symbols *symbols = NULL;
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_symbols_create(&source, &symbols);
	bool same = !err && hw_equal(hw_symbols_build_id(symbols),
				     hw_result_text(result, module->build_id));
	hw_symbols_destroy(symbols);
	return same;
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
		struct stat status;
		int fd = row->kind == HW_MODULE_VDSO ? hw_open_vdso()
						     : hw_open_regular(candidate, &status);
		if (fd >= 0 && is_that_build(result, row, fd))
			return fd;
		hw_closep(&fd);
	}
	return -1;
}
