#include "cli/common/request.h"

#include "analysis/view_list.h"
#include "base/os/path.h"

static const char *format_names[] = {
	[HW_AS_TEXT] = "text", [HW_AS_CSV] = "csv", [HW_AS_JSON] = "json", [HW_AS_HTML] = "html"};
const hw_texts hw_table_formats = {.at = format_names, .count = HW_AS_HTML};
const hw_texts hw_comparison_formats = {.at = format_names, .count = HW_COUNT(format_names)};

#define AT(field) .offset = offsetof(struct hw_request, field)
const struct hw_option hw_table_options[] = {
	{"format", 0, "NAME", "text (the default), csv or json", AT(typed.format),
	 .choices = &hw_table_formats},
	{"output", 'o', "FILE", "write the report here", AT(output)},
	{"group-by", 0, "A,B",
	 "split rows by thread, pool, process, rank, module, function, task, region, instance, "
	 "lock or holder",
	 AT(typed.group_by), .is_repeatable = true, .add_choices = hw_add_group_keys},
	{"sort", 0, "COLUMN", "order rows by it, the largest amount first", AT(typed.sort),
	 .add_choices = hw_add_column_names},
	{"columns", 0, "A,B", "only these columns, in this order", AT(typed.columns),
	 .is_repeatable = true, .add_choices = hw_add_column_names},
	{"limit", 0, "N", "only the first N rows", AT(typed.limit)},
	{"all", .help = "every row, in text too", AT(report.all)},
	{.name = "", .included = hw_input_options, AT(input)},
	{"help", 'h', .help = "show this; after a view, its columns too", AT(help)},
	{0},
};
const struct hw_option hw_report_options[] = {
	{"stacks", .help = "for locks: add the creation, waiter and holder stacks",
	 AT(input.filters.shows_stacks)},
	{"expand", .help = "give each lock of a folded row its own",
	 AT(input.filters.expands_locks)},
	{"faster", 0, "NAME=N",
	 "for what-if: that function with its callees, or that FILE:LINE, is N times as fast",
	 AT(edits.faster), .is_repeatable = true},
	{"faster-self", 0, "NAME=N", "for what-if: the same without the function's callees",
	 AT(edits.faster_self), .is_repeatable = true},
	{"without-lock", 0, "NAME", "for what-if: no thread has to wait for that lock",
	 AT(edits.locks), .is_repeatable = true},
	{"without-wait", 0, "NAME",
	 "for what-if: that function, or that FILE:LINE, never sleeps or waits for a device",
	 AT(edits.waits), .is_repeatable = true},
	{"balanced", 0, "NAME", "for what-if: that region's threads share its work evenly",
	 AT(edits.regions), .is_repeatable = true},
	{"cores", 0, "N", "for what-if: the same threads have N cores", AT(edits.cores)},
	{"curve",
	 .help = "for what-if: several speeds of the function that --faster names, or else 1 to 64 "
		 "cores",
	 AT(edits.curve)},
	{.name = "", .included = hw_table_options},
	{0},
};

struct hw_error *hw_request_take_words(struct hw_request *request, const struct hw_command *command,
				       hw_texts *results)
{
	request->report.view = command->views[0];
	HW_AUTO_FREE hw_texts names = {0};
	hw_first_words(command, &names);
	hw_vec_each(word, &request->arguments.plain) {
		if (!request->names_view) {
			size_t view;
			struct hw_error *err = hw_parse_choice("view", *word, &names, &view);
			if (!err) {
				request->report.view = command->views[view];
				request->names_view = true;
				continue;
			}
			if (request->input.result ||
			    (!strpbrk(hw_path_as_typed(*word), "./") && !hw_path_exists(*word)))
				return err;
			hw_error_destroy(err);
		}
		struct hw_error *err =
			results ? NULL : hw_input_take_result(&request->input, *word);
		if (err)
			return err;
		if (results)
			hw_vec_push(results, hw_path_as_typed(*word));
	}
	return NULL;
}

/** Adds the index in `choices` of each name in the comma-separated lists. */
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
	if (!err && request->input.filters.shows_stacks && !view->stack_columns)
		err = hw_error_new("--stacks applies only to locks; for the stacks of functions, "
				   "see tree and callers");
	hw_view_prepare_filters(view, request->group_by, &request->input.filters);
	if (!err && keys.count && (view == &hw_summary_view || view == &hw_what_if_view))
		err = hw_error_new(
			"--group-by does not apply to %s; name a view, such as functions",
			view == &hw_summary_view ? "the summary" : view->name);
	return err;
}

static struct hw_error *parse_columns(struct hw_request *request)
{
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	hw_view_add_columns(request->report.view, request->group_by, &request->input.filters,
			    &table);
	HW_AUTO_FREE hw_texts names = {0};
	hw_vec_each(column, &table.columns)
		hw_vec_push(&names, hw_columns[*column].name);
	HW_AUTO_FREE hw_ids chosen = {0};
	struct hw_error *err = parse_lists("column", &request->typed.columns, &names, &chosen);
	hw_vec_each(choice, &chosen)
		hw_vec_push(&request->report.columns, table.columns.at[*choice]);
	request->report.sorted_by = request->report.view->sort;
	// Waiting for a lock seldom has any wall, so the usual columns would all read 0.
	const struct hw_filters *filters = &request->input.filters;
	bool is_listing = request->report.view == &hw_lines_view && !request->group_by &&
			  (filters->functions.count || filters->files.count);
	if (!request->typed.sort && request->format == HW_AS_TEXT && filters->locks.count &&
	    table.slots[HW_COLUMN_WAIT] && !is_listing && !request->report.view->needs_function)
		request->typed.sort = hw_columns[HW_COLUMN_WAIT].name;
	size_t choice;
	if (!err && request->typed.sort &&
	    !(err = hw_parse_choice("column", request->typed.sort, &names, &choice)))
		request->report.sorted_by = table.columns.at[choice];
	return err;
}

struct hw_error *hw_request_complete(struct hw_request *request, const hw_texts *formats)
{
	size_t format = HW_AS_TEXT;
	struct hw_error *err = hw_parse_choice("format", request->typed.format, formats, &format);
	request->format = (enum hw_format)format;
	if (!err && request->report.view->needs_function && !request->input.filters.functions.count)
		err = hw_error_new(
			"%s needs --function NAME; `hotwait report functions` lists them",
			request->report.view->name);
	const char *edit = hw_any_typed_edit(&request->edits);
	if (!err && edit && request->report.view != &hw_what_if_view)
		err = hw_error_new("%s applies only to `hotwait report what-if`", edit);
	if (!err)
		err = hw_check_typed_edits(&request->edits);
	if (!err)
		err = hw_input_complete(&request->input);
	if (!err)
		err = parse_group_by(request);
	if (!err)
		err = parse_columns(request);
	uint64_t limit = SIZE_MAX;
	if (!err)
		err = hw_parse_count("--limit", request->typed.limit, 0, UINT32_MAX, &limit);
	request->report.limit = limit;
	return err;
}

void hw_request_deinit(struct hw_request *request)
{
	hw_vec_deinit(&request->report.columns);
	hw_arguments_deinit(&request->arguments);
}
