/* The program that windows-1.hw is a recording of, built by Clang with a PDB and run under Wine. */
#include <hotwait.h>
#include <stdint.h>
#include <windows.h>

static struct {
	long entries;
	CRITICAL_SECTION lock;
} ledger;
static HANDLE journal, audited;

static inline __attribute__((always_inline)) void churn(int steps)
{
	uint64_t value = 1;
	for (int i = 0; i < steps * 100000; i++) {
		value = value * 6364136223846793005U + 1;
		__asm__ volatile("" : "+r"(value));
	}
}

__attribute__((noinline)) static void post(void)
{
	EnterCriticalSection(&ledger.lock);
	churn(200);
	ledger.entries++;
	LeaveCriticalSection(&ledger.lock);
	WaitForSingleObject(journal, INFINITE);
	churn(300);
	ReleaseMutex(journal);
	hotwait_counter("entries", ledger.entries);
}

static DWORD WINAPI clerk(void *parent)
{
	hotwait_task_begin_in(*(hotwait_task *)parent, "clerk");
	for (int i = 0; i < 4; i++)
		post();
	hotwait_task_end();
	return WaitForSingleObject(audited, INFINITE);
}

__attribute__((noinline)) static void audit(void)
{
	char line[] = "everything audit";
	STARTUPINFOA settings = {.cb = sizeof(settings)};
	PROCESS_INFORMATION child;
	CreateProcessA(NULL, line, NULL, NULL, FALSE, 0, NULL, NULL, &settings, &child);
	WaitForSingleObject(child.hProcess, INFINITE);
	SetEvent(audited);
	hotwait_mark("audited");
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		Sleep(300);
		churn(500);
		return 7;
	}
	InitializeCriticalSection(&ledger.lock);
	journal = CreateMutexW(NULL, FALSE, L"Local\\journal");
	audited = CreateEventW(NULL, TRUE, FALSE, NULL);
	hotwait_task_begin("books");
	hotwait_task task = hotwait_current_task();
	HANDLE clerks[2];
	for (int i = 0; i < 2; i++)
		clerks[i] = CreateThread(NULL, 0, clerk, &task, 0, NULL);
	audit();
	WaitForMultipleObjects(2, clerks, TRUE, INFINITE);
	hotwait_task_end();
	return 3;
}
