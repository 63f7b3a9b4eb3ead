#include "cli/request.h"

#include "base/nearest.h"
#include "base/text.h"

#include <unistd.h>

#define AT(field) .offset = offsetof(struct hw_request, field)
static const struct hw_option options[] = {
	{"format", 0, "NAME", "text (the default), csv or json", AT(typed.format)},
	{"output", 'o', "FILE", "write the report here", AT(output)},
	{"group-by", 0, "A,B",
	 "split rows by thread, pool, process, module, function, task, region, instance, lock or "
	 "holder",
	 AT(typed.group_by), .is_repeatable = true},
	{"sort", 0, "COLUMN", "order rows by it, the largest amount first", AT(typed.sort)},
	{"columns", 0, "A,B", "only these columns, in this order", AT(typed.columns),
	 .is_repeatable = true},
	{"limit", 0, "N", "only the first N rows", AT(typed.limit)},
	{"all", .help = "every row, in text too", AT(report.all)},
	{"stacks", .help = "for locks: add the creation, waiter and holder stacks",
	 AT(scope.filters.shows_stacks)},
	{"expand", .help = "give each lock of a folded row its own",
	 AT(scope.filters.expands_locks)},
	{.name = "", .included = hw_scope_options, AT(scope)},
	{"help", 'h', .help = "show this; after a view, its columns too", AT(help)},
	{0},
};

void hw_view_names(hw_texts *ret)
{
	for (const struct hw_view *const *view = hw_views; *view; view++)
		hw_vec_push(ret, (*view)->name);
}

static struct hw_error *take_plain_word(struct hw_request *request, const char *word)
{
	HW_AUTO_FREE hw_texts names = {0};
	hw_view_names(&names);
	size_t view;
	struct hw_error *err =
		request->names_view ? NULL : hw_parse_choice("view", word, &names, &view);
	if (!request->names_view && !err) {
		request->report.view = hw_views[view];
		request->names_view = true;
		return NULL;
	}
	if (err && (request->scope.result || (!strpbrk(word, "./") && access(word, F_OK) != 0)))
		return err;
	hw_error_destroy(err);
	return hw_scope_take_result(&request->scope, word);
}

/** Adds the place in `choices` of each name in the comma-separated lists. */
static struct hw_error *parse_lists(const char *noun, const hw_texts *lists,
				    const hw_texts *choices, hw_ids *ret)
{
	hw_vec_each(list, lists) {
		HW_AUTO_FREE char *copy = hw_strdup(*list);
		for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
			size_t choice;
			struct hw_error *err = hw_parse_choice(noun, name, choices, &choice);
			if (err)
				return err;
			bool listed = false;
			hw_vec_each(earlier, ret)
				listed |= *earlier == choice;
			if (!listed)
				hw_vec_push(ret, (uint32_t)choice);
		}
	}
	return NULL;
}

static struct hw_error *parse_group_by(struct hw_request *request)
{
	HW_AUTO_FREE hw_texts names = {0};
	for (enum hw_group_key key = 0; key < HW_GROUP_KEY_COUNT; key++)
		hw_vec_push(&names, hw_columns[hw_group_columns[key]].name);
	HW_AUTO_FREE hw_ids keys = {0};
	struct hw_error *err =
		parse_lists("key for --group-by", &request->typed.group_by, &names, &keys);
	const struct hw_view *view = request->report.view;
	hw_vec_each(key, &keys) {
		request->group_by |= 1U << *key;
		if (!err && *key == HW_BY_HOLDER && !view->has_holders)
			err = hw_error_new("--group-by holder applies only to locks");
		if (!err && view->refused_keys & 1U << *key)
			err = hw_error_new("--group-by %s does not apply to %s; try `hotwait "
					   "report functions --group-by %s`",
					   names.at[*key], view->name,
					   *key == HW_BY_LOCK || *key == HW_BY_REGION
						   ? names.at[*key]
						   : "task");
	}
	if (!err && request->scope.filters.shows_stacks && !view->stack_columns)
		err = hw_error_new("--stacks applies only to locks; for the stacks of functions, "
				   "see tree and callers");
	hw_view_prepare_filters(view, request->group_by, &request->scope.filters);
	if (!err && keys.count && request->report.view == &hw_summary_view)
		err = hw_error_new(
			"--group-by does not apply to the summary; name a view, such as functions");
	return err;
}

