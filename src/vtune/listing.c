#include "vtune/listing.h"

#include "analysis/view_list.h"
#include "base/clock.h"
#include "base/text/strings.h"
#include "vtune/collect.h"
#include "vtune/times.h"

static const char *function_asked(const struct hw_vtune_arguments *arguments)
{
	hw_vec_each(object, &arguments->values[HW_VT_SOURCE_OBJECT])
		if (hw_starts_with(*object, "function="))
			return strchr(*object, '=') + 1;
	return NULL;
}

/** The one function that the scope's time is in. */
static struct hw_error *find_function(const struct hw_vtune_scope *scope, const char *name,
				      uint32_t *ret)
{
	const struct hw_selection *selection = &scope->selection;
	const struct hw_calls *calls = &selection->profile->calls;
	*ret = HW_NONE;
	for (size_t i = 0; i < selection->slice_count; i++) {
		uint32_t function = hw_selection_function(
			selection, hw_selection_node(selection, hw_selection_slice(selection, i)));
		if (*ret != HW_NONE && function != *ret) {
			const struct hw_function *a = &calls->functions.at[*ret],
						 *b = &calls->functions.at[function];
			return hw_error_new(
				"-source-object fits both %s in %s and %s in %s; give the full "
				"name, or add -source-object module= or source-file=",
				a->full_name, calls->modules.at[a->module].name, b->full_name,
				calls->modules.at[b->module].name);
		}
		*ret = function;
	}
	return *ret == HW_NONE ? hw_error_new("the filters leave %s no time", name) : NULL;
}

static void add_line_number(const struct hw_table *table, size_t row, struct hw_vtune_sheet *sheet)
{
	if (hw_table_cell(table, row, HW_COLUMN_LINE).is_set)
		hw_vtune_add_number(sheet, hw_table_number(table, row, HW_COLUMN_LINE));
	else
		hw_vtune_add_text(sheet, "");
}

static uint64_t line_key(struct hw_interner *files, const char *file, uint32_t line)
{
	return hw_pair(hw_intern(files, line ? file : ""), line);
}

struct lines {
	const struct hw_profile *profile;
	struct hw_interner files;
	struct hw_map ids; ///< By line_key.
};

static bool line_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	struct lines *lines = context;
	const struct hw_node *node = &lines->profile->calls.nodes.at[bucket->node];
	hw_vec_push(keys,
		    hw_map_number(&lines->ids, line_key(&lines->files,
							hw_profile_text(lines->profile, node->file),
							node->line)));
	return true;
}

/** The view gives the text. Its spin and wait include callees, so own time is summed beside it. */
static void list_lines(const struct hw_query *query, bool with_waits, struct hw_table *table,
		       struct hw_vtune_sheet *sheet)
{
	hw_view_build(&hw_lines_view, query, table);
	struct lines lines = {.profile = query->selection->profile};
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	hw_tally_init(&tally, query, line_of, &lines);
	hw_vtune_add_column(sheet, "Source Line", HW_VT_COUNT, true);
	hw_vtune_add_column(sheet, "Source", HW_VT_TEXT, true);
	hw_vtune_add_time_columns(sheet, with_waits, false);
	HW_AUTO_FREE hw_buffer source = {0};
	for (size_t row = 0; row < table->rows.count; row++) {
		uint32_t id =
			hw_map_get(&lines.ids,
				   line_key(&lines.files, hw_table_text(table, row, HW_COLUMN_FILE),
					    (uint32_t)hw_table_number(table, row, HW_COLUMN_LINE)));
		source.count = 0;
		for (const char *at = hw_table_text(table, row, HW_COLUMN_SOURCE); *at; at++)
			hw_buffer_add(&source, *at == '\t' ? "    " : at, *at == '\t' ? 4 : 1);
		hw_vtune_add_row(sheet, HW_NONE, 0);
		add_line_number(table, row, sheet);
		hw_vtune_add_text(sheet, hw_buffer_text(&source));
		hw_vtune_add_times(sheet, with_waits,
				   id == HW_NONE ? &(struct hw_times){0}
						 : &hw_tally_find(&tally, id, 0)->total,
				   NULL, NULL);
	}
	hw_interner_deinit(&lines.files);
	hw_map_deinit(&lines.ids);
}

