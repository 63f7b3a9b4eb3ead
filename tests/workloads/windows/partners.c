/* A parent waits for its child: for a named mutex, an inherited event that has no name, a pipe, and
 * its end. The child has an environment of its own, and fails if it sees more than that. */
#include "truth_win.h"

static HANDLE ledger, is_held, is_ready, reads, writes;

KEEP static void hold_ledger(void)
{
	WaitForSingleObject(ledger, INFINITE);
	SetEvent(is_held);
	BURN(0.08);
	ReleaseMutex(ledger);
}

KEEP static void prepare(void)
{
	BURN(0.08);
	SetEvent(is_ready);
}

KEEP static void answer(void)
{
	BURN(0.08);
	WriteFile(writes, "x", 1, &(DWORD){0}, NULL);
}

KEEP static void finish(void)
{
	BURN(0.08);
}

KEEP static void await_ledger(void)
{
	SPAN("ledger", WaitForSingleObject(ledger, INFINITE));
}

KEEP static void await_ready(void)
{
	SPAN("ready", WaitForSingleObject(is_ready, INFINITE));
}

KEEP static void await_answer(void)
{
	SPAN("answer", ReadFile(reads, &(char){0}, 1, &(DWORD){0}, NULL));
}

KEEP static void await_end(HANDLE child)
{
	SPAN("end", WaitForSingleObject(child, INFINITE));
}

static int be_child(char **handles)
{
	ledger = OpenMutexA(MUTEX_ALL_ACCESS, FALSE, "Local\\ledger");
	is_held = (HANDLE)atoll(handles[0]);
	is_ready = (HANDLE)atoll(handles[1]);
	writes = (HANDLE)atoll(handles[2]);
	hold_ledger();
	prepare();
	answer();
	finish();
	return getenv("OWN") && !getenv("HOTWAIT_CHANNEL") ? 0 : 1;
}

int main(int argc, char **argv)
{
	if (argc == 4)
		return be_child(argv + 1);
	SECURITY_ATTRIBUTES inherited = {sizeof(inherited), NULL, TRUE};
	ledger = CreateMutexW(NULL, FALSE, L"Local\\ledger");
	is_held = CreateEventW(&inherited, FALSE, FALSE, NULL);
	is_ready = CreateEventW(&inherited, FALSE, FALSE, NULL);
	CreatePipe(&reads, &writes, &inherited, 0);
	char path[MAX_PATH], line[64];
	GetModuleFileNameA(NULL, path, sizeof(path));
	sprintf(line, "partners %d %d %d", HandleToLong(is_held), HandleToLong(is_ready),
		HandleToLong(writes));
	PROCESS_INFORMATION child;
	if (!CreateProcessA(path, line, NULL, NULL, TRUE, 0, "OWN=1\0", NULL,
			    &(STARTUPINFOA){sizeof(STARTUPINFOA)}, &child))
		return 2;
	WaitForSingleObject(is_held, INFINITE);
	await_ledger();
	await_ready();
	await_answer();
	await_end(child.hProcess);
	DWORD status;
	GetExitCodeProcess(child.hProcess, &status);
	return (int)status;
}
