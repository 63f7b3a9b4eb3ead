#include "symbols/pdb/search.h"

#include "base/buffer.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text/strings.h"
#include "symbols/common/path.h"

/** Takes `path`. */
static void add_path(struct hw_interner *paths, char *path)
{
	hw_intern(paths, path);
	free(path);
}

/** With forward slashes. The caller frees it. */
static char *slashed(const char *path, size_t size)
{
	char *copy = hw_format("%.*s", (int)size, path);
	for (char *at = copy; (at = strchr(at, '\\'));)
		*at = '/';
	return copy;
}

/**
 * Windows hands the user's credentials to any server whose share is opened, by `//server` or by
 * `/??/UNC/server`.
 */
static bool may_be_remote(const char *path)
{
	return hw_starts_with(path, "//") || strchr(path, '?') || strstr(path, "://");
}

/** A symbol store keeps each build in a folder that is named for its GUID and age. */
static void add_folder(const struct hw_pdb_binary *binary, const char *folder, const char *name,
		       struct hw_interner *paths)
{
	static const uint8_t printed_order[] = {3, 2, 1,  0,  5,  4,  7,  6,
						8, 9, 10, 11, 12, 13, 14, 15};
	HW_AUTO_FREE hw_buffer build = {0};
	for (size_t i = 0; i < HW_PDB_GUID_SIZE; i++)
		hw_buffer_printf(&build, "%02X", binary->guid[printed_order[i]]);
	hw_buffer_printf(&build, "%X", binary->age);
	add_path(paths, hw_format("%s/%s", folder, name));
	add_path(paths, hw_format("%s/%s/%s/%s", folder, name, hw_buffer_text(&build), name));
}

/** It looks like `C:\pdbs;srv*C:\cache*https://server`. Only whole local paths are taken. */
static void add_symbol_path(const struct hw_pdb_binary *binary, const char *symbol_path,
			    const char *name, struct hw_interner *paths)
{
	for (const char *at = symbol_path; *(at += strspn(at, ";*"));) {
		size_t size = strcspn(at, ";*");
		HW_AUTO_FREE char *folder = slashed(at, size);
		if (hw_path_is_absolute(folder) && !may_be_remote(folder))
			add_folder(binary, folder, name, paths);
		at += size;
	}
}

void hw_pdb_list_paths(const struct hw_pdb_binary *binary, const hw_texts *search_dirs,
		       const char *symbol_path, struct hw_interner *ret)
{
	HW_AUTO_FREE char *recorded = slashed(binary->pdb_path, strlen(binary->pdb_path));
	const char *name = hw_base_name(recorded);
	if (!*name)
		return;
	if (hw_path_is_absolute(recorded) && !may_be_remote(recorded))
		hw_intern(ret, recorded);
	HW_AUTO_FREE char *beside = hw_path_dir(binary->path);
	add_path(ret, hw_format("%s/%s", beside, name));
	hw_vec_each(folder, search_dirs)
		add_folder(binary, *folder, name, ret);
	add_symbol_path(binary, symbol_path ? symbol_path : "", name, ret);
}

/** Leaves `ret` alone if there is no such file. */
static struct hw_error *try_path(const struct hw_pdb_binary *binary, const char *path,
				 struct hw_pdb_file **ret)
{
	// Merely opening a device can have effects, so look first.
	struct hw_file_status status;
	if (!hw_file_status_at(path, &status) || status.kind != HW_FILE_REGULAR)
		return NULL;
	int fd = hw_file_open(path, HW_OPEN_READ);
	return fd < 0 ? hw_error_os(errno, "it cannot be read")
		      : hw_pdb_file_create(fd, path, binary, ret);
}

struct hw_pdb_file *hw_pdb_find(const struct hw_pdb_binary *binary, const hw_texts *search_dirs,
				struct hw_warnings *warnings)
{
	hw_cleanup(hw_interner_deinit) struct hw_interner paths = {0};
	hw_pdb_list_paths(binary, search_dirs, getenv("_NT_SYMBOL_PATH"), &paths);
	HW_AUTO_FREE char *refusal = NULL;
	hw_vec_each(path, &paths.items) {
		struct hw_pdb_file *file = NULL;
		hw_cleanup(hw_error_destroyp) struct hw_error *err =
			try_path(binary, path->at, &file);
		if (file)
			return file;
		if (err && !refusal)
			refusal = hw_format("The debug file %s was not used for %s: %s.", path->at,
					    binary->path, err->message);
	}
	if (refusal)
		hw_warnings_add(warnings, "%s", refusal);
	return NULL;
}
