#include "result/job.h"

#include "base/buffer.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text/strings.h"
#include "result/series.h"

#define PREFIX "rank-"

char *hw_rank_path(const char *folder, uint32_t rank)
{
	return hw_format("%s%s" PREFIX "%u.hw", folder, hw_ends_with(folder, "/") ? "" : "/", rank);
}

static int by_number(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_rank *)a)->number, ((const struct hw_rank *)b)->number);
}

void hw_list_ranks(const char *folder, struct hw_arena *arena, hw_ranks *ret)
{
	hw_cleanup(hw_folder_closep) struct hw_folder *listing = hw_folder_open(folder);
	for (const char *name; (name = hw_folder_next(listing));) {
		if (!hw_starts_with(name, PREFIX))
			continue;
		unsigned long number = strtoul(name + strlen(PREFIX), NULL, 10);
		HW_AUTO_FREE char *path = hw_rank_path(folder, (uint32_t)number);
		if (number < HW_MOST_RANKS && hw_equal(hw_base_name(path), name))
			hw_vec_push(ret, (struct hw_rank){.number = (uint32_t)number,
							  .path = hw_arena_strdup(arena, path)});
	}
	hw_vec_sort(ret, by_number);
}

char *hw_result_at(const char *path)
{
	HW_AUTO_FREE char *file = hw_format("%s/" HW_SOLE_FILE, path);
	return hw_strdup(*path && hw_path_exists(file) ? file : path);
}

void hw_list_files(const char *path, struct hw_arena *arena, hw_texts *ret)
{
	HW_AUTO_FREE hw_ranks ranks = {0};
	hw_list_ranks(path, arena, &ranks);
	hw_vec_each(rank, &ranks)
		hw_vec_push(ret, rank->path);
	hw_cleanup(hw_series_deinit) struct hw_series series = {0};
	hw_series_list(&series, path);
	if (series.runs.count)
		hw_vec_push(ret, hw_arena_strdup(arena, hw_vec_last(&series.runs)->path));
	HW_AUTO_FREE char *file = hw_result_at(path);
	if (!ranks.count && !series.runs.count)
		hw_vec_push(ret, hw_arena_strdup(arena, file));
}

bool hw_is_folder(const char *path)
{
	struct hw_file_status status;
	return hw_file_status_at(path, &status) && status.kind == HW_FILE_FOLDER;
}

bool hw_is_job(const char *path)
{
	HW_AUTO_FREE char *claim = hw_format("%s/" HW_JOB_FILE, path);
	HW_AUTO_FREE char *first = hw_rank_path(path, 0);
	return hw_is_result(first) || hw_path_exists(claim);
}

void hw_job_deinit(struct hw_job *job)
{
	hw_vec_deinit(&job->ranks);
	hw_result_deinit(&job->facts);
	hw_arena_deinit(&job->arena);
}

struct hw_error *hw_read_facts(const char *path, struct hw_result *ret)
{
	HW_AUTO_FREE char *file = hw_result_at(path);
	if (!hw_is_folder(file))
		return hw_result_read(ret, file, HW_READ_FACTS);
	if (hw_is_series(file))
		return hw_series_read(ret, file, HW_READ_FACTS);
	hw_cleanup(hw_job_deinit) struct hw_job job = {0};
	struct hw_error *err = hw_job_survey(&job, path);
	*ret = job.facts;
	job.facts = (struct hw_result){0};
	return err;
}

char *hw_name_ranks(const hw_ids *numbers)
{
	enum { MOST_RUNS = 6 };
	HW_AUTO_FREE hw_buffer text = {0};
	hw_buffer_printf(&text, "Rank%s", hw_plural(numbers->count));
	size_t first = 0;
	for (size_t runs = 0, end; first < numbers->count && runs < MOST_RUNS;
	     first = end, runs++) {
		for (end = first + 1;
		     end < numbers->count && numbers->at[end] == numbers->at[end - 1] + 1;)
			end++;
		hw_buffer_printf(&text, "%s %u", first ? "," : "", numbers->at[first]);
		if (end > first + 1)
			hw_buffer_printf(&text, "-%u", numbers->at[end - 1]);
	}
	if (first < numbers->count)
		hw_buffer_printf(&text, " and %zu more", numbers->count - first);
	return hw_strdup(hw_buffer_text(&text));
}
