#include "record/observe/processes.h"

#include "record/windows/handles.h"

#include <tlhelp32.h>

struct hw_error *hw_find_process(const char *name, uint32_t *ret)
{
	HW_AUTO_FREE char *with_suffix = hw_format("%s.exe", name);
	HW_AUTO_HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
	PROCESSENTRY32W entry = {.dwSize = sizeof(entry)};
	for (BOOL more = Process32FirstW(snapshot, &entry); more;
	     more = Process32NextW(snapshot, &entry)) {
		HW_AUTO_FREE char *own = hw_from_wide(entry.szExeFile);
		uint32_t pid = entry.th32ProcessID;
		if (pid == GetCurrentProcessId() ||
		    (strcasecmp(own, name) != 0 && strcasecmp(own, with_suffix) != 0))
			continue;
		if (*ret)
			return hw_error_new(
				"processes %u and %u are both called %s; use -target-pid", *ret,
				pid, name);
		*ret = pid;
	}
	return *ret ? NULL : hw_error_new("no process is called %s", name);
}

// These two tell the launchers of MPI jobs on Linux apart.

char *hw_find_ancestors_option(const char *option)
{
	return NULL;
}

bool hw_is_started_without_terminal_by(const char *name)
{
	return false;
}
