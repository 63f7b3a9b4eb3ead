#include "base/os/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool hw_path_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool hw_path_may_execute(const char *path)
{
	return access(path, X_OK) == 0;
}

bool hw_path_may_read_and_write(const char *path)
{
	return access(path, R_OK | W_OK) == 0;
}

const char *hw_path_as_typed(const char *typed)
{
	return typed;
}

bool hw_path_is_absolute(const char *path)
{
	return *path == '/';
}

char *hw_path_real(const char *path)
{
	return realpath(path, NULL);
}

bool hw_path_matches(const char *pattern, const char *text)
{
	return fnmatch(pattern, text, 0) == 0;
}

bool hw_path_touch(const char *path)
{
	return utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

bool hw_path_remove(const char *path)
{
	return unlink(path) == 0;
}

bool hw_path_replace(const char *from, const char *to)
{
	return rename(from, to) == 0;
}

bool hw_path_link(const char *from, const char *to)
{
	return link(from, to) == 0;
}

bool hw_folder_make(const char *path, bool is_private)
{
	return mkdir(path, is_private ? 0700 : 0777) == 0;
}

bool hw_folder_remove(const char *path)
{
	return rmdir(path) == 0;
}

char *hw_folder_current(void)
{
	return getcwd(NULL, 0);
}

bool hw_folder_enter(const char *path)
{
	return chdir(path) == 0;
}

struct hw_folder *hw_folder_open(const char *path)
{
	return (struct hw_folder *)opendir(path);
}

const char *hw_folder_next(struct hw_folder *folder)
{
	struct dirent *entry = folder ? readdir((DIR *)folder) : NULL;
	return entry ? entry->d_name : NULL;
}

void hw_folder_closep(struct hw_folder **folder)
{
	if (*folder)
		closedir((DIR *)*folder);
}
