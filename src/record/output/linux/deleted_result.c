#include "record/output/deleted_result.h"

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text/strings.h"
#include "record/linux/proc.h"
#include "record/output/job_folder.h"
#include "result/job.h"
#include "symbols/common/path.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED " (deleted)"
/** What NFS renames a deleted file to while it is open. */
#define NFS_DELETED ".nfs"

enum { MOST_NAMES_TRIED = 100 };

static bool leads_to(const char *path, int fd)
{
	struct stat named, open;
	return stat(path, &named) == 0 && fstat(fd, &open) == 0 && named.st_dev == open.st_dev &&
	       named.st_ino == open.st_ino;
}

static char *target_of(const char *link)
{
	char target[PATH_MAX];
	ssize_t size = readlink(link, target, sizeof(target));
	return hw_format("%.*s", (int)HW_MAX(size, 0), target);
}

static void set_path(struct hw_output *output, const char *path)
{
	char *copy = hw_strdup(path), *folder = output->folder ? hw_path_dir(path) : NULL;
	free(output->path);
	free(output->folder);
	output->path = copy;
	output->folder = folder;
}

/** A rank's file counts only under its own name, in its job's folder. */
static bool follow_move(struct hw_output *output, const struct hw_own_rank *rank)
{
	HW_AUTO_FREE char *link = hw_format("/proc/self/fd/%d", output->fd);
	HW_AUTO_FREE char *path = target_of(link);
	if (!leads_to(path, output->fd) || hw_starts_with(hw_base_name(path), NFS_DELETED))
		return false;
	HW_AUTO_FREE char *folder = hw_path_dir(path);
	if (output->folder && !(hw_equal(hw_base_name(path), hw_base_name(output->path)) &&
				hw_job_folder_is_ours(folder, rank)))
		return false;
	set_path(output, path);
	return true;
}

/** Returns an errno. A name that is taken, even by a link that leads nowhere, is left alone. */
static int copy_to(const struct hw_output *output, const char *path)
{
	int fd = hw_file_open(path, HW_OPEN_WRITE | HW_OPEN_NEW);
	if (fd < 0)
		return errno;
	char block[32 << 10];
	int failure = 0;
	ssize_t size;
	for (off_t done = 0; !failure && (size = pread(output->fd, block, sizeof(block), done));
	     done += size)
		failure = size < 0 ? errno : hw_write_all(fd, block, (size_t)size);
	if (close(fd) < 0 && !failure)
		failure = errno;
	if (failure)
		unlink(path);
	return failure;
}

/** `target` is to be the file, or for a rank its job's folder. Returns an errno. */
static int save_at(struct hw_output *output, const struct hw_own_rank *rank, const char *target)
{
	if (output->folder) {
		bool is_ours = false;
		hw_cleanup(hw_error_destroyp) struct hw_error *err =
			hw_job_folder_claim(target, rank, false, &is_ours);
		if (!is_ours)
			return err ? err->os_errno : EEXIST;
	}
	HW_AUTO_FREE char *path =
		output->folder ? hw_rank_path(target, rank->number) : hw_strdup(target);
	int failure = copy_to(output, path);
	if (!failure)
		set_path(output, path);
	return failure;
}

/** Tries run.hw, run-2.hw and so on. All ranks do so in one order, and so meet in one folder. */
static int save_in(struct hw_output *output, const struct hw_own_rank *rank, const char *folder,
		   const char *name)
{
	int stem = (int)(strlen(name) - (hw_ends_with(name, ".hw") ? strlen(".hw") : 0));
	HW_AUTO_FREE char *lead =
		hw_equal(folder, ".")
			? hw_strdup("")
			: hw_format("%s%s", folder, hw_ends_with(folder, "/") ? "" : "/");
	int failure = EEXIST;
	for (int number = 1; failure == EEXIST && number <= MOST_NAMES_TRIED; number++) {
		HW_AUTO_FREE char *target = number == 1 ? hw_format("%s%s", lead, name)
							: hw_format("%s%.*s-%d%s", lead, stem, name,
								    number, name + stem);
		failure = save_at(output, rank, target);
	}
	return failure;
}

