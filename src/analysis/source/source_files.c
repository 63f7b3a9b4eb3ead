#include "analysis/source/source_files.h"

#include "naming/lexer.h"
#include "naming/sources.h"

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
	const struct hw_profile *profile = query->selection->profile;
	const struct hw_source_row *rows = hw_stored_sources(profile)->at;
	for (uint32_t id = 0; id < hw_stored_sources(profile)->count; id++)
		*hw_map_at(&index->rows, hw_pair(rows[id].module, rows[id].file)) = id;
	hw_stored_index_excerpts(profile, &index->excerpts);
	hw_vec_each(fact, hw_stored_line_facts(profile)) {
		struct hw_line_facts *facts = facts_at(index, rows[fact->source].file, fact->line);
		facts->has_code |= fact->kind == HW_LINE_HAS_CODE;
		facts->declares_variable |= fact->kind == HW_LINE_DECLARES;
		facts->folded_into = HW_MAX(facts->folded_into, fact->other_line);
	}
	hw_vec_each(place, hw_stored_places(profile)) {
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
	hw_vec_deinit(&index->excerpts);
	hw_cutter_deinit(&index->cutter);
}

struct hw_line_facts hw_sources_facts(const struct hw_sources *index, uint32_t file, uint32_t line)
{
	uint32_t id = hw_map_get(&index->fact_ids, hw_pair(file, line));
	return id == HW_NONE ? (struct hw_line_facts){.owner = HW_NONE} : index->facts.at[id];
}

static void find_on_disk(const struct hw_sources *index, const struct hw_source_row *row,
			 struct hw_found_source *ret)
{
	const struct hw_profile *profile = index->query->selection->profile;
	static const struct hw_naming_options usual;
	struct hw_wanted_source wanted = hw_stored_source_wanted(profile, row);
	if (hw_source_find(&wanted, index->query->naming ? index->query->naming : &usual, ret) ||
	    row->path == HW_NONE)
		return;
	wanted.file = hw_profile_text(profile, row->path); // The recorder may have been told where.
	hw_source_find(&wanted, &usual, ret);
}

/** A file's date cannot tell it from another version, such as one on another machine. */
static bool agrees(const hw_excerpts *excerpts, struct hw_bytes text)
{
	text = hw_without_byte_order_mark(text);
	uint32_t number = 0;
	hw_vec_each(excerpt, excerpts) {
		struct hw_bytes line = {0};
		for (; number < excerpt->line && text.size; number++)
			line = hw_take_line(&text);
		if (number < excerpt->line ||
		    (!strstr(excerpt->text.at, HW_CUT_MARK) &&
		     (line.size != excerpt->text.size ||
		      (line.size && memcmp(line.at, excerpt->text.at, line.size) != 0))))
			return false;
	}
	return true;
}

static void take_text(struct hw_sources *index, struct hw_bytes text, struct hw_source_file *file)
{
	const struct hw_profile *profile = index->query->selection->profile;
	file->is_whole = file->sought_rest;
	if (file->is_whole) {
		hw_split_source(text, file->language, &index->table->arena, &file->lines);
		return;
	}
	if (!index->cutter.result)
		hw_stored_cutter_init(profile, &index->cutter);
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_excerpts excerpts = {0};
	hw_cut_source(&index->cutter, &file->row, text,
		      index->query->is_for_page && file->state != HW_SOURCE_CURRENT, &arena,
		      &excerpts, NULL);
	hw_split_excerpts(&excerpts, file->language, &index->table->arena, &file->lines);
}

