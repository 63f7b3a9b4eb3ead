/** @file The DLL's entry point. Without a recorder it changes nothing, and can be unloaded. */
#include "runtime/windows/hooks/modules.h"
#include "runtime/windows/process/children.h"
#include "runtime/windows/process/threads.h"

static void start(HMODULE runtime)
{
	HMODULE pinned;
	if (!hw_connect_at_load(runtime))
		return;
	GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
			   (const wchar_t *)runtime, &pinned);
	hw_send_value(HW_WIRE_IMAGE, 0);
	hw_follow_modules();
	hw_thread_starts();
}

BOOL WINAPI DllMain(HINSTANCE runtime, DWORD reason, void *reserved);

BOOL WINAPI DllMain(HINSTANCE runtime, DWORD reason, void *reserved)
{
	HW_KEEP_LAST_ERROR();
	if (reason == DLL_PROCESS_ATTACH)
		start(runtime);
	else if (reason == DLL_THREAD_ATTACH && !hw_is_aside())
		hw_thread_starts();
	else if (!hw_is_aside())
		hw_thread_ends(reason == DLL_PROCESS_DETACH);
	return TRUE;
}
