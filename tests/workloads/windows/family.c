/* A parent that works, waits for a child, and works again. The child has a thread and a child of
 * its own, and ends with status 7. */
#include "truth_win.h"

#include <string.h>

KEEP static void parent_work(void)
{
	SPAN("parent_work", BURN(0.1));
}
KEEP static void child_work(void)
{
	SPAN("child_work", BURN(0.3));
}
KEEP static void grandchild_work(void)
{
	SPAN("grandchild_work", BURN(0.2));
}

KEEP static DWORD WINAPI helper(void *unused)
{
	child_work();
	return 0;
}

KEEP static DWORD run_again(const wchar_t *role)
{
	wchar_t path[MAX_PATH], line[MAX_PATH];
	GetModuleFileNameW(NULL, path, MAX_PATH);
	wsprintfW(line, L"family %s --password=hunter2", role);
	STARTUPINFOW settings = {.cb = sizeof(settings)};
	PROCESS_INFORMATION child;
	DWORD status = 1;
	if (!CreateProcessW(path, line, NULL, NULL, TRUE, 0, NULL, NULL, &settings, &child))
		abort();
	WaitForSingleObject(child.hProcess, INFINITE);
	GetExitCodeProcess(child.hProcess, &status);
	return status;
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "grandchild")) {
		grandchild_work();
		return 0;
	}
	if (argc > 1) {
		WaitForSingleObject(CreateThread(NULL, 0, helper, NULL, 0, NULL), INFINITE);
		return 7 + (int)run_again(L"grandchild");
	}
	parent_work();
	DWORD status = run_again(L"child");
	parent_work();
	return status != 7;
}
