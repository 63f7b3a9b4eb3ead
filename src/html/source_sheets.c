#include "html/source_sheets.h"

#include "analysis/view_list.h"
#include "base/sort.h"

enum { MOST_FUNCTIONS = 1500, MOST_SOURCE_BYTES = 12 << 20 };

struct lister {
	struct hw_builder *builder;
	struct hw_sheet lines, files;
	struct hw_map included; ///< The files that have text, by the book's text of their path.
	size_t source_bytes;
};

/** The page gets no text but that of the lines that it lists. */
static bool includes_text(struct lister *lister, const struct hw_table *table, size_t row)
{
	if (lister->builder->options.no_source || lister->source_bytes > MOST_SOURCE_BYTES ||
	    !hw_table_cell(table, row, HW_COLUMN_SOURCE).is_set)
		return false;
	lister->source_bytes += strlen(hw_table_text(table, row, HW_COLUMN_SOURCE));
	const char *file = hw_table_text(table, row, HW_COLUMN_FILE);
	uint32_t path = (uint32_t)hw_text(lister->builder, file);
	if (hw_map_number(&lister->included, path) == lister->files.rows)
		hw_sheet_add(&lister->files, path, table->rows.at[row].is_stale);
	return true;
}

/** Lists the functions that are asked for, or else the files, if those are not NULL. */
static void add_listings(struct lister *lister, bool *is_asked_for, bool *is_asked_file)
{
	struct hw_builder *builder = lister->builder;
	hw_texts any = {(const char *[]){"*"}, 1, 1}, none = {0};
	struct hw_filters filters = *builder->selection->filters;
	filters.functions = is_asked_file ? none : any;
	filters.files = is_asked_file ? any : none;
	filters.splits_by_task = false;
	struct hw_selection selection = *builder->selection;
	selection.filters = &filters;
	selection.is_asked_for = is_asked_for;
	selection.is_asked_file = is_asked_file ? is_asked_file : selection.is_asked_file;
	struct hw_query query = *builder->query;
	query.selection = &selection;
	query.is_for_page = true;
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	hw_view_build(&hw_lines_view, &query, &table);
	uint32_t function = HW_NONE;
	for (size_t row = 0; row < table.rows.count; row++) {
		if (table.rows.at[row].heading && !is_asked_file)
			function = table.rows.at[row].subject;
		bool has_text = includes_text(lister, &table, row);
		hw_sheet_add(&lister->lines, hw_id(function),
			     hw_text(builder, hw_table_text(&table, row, HW_COLUMN_FILE)),
			     hw_table_number(&table, row, HW_COLUMN_LINE), has_text,
			     hw_text(builder,
				     has_text ? hw_table_text(&table, row, HW_COLUMN_SOURCE) : ""),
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
	add_listings(lister, is_asked, NULL);
}

static void list_sites(struct lister *lister)
{
	const struct hw_builder *builder = lister->builder;
	const struct hw_profile *profile = builder->profile;
	HW_AUTO_FREE bool *is_asked = hw_new_array(bool, hw_profile_string_count(profile));
	HW_AUTO_FREE bool *no_function = hw_new_array(bool, profile->calls.functions.count);
	hw_vec_each(file, &builder->site_files)
		is_asked[*file] = true;
	if (builder->site_files.count)
		add_listings(lister, no_function, is_asked);
}

void hw_add_source_sheets(struct hw_builder *builder)
{
	struct lister lister = {.builder = builder};
	lister.lines = hw_sheet_of("lines", HW_FIELDS({"function", HW_KEY}, {"file", HW_TEXT},
						      {"line", HW_KEY}, {"hasSource", HW_KEY},
						      {"source", HW_TEXT}, {"status", HW_TEXT},
						      {"note", HW_TEXT}, {"why", HW_TEXT}));
	lister.files = hw_sheet_of("files", HW_FIELDS({"path", HW_TEXT}, {"isStale", HW_KEY}));
	HW_AUTO_FREE hw_keyed_ids ranking = {0};
	rank_functions(builder, &ranking);
	list_functions(&lister, &ranking, false);
	list_sites(&lister);
	list_functions(&lister, &ranking, true);
	builder->source_files = lister.files.rows;
	hw_book_take(&builder->book, &lister.lines);
	hw_book_take(&builder->book, &lister.files);
	hw_map_deinit(&lister.included);
}
