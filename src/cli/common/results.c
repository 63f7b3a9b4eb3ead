#include "cli/common/results.h"

#include "base/sort.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "naming/binaries.h"
#include "record/output/output.h"
#include "result/job.h"

#include <dirent.h>

static bool holds_run(const char *name)
{
	HW_AUTO_FREE char *file = hw_result_at(name);
	// A file that was only just opened is still empty. Other programs lock files too.
	return (!hw_equal(name, ".") && hw_is_result(file)) || hw_is_job(name) ||
	       (hw_ends_with(name, ".hw") && hw_output_is_open(name));
}

void hw_results_here(size_t limit, struct hw_arena *arena, hw_texts *ret)
{
	HW_AUTO_FREE hw_texts names = {0};
	HW_AUTO_FREE hw_keyed_ids by_date = {0};
	DIR *folder = opendir(".");
	for (struct dirent *entry; folder && (entry = readdir(folder));) {
		struct stat status;
		if (stat(entry->d_name, &status) < 0 ||
		    !(S_ISREG(status.st_mode) ||
		      (S_ISDIR(status.st_mode) && !hw_equal(entry->d_name, ".."))))
			continue;
		hw_vec_push(&by_date,
			    (struct hw_keyed_id){hw_modified_ns(&status), (uint32_t)names.count});
		hw_vec_push(&names, hw_arena_strdup(arena, entry->d_name));
	}
	if (folder)
		closedir(folder);
	hw_sort_by_key(&by_date);
	for (size_t i = names.count; i-- > 0 && ret->count < limit;)
		if (holds_run(names.at[by_date.at[i].id]))
			hw_vec_push(ret, names.at[by_date.at[i].id]);
}

bool hw_is_same_file(const char *a, const char *b)
{
	struct stat first, second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

void hw_add_result_argument(hw_buffer *to, const char *path)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_texts newest = {0};
	hw_results_here(1, &arena, &newest);
	if (newest.count && hw_is_same_file(newest.at[0], path))
		return;
	hw_buffer_add_text(to, " -r ");
	hw_buffer_add_shell_word(to, path);
}
