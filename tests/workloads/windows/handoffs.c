/* The main thread waits in each way that Windows has, one after the other, for a thread that first
 * computes. The case NAME waits in await_NAME, for a thread that runs serve_NAME. */
#include "truth_win.h"

#include <string.h>

static const double WORK = 0.04;

static CRITICAL_SECTION section;
static SRWLOCK slim;
static CONDITION_VARIABLE section_ready, slim_ready;
static volatile LONG is_done, word;
static HANDLE server, tokens, bell, gate, never, first, second, copy, reused, port, reads, writes;
static char block[1 << 20];

#define CASE(name, waiting, waking)                       \
	KEEP static DWORD WINAPI serve_##name(void *none) \
	{                                                 \
		BURN(WORK);                               \
		waking;                                   \
		return 0;                                 \
	}                                                 \
	KEEP static void await_##name(void)               \
	{                                                 \
		SPAN(#name, waiting);                     \
	}

#define RUN(name)                                                            \
	do {                                                                 \
		is_done = 0;                                                 \
		server = CreateThread(NULL, 0, serve_##name, NULL, 0, NULL); \
		await_##name();                                              \
		WaitForSingleObject(server, INFINITE);                       \
		CloseHandle(server);                                         \
	} while (0)

static DWORD WINAPI brief(void *none)
{
	Sleep(5);
	return 0;
}

static DWORD count;
static ULONG_PTR key;
static OVERLAPPED *packet;

// clang-format off
CASE(section,
     EnterCriticalSection(&section); while (!is_done) SleepConditionVariableCS(&section_ready, &section, INFINITE); LeaveCriticalSection(&section),
     EnterCriticalSection(&section); is_done = 1; LeaveCriticalSection(&section); WakeConditionVariable(&section_ready))
CASE(slim,
     AcquireSRWLockShared(&slim); while (!is_done) SleepConditionVariableSRW(&slim_ready, &slim, INFINITE, CONDITION_VARIABLE_LOCKMODE_SHARED); ReleaseSRWLockShared(&slim),
     AcquireSRWLockExclusive(&slim); is_done = 1; ReleaseSRWLockExclusive(&slim); WakeAllConditionVariable(&slim_ready))
CASE(address, while (!word) WaitOnAddress(&word, &(LONG){0}, sizeof(word), INFINITE),
     word = 1; WakeByAddressSingle((void *)&word))
CASE(semaphore, WaitForSingleObject(tokens, INFINITE), ReleaseSemaphore(tokens, 1, NULL))
CASE(automatic, WaitForSingleObject(bell, INFINITE), SetEvent(bell))
CASE(manual, WaitForSingleObject(gate, 10000), SetEvent(gate))
CASE(alertable, WaitForSingleObjectEx(bell, INFINITE, TRUE), SetEvent(bell))
CASE(messages, MsgWaitForMultipleObjects(1, &bell, FALSE, INFINITE, QS_TIMER), SetEvent(bell))
CASE(signalling, SignalObjectAndWait(gate, bell, INFINITE, FALSE), SetEvent(bell))
CASE(any, WaitForMultipleObjects(2, (HANDLE[]){never, first}, FALSE, INFINITE), SetEvent(first))
CASE(all, SetEvent(first); WaitForMultipleObjects(2, (HANDLE[]){second, first}, TRUE, INFINITE), SetEvent(second))
CASE(copied, WaitForSingleObject(copy, INFINITE), SetEvent(bell))
CASE(reusing, WaitForSingleObject(reused, INFINITE), ReleaseSemaphore(reused, 1, NULL))
CASE(joined, WaitForSingleObject(server, INFINITE), )
CASE(slowest, WaitForMultipleObjects(3, (HANDLE[]){CreateThread(NULL, 0, brief, NULL, 0, NULL), server, CreateThread(NULL, 0, brief, NULL, 0, NULL)}, TRUE, INFINITE), )
CASE(port, GetQueuedCompletionStatus(port, &count, &key, &packet, INFINITE), PostQueuedCompletionStatus(port, 0, 0, NULL))
CASE(input, ReadFile(reads, block, 1, &count, NULL), WriteFile(writes, "x", 1, &(DWORD){0}, NULL))
CASE(room, WriteFile(writes, block, sizeof(block) / 2, &count, NULL), ReadFile(reads, block + sizeof(block) / 2, sizeof(block) / 2, &(DWORD){0}, NULL))
// clang-format on

KEEP static void await_sleep(void)
{
	SPAN("sleep", Sleep(40));
}

KEEP static void await_timeout(void)
{
	SPAN("timeout", WaitForSingleObject(never, 40));
}

KEEP static void await_timer(void)
{
	HANDLE timer = CreateWaitableTimerW(NULL, TRUE, NULL);
	SetWaitableTimer(timer, &(LARGE_INTEGER){.QuadPart = -400000}, 0, NULL, NULL, FALSE);
	SPAN("timer", WaitForSingleObject(timer, INFINITE));
}

KEEP static void CALLBACK run_apc(ULONG_PTR none)
{
	SPAN("run_apc", BURN(0.1));
}

static DWORD WINAPI queue_apc(void *thread)
{
	Sleep(10);
	return QueueUserAPC(run_apc, thread, 0);
}

KEEP static void read_cached(void)
{
	HANDLE file = CreateFileW(L"cached", GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
				  FILE_FLAG_DELETE_ON_CLOSE, NULL);
	WriteFile(file, block, sizeof(block), &count, NULL);
	for (int i = 0; i < 200; i++) {
		SetFilePointer(file, 0, NULL, FILE_BEGIN);
		ReadFile(file, block, sizeof(block), &count, NULL);
	}
	CloseHandle(file);
}

int main(void)
{
	InitializeCriticalSection(&section);
	tokens = CreateSemaphoreW(NULL, 0, 9, NULL);
	bell = CreateEventW(NULL, FALSE, FALSE, NULL);
	gate = CreateEventW(NULL, TRUE, FALSE, L"Local\\tor-\u00fc");
	never = CreateEventA(NULL, TRUE, FALSE, "never");
	first = CreateEventW(NULL, FALSE, FALSE, NULL);
	second = CreateEventW(NULL, FALSE, FALSE, NULL);
	DuplicateHandle(GetCurrentProcess(), bell, GetCurrentProcess(), &copy, 0, FALSE,
			DUPLICATE_SAME_ACCESS);
	CloseHandle(CreateMutexW(NULL, FALSE, L"closed"));
	reused = CreateSemaphoreW(NULL, 0, 1, NULL);
	port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 0);
	CreatePipe(&reads, &writes, NULL, 0);
	RUN(section);
	RUN(slim);
	RUN(address);
	RUN(semaphore);
	RUN(automatic);
	RUN(manual);
	RUN(alertable);
	RUN(messages);
	RUN(signalling);
	RUN(any);
	RUN(all);
	RUN(copied);
	RUN(reusing);
	RUN(joined);
	RUN(slowest);
	RUN(port);
	RUN(input);
	RUN(room);
	await_sleep();
	await_timeout();
	await_timer();
	CreateThread(NULL, 0, queue_apc, OpenThread(THREAD_ALL_ACCESS, FALSE, GetCurrentThreadId()),
		     0, NULL);
	SleepEx(INFINITE, TRUE);
	read_cached();
	return 0;
}