static double ns_in(const struct hw_table *table, size_t row, enum hw_column_id column)
{
	return hw_table_number(table, row, column) * (double)HW_SECOND;
}

/** Only the function's own time is selected, so an instruction's time has no callees in it. */
static void list_instructions(const struct hw_query *query, uint32_t function, bool with_waits,
			      struct hw_table *table, struct hw_vtune_sheet *sheet)
{
	const struct hw_selection *selection = query->selection;
	hw_table_add_column(table, HW_COLUMN_SPIN);
	hw_table_add_column(table, HW_COLUMN_WAIT_COUNT);
	hw_view_build(&hw_asm_view, query, table);
	hw_vtune_add_column(sheet, "Address", HW_VT_TEXT, true);
	hw_vtune_add_column(sheet, "Source Line", HW_VT_COUNT, true);
	hw_vtune_add_column(sheet, "Assembly", HW_VT_TEXT, true);
	hw_vtune_add_time_columns(sheet, with_waits, false);
	for (size_t row = 0; row < table->rows.count; row++) {
		struct hw_times times = {
			.in_state_ns = {[HW_RUNNING] = ns_in(table, row, HW_COLUMN_CPU),
					[HW_SPINNING] = ns_in(table, row, HW_COLUMN_SPIN),
					[HW_BLOCKED] = ns_in(table, row, HW_COLUMN_WAIT)},
			.waits = (uint64_t)hw_table_number(table, row, HW_COLUMN_WAIT_COUNT)};
		// Inlined code has its time under its own function, and would seem free here.
		if (!hw_vtune_counts(&times, true) &&
		    !hw_equal(hw_table_text(table, row, HW_COLUMN_FUNCTION),
			      selection->names[function]))
			continue;
		hw_vtune_add_row(sheet, HW_NONE, 0);
		hw_vtune_add_text(sheet, hw_table_text(table, row, HW_COLUMN_ADDRESS));
		add_line_number(table, row, sheet);
		hw_vtune_add_text(sheet, hw_table_text(table, row, HW_COLUMN_INSTRUCTION));
		hw_vtune_add_times(sheet, with_waits, &times, NULL, NULL);
	}
}

struct hw_error *hw_vtune_fill_listing(const struct hw_vtune_request *request,
				       const struct hw_vtune_scope *scope,
				       struct hw_vtune_sheet *sheet, hw_texts *warnings)
{
	const struct hw_profile *profile = scope->selection.profile;
	const char *name = function_asked(request->arguments);
	bool by_address = request->keys.at[0] == HW_VT_ADDRESS;
	if (by_address && !name)
		return hw_error_new("-group-by address needs -source-object function=NAME");
	struct hw_selection selection = scope->selection; // A shallow copy, which owns nothing.
	struct hw_filters filters = request->filters;
	HW_AUTO_FREE bool *is_asked_for = hw_new_array(bool, profile->calls.functions.count);
	uint32_t function = HW_NONE;
	if (name) {
		struct hw_error *err = find_function(scope, name, &function);
		if (err)
			return err;
		is_asked_for[function] = true;
		selection.is_asked_for = is_asked_for;
		filters.functions = (hw_texts){&name, 1, 0};
		selection.filters = &filters;
	}
	struct hw_query query = scope->query;
	query.selection = &selection;
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	bool with_waits = hw_vtune_is_threading(profile);
	if (by_address)
		list_instructions(&query, function, with_waits, &table, sheet);
	else
		list_lines(&query, with_waits, &table, sheet);
	hw_vec_each(warning, &table.warnings)
		hw_vec_push(warnings, hw_arena_strdup(&sheet->arena, *warning));
	return NULL;
}
