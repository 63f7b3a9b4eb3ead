/* Two threads take turns at a lock of the kind that the argument names. They sleep while they hold
 * it, so without the lock the run would take half as long, however many CPUs are free. */
#include "truth_win.h"

static CRITICAL_SECTION table_section;
static SRWLOCK table_slim;
static HANDLE table_mutex;

KEEP static DWORD WINAPI update(void *kind)
{
	for (int round = 0; round < 5; round++) {
		if (*(char *)kind == 'c') {
			EnterCriticalSection(&table_section);
			Sleep(30);
			LeaveCriticalSection(&table_section);
		} else if (*(char *)kind == 's') {
			AcquireSRWLockExclusive(&table_slim);
			Sleep(30);
			ReleaseSRWLockExclusive(&table_slim);
		} else {
			WaitForSingleObject(table_mutex, INFINITE);
			Sleep(30);
			ReleaseMutex(table_mutex);
		}
	}
	return 0;
}

int main(int argc, char **argv)
{
	InitializeCriticalSection(&table_section);
	table_mutex = CreateMutexW(NULL, FALSE, NULL);
	HANDLE threads[2];
	for (int i = 0; i < 2; i++)
		threads[i] = CreateThread(NULL, 0, update, argv[1], 0, NULL);
	SPAN("all", WaitForMultipleObjects(2, threads, TRUE, INFINITE));
	return 0;
}
