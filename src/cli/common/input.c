#include "cli/common/input.h"

#include "base/os/path.h"
#include "base/text/durations.h"
#include "base/text/phrases.h"
#include "cli/common/memory_shortage.h"
#include "cli/common/progress.h"
#include "cli/common/results.h"
#include "profile/load.h"

#include <ctype.h>
#include <math.h>

#define AT(field) .offset = offsetof(struct hw_input_settings, field)
#define FILTER(field) AT(field), .is_filter = true
#define NAMES(field) FILTER(filters.field), .is_repeatable = true
const struct hw_option hw_input_options[] = {
	{"result", 'r', "FILE", "the result to read (default: the newest in this folder)",
	 AT(result)},
	{"function", 0, "NAME", "only time with it on the stack; a name, a glob or file.c:name",
	 AT(filters.functions), .is_repeatable = true},
	{"file", 0, "NAME", "only time with a line of that source file on the stack", NAMES(files)},
	{"module", 0, "NAME", "only time with that program or library on the stack",
	 NAMES(modules)},
	{"thread", 0, "NAME", "only that thread, by name or id", NAMES(threads)},
	{"process", 0, "NAME",
	 "only that process, by name or id, or else by its title or an argument", NAMES(processes)},
	{"rank", 0, "N", "only that MPI rank", NAMES(ranks)},
	{"exclude-function", 0, "NAME", "the opposite of --function", NAMES(excluded_functions)},
	{"exclude-module", 0, "NAME", "the opposite of --module", NAMES(excluded_modules)},
	{"exclude-thread", 0, "NAME", "the opposite of --thread", NAMES(excluded_threads)},
	{"task", 0, "NAME",
	 "only time inside that task and its descendants; a name, a glob or a path such as "
	 "frame/render",
	 NAMES(tasks)},
	{"domain", 0, "NAME", "only time inside the tasks of that ITT domain", NAMES(domains)},
	{"region", 0, "NAME",
	 "only time in that region, or during that frame; NAME:LINE picks among equal names",
	 NAMES(regions)},
	{"lock", 0, "NAME", "only time spent waiting for that lock; a name, a glob or an address",
	 NAMES(locks)},
	{"instance", 0, "N", "only that instance of the task or region, counting from 1",
	 FILTER(typed.instance)},
	{"time", 0, "A:B", "only between these seconds from the start; either may be left out",
	 FILTER(typed.time)},
	{"working", 0, "N", "only while N threads worked", FILTER(typed.working)},
	{"serial", .help = "only outside parallel regions, and while at most one thread worked",
	 FILTER(filters.only_serial)},
	{"full-names", .help = "whole C++ and Rust names", AT(filters.full_names)},
	{"merge-templates", .help = "one row for all instances of a template",
	 FILTER(filters.merge_templates)},
	{"merge-inlines", .help = "count inlined code as part of the function that holds it",
	 FILTER(filters.merge_inlines)},
	{"system-frames",
	 .help = "leave blocked and kernel time on the library call, and show Python's interpreter",
	 FILTER(filters.system_frames)},
	{"no-skid-correction",
	 .help = "leave samples where they fell, just after the slow instruction",
	 FILTER(filters.no_skid_correction)},
	{"memory", 0, "SIZE", "condense a run that needs more memory than this (default: 1G)",
	 FILTER(typed.memory)},
	{"source-map", 0, "OLD=NEW", "source that was compiled under OLD is under NEW",
	 FILTER(naming.source_maps), .is_repeatable = true},
	{"search-dir", 0, "DIR",
	 "also look here for source, and for binaries if the result lacks names",
	 FILTER(naming.search_dirs), .is_repeatable = true},
	{0},
};

struct hw_error *hw_input_take_result(struct hw_input_settings *settings, const char *word)
{
	if (settings->result)
		return hw_error_new("both %s and %s name a result; give one", settings->result,
				    word);
	settings->result = hw_path_as_typed(word);
	return NULL;
}

