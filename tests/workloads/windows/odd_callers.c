/* Reaches the wrappers in unusual ways: from a later DLL, through GetProcAddress, and with no
 * thread-local storage. It ends with two threads in a deadlock. */
#include "truth_win.h"

#include <hotwait.h>

static CRITICAL_SECTION accounts;
static HANDLE journal;
static volatile LONG holders;

KEEP static void wait_by_lookup(void)
{
	HMODULE base = GetModuleHandleW(L"kernelbase.dll");
	((void (*)(DWORD))(void *)GetProcAddress(base, "Sleep"))(20);
}

/* As the loader's own threads are. */
KEEP static void lock_without_storage(void)
{
	enum { STORAGE_SLOT = 11 };
	void *volatile *block = (void **)NtCurrentTeb(), *storage = block[STORAGE_SLOT];
	block[STORAGE_SLOT] = NULL;
	EnterCriticalSection(&accounts);
	LeaveCriticalSection(&accounts);
	CloseHandle(CreateEventW(NULL, FALSE, FALSE, NULL));
	WaitForSingleObject(journal, 1);
	ReleaseMutex(journal);
	block[STORAGE_SLOT] = storage;
}

static void meet(void)
{
	for (InterlockedIncrement(&holders); holders < 2;)
		Sleep(1);
	InterlockedIncrement(&holders);
}

KEEP static DWORD WINAPI transfer(void *none)
{
	EnterCriticalSection(&accounts);
	meet();
	return WaitForSingleObject(journal, INFINITE);
}

KEEP static DWORD WINAPI audit(void *none)
{
	WaitForSingleObject(journal, INFINITE);
	meet();
	EnterCriticalSection(&accounts);
	return 0;
}

int main(int argc, char **argv)
{
	InitializeCriticalSection(&accounts);
	journal = CreateMutexW(NULL, FALSE, L"journal");
	wait_by_lookup();
	lock_without_storage();
	if (GetModuleHandleW(L"user32.dll"))
		return 1;
	HMODULE library = LoadLibraryA(argv[1]);
	GetProcAddress(library, "wait_in_library")();
	FreeLibrary(library);
	hotwait_task_begin("afterwards");
	hotwait_task_end();
	CreateThread(NULL, 0, transfer, NULL, 0, NULL);
	CreateThread(NULL, 0, audit, NULL, 0, NULL);
	while (holders < 4)
		Sleep(1);
	Sleep(300);
	return 0;
}
