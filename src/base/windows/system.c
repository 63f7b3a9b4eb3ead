#include "base/windows/system.h"

#include "base/buffer.h"
#include "base/text/strings.h"

wchar_t *hw_to_wide(const char *text)
{
	int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
	wchar_t *wide = hw_new_array(wchar_t, (size_t)length + 1);
	MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
	return wide;
}

char *hw_from_wide(const wchar_t *text)
{
	int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
	char *narrow = hw_new_array(char, (size_t)size + 1);
	WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
	return narrow;
}

wchar_t *hw_path_to_wide(const char *path)
{
	// A folder's path must leave room for a short name in it.
	enum { LONGEST_PLAIN = MAX_PATH - 13, ROOM = 8 };
	HW_AUTO_FREE wchar_t *typed = hw_to_wide(path);
	DWORD length = GetFullPathNameW(typed, 0, NULL, NULL);
	wchar_t *start = hw_new_array(wchar_t, (size_t)length + ROOM), *full = start + ROOM;
	if (!length || GetFullPathNameW(typed, length, full, NULL) >= length) {
		free(start);
		return hw_move(typed);
	}
	bool is_shared = full[0] == L'\\', is_device = is_shared && wcschr(L".?", full[2]);
	const wchar_t *prefix = length <= LONGEST_PLAIN || is_device ? L""
				: is_shared			     ? L"\\\\?\\UNC"
								     : L"\\\\?\\";
	full += *prefix && is_shared;
	memmove(start + wcslen(prefix), full, (wcslen(full) + 1) * sizeof(*full));
	return memcpy(start, prefix, wcslen(prefix) * sizeof(*prefix));
}

char *hw_path_from_wide(const wchar_t *path)
{
	HW_AUTO_FREE char *text = hw_from_wide(path);
	for (char *at = text; (at = strchr(at, '\\'));)
		*at = '/';
	if (hw_starts_with(text, "//?/UNC/"))
		return hw_format("//%s", text + strlen("//?/UNC/"));
	bool has_drive = hw_starts_with(text, "//?/") && text[4] && text[5] == ':';
	return hw_strdup(text + (has_drive ? strlen("//?/") : 0));
}

char *hw_path_of_handle(HANDLE file)
{
	DWORD room = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
	HW_AUTO_FREE wchar_t *path = hw_new_array(wchar_t, room);
	DWORD length = GetFinalPathNameByHandleW(file, path, room, 0);
	return hw_with_errno(length && length < room) ? hw_path_from_wide(path) : NULL;
}

char *hw_quoted_argument(const char *word)
{
	hw_buffer quoted = {0};
	hw_vec_push(&quoted, '"');
	for (size_t slashes = 0;; word++) {
		// Backslashes are special only before a quote, the closing one too.
		size_t more = *word == '"' ? slashes + 1 : *word ? 0 : slashes;
		while (more--)
			hw_vec_push(&quoted, '\\');
		if (!*word)
			break;
		hw_vec_push(&quoted, *word);
		slashes = *word == '\\' ? slashes + 1 : 0;
	}
	hw_buffer_add(&quoted, "\"", sizeof("\""));
	return quoted.at;
}

wchar_t *hw_command_line_of(char *const *words)
{
	HW_AUTO_FREE hw_buffer line = {0};
	for (; *words; words++) {
		HW_AUTO_FREE char *quoted = **words && !strpbrk(*words, " \t\n\v\"")
						    ? NULL
						    : hw_quoted_argument(*words);
		hw_buffer_printf(&line, "%s%s", quoted ? quoted : *words, words[1] ? " " : "");
	}
	return hw_to_wide(hw_buffer_text(&line));
}

int hw_errno_of(DWORD code)
{
	switch (code) {
	case ERROR_FILE_NOT_FOUND:
	case ERROR_PATH_NOT_FOUND:
	case ERROR_INVALID_DRIVE:
	case ERROR_INVALID_NAME:
	case ERROR_BAD_PATHNAME:
	case ERROR_BAD_NETPATH:
	case ERROR_BAD_NET_NAME:
	case ERROR_MOD_NOT_FOUND:
		return ENOENT;
	case ERROR_ACCESS_DENIED:
	case ERROR_NETWORK_ACCESS_DENIED:
	case ERROR_PRIVILEGE_NOT_HELD:
		return EACCES;
	case ERROR_FILE_EXISTS:
	case ERROR_ALREADY_EXISTS:
		return EEXIST;
	case ERROR_SHARING_VIOLATION:
	case ERROR_USER_MAPPED_FILE:
		return EBUSY;
	case ERROR_LOCK_VIOLATION:
		return EAGAIN;
	case ERROR_DISK_FULL:
	case ERROR_HANDLE_DISK_FULL:
		return ENOSPC;
	case ERROR_NOT_ENOUGH_MEMORY:
	case ERROR_OUTOFMEMORY:
	case ERROR_COMMITMENT_LIMIT:
		return ENOMEM;
	case ERROR_BROKEN_PIPE:
	case ERROR_NO_DATA:
	case ERROR_PIPE_NOT_CONNECTED:
		return EPIPE;
	case ERROR_BAD_EXE_FORMAT:
	case ERROR_BAD_FORMAT:
	case ERROR_EXE_MACHINE_TYPE_MISMATCH:
		return ENOEXEC;
	case ERROR_DIRECTORY:
		return ENOTDIR;
	case ERROR_DIR_NOT_EMPTY:
		return ENOTEMPTY;
	case ERROR_FILENAME_EXCED_RANGE:
		return ENAMETOOLONG;
	case ERROR_TOO_MANY_OPEN_FILES:
		return EMFILE;
	case ERROR_WRITE_PROTECT:
		return EROFS;
	case ERROR_NOT_SAME_DEVICE:
		return EXDEV;
	case ERROR_INVALID_HANDLE:
		return EBADF;
	case ERROR_INVALID_PARAMETER:
		return EINVAL;
	default:
		return EIO;
	}
}

bool hw_with_errno(bool succeeded)
{
	if (!succeeded) {
		DWORD code = GetLastError();
		_doserrno = code;
		errno = hw_errno_of(code);
	}
	return succeeded;
}

struct hw_error *hw_error_windows(DWORD code, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *doing = hw_vformat(format, args);
	va_end(args);
	wchar_t words[512];
	DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
					      FORMAT_MESSAGE_MAX_WIDTH_MASK,
				      NULL, code, 0, words, HW_COUNT(words), NULL);
	while (length && wcschr(L". \r\n", words[length - 1]))
		words[--length] = L'\0';
	HW_AUTO_FREE char *cause = length ? hw_from_wide(words) : hw_format("error %lu", code);
	struct hw_error *err = hw_error_new("%s: %s", doing, cause);
	err->os_errno = hw_errno_of(code);
	return err;
}

void hw_close_handlep(HANDLE *handle)
{
	DWORD saved = GetLastError();
	if (*handle && *handle != INVALID_HANDLE_VALUE)
		CloseHandle(*handle);
	*handle = NULL;
	SetLastError(saved);
}
