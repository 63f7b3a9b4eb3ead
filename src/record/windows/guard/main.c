/** @file hotwait-guard NAME [detach], where NAME is that of the channel's mapping. See note.h. */
#include "record/windows/guard/note.h"
#include "wire/windows/seats.h"

#include <wchar.h>
#include <windows.h>

#include <tlhelp32.h>

enum { LONGEST_NAME = 128 };

static const wchar_t *name_with(const wchar_t *name, const wchar_t *suffix)
{
	static wchar_t whole[LONGEST_NAME];
	swprintf(whole, LONGEST_NAME, L"%ls%ls", name, suffix);
	return whole;
}

static void *map(const wchar_t *name, size_t size)
{
	HANDLE mapping = OpenFileMappingW(FILE_MAP_WRITE, FALSE, name);
	return mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size) : NULL;
}

/** The recorder may have died on either side of its call, and only a call tells the count. */
static void restore_count(DWORD tid, DWORD usual_count)
{
	HANDLE thread = OpenThread(THREAD_SUSPEND_RESUME, FALSE, tid);
	DWORD count = thread ? SuspendThread(thread) : (DWORD)-1;
	if (count == (DWORD)-1)
		return;
	if (count > usual_count)
		ResumeThread(thread);
	ResumeThread(thread);
}

static uint64_t creation_time(HANDLE process)
{
	FILETIME created = {0}, unused;
	GetProcessTimes(process, &created, &unused, &unused, &unused);
	return (uint64_t)created.dwHighDateTime << 32 | created.dwLowDateTime;
}

/** An older process may have had a parent with the same id. */
static bool is_child_of(const PROCESSENTRY32W *entry, HANDLE parent)
{
	return entry->th32ParentProcessID == GetProcessId(parent) &&
	       entry->th32ProcessID != GetCurrentProcessId() &&
	       creation_time(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE,
					 entry->th32ProcessID)) >= creation_time(parent);
}

/** The recorder may have died before it learnt the command's id. */
static void resume_command(HANDLE recorder)
{
	HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS | TH32CS_SNAPTHREAD, 0);
	PROCESSENTRY32W process = {.dwSize = sizeof(process)};
	for (BOOL more = Process32FirstW(snapshot, &process); more;
	     more = Process32NextW(snapshot, &process)) {
		THREADENTRY32 thread = {.dwSize = sizeof(thread)};
		BOOL found = is_child_of(&process, recorder) && Thread32First(snapshot, &thread);
		while (found && thread.th32OwnerProcessID != process.th32ProcessID)
			found = Thread32Next(snapshot, &thread);
		if (found)
			restore_count(thread.th32ThreadID, 0);
	}
}

/** As the recorder's child, we would be ended with it by `taskkill /T`. */
static int start_again(const wchar_t *name)
{
	static wchar_t path[UINT16_MAX / 2];
	wchar_t line[LONGEST_NAME];
	GetModuleFileNameW(NULL, path, ARRAYSIZE(path));
	swprintf(line, LONGEST_NAME, L"guard %ls", name);
	PROCESS_INFORMATION started;
	return !CreateProcessW(path, line, NULL, NULL, FALSE, DETACHED_PROCESS, NULL, NULL,
			       &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW)}, &started);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	wchar_t name[LONGEST_NAME];
	swprintf(name, LONGEST_NAME, L"%ls%s", HW_SHARED_MEMORY_PREFIX, argv[1]);
	if (argc > 2)
		return start_again(name + wcslen(HW_SHARED_MEMORY_PREFIX));
	struct hw_shared_memory *shared =
		map(name, offsetof(struct hw_shared_memory, channel.blocks));
	struct hw_guard_note *note = map(name_with(name, HW_NOTE_SUFFIX), sizeof(*note));
	HANDLE done = OpenEventW(SYNCHRONIZE, FALSE, name_with(name, HW_DONE_SUFFIX));
	HANDLE recorder = note ? OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE,
					     note->recorder_pid)
			       : NULL;
	if (!shared || !done || !recorder)
		return 1;
	note->guard_pid = GetCurrentProcessId();
	SetEvent(OpenEventW(EVENT_MODIFY_STATE, FALSE, name_with(name, HW_READY_SUFFIX)));
	if (WaitForMultipleObjects(2, (HANDLE[]){done, recorder}, FALSE, INFINITE) !=
	    WAIT_OBJECT_0 + 1)
		return 0;
	shared->channel.closed = true;
	if (note->tid)
		restore_count(note->tid, note->usual_count);
	if (note->is_launching)
		resume_command(recorder);
	return 0;
}
