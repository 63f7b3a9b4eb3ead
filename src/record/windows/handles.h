/** @file Small helpers for Windows' handles. */
#pragma once
#include "base/windows/system.h"

#define HW_AUTO_HANDLE hw_cleanup(hw_close_handlep) HANDLE

/** For a process or a thread. */
static inline bool hw_has_ended(HANDLE handle)
{
	return WaitForSingleObject(handle, 0) == WAIT_OBJECT_0;
}

/** A function that not every Windows 10 has, or that no header declares; or NULL. */
static inline void *hw_system_function(const wchar_t *library, const char *name)
{
	return (void *)GetProcAddress(GetModuleHandleW(library), name);
}
