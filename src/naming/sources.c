#include "naming/sources.h"

#include "base/sort.h"
#include "base/text.h"
#include "naming/binaries.h"
#include "naming/binary.h"
#include "symbols/path.h"

#include <unistd.h>

enum { LARGEST_SOURCE = 32 << 20, FOLDERS_ABOVE_BINARY = 3 };

struct search {
	const struct hw_wanted_source *wanted;
	struct hw_found_source *best;
};

void hw_found_source_deinit(struct hw_found_source *source)
{
	free(hw_move(source->path));
	hw_vec_deinit(&source->text);
}

/** Takes `path`. */
static void consider(struct search *search, char *path)
{
	hw_cleanup(hw_found_source_deinit) struct hw_found_source found = {.path = path};
	if (search->best->path && search->best->state == HW_SOURCE_CURRENT)
		return;
	struct stat status;
	hw_cleanup(hw_closep) int fd = hw_open_regular(path, &status);
	if (fd < 0 || status.st_size > LARGEST_SOURCE)
		return;
	found.text.count = (size_t)status.st_size;
	hw_vec_reserve(&found.text, found.text.count + 1);
	if (read(fd, found.text.at, found.text.count) != status.st_size)
		return;
	if (search->wanted->md5) {
		uint8_t md5[HW_MD5_SIZE];
		hw_md5(found.text.at, found.text.count, md5);
		found.state = memcmp(md5, search->wanted->md5, sizeof(md5)) ? HW_SOURCE_CHANGED
									    : HW_SOURCE_CURRENT;
	} else if (hw_modified_ns(&status) > search->wanted->binary_modified) {
		found.state = HW_SOURCE_NEWER;
	}
	if (search->best->path && found.state != HW_SOURCE_CURRENT)
		return;
	hw_found_source_deinit(search->best);
	*search->best = found;
	found.path = found.text.at = NULL;
}

static void consider_mapped(struct search *search, const char *map)
{
	const char *file = search->wanted->file, *equals = strchr(map, '=');
	if (!equals)
		return;
	HW_AUTO_FREE char *typed = hw_format("%.*s", (int)(equals - map), map);
	HW_AUTO_FREE char *old = hw_path_resolve("", typed); // Normalized, as `file` is.
	size_t length = strlen(old) - hw_ends_with(old, "/");
	if (!*old || hw_equal(old, ".")) {
		if (file[0] != '/')
			consider(search, hw_format("%s/%s", equals + 1, file));
	} else if (strncmp(file, old, length) == 0 && (file[length] == '/' || !file[length])) {
		consider(search, hw_format("%s%s", equals + 1, file + length));
	}
}

bool hw_source_find(const struct hw_wanted_source *wanted, const struct hw_naming_options *options,
		    struct hw_found_source *ret)
{
	struct search search = {wanted, ret};
	hw_vec_each(map, &options->source_maps)
		consider_mapped(&search, *map);
	if (ret->path) // The user has said which file it is.
		return true;
	consider(&search, hw_strdup(wanted->file));
	bool is_relative = wanted->file[0] != '/';
	hw_vec_each(folder, &options->search_dirs)
		for (const char *tail = wanted->file; tail; tail = strchr(tail + 1, '/'))
			consider(&search, hw_format("%s/%s", *folder, tail + (*tail == '/')));
	HW_AUTO_FREE char *folder = hw_path_dir(wanted->binary_path);
	for (int i = 0; i < FOLDERS_ABOVE_BINARY && is_relative; i++) {
		consider(&search, hw_path_resolve(folder, wanted->file));
		HW_AUTO_FREE char *below = folder;
		folder = hw_path_dir(below);
	}
	return ret->path;
}

