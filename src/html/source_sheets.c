/** @file Source text, and what the lines view says of each line. */
#include "analysis/source_files.h"
#include "html/builder.h"

enum { MOST_FUNCTIONS = 1500, MOST_SOURCE_BYTES = 12 << 20 };

struct lister {
	struct hw_builder *builder;
	struct hw_sheet lines, files;
	struct hw_table table; ///< Owns the text.
	struct hw_sources sources;
	struct hw_map included;
	size_t source_bytes;
};

static void add_file(struct lister *lister, uint32_t function, uint32_t file)
{
	struct hw_builder *builder = lister->builder;
	if (builder->options.no_source || lister->source_bytes > MOST_SOURCE_BYTES ||
	    hw_map_get(&lister->included, file) != HW_NONE)
		return;
	const hw_text_lines *lines =
		hw_sources_text(&lister->sources, function, file, HW_WARN_NEVER);
	if (!lines->count)
		return;
	hw_map_number(&lister->included, file);
	HW_AUTO_FREE hw_buffer text = {0};
	hw_vec_each(line, lines)
		hw_buffer_printf(&text, "%s%s", line == lines->at ? "" : "\n", line->text);
	hw_sheet_add(&lister->files, hw_result_string(builder, file),
		     hw_text(builder, hw_buffer_text(&text)),
		     hw_sources_is_stale(&lister->sources, function, file));
	lister->source_bytes += text.count;
}

/** Lists the functions or the files that `selection` asks for. */
static void add_listings(struct lister *lister, const struct hw_selection *selection)
{
	struct hw_builder *builder = lister->builder;
	struct hw_query query = *builder->query;
	query.selection = selection;
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	hw_view_build(&hw_lines_view, &query, &table);
	uint32_t function = HW_NONE;
	for (size_t row = 0; row < table.rows.count; row++) {
		if (table.rows.at[row].heading && selection->filters->functions.count)
			function = table.rows.at[row].subject;
		hw_sheet_add(&lister->lines, hw_id(function),
			     hw_text(builder, hw_table_text(&table, row, HW_COLUMN_FILE)),
			     hw_table_number(&table, row, HW_COLUMN_LINE),
			     hw_text(builder, hw_table_text(&table, row, HW_COLUMN_STATUS)),
			     hw_text(builder, hw_table_text(&table, row, HW_COLUMN_NOTE)),
			     hw_text(builder, hw_table_text(&table, row, HW_COLUMN_WHY)));
	}
}

/** The costliest first. */
static void rank_functions(const struct hw_builder *builder, hw_keyed_ids *ret)
{
	const struct hw_calls *calls = &builder->profile->calls;
	HW_AUTO_FREE double *function_ns = hw_new_array(double, calls->functions.count);
	for (uint32_t node = 0; node < calls->nodes.count; node++)
		function_ns[hw_selection_function(builder->selection, node)] +=
			builder->node_ns[node];
	for (uint32_t id = 0; id < calls->functions.count; id++)
		if (function_ns[id] > 0)
			hw_vec_push(ret, (struct hw_keyed_id){~(uint64_t)function_ns[id], id});
	hw_sort_by_key(ret);
	ret->count = HW_MIN(ret->count, MOST_FUNCTIONS);
}

/** Asking for a runtime's function takes blocked time from its caller, so they are asked apart. */
static void list_functions(struct lister *lister, const hw_keyed_ids *ranking, bool of_system)
{
	const struct hw_selection *whole = lister->builder->selection;
	const struct hw_calls *calls = &whole->profile->calls;
	HW_AUTO_FREE bool *is_asked = hw_new_array(bool, calls->functions.count);
	hw_vec_each(item, ranking)
		is_asked[item->id] = calls->functions.at[item->id].is_system == of_system;
	for (size_t id = 0; id < calls->functions.count; id++)
		is_asked[id] = is_asked[whole->shown_as[id]];
	struct hw_filters filters = *whole->filters;
	filters.functions = (hw_texts){(const char *[]){"*"}, 1, 1};
	filters.files.count = 0;
	filters.splits_by_task = false;
	struct hw_selection selection = *whole;
	selection.filters = &filters;
	selection.is_asked_for = is_asked;
	add_listings(lister, &selection);
}

