#include "result/series.h"

#include "base/os/path.h"
#include "base/sort.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "result/job.h"

#define PREFIX "repeat-"

char *hw_series_path(const char *folder, uint32_t number)
{
	return hw_format("%s%s" PREFIX "%u.hw", folder, hw_ends_with(folder, "/") ? "" : "/",
			 number);
}

static int by_number(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_series_run *)a)->number,
			  ((const struct hw_series_run *)b)->number);
}

void hw_series_list(struct hw_series *series, const char *path)
{
	hw_cleanup(hw_folder_closep) struct hw_folder *listing =
		hw_is_job(path) ? NULL : hw_folder_open(path);
	for (const char *name; (name = hw_folder_next(listing));) {
		if (!hw_starts_with(name, PREFIX))
			continue;
		uint32_t number = (uint32_t)strtoul(name + strlen(PREFIX), NULL, 10);
		HW_AUTO_FREE char *file = hw_series_path(path, number);
		if (hw_equal(hw_base_name(file), name))
			hw_vec_push(&series->runs,
				    (struct hw_series_run){
					    number, .path = hw_arena_strdup(&series->arena, file)});
	}
	hw_vec_sort(&series->runs, by_number);
}

void hw_series_survey(struct hw_series *series, const char *path)
{
	hw_series_list(series, path);
	hw_vec_each(run, &series->runs) {
		hw_cleanup(hw_result_deinit) struct hw_result facts = {0};
		hw_cleanup(hw_error_destroyp) struct hw_error *err =
			hw_result_read(&facts, run->path, HW_READ_FACTS);
		run->elapsed_ns = hw_result_number(&facts, HW_FACT_RECORDED_UNTIL);
		if (err || facts.truncated ||
		    hw_result_number(&facts, HW_FACT_DROPPED) & HW_DROPPED_REST)
			run->state = HW_RUN_CUT;
		else if (hw_result_number(&facts, HW_FACT_EXIT_STATUS))
			run->state = HW_RUN_FAILED;
		series->whole_count += run->state == HW_RUN_WHOLE;
	}
}

void hw_series_deinit(struct hw_series *series)
{
	hw_vec_deinit(&series->runs);
	hw_arena_deinit(&series->arena);
}

bool hw_is_series(const char *path)
{
	hw_cleanup(hw_series_deinit) struct hw_series series = {0};
	hw_series_list(&series, path);
	return series.runs.count;
}

static void sort_whole_runs(const struct hw_series *series, hw_keyed_ids *ret)
{
	for (uint32_t i = 0; i < series->runs.count; i++)
		if (series->runs.at[i].state == HW_RUN_WHOLE)
			hw_vec_push(ret, (struct hw_keyed_id){series->runs.at[i].elapsed_ns, i});
	hw_sort_by_key(ret);
}

const struct hw_series_run *hw_series_median(const struct hw_series *series)
{
	HW_AUTO_FREE hw_keyed_ids sorted = {0};
	sort_whole_runs(series, &sorted);
	return &series->runs.at[sorted.count ? sorted.at[(sorted.count - 1) / 2].id : 0];
}

static void tell_which(const struct hw_series *series, const struct hw_series_run *shown,
		       const char *folder, struct hw_result *result)
{
	HW_AUTO_FREE hw_keyed_ids sorted = {0};
	sort_whole_runs(series, &sorted);
	HW_AUTO_FREE hw_buffer text = {0};
	hw_buffer_printf(&text, "This is only run %u of %zu", shown->number, series->runs.count);
	if (shown->state == HW_RUN_FAILED)
		hw_buffer_add_text(&text, ", which failed");
	else if (sorted.count > 1)
		hw_buffer_printf(&text, ", the median of %s to %s",
				 hw_duration_ns((double)sorted.at[0].key).text,
				 hw_duration_ns((double)hw_vec_last(&sorted)->key).text);
	size_t cut = 0;
	hw_vec_each(run, &series->runs)
		cut += run->state == HW_RUN_CUT;
	if (cut)
		hw_buffer_printf(&text, "; %zu %s cut short", cut, cut == 1 ? "is" : "are");
	HW_AUTO_FREE char *other =
		hw_series_path(folder, series->runs.at[shown == series->runs.at].number);
	hw_result_warn(result, "%s. For another, name its file, such as %s.", hw_buffer_text(&text),
		       other);
	// Only the first few warnings are shown.
	struct hw_fact_row warning = *hw_vec_last(&result->facts);
	memmove(result->facts.at + 1, result->facts.at,
		(result->facts.count - 1) * sizeof(warning));
	result->facts.at[0] = warning;
}

struct hw_error *hw_series_read(struct hw_result *result, const char *folder,
				enum hw_read_extent extent)
{
	hw_cleanup(hw_series_deinit) struct hw_series series = {0};
	hw_series_survey(&series, folder);
	if (!series.runs.count)
		return hw_error_new("%s holds no run", folder);
	const struct hw_series_run *shown = hw_series_median(&series);
	hw_vec_each(run, &series.runs)
		if (run->state == HW_RUN_FAILED)
			shown = run;
	struct hw_error *err = hw_result_read(result, shown->path, extent);
	if (!err && series.runs.count > 1)
		tell_which(&series, shown, folder, result);
	return err;
}
