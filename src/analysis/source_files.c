#include "analysis/source_files.h"

#include "naming/sources.h"
#include "symbols/code.h"

static struct hw_line_facts *facts_at(struct hw_sources *index, uint32_t file, uint32_t line)
{
	uint32_t id = hw_map_number(&index->fact_ids, hw_pair(file, line));
	if (id == index->facts.count)
		hw_vec_push(&index->facts, (struct hw_line_facts){.owner = HW_NONE});
	return &index->facts.at[id];
}

void hw_sources_init(struct hw_sources *index, const struct hw_query *query, struct hw_table *table)
{
	*index = (struct hw_sources){.query = query, .table = table};
	const struct hw_result *result = &query->selection->profile->result;
	for (uint32_t id = 0; id < result->sources.count; id++)
		*hw_map_at(&index->rows, hw_pair(result->sources.at[id].module,
						 result->sources.at[id].file)) = id;
	hw_vec_each(mark, &result->marks) {
		struct hw_line_facts *facts =
			facts_at(index, result->sources.at[mark->source].file, mark->line);
		facts->has_code |= mark->kind == HW_MARK_CODE;
		facts->declares_variable |= mark->kind == HW_MARK_VARIABLE;
		facts->folded_into = HW_MAX(facts->folded_into, mark->other_line);
	}
	hw_vec_each(place, &result->places) {
		struct hw_line_facts *facts = facts_at(index, place->file, place->line);
		facts->has_code = true;
		facts->owner = HW_MIN(facts->owner, HW_PSEUDO_COUNT + place->function);
	}
}

void hw_sources_deinit(struct hw_sources *index)
{
	hw_vec_each(file, &index->files)
		hw_vec_deinit(&file->lines);
	hw_vec_deinit(&index->files);
	hw_vec_deinit(&index->facts);
	hw_map_deinit(&index->fact_ids);
	hw_map_deinit(&index->file_ids);
	hw_map_deinit(&index->rows);
}

struct hw_line_facts hw_sources_facts(const struct hw_sources *index, uint32_t file, uint32_t line)
{
	uint32_t id = hw_map_get(&index->fact_ids, hw_pair(file, line));
	return id == HW_NONE ? (struct hw_line_facts){.owner = HW_NONE} : index->facts.at[id];
}

static void find_on_disk(const struct hw_sources *index, const struct hw_source_row *row,
			 struct hw_found_source *ret)
{
	const struct hw_result *result = &index->query->selection->profile->result;
	const struct hw_module_row *module = &result->modules.at[row->module];
	struct hw_bytes md5 =
		row->md5 == HW_NONE ? (struct hw_bytes){0} : result->strings.items.at[row->md5];
	struct hw_wanted_source wanted = {.file = hw_result_text(result, row->file),
					  .md5 = md5.size == HW_MD5_SIZE ? (const uint8_t *)md5.at
									 : NULL,
					  .binary_path = hw_result_text(result, module->path),
					  .binary_modified = module->modified};
	static const struct hw_naming_options usual;
	hw_source_find(&wanted, index->query->naming ? index->query->naming : &usual, ret);
}

static void load(struct hw_sources *index, const struct hw_source_row *row,
		 struct hw_source_file *ret)
{
	const struct hw_result *result = &index->query->selection->profile->result;
	const char *path = hw_result_text(result, row->path);
	struct hw_bytes bytes =
		row->text == HW_NONE ? (struct hw_bytes){0} : result->strings.items.at[row->text];
	uint8_t state = row->state;
	hw_cleanup(hw_found_source_deinit) struct hw_found_source found = {0};
	if (!bytes.at || state != HW_SOURCE_CURRENT)
		find_on_disk(index, row, &found);
	if (found.path && (!bytes.at || found.state == HW_SOURCE_CURRENT)) {
		bytes = (struct hw_bytes){hw_buffer_text(&found.text), found.text.count};
		path = found.path;
		state = (uint8_t)found.state;
	}
	if (!bytes.at)
		return;
	hw_split_source(bytes, path, &index->table->arena, &ret->lines);
	ret->path = hw_arena_strdup(&index->table->arena, path);
	ret->state = state;
}

static const struct hw_source_file *file_of(struct hw_sources *index, uint32_t function,
					    uint32_t file)
{
	const struct hw_profile *profile = index->query->selection->profile;
	if (function < HW_PSEUDO_COUNT || function == HW_NONE || file == HW_NONE)
		return NULL;
	uint32_t module = profile->calls.functions.at[function].module - HW_PSEUDO_COUNT;
	uint32_t id = hw_map_number(&index->file_ids, hw_pair(module, file));
	if (id == index->files.count) {
		hw_vec_push(&index->files, (struct hw_source_file){.state = HW_SOURCE_CURRENT});
		uint32_t row = hw_map_get(&index->rows, hw_pair(module, file));
		struct hw_source_row unstored = {module,  file,	   HW_NONE,
						 HW_NONE, HW_NONE, HW_SOURCE_CURRENT};
		load(index, row == HW_NONE ? &unstored : &profile->result.sources.at[row],
		     &index->files.at[id]);
	}
	return &index->files.at[id];
}

const hw_text_lines *hw_sources_text(struct hw_sources *index, uint32_t function, uint32_t file,
				     enum hw_source_warning warning)
{
	static const hw_text_lines none;
	const struct hw_source_file *source = file_of(index, function, file);
	if (!source)
		return &none;
	if (warning == HW_WARN_NEVER)
		return &source->lines;
	if (source->state == HW_SOURCE_NEWER)
		hw_table_warn(index->table,
			      "%s is newer than the binary, so its text may not match the times.",
			      source->path);
	else if (source->state != HW_SOURCE_CURRENT)
		hw_table_warn(index->table,
			      "%s has changed since it was compiled (it fails its checksum), so "
			      "its text may not match the times.",
			      source->path);
	else if (!source->path && warning == HW_WARN_IF_MISSING_TOO)
		hw_table_warn(index->table,
			      "The text of %s is not in the result and was not found. Say where it "
			      "is with --source-map OLD=NEW or --search-dir DIR.",
			      hw_result_text(&index->query->selection->profile->result, file));
	return &source->lines;
}

bool hw_sources_is_stale(struct hw_sources *index, uint32_t function, uint32_t file)
{
	const struct hw_source_file *source = file_of(index, function, file);
	return source && source->state != HW_SOURCE_CURRENT;
}