static struct hw_error *parse_time(struct hw_input_settings *settings)
{
	const char *rest = settings->typed.time;
	struct hw_span *span = &settings->filters.time;
	*span = (struct hw_span){0, UINT64_MAX};
	settings->filters.by_time = rest;
	if (!rest ||
	    ((*rest == ':' || hw_parse_duration(&rest, &span->begin)) && *rest++ == ':' &&
	     (!*rest || hw_parse_duration(&rest, &span->end)) && !*rest && span->begin < span->end))
		return NULL;
	return hw_error_new(
		"--time takes a start and a later end, such as 1.5:2 or 200ms:, not '%s'",
		settings->typed.time);
}

static struct hw_error *parse_memory(struct hw_input_settings *settings)
{
	static const char units[] = "KMGT";
	const char *typed = settings->typed.memory;
	settings->memory = HW_USUAL_MEMORY;
	if (!typed)
		return NULL;
	char *rest;
	double bytes = strtod(typed, &rest);
	const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
	if (!unit || rest[1] || !(bytes > 0))
		return hw_error_new("--memory takes a size, such as 500M or 8G, not '%s'", typed);
	settings->memory = (uint64_t)fmin(bytes * pow(1000, (double)(unit - units + 1)), 1e18);
	return NULL;
}

struct hw_error *hw_input_complete(struct hw_input_settings *settings)
{
	uint64_t working = 0, instance = 0;
	struct hw_error *err = hw_check_source_maps(&settings->naming.source_maps);
	if (!err)
		err = parse_time(settings);
	if (!err)
		err = parse_memory(settings);
	if (!err)
		err = hw_parse_count("--working", settings->typed.working, 0, UINT32_MAX, &working);
	if (!err)
		err = hw_parse_count("--instance", settings->typed.instance, 1, UINT32_MAX,
				     &instance);
	if (!err && instance && !settings->filters.tasks.count && !settings->filters.regions.count)
		err = hw_error_new("--instance needs --task or --region, to say of what");
	if (!err)
		hw_warn_of_search_dirs(&settings->naming.search_dirs);
	settings->naming.shows_interpreter = settings->filters.system_frames;
	settings->filters.instance = (uint32_t)instance;
	settings->filters.by_working = settings->typed.working;
	settings->filters.working = (uint32_t)working;
	return err;
}

struct hw_error *hw_command_input_init(struct hw_command_input *input,
				       const struct hw_input_settings *settings,
				       struct hw_arguments *arguments)
{
	*input = (struct hw_command_input){.path = settings->result};
	HW_AUTO_FREE hw_texts newest = {0};
	if (!input->path)
		hw_results_here(1, &input->arena, &newest);
	if (newest.count)
		input->path = newest.at[0];
	if (!input->path)
		return hw_error_new("no result in this folder; make one with `hotwait COMMAND`, or "
				    "name one with -r");
	hw_explain_memory_shortage(input->path);
	hw_progress_show();
	const struct hw_filters *filters = &settings->filters;
	struct hw_reading_plan plan = {filters->ignores_tasks ? HW_READ_FEW_TASKS : HW_READ_ALL,
				       &settings->naming, settings->detail, filters,
				       settings->memory};
	if (filters->instance || filters->numbers_tasks) // Sums do not tell instances apart.
		plan.detail = HW_MIN(plan.detail, HW_SELECTED_TIMELINE);
	struct hw_error *err = hw_profile_load_as(input->path, &plan, &input->profile);
	if (!err)
		err = hw_selection_init(&input->selection, input->profile, &settings->filters);
	if (err)
		return err;
	if (settings->always_names_result) {
		hw_buffer_add_text(&arguments->filters, " -r ");
		hw_buffer_add_typed_word(&arguments->filters, input->path);
	} else if (settings->result) {
		hw_add_result_argument(&arguments->filters, input->path);
	}
	input->query = (struct hw_query){.selection = &input->selection,
					 .repeated_arguments = hw_buffer_text(&arguments->filters),
					 .naming = &settings->naming};
	return NULL;
}

void hw_command_input_deinit(struct hw_command_input *input)
{
	hw_selection_deinit(&input->selection);
	hw_profile_destroy(input->profile);
	hw_arena_deinit(&input->arena);
}
