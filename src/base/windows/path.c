#include "base/os/path.h"

#include "base/text/strings.h"
#include "base/windows/system.h"

#include <ctype.h>

#define WIDE(name, path) HW_AUTO_FREE wchar_t *name = hw_path_to_wide(path)

/** A file or a folder. */
static HANDLE open_existing(const char *path, DWORD access)
{
	WIDE(wide, path);
	HANDLE file =
		CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
			    NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
	return hw_with_errno(file != INVALID_HANDLE_VALUE) ? file : NULL;
}

bool hw_path_exists(const char *path)
{
	WIDE(wide, path);
	return hw_with_errno(GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES);
}

bool hw_path_may_execute(const char *path)
{
	WIDE(wide, path);
	DWORD kind;
	return hw_with_errno(GetBinaryTypeW(wide, &kind));
}

bool hw_path_may_read_and_write(const char *path)
{
	hw_cleanup(hw_close_handlep) HANDLE file =
		open_existing(path, GENERIC_READ | GENERIC_WRITE);
	return file;
}

const char *hw_path_as_typed(const char *typed)
{
	HW_AUTO_FREE wchar_t *wide = hw_to_wide(typed);
	char *path = hw_path_from_wide(wide);
	if (hw_ends_with(path,
			 "\"")) // What is left of "C:\my folder\", whose last quote was escaped.
		path[strlen(path) - 1] = '/';
	return hw_kept_text(path);
}

bool hw_path_is_absolute(const char *path)
{
	if (isalpha((unsigned char)path[0]) && path[1] == ':')
		path += 2;
	return *path == '/' || *path == '\\';
}

char *hw_path_real(const char *path)
{
	hw_cleanup(hw_close_handlep) HANDLE file = open_existing(path, 0);
	if (!file)
		return NULL;
	WIDE(wide, path); // Some drivers of disks cannot name an open file.
	return hw_path_of_handle(file) ?: hw_path_from_wide(wide);
}

/** Steps over the pattern for one byte, and says whether `byte` fits it. */
static bool step_matches(const char **pattern, unsigned char byte)
{
	const char *at = *pattern;
	bool is_negated = at[0] == '[' && (at[1] == '!' || at[1] == '^');
	const char *first = at + 1 + is_negated;
	const char *end = at[0] == '[' && *first ? strchr(first + 1, ']') : NULL;
	if (!end) {
		bool is_escaped = at[0] == '\\' && at[1];
		*pattern += 1 + is_escaped;
		return at[0] == '?' || (unsigned char)at[is_escaped] == byte;
	}
	*pattern = end + 1;
	for (at = first; at < end; at++) {
		unsigned char low = (unsigned char)*at;
		if (at + 2 < end && at[1] == '-')
			at += 2;
		if (low <= byte && byte <= (unsigned char)*at)
			return !is_negated;
	}
	return is_negated;
}

/** PathMatchSpecW knows no brackets, and takes a semicolon for a separator. */
bool hw_path_matches(const char *pattern, const char *text)
{
	const char *after_star = NULL, *star_end = NULL;
	while (*text) {
		if (*pattern == '*') {
			after_star = ++pattern;
			star_end = text;
		} else if (*pattern && step_matches(&pattern, (unsigned char)*text)) {
			text++;
		} else if (after_star) {
			pattern = after_star;
			text = ++star_end;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")];
}

bool hw_path_touch(const char *path)
{
	hw_cleanup(hw_close_handlep) HANDLE file = open_existing(path, FILE_WRITE_ATTRIBUTES);
	FILETIME now;
	GetSystemTimePreciseAsFileTime(&now);
	return file && hw_with_errno(SetFileTime(file, NULL, &now, &now));
}

bool hw_path_remove(const char *path)
{
	WIDE(wide, path);
	return hw_with_errno(DeleteFileW(wide));
}

/**
 * Only these flags replace a file that is open, and not every file system has them. See
 * https://learn.microsoft.com/en-us/windows-hardware/drivers/ddi/ntifs/ns-ntifs-_file_rename_information
 */
static bool replace_open_file(const char *from, const wchar_t *to)
{
	enum { RENAME_INFO_EX = 22, REPLACE_IF_EXISTS = 1, POSIX_SEMANTICS = 2 };
	hw_cleanup(hw_close_handlep) HANDLE file = open_existing(from, DELETE);
	DWORD length = (DWORD)(wcslen(to) * sizeof(*to)), size = sizeof(FILE_RENAME_INFO) + length;
	HW_AUTO_FREE FILE_RENAME_INFO *request = hw_calloc(1, size);
	memcpy(request, &(DWORD){REPLACE_IF_EXISTS | POSIX_SEMANTICS}, sizeof(DWORD));
	request->FileNameLength = length;
	memcpy(request->FileName, to, length);
	return file && SetFileInformationByHandle(file, (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
						  request, size);
}

bool hw_path_replace(const char *from, const char *to)
{
	WIDE(wide_from, from);
	WIDE(wide_to, to);
	return hw_with_errno(MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING)) ||
	       replace_open_file(from, wide_to);
}

bool hw_path_link(const char *from, const char *to)
{
	WIDE(wide_from, from);
	WIDE(wide_to, to);
	return hw_with_errno(CreateHardLinkW(wide_to, wide_from, NULL));
}

bool hw_folder_make(const char *path, bool is_private)
{
	WIDE(wide, path);
	return hw_with_errno(CreateDirectoryW(wide, is_private ? hw_private_attributes() : NULL));
}

bool hw_folder_remove(const char *path)
{
	WIDE(wide, path);
	return hw_with_errno(RemoveDirectoryW(wide));
}

char *hw_folder_current(void)
{
	WIDE(wide, ".");
	return hw_path_from_wide(wide);
}

bool hw_folder_enter(const char *path)
{
	WIDE(wide, path);
	return hw_with_errno(SetCurrentDirectoryW(wide));
}

struct hw_folder {
	HANDLE search;
	WIN32_FIND_DATAW entry;
	char *name; ///< NULL until the first entry has been given.
};

struct hw_folder *hw_folder_open(const char *path)
{
	HW_AUTO_FREE char *pattern = hw_format("%s%s*", path, hw_ends_with(path, "/") ? "" : "/");
	WIDE(wide, pattern);
	HW_AUTO_FREE struct hw_folder *folder = hw_new(struct hw_folder);
	folder->search = FindFirstFileW(wide, &folder->entry);
	return hw_with_errno(folder->search != INVALID_HANDLE_VALUE) ? hw_move(folder) : NULL;
}

const char *hw_folder_next(struct hw_folder *folder)
{
	if (!folder || (folder->name && !FindNextFileW(folder->search, &folder->entry)))
		return NULL;
	free(folder->name);
	return folder->name = hw_from_wide(folder->entry.cFileName);
}

void hw_folder_closep(struct hw_folder **folder)
{
	if (!*folder)
		return;
	FindClose((*folder)->search);
	free((*folder)->name);
	free(*folder);
}
