#include "record/output/series_folder.h"

#include "base/os/path.h"
#include "base/os/process.h"
#include "base/text/strings.h"
#include "record/output/output.h"
#include "result/job.h"
#include "result/series.h"

#include <errno.h>

static struct hw_error *cannot_make(const char *path)
{
	return hw_error_os(errno, "cannot make the folder %s", path);
}

static size_t count_entries(const char *path)
{
	size_t count = 0;
	hw_cleanup(hw_folder_closep) struct hw_folder *listing = hw_folder_open(path);
	for (const char *name; (name = hw_folder_next(listing));)
		count += !hw_equal(name, ".") && !hw_equal(name, "..");
	return count;
}

/** An error unless `path` is a finished result, and nothing more. */
static struct hw_error *check_replaceable(const char *path, bool force)
{
	hw_cleanup(hw_series_deinit) struct hw_series series = {0};
	hw_series_list(&series, path);
	if (series.runs.count ? count_entries(path) > series.runs.count : !hw_is_result(path))
		return hw_error_new("%s exists, and is not only a result; choose another name",
				    path);
	if (!force)
		return hw_error_new("%s exists; choose another name, or add --force", path);
	bool is_open = hw_output_is_open(path);
	hw_vec_each(run, &series.runs)
		is_open |= hw_output_is_open(run->path);
	return is_open ? hw_error_new("%s is still being recorded; choose another name", path)
		       : NULL;
}

struct hw_error *hw_series_folder_open(struct hw_series_folder *folder, const char *path,
				       bool force)
{
	*folder = (struct hw_series_folder){0};
	HW_AUTO_FREE char *name = path ? hw_strdup(path) : hw_next_result_name();
	for (size_t end = strlen(name); end > 1 && name[end - 1] == '/';)
		name[--end] = '\0';
	bool is_made;
	while (!(is_made = hw_folder_make(name, true)) && errno == EEXIST && !path) {
		HW_AUTO_FREE char *taken = name;
		name = hw_next_result_name();
		if (hw_equal(name, taken)) // As where the folder cannot be listed.
			return hw_error_new("%s exists; choose another name", name);
	}
	if (!is_made) {
		struct hw_error *err =
			errno == EEXIST ? check_replaceable(name, force) : cannot_make(name);
		if (err)
			return err;
		HW_AUTO_FREE char *draft = hw_format("%s.%u", name, hw_own_pid());
		if (!hw_folder_make(draft, true))
			return cannot_make(draft);
		folder->draft = hw_move(draft);
	}
	folder->path = hw_move(name);
	return NULL;
}

char *hw_series_folder_file(const struct hw_series_folder *folder, uint32_t number)
{
	return hw_series_path(folder->draft ? folder->draft : folder->path, number);
}

static void remove_result(const char *path)
{
	if (hw_path_remove(path)) // A file, or a link, whose target stays.
		return;
	hw_cleanup(hw_series_deinit) struct hw_series series = {0};
	hw_series_list(&series, path);
	hw_vec_each(run, &series.runs)
		hw_path_remove(run->path);
	hw_folder_remove(path);
}

struct hw_error *hw_series_folder_settle(struct hw_series_folder *folder)
{
	if (!folder->draft)
		return NULL;
	HW_AUTO_FREE char *draft = hw_move(folder->draft);
	remove_result(folder->path);
	if (hw_path_replace(draft, folder->path))
		return NULL;
	return hw_error_advise(hw_error_os(errno, "cannot replace %s", folder->path),
			       "the new result is saved as %s", draft);
}

void hw_series_folder_close(struct hw_series_folder *folder)
{
	if (folder->draft)
		remove_result(folder->draft);
	else if (folder->path)
		hw_folder_remove(folder->path);
	free(folder->draft);
	free(folder->path);
	*folder = (struct hw_series_folder){0};
}