/** Any function of the module will do to find a file's text; or with no module, any in the file. */
static uint32_t function_for(const struct hw_profile *profile, uint32_t module, uint32_t file)
{
	for (uint32_t id = HW_PSEUDO_COUNT; id < profile->calls.functions.count; id++)
		if (module == HW_NONE
			    ? profile->result.functions.at[id - HW_PSEUDO_COUNT].file == file
			    : profile->calls.functions.at[id].module == module)
			return id;
	return HW_NONE;
}

static void list_sites(struct lister *lister)
{
	const struct hw_builder *builder = lister->builder;
	const struct hw_profile *profile = builder->profile;
	HW_AUTO_FREE bool *is_asked = hw_new_array(bool, profile->result.strings.items.count);
	HW_AUTO_FREE bool *no_function = hw_new_array(bool, profile->calls.functions.count);
	for (size_t i = 0; i < builder->site_files.capacity; i++) {
		const struct hw_map_slot *slot = &builder->site_files.slots[i];
		if (!slot->used)
			continue;
		uint32_t file = (uint32_t)slot->key;
		is_asked[file] = true;
		add_file(lister, function_for(profile, slot->id, file), file);
	}
	struct hw_filters filters = *builder->selection->filters;
	filters.files = (hw_texts){(const char *[]){"*"}, 1, 1};
	filters.functions.count = 0;
	filters.splits_by_task = false;
	struct hw_selection selection = *builder->selection;
	selection.filters = &filters;
	selection.is_asked_file = is_asked;
	selection.is_asked_for = no_function;
	if (builder->site_files.count)
		add_listings(lister, &selection);
}

static void add_function_files(struct lister *lister, const hw_keyed_ids *ranking)
{
	const struct hw_builder *builder = lister->builder;
	const struct hw_profile *profile = builder->profile;
	HW_AUTO_FREE bool *is_listed = hw_new_array(bool, profile->calls.functions.count);
	hw_vec_each(item, ranking) {
		is_listed[item->id] = true;
		if (item->id >= HW_PSEUDO_COUNT)
			add_file(lister, item->id,
				 profile->result.functions.at[item->id - HW_PSEUDO_COUNT].file);
	}
	for (uint32_t id = 0; id < profile->calls.nodes.count; id++)
		if (builder->node_ns[id] > 0 &&
		    is_listed[hw_selection_function(builder->selection, id)])
			add_file(lister, profile->calls.nodes.at[id].function,
				 profile->calls.nodes.at[id].file);
}

void hw_add_source_sheets(struct hw_builder *builder)
{
	struct lister lister = {
		builder,
		.lines = hw_sheet_of("lines", HW_FIELDS({"function", HW_KEY}, {"file", HW_TEXT},
							{"line", HW_KEY}, {"status", HW_TEXT},
							{"note", HW_TEXT}, {"why", HW_TEXT})),
		.files = hw_sheet_of("files", HW_FIELDS({"path", HW_TEXT}, {"text", HW_TEXT},
							{"isStale", HW_KEY}))};
	hw_sources_init(&lister.sources, builder->query, &lister.table);
	HW_AUTO_FREE hw_keyed_ids ranking = {0};
	rank_functions(builder, &ranking);
	list_sites(&lister);
	list_functions(&lister, &ranking, false);
	list_functions(&lister, &ranking, true);
	add_function_files(&lister, &ranking);
	builder->source_files = lister.files.rows;
	hw_book_take(&builder->book, &lister.lines);
	hw_book_take(&builder->book, &lister.files);
	hw_sources_deinit(&lister.sources);
	hw_table_deinit(&lister.table);
	hw_map_deinit(&lister.included);
}
