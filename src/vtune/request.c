#include "vtune/request.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "result/job.h"
#include "vtune/folders.h"

bool hw_vtune_asks(const struct hw_vtune_arguments *arguments, enum hw_vtune_option option)
{
	const char *value = hw_vtune_value(arguments, option);
	return value && hw_equal(value, "?");
}

static void parse_output(struct hw_vtune_request *request, struct hw_vtune_arguments *arguments)
{
	static const char *const named[][2] = {
		{"comma", ","}, {"tab", "\t"}, {"\\t", "\t"}, {"semicolon", ";"}, {"colon", ":"}};
	const char *format = hw_vtune_value(arguments, HW_VT_FORMAT),
		   *delimiter = hw_vtune_value(arguments, HW_VT_CSV_DELIMITER),
		   *output = hw_vtune_value(arguments, HW_VT_REPORT_OUTPUT);
	for (size_t i = 0; delimiter && i < HW_COUNT(named); i++)
		delimiter = hw_equal(delimiter, named[i][0]) ? named[i][1] : delimiter;
	if (format && hw_equal(format, "csv"))
		request->delimiter = delimiter ? delimiter : "\t";
	else if (delimiter)
		hw_vec_push(&arguments->warnings,
			    "-csv-delimiter has no effect: it needs -format csv.");
	if (output && !strchr(hw_base_name(output), '.') && !hw_starts_with(output, "/dev/"))
		output = hw_arena_format(&arguments->arena, "%s.%s", output,
					 request->delimiter ? "csv" : "txt");
	request->output = output;
}

static struct hw_error *parse_filter(struct hw_vtune_request *request, const char *what,
				     const char *keys, const char *typed)
{
	size_t length = strcspn(typed, "="), key;
	bool excludes = length && typed[length - 1] == '!';
	if (!typed[length] || !typed[length + 1])
		return hw_error_new("%s takes KEY=VALUE, not '%s'", what, typed);
	HW_AUTO_FREE char *name = hw_format("%.*s", (int)(length - excludes), typed);
	struct hw_error *err = hw_vtune_choose(what, name, keys, &key);
	if (!err)
		err = hw_vtune_choose(what, name, HW_VTUNE_KEYS, &key);
	if (!err)
		hw_vec_push(&request->narrowing,
			    (struct hw_vtune_filter){(enum hw_vtune_key)key, typed + length + 1,
						     excludes});
	return err;
}

static struct hw_error *parse_source_objects(struct hw_vtune_request *request)
{
	hw_vec_each(typed, &request->arguments->values[HW_VT_SOURCE_OBJECT]) {
		struct hw_error *err = parse_filter(request, "-source-object",
						    "function|source-file|module", *typed);
		if (err)
			return err;
		const struct hw_vtune_filter *object = hw_vec_last(&request->narrowing);
		if (object->excludes)
			return hw_error_new("-source-object takes KEY=VALUE, not '%s'", *typed);
		if (object->key == HW_VT_SOURCE_FILE)
			hw_vec_push(&request->filters.files, object->value);
		request->is_listing |= object->key != HW_VT_MODULE;
	}
	if (request->narrowing.count && !request->is_listing)
		return hw_error_new("-source-object needs a function= or a source-file=");
	if (request->is_listing && request->filters.merge_inlines)
		return hw_error_new("hotwait supports -source-object only with -inline-mode on");
	if (request->is_listing && request->stack_mode != HW_VT_ALL_FRAMES)
		return hw_error_new(
			"hotwait supports -source-object only with -call-stack-mode all");
	return NULL;
}

static struct hw_error *parse_time(const char *typed, struct hw_filters *filters)
{
	HW_AUTO_FREE char *begin = hw_strdup(typed);
	char *end = begin;
	strsep(&end, ":");
	double from = 0, to = 1e9;
	struct hw_error *err =
		end && *begin ? hw_vtune_number("-time-filter", begin, 0, to, &from) : NULL;
	if (!err && end && *end)
		err = hw_vtune_number("-time-filter", end, 0, to, &to);
	if (!err && (!end || to <= from))
		err = hw_error_new(
			"-time-filter takes a start and a later end, such as 1.5:2, not '%s'",
			typed);
	filters->by_time = !err;
	if (!err)
		filters->time = (struct hw_span){(uint64_t)(from * (double)HW_SECOND),
						 (uint64_t)(to * (double)HW_SECOND)};
	return err;
}