/** What is stored wins over the disk, unless it is stale or more is wanted. */
static void load(struct hw_sources *index, struct hw_source_file *file)
{
	const struct hw_profile *profile = index->query->selection->profile;
	const struct hw_source_row *row = &file->row;
	HW_AUTO_FREE hw_excerpts excerpts = {0};
	if (file->source != HW_NONE)
		hw_stored_excerpts(profile, &index->excerpts, file->source, &excerpts);
	bool is_stored = row->text != HW_NONE || excerpts.count;
	bool is_current = is_stored && row->state == HW_SOURCE_CURRENT;
	hw_cleanup(hw_found_source_deinit) struct hw_found_source found = {0};
	if (!is_current || (file->sought_rest && row->text == HW_NONE))
		find_on_disk(index, row, &found);
	struct hw_bytes text = {hw_buffer_text(&found.text), found.text.count};
	bool is_found_current = found.state == HW_SOURCE_CURRENT;
	file->lines.count = 0;
	if (found.path &&
	    (is_current ? is_found_current && agrees(&excerpts, text)
			: is_found_current || (row->text == HW_NONE && agrees(&excerpts, text)))) {
		file->path = hw_arena_strdup(&index->table->arena, found.path);
		file->state = found.state;
		take_text(index, text, file);
	} else if (is_stored) {
		file->path = hw_profile_text(profile, row->path == HW_NONE ? row->file : row->path);
		file->state = row->state;
		if (row->text != HW_NONE)
			take_text(index, hw_profile_bytes(profile, row->text), file);
		else
			hw_split_excerpts(&excerpts, file->language, &index->table->arena,
					  &file->lines);
	}
}

static struct hw_source_file *file_of(struct hw_sources *index, uint32_t function, uint32_t file)
{
	const struct hw_profile *profile = index->query->selection->profile;
	if (function < HW_PSEUDO_COUNT || function == HW_NONE || file == HW_NONE)
		return NULL;
	uint32_t module = profile->calls.functions.at[function].module - HW_PSEUDO_COUNT;
	uint32_t id = hw_map_number(&index->file_ids, hw_pair(module, file));
	if (id == index->files.count) {
		uint32_t source = hw_map_get(&index->rows, hw_pair(module, file));
		struct hw_source_row row = {module,  file,    HW_NONE,
					    HW_NONE, HW_NONE, HW_SOURCE_CURRENT};
		if (source != HW_NONE)
			row = hw_stored_sources(profile)->at[source];
		hw_vec_push(&index->files,
			    (struct hw_source_file){
				    .row = row,
				    .source = source,
				    .language = hw_stored_source_language(profile, &row)});
		load(index, &index->files.at[id]);
	}
	return &index->files.at[id];
}

void hw_sources_seek_rest(struct hw_sources *index, uint32_t function, uint32_t file)
{
	struct hw_source_file *source = file_of(index, function, file);
	if (!source || !source->path || source->sought_rest || index->query->is_for_page)
		return;
	source->sought_rest = true;
	load(index, source);
	if (!source->is_whole)
		hw_table_warn(index->table,
			      "The result holds only the functions that ran of %s. Its other lines "
			      "are not shown, since the file is gone or has changed. If it is "
			      "elsewhere, give --source-map OLD=NEW or --search-dir DIR.",
			      source->path);
}

const struct hw_source_file *hw_sources_file(struct hw_sources *index, uint32_t function,
					     uint32_t file, enum hw_source_warning warning)
{
	static const struct hw_source_file none;
	const struct hw_source_file *source = file_of(index, function, file);
	if (!source || warning == HW_WARN_NEVER)
		return source ? source : &none;
	if (source->state == HW_SOURCE_NEWER && source->language == HW_PYTHON)
		hw_table_warn(index->table,
			      "%s has changed since it ran, so its text may not match the times.",
			      source->path);
	else if (source->state == HW_SOURCE_NEWER)
		hw_table_warn(index->table,
			      "%s is newer than the binary, so its text may not match the times.",
			      source->path);
	else if (source->state != HW_SOURCE_CURRENT)
		hw_table_warn(index->table,
			      "%s has changed since it was compiled (it fails its checksum), so "
			      "its text may not match the times.",
			      source->path);
	else if (!source->path && warning == HW_WARN_IF_MISSING_TOO &&
		 *hw_profile_text(index->query->selection->profile, file) != '<') // As "<string>".
		hw_table_warn(index->table,
			      "The text of %s is not in the result and was not found. Say where it "
			      "is with --source-map OLD=NEW or --search-dir DIR.",
			      hw_profile_text(index->query->selection->profile, file));
	return source;
}