static struct hw_error *parse_columns(struct hw_request *request)
{
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	hw_view_add_columns(request->report.view, request->group_by, &request->scope.filters,
			    &table);
	HW_AUTO_FREE hw_texts names = {0};
	hw_vec_each(column, &table.columns)
		hw_vec_push(&names, hw_columns[*column].name);
	HW_AUTO_FREE hw_ids chosen = {0};
	struct hw_error *err = parse_lists("column", &request->typed.columns, &names, &chosen);
	hw_vec_each(place, &chosen)
		hw_vec_push(&request->report.columns, table.columns.at[*place]);
	request->report.sorted_by = request->report.view->sort;
	size_t place;
	if (!err && request->typed.sort &&
	    !(err = hw_parse_choice("column", request->typed.sort, &names, &place)))
		request->report.sorted_by = table.columns.at[place];
	return err;
}

struct hw_error *hw_request_parse(struct hw_request *request, char **words)
{
	request->report.view = &hw_summary_view;
	struct hw_error *err =
		hw_options_parse(options, words, HW_OPTIONS_ANYWHERE, request, &request->arguments);
	for (size_t i = 0; !err && i < request->arguments.plain.count; i++)
		err = take_plain_word(request, request->arguments.plain.at[i]);
	const char *formats[] = {[HW_AS_TEXT] = "text", [HW_AS_CSV] = "csv", [HW_AS_JSON] = "json"};
	size_t format = HW_AS_TEXT;
	if (!err && request->typed.format)
		err = hw_parse_choice("format", request->typed.format,
				      &(hw_texts){formats, HW_COUNT(formats), 0}, &format);
	request->format = (enum hw_format)format;
	if (!err && request->report.view->needs_function &&
	    !request->scope.filters.functions.count && !request->help)
		err = hw_error_new(
			"%s needs --function NAME; `hotwait report functions` lists them",
			request->report.view->name);
	if (!err)
		err = hw_scope_parse(&request->scope);
	if (!err)
		err = parse_group_by(request);
	if (!err)
		err = parse_columns(request);
	uint64_t limit = SIZE_MAX;
	if (!err && request->typed.limit)
		err = hw_parse_count("--limit", request->typed.limit, 0, UINT32_MAX, &limit);
	request->report.limit = limit;
	return err;
}

void hw_request_deinit(struct hw_request *request)
{
	hw_options_release(options, request);
	hw_vec_deinit(&request->report.columns);
	hw_arguments_deinit(&request->arguments);
}

static void print_entry(const struct hw_terminal *terminal, const char *name, const char *meaning)
{
	HW_AUTO_FREE char *lead = hw_format("  %-13s ", name);
	hw_print_wrapped(terminal, HW_PLAIN_INK, lead, "%s", meaning);
}

void hw_request_print_help(const struct hw_request *request)
{
	struct hw_terminal terminal = hw_terminal_for(stdout);
	const struct hw_view *view = request->report.view;
	printf("Usage: hotwait report %s [OPTIONS] [RESULT]\n\n",
	       request->names_view ? view->name : "[VIEW]");
	if (request->names_view) {
		hw_print_wrapped(&terminal, HW_PLAIN_INK, "",
				 "A row is %s. Times are in seconds, and include callees unless "
				 "they end in _self.",
				 view->row_meaning);
		puts("\nColumns");
		for (const enum hw_column_id *column = view->columns; *column != HW_END_OF_COLUMNS;
		     column++)
			print_entry(&terminal, hw_columns[*column].name,
				    hw_columns[*column].meaning);
	} else {
		puts("Views, and what a row of each is (the default is summary)");
		for (const struct hw_view *const *listed = hw_views; *listed; listed++)
			print_entry(&terminal, (*listed)->name, (*listed)->row_meaning);
	}
	puts("\nOptions");
	hw_options_print(options, &terminal);
	printf("\nExample: hotwait report %s %s\n", view->name, view->example);
}