static struct hw_error *parse_keys(struct hw_vtune_request *request)
{
	hw_vec_each(name, &request->arguments->values[HW_VT_GROUP_BY]) {
		size_t key;
		struct hw_error *err =
			hw_vtune_choose("-group-by", *name, HW_VTUNE_KEYS "|address", &key);
		if (err)
			return err;
		if (request->is_listing ? key != HW_VT_ADDRESS && key != HW_VT_SOURCE_LINE
					: key == HW_VT_ADDRESS)
			return hw_error_new(
				"hotwait does not support -group-by %s %s -source-object", *name,
				request->is_listing ? "with" : "without");
		if (request->report == HW_VT_CALLSTACKS && key != HW_VT_FUNCTION)
			return hw_error_new("hotwait does not support -group-by %s with callstacks",
					    *name);
		if (request->report == HW_VT_TOP_DOWN &&
		    (key == HW_VT_FRAME || key == HW_VT_FRAME_DOMAIN))
			return hw_error_new("hotwait does not support -group-by %s with top-down",
					    *name);
		hw_vec_push(&request->keys, (uint32_t)key);
	}
	if (request->keys.count > 1 && (request->report != HW_VT_HOTSPOTS || request->is_listing))
		return hw_error_new("this report takes only one key for -group-by");
	if (!request->keys.count)
		hw_vec_push(&request->keys, HW_VT_FUNCTION);
	return NULL;
}

/** Slices are cut at the ends of tasks and frames only where a key tells those apart. */
static void prepare_for_key(struct hw_filters *filters, uint32_t key)
{
	filters->splits_by_task |= key == HW_VT_TASK;
	filters->splits_by_region |= key == HW_VT_FRAME || key == HW_VT_FRAME_DOMAIN;
	filters->only_frames = filters->splits_by_region;
}

static struct hw_error *check_what_applies(const struct hw_vtune_request *request,
					   const char *report)
{
	static const enum hw_vtune_option of_tables[] = {
		HW_VT_GROUP_BY, HW_VT_FILTER,	 HW_VT_TIME_FILTER,  HW_VT_COLUMN,
		HW_VT_SORT_ASC, HW_VT_SORT_DESC, HW_VT_SOURCE_OBJECT};
	for (size_t i = 0; i < HW_COUNT(of_tables); i++)
		if (hw_vtune_value(request->arguments, of_tables[i]) &&
		    (of_tables[i] == HW_VT_SOURCE_OBJECT ? request->report != HW_VT_HOTSPOTS
							 : request->report == HW_VT_SUMMARY_REPORT))
			return hw_error_new("hotwait does not support -%s with -report %s",
					    hw_vtune_option_name(of_tables[i]), report);
	return NULL;
}

static struct hw_error *parse_modes(struct hw_vtune_request *request)
{
	const struct hw_vtune_arguments *arguments = request->arguments;
	const char *stacks = hw_vtune_value(arguments, HW_VT_CALL_STACK_MODE);
	request->filters.merge_inlines = !hw_vtune_switch(arguments, HW_VT_INLINE_MODE, true);
	request->filters.system_frames = stacks;
	request->naming.shows_interpreter = stacks && hw_equal(stacks, "all");
	if (stacks && !hw_equal(stacks, "all"))
		request->stack_mode =
			hw_equal(stacks, "user-only") ? HW_VT_USER_ONLY : HW_VT_USER_PLUS_ONE;
	size_t hides = 0;
	struct hw_error *err = NULL;
	hw_vec_each(knob, &arguments->values[HW_VT_REPORT_KNOB])
		if (!err)
			err = hw_vtune_choose("-report-knob", *knob,
					      "show-issues=true|show-issues=false", &hides);
	request->shows_advice = !hides;
	return err;
}

