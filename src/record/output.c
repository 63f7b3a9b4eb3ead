#include "record/output.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/** A result shows paths and command lines, so it is its owner's alone. */
enum { PRIVATE = 0600 };
#define PREFIX "hotwait-"

static unsigned long highest_number_here(void)
{
	unsigned long highest = 0;
	DIR *folder = opendir(".");
	for (struct dirent *entry; folder && (entry = readdir(folder));) {
		if (!hw_starts_with(entry->d_name, PREFIX))
			continue;
		char *rest;
		unsigned long number = strtoul(entry->d_name + strlen(PREFIX), &rest, 10);
		if (hw_equal(rest, ".hw") && number < UINT32_MAX)
			highest = HW_MAX(highest, number);
	}
	if (folder)
		closedir(folder);
	return highest;
}

static bool create(struct hw_output *output, char *path)
{
	free(output->path);
	output->path = path;
	output->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE);
	output->created = output->fd >= 0;
	return output->created;
}

static struct hw_error *open_file(struct hw_output *output, const char *path, bool force)
{
	if (path) {
		create(output, hw_strdup(path));
	} else {
		unsigned long number = highest_number_here();
		while (!create(output, hw_format(PREFIX "%03lu.hw", ++number)) && errno == EEXIST)
			;
	}
	if (!output->created && errno == EEXIST) {
		struct stat status;
		if (stat(output->path, &status) == 0 && !S_ISREG(status.st_mode))
			return hw_error_new("%s is not a regular file; name another with -o", path);
		if (!force)
			return hw_error_new("%s exists; name another file with -o, or add --force",
					    path);
		output->fd = open(output->path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
	}
	if (output->fd < 0)
		return hw_error_advise(hw_error_os(errno, "cannot write %s", output->path),
				       "name another file with -o");
	if (flock(output->fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		return hw_error_new("%s is still being recorded; name another file with -o", path);
	fchmod(output->fd, PRIVATE); // Refused if it is another user's, who then chose its mode.
	return NULL;
}

struct hw_error *hw_output_open(struct hw_output *output, const char *path, bool force)
{
	*output = (struct hw_output){.fd = -1};
	struct hw_error *err = open_file(output, path, force);
	if (err)
		hw_output_abandon(output);
	return err;
}

void hw_output_abandon(struct hw_output *output)
{
	if (output->created)
		unlink(output->path);
	hw_closep(&output->fd);
	free(output->path);
	*output = (struct hw_output){.fd = -1};
}
