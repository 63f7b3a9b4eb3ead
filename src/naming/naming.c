#include "naming/naming.h"

#include "base/os/file.h"
#include "base/progress.h"
#include "base/text/strings.h"
#include "base/workers.h"
#include "naming/binaries.h"
#include "naming/code_rows.h"
#include "naming/hop_rows.h"
#include "naming/source_rows.h"

struct job {
	struct hw_result *result;
	const struct hw_naming_options *options;
	HW_VEC(struct hw_module_namer) namers;
	struct hw_hop_survey survey;
	struct hw_mutex result_lock;
};

static int by_address(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_unnamed_address *)a)->elf_addr,
			  ((const struct hw_unnamed_address *)b)->elf_addr);
}

static int busiest_first(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_module_namer *)b)->addresses.count,
			  ((const struct hw_module_namer *)a)->addresses.count);
}

static void read_expected(struct hw_module_namer *namer)
{
	hw_vec_sort(&namer->addresses, by_address);
	hw_vec_each(address, &namer->addresses)
		hw_symbols_expect(namer->symbols, address->elf_addr);
	hw_symbols_read_expected(namer->symbols);
}

static void name_by_symbols(const struct job *job, struct hw_module_namer *namer, const char *path)
{
	read_expected(namer);
	size_t count = namer->addresses.count;
	hw_store_hops(&job->survey, namer);
	if (namer->addresses.count > count)
		read_expected(namer);
	hw_vec_each(address, &namer->addresses) {
		hw_namer_name(namer, address->location, address->elf_addr, address->alias);
		hw_progress_add(1);
	}
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_store_code(namer);
	if (err) {
		hw_mutex_lock(namer->result_lock);
		hw_result_warn(namer->result,
			       "Samples in %s are not corrected for skid, so some are on the line "
			       "after their own: %s.",
			       path, err->message);
		hw_mutex_unlock(namer->result_lock);
	}
	hw_store_sources(namer);
}

static void name_by_module(struct hw_module_namer *namer, const char *path)
{
	const char *base = hw_base_name(path);
	HW_AUTO_FREE char *name = base[0] == '[' ? hw_strdup(base) : hw_format("[%s]", base);
	struct hw_symbol_function all = {
		.name = name, .full_name = name, .named_by = HW_NAMED_BY_NOTHING};
	hw_vec_each(address, &namer->addresses)
		hw_namer_store_frame(namer, address->location,
				     &(struct hw_symbol_frame){.function = &all});
}

/** The binary that ran, or -1. One that had to be looked for is also put in `found`, to close. */
static int open_module(struct job *job, uint32_t id, int *found)
{
	const struct hw_module_row *module = &job->result->modules.at[id];
	int fd = job->options->fds ? job->options->fds[id] : -1;
	if (fd >= 0 && (module->kind == HW_MODULE_VDSO || hw_is_unchanged_binary(module, fd)))
		return fd;
	hw_mutex_lock(&job->result_lock);
	*found = hw_find_binary(job->result, id, &job->options->search_dirs);
	hw_mutex_unlock(&job->result_lock);
	return *found;
}

static void find_imports(void *context, size_t index)
{
	struct job *job = context;
	struct hw_module_namer *namer = &job->namers.at[index];
	hw_cleanup(hw_closep) int found = -1;
	int fd = namer->calls_out.count ? open_module(job, namer->module, &found) : -1;
	if (fd >= 0)
		hw_hop_survey_add_imports(&job->survey, namer, fd);
}

static void name_module(void *context, size_t index)
{
	struct job *job = context;
	struct hw_module_namer *namer = &job->namers.at[index];
	struct hw_result *result = job->result;
	const struct hw_module_row *module = &result->modules.at[namer->module];
	hw_cleanup(hw_closep) int found = -1;
	struct hw_symbols_source source = {.fd = open_module(job, namer->module, &found),
					   .search_dirs = job->options->search_dirs};
	hw_mutex_lock(&job->result_lock);
	source.path = hw_result_text(result, module->path);
	hw_mutex_unlock(&job->result_lock);

	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		source.fd < 0 ? hw_explain_missing_binary(source.path)
			      : hw_symbols_create(&source, &namer->symbols);
	if (!err)
		name_by_symbols(job, namer, source.path);
	hw_namer_name_objects(namer);

	hw_mutex_lock(&job->result_lock);
	if (err) {
		name_by_module(namer, source.path);
		if (module->kind != HW_MODULE_GENERATED)
			hw_result_warn(result, "The functions of %s have no names: %s.",
				       source.path, err->message);
	} else {
		hw_vec_each(warning, hw_symbols_warnings(namer->symbols))
			hw_result_warn(result, "%s", *warning);
	}
	hw_mutex_unlock(&job->result_lock);
	hw_namer_deinit(namer);
}

static struct hw_module_namer *namer_for(struct job *job, struct hw_map *by_module, uint32_t module)
{
	uint32_t index = hw_map_number(by_module, module);
	if (index == job->namers.count)
		hw_vec_push(&job->namers, (struct hw_module_namer){.result = job->result,
								   .result_lock = &job->result_lock,
								   .module = module});
	return &job->namers.at[index];
}

static void gather_objects(struct job *job, struct hw_map *by_module)
{
	const struct hw_result *result = job->result;
	HW_AUTO_FREE bool *named = hw_new_array(bool, result->objects.count);
	hw_vec_each(variable, &result->variables)
		named[variable->object] = true;
	for (uint32_t id = 0; id < result->objects.count; id++) {
		if (named[id] || result->objects.at[id].module == HW_NONE)
			continue;
		struct hw_module_namer *namer =
			namer_for(job, by_module, result->objects.at[id].module);
		hw_vec_push(&namer->objects, id);
	}
}

/** Returns how many addresses lack a name. */
static size_t gather(struct job *job)
{
	const struct hw_result *result = job->result;
	HW_AUTO_FREE bool *named = hw_new_array(bool, result->locations.count);
	hw_vec_each(frame, &result->frames)
		named[frame->location] = true;
	struct hw_map by_module = {0};
	size_t count = 0;
	for (uint32_t id = 0; id < result->locations.count; id++) {
		const struct hw_location_row *location = &result->locations.at[id];
		if (named[id])
			continue;
		struct hw_module_namer *namer = namer_for(job, &by_module, location->module);
		// A return address may lie past the end of the calling function.
		hw_vec_push(&namer->addresses,
			    (struct hw_unnamed_address){location->elf_addr - !!location->after_call,
							id, location->after_call, location->alias});
		count++;
	}
	if (count)
		hw_hop_survey_init(&job->survey, result, named, &by_module, job->namers.at);
	gather_objects(job, &by_module);
	hw_map_deinit(&by_module);
	hw_vec_sort(&job->namers, busiest_first);
	return count;
}

void hw_name_locations(struct hw_result *result, const struct hw_naming_options *options)
{
	struct job job = {.result = result, .options = options};
	if (options->shows_interpreter)
		hw_result_set_number(result, HW_FACT_SHOWS_INTERPRETER, 1);
	size_t first_source = result->sources.count;
	hw_progress_begin("naming functions", 2 * gather(&job)); // Names, then code.
	hw_work_on_each(job.namers.count, find_imports, &job);
	hw_work_on_each(job.namers.count, name_module, &job);
	hw_hop_survey_deinit(&job.survey);
	hw_vec_each(namer, &job.namers)
		hw_arena_deinit(&namer->imports);
	hw_vec_deinit(&job.namers);
	if (options->fds)
		hw_store_generated_sources(result);
	hw_store_excerpts(result, options, first_source);
}
