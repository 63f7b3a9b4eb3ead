#include "base/os/process.h"

#include "base/os/thread.h"
#include "base/vector.h"
#include "base/windows/system.h"

#include <tlhelp32.h>

// What Microsoft's C library calls before wmain.
int __wgetmainargs(int *ret_count, wchar_t ***ret, wchar_t ***ret_variables, int expands_wildcards,
		   int *new_mode);

char **hw_own_arguments(char **given)
{
	int count;
	wchar_t **wide, **variables;
	if (__wgetmainargs(&count, &wide, &variables, false, &(int){0}) < 0)
		hw_out_of_memory();
	char **words = hw_new_array(char *, (size_t)count + 1);
	for (int i = 0; i < count; i++)
		words[i] = i ? hw_from_wide(wide[i]) : hw_path_from_wide(wide[i]);
	return words;
}

uint32_t hw_own_pid(void)
{
	return GetCurrentProcessId();
}

uint32_t hw_parent_pid(void)
{
	hw_cleanup(hw_close_handlep) HANDLE list = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
	PROCESSENTRY32W entry = {.dwSize = sizeof(entry)};
	for (BOOL more = Process32FirstW(list, &entry); more; more = Process32NextW(list, &entry))
		if (entry.th32ProcessID == hw_own_pid())
			return entry.th32ParentProcessID;
	return 0;
}

/** Users have no numbers here. A file's status gives this for ours, and HW_NONE for any other. */
uint32_t hw_own_user(void)
{
	return 1;
}

int64_t hw_descriptor_limit(void)
{
	return 2048; // The size of msvcrt.dll's table.
}

void hw_set_variable(const char *name, const char *value)
{
	HW_AUTO_FREE wchar_t *wide_name = hw_to_wide(name), *wide_value = hw_to_wide(value);
	SetEnvironmentVariableW(wide_name, wide_value);
}

char *hw_kept_text(char *text)
{
	static struct hw_mutex mutex;
	static HW_VEC(char *) all;
	hw_mutex_lock(&mutex);
	size_t at = 0;
	while (at < all.count && strcmp(all.at[at], text) != 0)
		at++;
	if (at == all.count)
		hw_vec_push(&all, text);
	else
		free(text);
	char *copy = all.at[at];
	hw_mutex_unlock(&mutex);
	return copy;
}

char *hw_libc_getenv(const char *name)
{
	HW_AUTO_FREE wchar_t *wide_name = hw_to_wide(name);
	DWORD room = GetEnvironmentVariableW(wide_name, NULL, 0);
	if (!room)
		return NULL;
	HW_AUTO_FREE wchar_t *value = hw_new_array(wchar_t, room);
	GetEnvironmentVariableW(wide_name, value, room);
	return hw_kept_text(hw_from_wide(value));
}

int hw_start_detached(char *const *words)
{
	HW_AUTO_FREE wchar_t *line = hw_command_line_of(words);
	STARTUPINFOW start = {.cb = sizeof(start), .dwFlags = STARTF_USESTDHANDLES};
	PROCESS_INFORMATION started;
	if (!hw_with_errno(CreateProcessW(NULL, line, NULL, NULL, FALSE,
					  DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP, NULL, NULL,
					  &start, &started)))
		return errno;
	CloseHandle(started.hThread);
	CloseHandle(started.hProcess);
	return 0;
}

void *hw_library_load(const char *name)
{
	HW_AUTO_FREE wchar_t *wide = hw_to_wide(name);
	// Never from the current folder, where anyone may have left one.
	return LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void *hw_library_function(void *library, const char *name)
{
	return GetProcAddress(library, name);
}
