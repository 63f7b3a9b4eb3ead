#include "record/output/output.h"

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text/strings.h"
#include "record/output/job_folder.h"
#include "result/job.h"

#include <errno.h>

#define PREFIX "hotwait-"
#define NUMBERED PREFIX "%03lu.hw"

static unsigned long highest_number_here(void)
{
	unsigned long highest = 0;
	hw_cleanup(hw_folder_closep) struct hw_folder *folder = hw_folder_open(".");
	for (const char *name; (name = hw_folder_next(folder));) {
		if (!hw_starts_with(name, PREFIX))
			continue;
		char *rest;
		unsigned long number = strtoul(name + strlen(PREFIX), &rest, 10);
		if (hw_equal(rest, ".hw") && number < UINT32_MAX)
			highest = HW_MAX(highest, number);
	}
	return highest;
}

char *hw_next_result_name(void)
{
	return hw_format(NUMBERED, highest_number_here() + 1);
}

static bool create(struct hw_output *output, char *path)
{
	free(output->path);
	output->path = path;
	output->fd = hw_file_open(path, HW_OPEN_READ | HW_OPEN_WRITE | HW_OPEN_NEW);
	output->created = output->fd >= 0;
	return output->created;
}

static struct hw_error *open_file(struct hw_output *output, const char *path, bool force)
{
	if (path) {
		create(output, hw_strdup(path));
	} else {
		unsigned long number = highest_number_here();
		while (!create(output, hw_format(NUMBERED, ++number)) && errno == EEXIST)
			;
	}
	if (!output->created && errno == EEXIST) {
		struct hw_file_status status;
		if (hw_file_status_at(output->path, &status) && status.kind != HW_FILE_REGULAR)
			return hw_error_new("%s is not a regular file; name another with -o", path);
		if (!force)
			return hw_error_new("%s exists; name another file with -o, or add --force",
					    path);
		// Reading serves only to save it again, should it be deleted.
		output->fd = hw_file_open(output->path, HW_OPEN_READ | HW_OPEN_WRITE);
		if (output->fd < 0 && errno == EACCES)
			output->fd = hw_file_open(output->path, HW_OPEN_WRITE);
	}
	if (output->fd < 0)
		return hw_error_advise(hw_error_os(errno, "cannot write %s", output->path),
				       "name another file with -o");
	if (!hw_file_lock(output->fd) && errno == EAGAIN)
		return hw_error_new("%s is still being recorded; name another file with -o", path);
	// It shows paths and command lines. If it is another user's, the mode that they chose
	// stays.
	hw_file_make_private(output->fd);
	HW_AUTO_FREE char *here = hw_path_is_absolute(output->path) ? NULL : hw_folder_current();
	output->whole_path =
		here ? hw_format("%s/%s", here, output->path) : hw_strdup(output->path);
	return NULL;
}

/** Other ranks may have come first, and other jobs since. */
static struct hw_error *claim_next_folder(struct hw_output *output, const struct hw_own_rank *rank)
{
	unsigned long highest = highest_number_here();
	for (unsigned long number = highest - HW_MIN(highest, HW_MOST_JOBS_SINCE);;) {
		free(hw_move(output->folder));
		output->folder = hw_format(NUMBERED, ++number);
		if (number < highest && hw_job_folder_state(output->folder, rank) != HW_FOLDER_OURS)
			continue;
		bool is_ours = false;
		struct hw_error *err = hw_job_folder_claim(output->folder, rank, false, &is_ours);
		if (err || is_ours)
			return err;
	}
}

static struct hw_error *claim_folder(struct hw_output *output, const char *path, bool force,
				     const struct hw_own_rank *rank)
{
	output->folder = hw_strdup(path);
	bool is_ours = false;
	struct hw_error *err = hw_job_folder_claim(path, rank, force, &is_ours);
	if (err || is_ours)
		return err;
	return hw_is_folder(path) ? hw_error_new("%s holds another run; name another folder with "
						 "-o, or add --force",
						 path)
				  : hw_error_new("%s is a file, and an MPI job needs a folder; "
						 "name another with -o",
						 path);
}

static struct hw_error *open_ranks_file(struct hw_output *output, const char *folder, bool force,
					const struct hw_own_rank *rank)
{
	struct hw_error *err = folder ? claim_folder(output, folder, force, rank)
				      : claim_next_folder(output, rank);
	if (err)
		return err;
	HW_AUTO_FREE char *path = hw_rank_path(output->folder, rank->number);
	return open_file(output, path, force);
}

struct hw_error *hw_output_open(struct hw_output *output, const char *path, bool force,
				const struct hw_own_rank *rank)
{
	*output = (struct hw_output){.fd = -1};
	struct hw_error *err = rank->number == HW_NONE ? open_file(output, path, force)
						       : open_ranks_file(output, path, force, rank);
	if (err)
		hw_output_abandon(output);
	return err;
}

void hw_output_close(struct hw_output *output)
{
	hw_closep(&output->fd);
	free(output->whole_path);
	free(output->folder);
	free(output->path);
	*output = (struct hw_output){.fd = -1};
}

void hw_output_abandon(struct hw_output *output)
{
	if (output->created)
		hw_path_remove(output->path);
	if (output->created && output->folder)
		hw_job_folder_abandon(output->folder);
	hw_output_close(output);
}

bool hw_output_is_open(const char *path)
{
	hw_cleanup(hw_closep) int fd = hw_file_open(path, HW_OPEN_READ);
	return fd >= 0 && hw_file_is_locked(fd);
}
