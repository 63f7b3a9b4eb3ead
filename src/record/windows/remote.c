#include "record/windows/remote.h"

#include "base/windows/clock.h"

#include <winternl.h>

static bool read_whole(HANDLE process, uint64_t address, void *to, size_t size)
{
	return ReadProcessMemory(process, (const void *)address, to, size, NULL);
}

size_t hw_remote_read(HANDLE process, uint64_t address, void *to, size_t size)
{
	// By Microsoft's page on ReadProcessMemory, a read fails unless all of it can be done. Wine
	// is more lenient.
	if (read_whole(process, address, to, size))
		return size;
	MEMORY_BASIC_INFORMATION area;
	if (!VirtualQueryEx(process, (const void *)address, &area, sizeof(area)))
		return 0;
	size_t rest = (uintptr_t)area.BaseAddress + area.RegionSize - address;
	return rest < size && read_whole(process, address, to, rest) ? rest : 0;
}

static PROCESS_BASIC_INFORMATION basics_of(HANDLE process)
{
	PROCESS_BASIC_INFORMATION basics = {0};
	NtQueryInformationProcess(process, ProcessBasicInformation, &basics, sizeof(basics), NULL);
	return basics;
}

uint32_t hw_remote_parent(HANDLE process)
{
	return (uint32_t)basics_of(process).InheritedFromUniqueProcessId;
}

uint64_t hw_remote_start_date(HANDLE process)
{
	FILETIME created = {0}, unused;
	GetProcessTimes(process, &created, &unused, &unused, &unused);
	return hw_filetime_ns(created);
}

bool hw_remote_is_32_bit(HANDLE process)
{
	BOOL is_emulated = FALSE;
	return IsWow64Process(process, &is_emulated) && is_emulated;
}

char *hw_remote_program_path(HANDLE process)
{
	DWORD size = UNICODE_STRING_MAX_CHARS;
	HW_AUTO_FREE wchar_t *path = hw_new_array(wchar_t, size + 1);
	return QueryFullProcessImageNameW(process, 0, path, &size) ? hw_path_from_wide(path) : NULL;
}

wchar_t *hw_remote_text(HANDLE process, uint64_t address, size_t size)
{
	HW_AUTO_FREE wchar_t *text = hw_new_array(wchar_t, size / sizeof(wchar_t) + 2);
	return size && read_whole(process, address, text, size) ? hw_move(text) : NULL;
}

static bool read_environment_block(HANDLE process, PEB *ret)
{
	return read_whole(process, (uintptr_t)basics_of(process).PebBaseAddress, ret, sizeof(*ret));
}

wchar_t *hw_remote_command_line(HANDLE process)
{
	PEB block;
	RTL_USER_PROCESS_PARAMETERS parameters;
	if (!read_environment_block(process, &block) ||
	    !read_whole(process, (uintptr_t)block.ProcessParameters, &parameters,
			sizeof(parameters)))
		return NULL;
	return hw_remote_text(process, (uintptr_t)parameters.CommandLine.Buffer,
			      parameters.CommandLine.Length);
}

uint64_t hw_remote_module_list(HANDLE process)
{
	PEB block;
	return read_environment_block(process, &block) && block.Ldr
		       ? (uintptr_t)block.Ldr + offsetof(PEB_LDR_DATA, InMemoryOrderModuleList)
		       : 0;
}

uint64_t hw_remote_newest_module(HANDLE process, uint64_t head)
{
	LIST_ENTRY ends = {0};
	read_whole(process, head, &ends, sizeof(ends));
	return (uintptr_t)ends.Blink;
}

/** EnumProcessModules reads the same list, but each question about a module would read it again. */
bool hw_remote_list_modules(HANDLE process, uint64_t head, hw_remote_modules *ret)
{
	enum { MOST_MODULES = 8192 };
	uint64_t next = 0;
	read_whole(process, head, &next, sizeof(next));
	for (size_t count = 0; next != head; count++) {
		LDR_DATA_TABLE_ENTRY entry;
		if (count == MOST_MODULES ||
		    !read_whole(process, next - offsetof(LDR_DATA_TABLE_ENTRY, InMemoryOrderLinks),
				&entry, sizeof(entry)))
			return false;
		next = (uintptr_t)entry.InMemoryOrderLinks.Flink;
		uint32_t image_size = (uint32_t)(uintptr_t)entry.Reserved3[1];
		hw_vec_push(ret, (struct hw_remote_module){(uintptr_t)entry.DllBase, image_size,
							   (uintptr_t)entry.FullDllName.Buffer,
							   entry.FullDllName.Length});
	}
	return true;
}

/** The documented way, a Toolhelp snapshot, lists every thread of the system, and takes far longer.
 */
void hw_remote_list_threads(HANDLE process, hw_ids *ret)
{
	NTSTATUS(NTAPI * next_thread)
	(HANDLE process, HANDLE last, ACCESS_MASK rights, ULONG attributes, ULONG flags,
	 HANDLE * ret) = hw_system_function(L"ntdll.dll", "NtGetNextThread");
	HW_AUTO_HANDLE last = NULL;
	for (HANDLE thread;
	     next_thread && NT_SUCCESS(next_thread(process, last, THREAD_QUERY_LIMITED_INFORMATION,
						   0, 0, &thread));) {
		hw_close_handlep(&last);
		hw_vec_push(ret, GetThreadId(last = thread));
	}
}

uint64_t hw_remote_thread_block(HANDLE thread)
{
	struct {
		NTSTATUS exit_status;
		uint64_t block, pid, tid, affinity;
		LONG priority, base_priority;
	} basics = {0};
	NtQueryInformationThread(thread, ThreadBasicInformation, &basics, sizeof(basics), NULL);
	return basics.block;
}

char *hw_remote_thread_name(HANDLE thread)
{
	HRESULT(WINAPI * describe)
	(HANDLE thread, wchar_t * *ret) =
		hw_system_function(L"kernelbase.dll", "GetThreadDescription");
	wchar_t *wide = NULL;
	char *name =
		describe && SUCCEEDED(describe(thread, &wide)) && *wide ? hw_from_wide(wide) : NULL;
	LocalFree(wide);
	return name;
}

uint64_t hw_remote_cpu_ns(HANDLE thread)
{
	FILETIME kernel = {0}, user = {0}, unused;
	GetThreadTimes(thread, &unused, &unused, &kernel, &user);
	return hw_filetime_ns(kernel) + hw_filetime_ns(user);
}
