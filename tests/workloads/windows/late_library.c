/* Loaded and unloaded by odd_callers.c. It brings user32.dll with it, and leaves a task open. */
#include <hotwait.h>
#include <windows.h>

__declspec(dllexport) void wait_in_library(void)
{
	hotwait_task_begin("left open");
	MsgWaitForMultipleObjects(0, NULL, FALSE, 20, QS_TIMER);
	hotwait_mark("waited");
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved)
{
	if (reason == DLL_PROCESS_ATTACH)
		SleepEx(20, FALSE);
	return TRUE;
}
