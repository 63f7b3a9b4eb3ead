#include "naming/sources.h"

#include "base/os/file.h"
#include "base/os/unicode.h"
#include "base/text/strings.h"
#include "base/text/windows_paths.h"
#include "naming/binaries.h"
#include "symbols/common/checksum.h"
#include "symbols/common/path.h"

enum { LARGEST_SOURCE = 32 << 20, FOLDERS_ABOVE_BINARY = 3 };

void hw_found_source_deinit(struct hw_found_source *source)
{
	free(hw_move(source->path));
	hw_vec_deinit(&source->text);
}

static bool has_checksum(const hw_buffer *text, struct hw_bytes wanted)
{
	return hw_has_checksum((struct hw_bytes){text->at, text->count}, wanted);
}

/** Git gives one file LF on Linux and CRLF on Windows, and its lines are the same on both. */
static bool has_checksum_on_other_system(const hw_buffer *text, struct hw_bytes wanted)
{
	bool has_returns = memchr(text->at, '\r', text->count);
	HW_AUTO_FREE hw_buffer other = {0};
	hw_vec_reserve(&other, text->count + 1);
	for (const char *at = text->at, *end = at + text->count; at < end; at++) {
		if (*at == '\n' && !has_returns)
			hw_vec_push(&other, '\r');
		if (*at != '\r' || at + 1 == end || at[1] != '\n')
			hw_vec_push(&other, *at);
	}
	return has_checksum(&other, wanted);
}

static void decode_utf16(hw_buffer *text)
{
	if (text->count < 2 ||
	    (memcmp(text->at, "\xff\xfe", 2) != 0 && memcmp(text->at, "\xfe\xff", 2) != 0))
		return;
	size_t size;
	HW_AUTO_FREE char *decoded = hw_text_from_utf16(text->at, text->count, &size);
	text->count = 0;
	hw_vec_reserve(text, size + 1);
	hw_buffer_add(text, decoded, size);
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
	bool is_checked = hw_is_checksum(wanted->checksum);
	bool is_as_compiled = is_checked && has_checksum(&found.text, wanted->checksum);
	decode_utf16(&found.text);
	if (!is_checked && status.modified_ns > wanted->binary_modified)
		found.state = HW_SOURCE_NEWER;
	else if (is_checked && !is_as_compiled && !has_checksum(&found.text, wanted->checksum) &&
		 !has_checksum_on_other_system(&found.text, wanted->checksum))
		found.state = HW_SOURCE_CHANGED;
	if (best->path && found.state != HW_SOURCE_CURRENT)
		return;
	hw_found_source_deinit(best);
	*best = found;
	found.path = found.text.at = NULL;
}

/** What follows `folder` in `file`, from its slash on; or NULL if it is not under that. */
static const char *below(const char *folder, const char *file, bool is_from_windows)
{
	HW_AUTO_FREE char *wanted =
		is_from_windows ? hw_fold_windows_path(folder) : hw_strdup(folder);
	wanted[strlen(wanted) - hw_ends_with(wanted, "/")] = '\0';
	for (const char *rest = file;; rest++) {
		rest += strcspn(rest, "/");
		HW_AUTO_FREE char *start = hw_format("%.*s", (int)(rest - file), file);
		HW_AUTO_FREE char *folded = is_from_windows ? hw_fold_windows_path(start) : NULL;
		if (hw_equal(folded ? folded : start, wanted))
			return rest;
		if (!*rest)
			return NULL;
	}
}

static void consider_mapped(const struct hw_wanted_source *wanted, const char *map,
			    struct hw_found_source *best)
{
	const char *file = wanted->file, *equals = strchr(map, '=');
	if (!equals)
		return;
	HW_AUTO_FREE char *typed = hw_format("%.*s", (int)(equals - map), map);
	HW_AUTO_FREE char *old = hw_path_resolve("", typed); // Normalized, as `file` is.
	const char *rest = below(
		old, file, hw_is_windows_path(file) || hw_is_windows_path(wanted->binary_path));
	if (!*old || hw_equal(old, ".")) {
		if (!hw_path_has_root(file))
			consider(wanted, hw_format("%s/%s", equals + 1, file), best);
	} else if (rest) {
		consider(wanted, hw_format("%s%s", equals + 1, rest), best);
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
	hw_vec_each(folder, &options->search_dirs)
		for (const char *tail = wanted->file; tail; tail = strchr(tail + 1, '/'))
			consider(wanted, hw_format("%s/%s", *folder, tail + (*tail == '/')), ret);
	HW_AUTO_FREE char *folder = hw_path_dir(wanted->binary_path);
	for (int i = 0; i < FOLDERS_ABOVE_BINARY && !hw_path_has_root(wanted->file); i++) {
		consider(wanted, hw_path_resolve(folder, wanted->file), ret);
		HW_AUTO_FREE char *inner = folder;
		folder = hw_path_dir(inner);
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
