/* killer HOTWAIT COUNT SEED: so many times, has HOTWAIT record a busy copy of this program, kills
 * it at a random moment, and waits for all that it started to end. One moment in four falls while
 * hotwait starts, and the others while the program runs. It prints how the runs went. */
#include "truth_win.h"

#include <string.h>
#include <wchar.h>

#include <tlhelp32.h>

enum { RUNS_FOR_MS = 60, PATIENCE_MS = 30000 };

static HANDLE event_for(const wchar_t *what, const char *owner)
{
	wchar_t name[64];
	wsprintfW(name, L"killer-%s-%S", what, owner);
	return CreateEventW(NULL, TRUE, FALSE, name);
}

/* It ends only after the kill, so that the kill never comes too late. */
static int be_victim(const char *owner)
{
	HANDLE killed = event_for(L"killed", owner);
	SetEvent(event_for(L"began", owner));
	do
		BURN(0.005);
	while (WaitForSingleObject(killed, 0) == WAIT_TIMEOUT);
	return !SetEvent(event_for(L"ended", owner));
}

/* Wine makes a process in steps. One whose maker dies between them stays listed, with no thread. */
static BOOL has_threads(HANDLE job)
{
	HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
	THREADENTRY32 thread = {.dwSize = sizeof(thread)};
	BOOL is_in_job = FALSE;
	for (BOOL more = Thread32First(snapshot, &thread); more && !is_in_job;
	     more = Thread32Next(snapshot, &thread)) {
		HANDLE owner =
			OpenProcess(PROCESS_QUERY_INFORMATION, FALSE, thread.th32OwnerProcessID);
		IsProcessInJob(owner, job, &is_in_job);
		CloseHandle(owner);
	}
	CloseHandle(snapshot);
	return is_in_job;
}

static BOOL has_emptied(HANDLE job)
{
	JOBOBJECT_BASIC_ACCOUNTING_INFORMATION count = {.ActiveProcesses = 1};
	for (DWORD since = GetTickCount();
	     count.ActiveProcesses && GetTickCount() - since < PATIENCE_MS; Sleep(2))
		QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &count,
					  sizeof(count), NULL);
	BOOL is_empty = !count.ActiveProcesses || !has_threads(job);
	TerminateJobObject(job, 1);
	return is_empty;
}

static PROCESS_INFORMATION start_in(HANDLE job, const char *seed)
{
	static wchar_t own[MAX_PATH], line[4 * MAX_PATH];
	GetModuleFileNameW(NULL, own, MAX_PATH);
	int count;
	wsprintfW(line, L"\"%s\" -q -F 20000 --force -o killed-%S.hw \"%s\" %S",
		  CommandLineToArgvW(GetCommandLineW(), &count)[1], seed, own, seed);
	STARTUPINFOW settings = {.cb = sizeof(settings)};
	PROCESS_INFORMATION hotwait;
	if (!CreateProcessW(NULL, line, NULL, NULL, FALSE, CREATE_SUSPENDED, NULL, NULL, &settings,
			    &hotwait) ||
	    !AssignProcessToJobObject(job, hotwait.hProcess))
		abort();
	ResumeThread(hotwait.hThread);
	return hotwait;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return argc == 2 ? be_victim(argv[1]) : 2;
	const char *seed = argv[3];
	HANDLE began = event_for(L"began", seed), killed = event_for(L"killed", seed),
	       ended = event_for(L"ended", seed);
	uint64_t chance = strtoull(seed, NULL, 10);
	DWORD start_ms = 1;
	int begun = 0, finished = 0, stuck = 0;
	for (int run = 0; run < atoi(argv[2]) && !stuck; run++) {
		chance = chance * 6364136223846793005ULL + 1442695040888963407ULL;
		ResetEvent(began);
		ResetEvent(killed);
		ResetEvent(ended);
		HANDLE job = CreateJobObjectW(NULL, NULL);
		PROCESS_INFORMATION hotwait = start_in(job, seed);
		DWORD since = GetTickCount();
		if (run % 4 != 3) {
			WaitForSingleObject(began, PATIENCE_MS);
			start_ms = GetTickCount() - since + 1;
		}
		Sleep((DWORD)(chance >> 33) % (run % 4 == 3 ? start_ms : RUNS_FOR_MS));
		TerminateProcess(hotwait.hProcess, 9);
		WaitForSingleObject(hotwait.hProcess, INFINITE);
		SetEvent(killed);
		stuck += !has_emptied(job);
		begun += WaitForSingleObject(began, 0) == WAIT_OBJECT_0;
		finished += WaitForSingleObject(ended, 0) == WAIT_OBJECT_0;
	}
	printf("%d %d %d\n", begun, finished, stuck);
	return 0;
}
