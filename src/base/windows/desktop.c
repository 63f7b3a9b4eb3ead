#include "base/os/desktop.h"

#include "base/os/process.h"
#include "base/windows/system.h"

#include <ctype.h>
#include <shellapi.h>

const char hw_list_separator[] = ";";
const char hw_desktop_opener[] = "the default browser";

/** Double quotes serve both cmd.exe and PowerShell, though the latter expands $ and ` in them. */
char *hw_quote_for_shell(const char *word)
{
	bool is_plain = *word;
	for (const char *at = word; *at; at++)
		is_plain &= (*at > 0 && isalnum((unsigned char)*at)) || strchr("_-+=:./", *at);
	return is_plain ? hw_strdup(word) : hw_quoted_argument(word);
}

/** OpenSSH's server sets this, and its sessions show no window to anyone. */
bool hw_has_desktop(void)
{
	return !getenv("SSH_CONNECTION");
}

int hw_open_on_desktop(char *path)
{
	// Loaded only now, since it brings the whole user interface with it.
	void *shell = hw_library_load("shell32.dll");
	__typeof__(ShellExecuteExW) *execute =
		shell ? hw_library_function(shell, "ShellExecuteExW") : NULL;
	HW_AUTO_FREE wchar_t *file = hw_path_to_wide(path);
	SHELLEXECUTEINFOW request = {.cbSize = sizeof(request),
				     .fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
				     .lpFile = file,
				     .nShow = SW_SHOWNORMAL};
	if (execute && execute(&request))
		return 0;
	return GetLastError() == ERROR_NO_ASSOCIATION ? ENOENT : hw_errno_of(GetLastError());
}