static struct hw_error *parse_search_dirs(struct hw_vtune_request *request,
					  struct hw_vtune_arguments *arguments)
{
	static const char *const categories[] = {
		"all:", "all=", "bin:", "bin=", "sym:", "sym=", "src:", "src=", NULL};
	for (enum hw_vtune_option id = HW_VT_SEARCH_DIR; id <= HW_VT_SOURCE_SEARCH_DIR; id++) {
		hw_vec_each(folder, &arguments->values[id]) {
			if (hw_starts_with_any(*folder, categories))
				return hw_error_new(
					"hotwait does not support -%s %s; give just the folder",
					hw_vtune_option_name(id), *folder);
			if (!hw_is_folder(*folder))
				hw_vec_push(&arguments->warnings,
					    hw_arena_format(&arguments->arena,
							    "-%s %s is not a folder.",
							    hw_vtune_option_name(id), *folder));
			hw_vec_push(&request->naming.search_dirs,
				    hw_vtune_absolute(&arguments->arena, *folder));
		}
	}
	if (request->naming.search_dirs.count && arguments->action == HW_VT_FINALIZE)
		return hw_error_new("hotwait does not support -search-dir with -finalize; give it "
				    "to -collect, which stores the names");
	return NULL;
}

struct hw_error *hw_vtune_request_parse(struct hw_vtune_request *request,
					struct hw_vtune_arguments *arguments)
{
	enum { ROWS_IN_SUMMARY = 5 };
	const char *name = hw_vtune_value(arguments, HW_VT_REPORT),
		   *time = hw_vtune_value(arguments, HW_VT_TIME_FILTER);
	request->arguments = arguments;
	request->report = !name || hw_equal(name, "summary") ? HW_VT_SUMMARY_REPORT
			  : hw_equal(name, "hotspots")	     ? HW_VT_HOTSPOTS
			  : hw_equal(name, "top-down")	     ? HW_VT_TOP_DOWN
							     : HW_VT_CALLSTACKS;
	request->limit = request->report == HW_VT_SUMMARY_REPORT ? ROWS_IN_SUMMARY : UINT32_MAX;
	parse_output(request, arguments);
	struct hw_error *err = check_what_applies(request, name);
	if (!err)
		err = parse_modes(request);
	if (!err)
		err = parse_source_objects(request);
	hw_vec_each(typed, &arguments->values[HW_VT_FILTER])
		if (!err && !hw_equal(*typed, "Function Stack")) // As FlameGraph's recipe has it.
			err = parse_filter(request, "-filter", HW_VTUNE_KEYS, *typed);
	if (!err && time)
		err = parse_time(time, &request->filters);
	if (!err)
		err = parse_keys(request);
	hw_vec_each(key, &request->keys)
		prepare_for_key(&request->filters, *key);
	hw_vec_each(filter, &request->narrowing)
		prepare_for_key(&request->filters, filter->key);
	if (!err)
		err = parse_search_dirs(request, arguments);
	return err ? err : hw_vtune_count(arguments, HW_VT_LIMIT, 0, &request->limit);
}

void hw_vtune_request_deinit(struct hw_vtune_request *request)
{
	hw_vec_deinit(&request->keys);
	hw_vec_deinit(&request->narrowing);
	hw_vec_deinit(&request->filters.files);
	hw_vec_deinit(&request->naming.search_dirs);
}

struct hw_error *hw_vtune_scope_init(struct hw_vtune_scope *scope,
				     const struct hw_vtune_request *request,
				     const struct hw_filters *filters,
				     const struct hw_profile *profile)
{
	*scope = (struct hw_vtune_scope){.query = {.selection = &scope->selection,
						   .repeated_arguments = "",
						   .naming = &request->naming},
					 .stack_mode = request->stack_mode};
	hw_vec_each(key, &request->keys)
		scope->query.group_by |= *key == HW_VT_FRAME	      ? 1U << HW_BY_INSTANCE
					 : *key == HW_VT_FRAME_DOMAIN ? 1U << HW_BY_REGION
								      : 0;
	struct hw_error *err = hw_selection_init(&scope->selection, profile, filters);
	return err ? err : hw_vtune_narrow(scope, &request->narrowing);
}