static void store_generated_source(struct hw_result *result,
				   const struct hw_naming_options *options, uint32_t module,
				   uint32_t file, struct hw_map *stored)
{
	size_t count = stored->count;
	if (file == HW_NONE || result->modules.at[module].kind != HW_MODULE_GENERATED ||
	    hw_map_number(stored, hw_pair(module, file)) < count)
		return;
	// The program may have written it, at any time in the run.
	struct hw_wanted_source wanted = {.file = hw_result_text(result, file),
					  .binary_path = "",
					  .binary_modified =
						  hw_result_number(result, HW_FACT_STARTED) +
						  hw_result_number(result, HW_FACT_RECORDED_UNTIL)};
	hw_cleanup(hw_found_source_deinit) struct hw_found_source found = {0};
	if (options->no_source || !hw_source_find(&wanted, options, &found))
		return;
	struct hw_source_row row = {
		.module = module, .file = file, .md5 = HW_NONE, .state = (uint8_t)found.state};
	row.path = hw_result_add_text(result, found.path);
	row.text = hw_intern_bytes(&result->strings, found.text.at, found.text.count);
	hw_vec_push(&result->sources, row);
}

void hw_store_generated_sources(struct hw_result *result, const struct hw_naming_options *options)
{
	hw_cleanup(hw_map_deinit) struct hw_map stored = {0};
	hw_vec_each(function, &result->functions)
		if (function->line)
			store_generated_source(result, options, function->module, function->file,
					       &stored);
	hw_vec_each(place, &result->places)
		store_generated_source(result, options,
				       result->functions.at[place->function].module, place->file,
				       &stored);
}

static uint32_t store_source(struct hw_binary *binary, const char *file)
{
	struct hw_result *result = binary->result;
	const struct hw_module_row *module = &result->modules.at[binary->module];
	pthread_mutex_lock(binary->result_lock);
	struct hw_wanted_source wanted = {file, hw_symbols_source_md5(binary->symbols, file),
					  hw_result_text(result, module->path), module->modified};
	pthread_mutex_unlock(binary->result_lock);
	hw_cleanup(hw_found_source_deinit) struct hw_found_source found = {0};
	if (!binary->options->no_source)
		hw_source_find(&wanted, binary->options, &found);

	pthread_mutex_lock(binary->result_lock);
	struct hw_source_row row = {.module = binary->module, .state = (uint8_t)found.state};
	row.file = hw_binary_store_text(binary, file);
	row.path = hw_result_add_text(result, found.path);
	row.text = found.path ? hw_intern_bytes(&result->strings, found.text.at, found.text.count)
			      : HW_NONE;
	row.md5 = wanted.md5 ? hw_intern_bytes(&result->strings, wanted.md5, HW_MD5_SIZE) : HW_NONE;
	uint32_t id = (uint32_t)result->sources.count;
	hw_vec_push(&result->sources, row);
	pthread_mutex_unlock(binary->result_lock);
	return id;
}

void hw_store_sources(struct hw_binary *binary)
{
	HW_AUTO_FREE hw_ids sources = {0};
	hw_vec_each(file, &binary->files)
		hw_vec_push(&sources, store_source(binary, *file));
	HW_AUTO_FREE hw_source_lines lines = {0};
	hw_symbols_lines_with_code(binary->symbols, &lines);
	hw_vec_each(line, &lines)
		hw_vec_push(&binary->marks,
			    (struct hw_pending_mark){line->file, line->line, 0, HW_MARK_CODE});

	// Sorted, they store in a byte each and repeats are neighbours.
	HW_AUTO_FREE hw_keyed_ids sorted = {0};
	for (uint32_t i = 0; i < binary->marks.count; i++) {
		const struct hw_pending_mark *mark = &binary->marks.at[i];
		uint32_t file = hw_map_get(&binary->file_numbers,
					   hw_map_get(&binary->strings, (uintptr_t)mark->file));
		if (file < sources.count && mark->line)
			hw_vec_push(&sorted,
				    (struct hw_keyed_id){
					    hw_pair(sources.at[file] << 2 | mark->kind, mark->line),
					    i});
	}
	hw_sort_by_key(&sorted);
	pthread_mutex_lock(binary->result_lock);
	hw_vec_each(item, &sorted) {
		const struct hw_pending_mark *mark = &binary->marks.at[item->id];
		if (item == sorted.at || item[-1].key != item->key)
			hw_vec_push(&binary->result->marks,
				    (struct hw_mark_row){(uint32_t)(item->key >> 34), mark->line,
							 mark->other_line, (uint8_t)mark->kind});
	}
	pthread_mutex_unlock(binary->result_lock);
}
