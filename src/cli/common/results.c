#include "cli/common/results.h"

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/sort.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "record/output/output.h"
#include "result/job.h"
#include "result/series.h"

static bool holds_run(const char *name)
{
	HW_AUTO_FREE char *file = hw_result_at(name);
	// A file that was only just opened is still empty. Other programs lock files too.
	return (!hw_equal(name, ".") && (hw_is_result(file) || hw_is_series(name))) ||
	       hw_is_job(name) || (hw_ends_with(name, ".hw") && hw_output_is_open(name));
}

void hw_results_here(size_t limit, struct hw_arena *arena, hw_texts *ret)
{
	HW_AUTO_FREE hw_texts names = {0};
	HW_AUTO_FREE hw_keyed_ids by_date = {0};
	hw_cleanup(hw_folder_closep) struct hw_folder *folder = hw_folder_open(".");
	for (const char *name; (name = hw_folder_next(folder));) {
		struct hw_file_status status;
		if (!hw_file_status_at(name, &status) || status.kind == HW_FILE_OTHER ||
		    hw_equal(name, ".."))
			continue;
		hw_vec_push(&by_date,
			    (struct hw_keyed_id){status.modified_ns, (uint32_t)names.count});
		hw_vec_push(&names, hw_arena_strdup(arena, name));
	}
	hw_sort_by_key(&by_date);
	for (size_t i = names.count; i-- > 0 && ret->count < limit;)
		if (holds_run(names.at[by_date.at[i].id]))
			hw_vec_push(ret, names.at[by_date.at[i].id]);
}

void hw_add_result_argument(hw_buffer *to, const char *path)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_texts newest = {0};
	hw_results_here(1, &arena, &newest);
	if (newest.count && hw_is_same_file(newest.at[0], path))
		return;
	hw_buffer_add_text(to, " -r ");
	hw_buffer_add_typed_word(to, path);
}
