#include "naming/source_rows.h"

#include "base/workers.h"
#include "naming/cutter.h"
#include "naming/sources.h"

void hw_store_generated_sources(struct hw_result *result)
{
	hw_cleanup(hw_map_deinit) struct hw_map stored = {0};
	hw_vec_each(frame, &result->frames) {
		const struct hw_function_row *function = &result->functions.at[frame->function];
		unsigned kind = result->modules.at[function->module].kind;
		if (kind != HW_MODULE_GENERATED && kind != HW_MODULE_PYTHON)
			continue;
		uint32_t files[] = {frame->file, function->line ? function->file : HW_NONE};
		for (size_t i = 0; i < HW_COUNT(files); i++) {
			size_t count = stored.count;
			if (files[i] != HW_NONE &&
			    hw_map_number(&stored, hw_pair(function->module, files[i])) == count)
				hw_vec_push(&result->sources,
					    (struct hw_source_row){function->module, files[i],
								   HW_NONE, HW_NONE, HW_NONE,
								   HW_SOURCE_CURRENT});
		}
	}
}

static uint32_t store_source(struct hw_module_namer *namer, const char *file)
{
	struct hw_result *result = namer->result;
	hw_mutex_lock(namer->result_lock);
	struct hw_bytes sum = hw_symbols_source_checksum(namer->symbols, file);
	struct hw_source_row row = {.module = namer->module, .path = HW_NONE, .text = HW_NONE};
	row.file = hw_namer_store_text(namer, file);
	row.checksum = sum.size ? hw_intern_bytes(&result->strings, sum.at, sum.size) : HW_NONE;
	uint32_t id = (uint32_t)result->sources.count;
	hw_vec_push(&result->sources, row);
	hw_mutex_unlock(namer->result_lock);
	return id;
}

void hw_store_sources(struct hw_module_namer *namer)
{
	HW_AUTO_FREE hw_ids sources = {0};
	hw_vec_each(file, &namer->files)
		hw_vec_push(&sources, store_source(namer, *file));
	HW_AUTO_FREE hw_source_lines lines = {0};
	hw_symbols_lines_with_code(namer->symbols, &lines);
	hw_vec_each(line, &lines)
		hw_vec_push(
			&namer->line_facts,
			(struct hw_pending_line_fact){line->file, line->line, 0, HW_LINE_HAS_CODE});

	// Sorted, they store in a byte each and repeats are neighbours.
	HW_AUTO_FREE hw_keyed_ids sorted = {0};
	for (uint32_t i = 0; i < namer->line_facts.count; i++) {
		const struct hw_pending_line_fact *fact = &namer->line_facts.at[i];
		uint32_t file = hw_map_get(&namer->file_numbers,
					   hw_map_get(&namer->strings, (uintptr_t)fact->file));
		if (file < sources.count && fact->line)
			hw_vec_push(&sorted,
				    (struct hw_keyed_id){
					    hw_pair(sources.at[file] << 2 | fact->kind, fact->line),
					    i});
	}
	hw_sort_by_key(&sorted);
	hw_mutex_lock(namer->result_lock);
	hw_vec_each(item, &sorted) {
		const struct hw_pending_line_fact *fact = &namer->line_facts.at[item->id];
		if (item == sorted.at || item[-1].key != item->key)
			hw_vec_push(&namer->result->line_facts,
				    (struct hw_line_fact_row){(uint32_t)(item->key >> 34),
							      fact->line, fact->other_line,
							      (uint8_t)fact->kind});
	}
	hw_mutex_unlock(namer->result_lock);
}

struct cut_file {
	struct hw_found_source found; ///< Without its text.
	struct hw_arena arena;
	hw_excerpts excerpts;
	hw_keyed_ids headers;
};

struct cut_job {
	struct hw_cutter cutter;
	const struct hw_naming_options *options;
	const struct hw_source_row *rows;
	struct cut_file *files;
};

static void cut_file(void *context, size_t index)
{
	const struct cut_job *job = context;
	struct cut_file *file = &job->files[index];
	struct hw_wanted_source wanted = hw_source_wanted(job->cutter.result, &job->rows[index]);
	if (hw_source_find(&wanted, job->options, &file->found))
		hw_cut_source(&job->cutter, &job->rows[index],
			      (struct hw_bytes){file->found.text.at, file->found.text.count},
			      file->found.state != HW_SOURCE_CURRENT, &file->arena, &file->excerpts,
			      &file->headers);
	hw_vec_deinit(&file->found.text);
}

void hw_store_excerpts(struct hw_result *result, const struct hw_naming_options *options,
		       size_t first)
{
	size_t count = result->sources.count - first;
	if (!count || options->no_source)
		return;
	HW_AUTO_FREE struct cut_file *files = hw_new_array(struct cut_file, count);
	struct cut_job job = {
		.options = options, .rows = result->sources.at + first, .files = files};
	hw_cutter_init(&job.cutter, result);
	hw_work_on_each(count, cut_file, &job);
	hw_cutter_deinit(&job.cutter);
	for (uint32_t source = (uint32_t)first; source < result->sources.count; source++) {
		struct cut_file *file = &files[source - first];
		result->sources.at[source].path = hw_result_add_text(result, file->found.path);
		result->sources.at[source].state = (uint8_t)file->found.state;
		hw_vec_each(excerpt, &file->excerpts)
			hw_vec_push(&result->excerpts,
				    (struct hw_excerpt_row){source, excerpt->line,
							    hw_intern_bytes(&result->strings,
									    excerpt->text.at,
									    excerpt->text.size)});
		hw_vec_each(header, &file->headers)
			result->functions.at[header->id].line = (uint32_t)header->key;
		hw_vec_deinit(&file->headers);
		hw_found_source_deinit(&file->found);
		hw_arena_deinit(&file->arena);
		hw_vec_deinit(&file->excerpts);
	}
}
