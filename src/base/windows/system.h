/** @file What code for Windows shares: its text, its errors, its handles and private objects. */
#pragma once
#include "base/error.h"

#include <windows.h>

/** Each returns text to be freed. What is not valid becomes U+FFFD. */
wchar_t *hw_to_wide(const char *text);
char *hw_from_wide(const wchar_t *text);
/** A path as the W functions take it, however long it is. To be freed. */
wchar_t *hw_path_to_wide(const char *path);
/** A path as we keep it: with forward slashes, and without \\?\. To be freed. */
char *hw_path_from_wide(const wchar_t *path);
/** A copy that lasts as long as we do. Takes `text`. */
char *hw_kept_text(char *text);
/** The absolute path of an open file or folder, to be freed; or NULL. */
char *hw_path_of_handle(HANDLE file);
/** In double quotes, as a program's C library reads them. To be freed. */
char *hw_quoted_argument(const char *word);
/** One line from which a program's C library gets `words` back. They end with NULL. To be freed. */
wchar_t *hw_command_line_of(char *const *words);

/** The nearest errno to a code of GetLastError. */
int hw_errno_of(DWORD code);
/** Returns `succeeded`. If that is false, it sets errno from GetLastError. */
bool hw_with_errno(bool succeeded);
/** "<format>: <Windows' words for the code>". */
HW_MUST_CHECK struct hw_error *hw_error_windows(DWORD code, const char *format, ...) HW_PRINTF(2, 3)
	__attribute__((returns_nonnull));

/** Borrowed from a descriptor of base/os/file.h. */
HANDLE hw_file_handle(int fd);
/** Closes a handle unless it is NULL or invalid, keeping GetLastError. */
void hw_close_handlep(HANDLE *handle);
/** For a file or another object that only this user may open, and no child inherits. */
SECURITY_ATTRIBUTES *hw_private_attributes(void);
/** Whether the user owns what `handle` leads to, which was opened with READ_CONTROL. */
bool hw_is_own_object(HANDLE handle);

/** Shows UTF-8. False, with nothing done, unless `fd` is a console. */
bool hw_console_write(int fd, const char *text, size_t size);
