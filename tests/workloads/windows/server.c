/* Runs until its input ends, with one thread that computes and one that waits. It first prints its
 * id. For each line of input it prints all that a profiler could have left behind in it. */
#include "truth_win.h"

#include <psapi.h>
#include <tlhelp32.h>

static volatile LONG64 rounds;
static HANDLE threads[2];

KEEP static DWORD WINAPI crunch(void *unused)
{
	name_thread(L"cruncher");
	for (;; rounds++)
		BURN(0.001);
}

KEEP static DWORD WINAPI rest(void *never)
{
	name_thread(L"rester");
	return WaitForSingleObject(never, INFINITE);
}

static int count_threads(void)
{
	HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
	THREADENTRY32 entry = {.dwSize = sizeof(entry)};
	int count = 0;
	for (BOOL more = Thread32First(snapshot, &entry); more;
	     more = Thread32Next(snapshot, &entry))
		count += entry.th32OwnerProcessID == GetCurrentProcessId();
	CloseHandle(snapshot);
	return count;
}

static void describe_self(void)
{
	for (LONG64 before = rounds; rounds < before + 2;)
		Sleep(1);
	HMODULE modules[256];
	DWORD size = 0;
	BOOL is_in_job = FALSE;
	K32EnumProcessModules(GetCurrentProcess(), modules, sizeof(modules), &size);
	IsProcessInJob(GetCurrentProcess(), NULL, &is_in_job);
	printf("%d threads, %d modules, job %d, debugger %d, suspended %lu and %lu\n",
	       count_threads(), (int)(size / sizeof(*modules)), is_in_job, IsDebuggerPresent(),
	       ResumeThread(threads[0]), ResumeThread(threads[1]));
}

int main(void)
{
	setvbuf(stdout, NULL, _IONBF, 0);
	threads[0] = CreateThread(NULL, 0, crunch, NULL, 0, NULL);
	threads[1] = CreateThread(NULL, 0, rest, CreateEventW(NULL, TRUE, FALSE, NULL), 0, NULL);
	printf("%lu\n", GetCurrentProcessId());
	for (char line[64]; fgets(line, sizeof(line), stdin);)
		describe_self();
	return 0;
}