/** The file, or for a rank its job's folder. */
static char *file_or_folder(const struct hw_output *output, const char *path)
{
	return output->folder ? hw_path_dir(path) : hw_strdup(path);
}

static int save_again(struct hw_output *output, const struct hw_own_rank *rank)
{
	HW_AUTO_FREE char *typed = file_or_folder(output, output->path);
	HW_AUTO_FREE char *whole = file_or_folder(output, output->whole_path);
	HW_AUTO_FREE char *typed_folder = hw_path_dir(typed);
	// It differs if the working directory was removed and made again.
	HW_AUTO_FREE char *whole_folder = hw_path_dir(whole);
	if (output->owns_folder && !output->folder)
		mkdir(whole_folder, 0777);
	const char *folders[] = {typed_folder, whole_folder, ".", getenv("TMPDIR"), "/tmp"};
	int failure = 0;
	for (size_t i = 0; i < HW_COUNT(folders); i++)
		if (folders[i] && *folders[i] &&
		    !(failure = save_in(output, rank, folders[i], hw_base_name(whole))))
			break;
	return failure;
}

struct hw_error *hw_rescue_output(struct hw_output *output, const struct hw_own_rank *rank,
				  char **ret)
{
	*ret = NULL;
	if (leads_to(output->path, output->fd))
		return NULL;
	HW_AUTO_FREE char *was = hw_strdup(output->path);
	if (follow_move(output, rank)) {
		*ret = hw_format("%s was moved during the run, and is now %s.", was, output->path);
		return NULL;
	}
	struct stat status;
	const char *fate = lstat(was, &status) == 0 ? "replaced" : "removed";
	int failure = save_again(output, rank);
	if (failure)
		return hw_error_os(failure, "%s was %s during the run, and cannot be saved again",
				   was, fate);
	*ret = hw_format("%s was %s during the run, so the result is saved again as %s.", was, fate,
			 output->path);
	return NULL;
}

/** As /proc would give it, though its last parts may be gone. */
static char *resolved(const char *path)
{
	char *found = realpath(path, NULL);
	if (found || hw_equal(path, ".") || hw_equal(path, "/"))
		return found ? found : hw_strdup(path);
	HW_AUTO_FREE char *folder = hw_path_dir(path);
	HW_AUTO_FREE char *start = resolved(folder);
	const char *name = hw_base_name(path);
	return hw_format("%s%s%s", start, !*name || hw_equal(start, "/") ? "" : "/", name);
}

static void add_deleted_of(uint32_t pid, const char *wanted, struct hw_arena *arena, hw_texts *ret)
{
	HW_AUTO_FREE char *descriptors = hw_format("/proc/%u/fd", pid);
	hw_cleanup(hw_folder_closep) struct hw_folder *listing = hw_folder_open(descriptors);
	for (const char *name; (name = hw_folder_next(listing));) {
		HW_AUTO_FREE char *link = hw_format("%s/%s", descriptors, name);
		HW_AUTO_FREE char *path = target_of(link);
		if (!hw_ends_with(path, DELETED))
			continue;
		path[strlen(path) - strlen(DELETED)] = '\0';
		HW_AUTO_FREE char *folder = hw_path_dir(path);
		if ((hw_equal(path, wanted) || hw_equal(folder, wanted)) && hw_output_is_open(link))
			hw_vec_push(ret, hw_arena_strdup(arena, link));
	}
}

void hw_list_deleted_results(const char *path, struct hw_arena *arena, hw_texts *ret)
{
	static const char *const recorders[] = {"hotwait", "vtune", "amplxe-cl", NULL};
	HW_AUTO_FREE char *wanted = resolved(path);
	HW_AUTO_FREE hw_ids pids = {0};
	hw_proc_list_processes(&pids);
	hw_vec_each(pid, &pids) {
		struct hw_proc_status status;
		if (hw_proc_status(*pid, &status) && hw_starts_with_any(status.name, recorders))
			add_deleted_of(*pid, wanted, arena, ret);
	}
}
