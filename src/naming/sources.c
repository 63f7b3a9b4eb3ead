#include "naming/sources.h"

#include "base/os/file.h"
#include "base/text/strings.h"
#include "naming/binaries.h"
#include "symbols/common/checksum.h"
#include "symbols/common/path.h"

enum { LARGEST_SOURCE = 32 << 20, FOLDERS_ABOVE_BINARY = 3 };

void hw_found_source_deinit(struct hw_found_source *source)
{
	free(hw_move(source->path));
	hw_vec_deinit(&source->text);
}

/** Takes `path`. */
static void consider(const struct hw_wanted_source *wanted, char *path,
		     struct hw_found_source *best)
{
	hw_cleanup(hw_found_source_deinit) struct hw_found_source found = {.path = path};
	if (best->path && best->state == HW_SOURCE_CURRENT)
		return;
	struct hw_file_status status;
	hw_cleanup(hw_closep) int fd = hw_open_regular(path, &status);
	if (fd < 0 || status.size > LARGEST_SOURCE)
		return;
	found.text.count = (size_t)status.size;
	hw_vec_reserve(&found.text, found.text.count + 1);
	if (hw_file_read_at(fd, found.text.at, found.text.count, 0) != (int64_t)status.size)
		return;
	if (hw_is_checksum(wanted->checksum)) {
		struct hw_bytes text = {found.text.at, found.text.count};
		found.state = hw_has_checksum(text, wanted->checksum) ? HW_SOURCE_CURRENT
								      : HW_SOURCE_CHANGED;
	} else if (status.modified_ns > wanted->binary_modified) {
		found.state = HW_SOURCE_NEWER;
	}
	if (best->path && found.state != HW_SOURCE_CURRENT)
		return;
	hw_found_source_deinit(best);
	*best = found;
	found.path = found.text.at = NULL;
}

static void consider_mapped(const struct hw_wanted_source *wanted, const char *map,
			    struct hw_found_source *best)
{
	const char *file = wanted->file, *equals = strchr(map, '=');
	if (!equals)
		return;
	HW_AUTO_FREE char *typed = hw_format("%.*s", (int)(equals - map), map);
	HW_AUTO_FREE char *old = hw_path_resolve("", typed); // Normalized, as `file` is.
	size_t length = strlen(old) - hw_ends_with(old, "/");
	if (!*old || hw_equal(old, ".")) {
		if (file[0] != '/')
			consider(wanted, hw_format("%s/%s", equals + 1, file), best);
	} else if (strncmp(file, old, length) == 0 && (file[length] == '/' || !file[length])) {
		consider(wanted, hw_format("%s%s", equals + 1, file + length), best);
	}
}

bool hw_source_find(const struct hw_wanted_source *wanted, const struct hw_naming_options *options,
		    struct hw_found_source *ret)
{
	hw_vec_each(map, &options->source_maps)
		consider_mapped(wanted, *map, ret);
	if (ret->path) // The user has said which file it is.
		return true;
	consider(wanted, hw_strdup(wanted->file), ret);
	bool is_relative = wanted->file[0] != '/';
	hw_vec_each(folder, &options->search_dirs)
		for (const char *tail = wanted->file; tail; tail = strchr(tail + 1, '/'))
			consider(wanted, hw_format("%s/%s", *folder, tail + (*tail == '/')), ret);
	HW_AUTO_FREE char *folder = hw_path_dir(wanted->binary_path);
	for (int i = 0; i < FOLDERS_ABOVE_BINARY && is_relative; i++) {
		consider(wanted, hw_path_resolve(folder, wanted->file), ret);
		HW_AUTO_FREE char *below = folder;
		folder = hw_path_dir(below);
	}
	return ret->path;
}

enum hw_language hw_source_language(const struct hw_result *result, const struct hw_source_row *row)
{
	return result->modules.at[row->module].kind == HW_MODULE_PYTHON
		       ? HW_PYTHON
		       : hw_language_of(hw_result_text(result, row->file));
}

struct hw_wanted_source hw_source_wanted(const struct hw_result *result,
					 const struct hw_source_row *row)
{
	const struct hw_module_row *module = &result->modules.at[row->module];
	struct hw_wanted_source wanted = {hw_result_text(result, row->file),
					  {0},
					  hw_result_text(result, module->path),
					  module->modified};
	if (row->checksum != HW_NONE)
		wanted.checksum = result->strings.items.at[row->checksum];
	// It may have been written at any time in the run.
	if (module->kind == HW_MODULE_GENERATED)
		wanted.binary_modified = hw_result_number(result, HW_FACT_STARTED) +
					 hw_result_number(result, HW_FACT_RECORDED_UNTIL);
	return wanted;
}
