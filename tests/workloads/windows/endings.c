/* Ends as its first argument says: `exit CODE`, `crash`, or `line`, which prints its command line.
 * `await` runs until Ctrl-C. `interrupt COMMAND...` runs that in its own console, presses Ctrl-C
 * once an `await` has begun, and prints the exit code. `run COMMAND...` only does the last. */
#include "truth_win.h"

#include <string.h>
#include <wchar.h>

static volatile LONG was_interrupted;

static BOOL WINAPI note_interruption(DWORD kind)
{
	was_interrupted = kind == CTRL_C_EVENT;
	return TRUE;
}

KEEP static int await_interruption(HANDLE ready)
{
	BURN(0.1);
	SetEvent(ready);
	for (int round = 0; round < 2000 && !was_interrupted; round++)
		BURN(0.01);
	return was_interrupted ? 42 : 1;
}

static DWORD run_rest(HANDLE ready, BOOL interrupts)
{
	wchar_t *rest =
		wcschr(wcsstr(GetCommandLineW(), interrupts ? L" interrupt " : L" run ") + 1,
		       L' ') +
		1;
	STARTUPINFOW settings = {.cb = sizeof(settings)};
	PROCESS_INFORMATION child;
	DWORD status = 1;
	if (!CreateProcessW(NULL, rest, NULL, NULL, TRUE, 0, NULL, NULL, &settings, &child))
		abort();
	if (interrupts && WaitForSingleObject(ready, 30000) == WAIT_OBJECT_0)
		GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
	WaitForSingleObject(child.hProcess, INFINITE);
	GetExitCodeProcess(child.hProcess, &status);
	return status;
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";
	HANDLE ready = CreateEventW(NULL, TRUE, FALSE, L"endings-ready");
	SetErrorMode(SEM_NOGPFAULTERRORBOX);
	if (!strcmp(how, "interrupt")) {
		FreeConsole();
		AllocConsole();
		SetConsoleCtrlHandler(NULL, FALSE);
	}
	SetConsoleCtrlHandler(note_interruption, TRUE);
	if (!strcmp(how, "exit"))
		ExitProcess(strtoul(argv[2], NULL, 0));
	else if (!strcmp(how, "crash"))
		RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
	else if (!strcmp(how, "await"))
		return await_interruption(ready);
	else if (!strcmp(how, "line"))
		printf("%s\n", strstr(GetCommandLineA(), " line ") + 1);
	else
		printf("%#lx\n", run_rest(ready, !strcmp(how, "interrupt")));
	return 0;
}
