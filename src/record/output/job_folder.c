#include "record/output/job_folder.h"

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text/strings.h"
#include "result/job.h"

#include <errno.h>

/** The claim is the job's name and a NUL, and then a byte for each rank that has finished. */
static char *claim_path(const char *folder)
{
	return hw_format("%s/" HW_JOB_FILE, folder);
}

static enum hw_folder_state read_claim(const char *folder, const struct hw_own_rank *rank)
{
	HW_AUTO_FREE char *path = claim_path(folder);
	hw_cleanup(hw_closep) int fd = hw_file_open(path, HW_OPEN_READ);
	if (fd < 0)
		return errno == ENOENT ? HW_FOLDER_FREE : HW_FOLDER_TAKEN;
	char job[sizeof(rank->job) + 1] = "";
	hw_file_read_at(fd, job, sizeof(rank->job), 0);
	return *job && hw_equal(job, rank->job) ? HW_FOLDER_OURS : HW_FOLDER_TAKEN;
}

bool hw_job_folder_is_ours(const char *folder, const struct hw_own_rank *rank)
{
	return read_claim(folder, rank) == HW_FOLDER_OURS;
}

static size_t count_files(const char *folder)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_ranks files = {0};
	hw_list_ranks(folder, &arena, &files);
	return files.count;
}

enum hw_folder_state hw_job_folder_state(const char *folder, const struct hw_own_rank *rank)
{
	enum hw_folder_state state = read_claim(folder, rank);
	// Files with no claim were copied here, unless another rank has just made both.
	if (state == HW_FOLDER_FREE && count_files(folder))
		state = read_claim(folder, rank) == HW_FOLDER_OURS ? HW_FOLDER_OURS
								   : HW_FOLDER_TAKEN;
	HW_AUTO_FREE char *own = hw_rank_path(folder, rank->number);
	return state == HW_FOLDER_OURS && hw_path_exists(own) ? HW_FOLDER_TAKEN : state;
}

/** It appears whole or not at all, on NFS too. Returns an errno. */
static int write_claim(const char *folder, const struct hw_own_rank *rank, bool replaces)
{
	HW_AUTO_FREE char *path = claim_path(folder);
	HW_AUTO_FREE char *draft = hw_format("%s-XXXXXX", path);
	hw_cleanup(hw_closep) int fd = hw_file_open_unique(draft);
	if (fd < 0)
		return errno;
	bool is_made = !hw_write_all(fd, rank->job, strlen(rank->job) + 1) && hw_file_sync(fd) &&
		       (replaces ? hw_path_replace : hw_path_link)(draft, path);
	int failure = is_made || errno == EEXIST ? 0 : errno;
	hw_path_remove(draft);
	return failure;
}

/** Each rank replaces its own file, which leaves those of a larger job. */
static void remove_higher_ranks(const char *folder, uint32_t size)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_ranks files = {0};
	hw_list_ranks(folder, &arena, &files);
	hw_vec_each(file, &files)
		if (size && file->number >= size)
			hw_path_remove(file->path);
}

struct hw_error *hw_job_folder_claim(const char *folder, const struct hw_own_rank *rank, bool force,
				     bool *ret)
{
	if (!hw_folder_make(folder, true) && errno != EEXIST)
		return hw_error_advise(hw_error_os(errno, "cannot make the folder %s", folder),
				       "name another with -o");
	*ret = false;
	if (!hw_is_folder(folder))
		return NULL;
	enum hw_folder_state state = hw_job_folder_state(folder, rank);
	bool replaces =
		force && state == HW_FOLDER_TAKEN && read_claim(folder, rank) != HW_FOLDER_OURS;
	int failure = state == HW_FOLDER_FREE || replaces ? write_claim(folder, rank, replaces) : 0;
	if (failure)
		return hw_error_advise(hw_error_os(failure, "cannot write to %s", folder),
				       "name another folder with -o");
	if (replaces)
		remove_higher_ranks(folder, rank->size);
	*ret = force || hw_job_folder_state(folder, rank) == HW_FOLDER_OURS;
	return NULL;
}

void hw_job_folder_abandon(const char *folder)
{
	HW_AUTO_FREE char *path = claim_path(folder);
	if (!count_files(folder) && hw_path_remove(path))
		hw_folder_remove(folder);
}

uint32_t hw_job_folder_sign_off(const char *folder, const struct hw_own_rank *rank)
{
	HW_AUTO_FREE char *path = claim_path(folder);
	hw_cleanup(hw_closep) int fd = hw_file_open(path, HW_OPEN_WRITE | HW_OPEN_APPEND);
	if (fd < 0 || read_claim(folder, rank) != HW_FOLDER_OURS || hw_write_all(fd, ".", 1))
		return 0;
	int64_t count = hw_file_position(fd) - (int64_t)strlen(rank->job) - 1;
	return (uint32_t)HW_MAX(count, 0);
}
