/* Prints what each of many calls gives, good or bad, and what it leaves in GetLastError. The output
 * must be the same with hotwait and without. */
#include "truth_win.h"

enum { UNTOUCHED = 12345, PULSES = 100 };
#define BAD ((HANDLE)0x7770)

#define SHOW(call)                                            \
	do {                                                  \
		SetLastError(UNTOUCHED);                      \
		long long got = (long long)(call);            \
		DWORD error = GetLastError();                 \
		printf("%s: %lld, %lu\n", #call, got, error); \
	} while (0)
#define SHOW_VOID(call) SHOW(((call), 0))

static void *escape[5];
static DWORD exception;

static void leave_handler(void)
{
	__builtin_longjmp(escape, 1);
}

static LONG CALLBACK on_exception(EXCEPTION_POINTERS *what)
{
	exception = what->ExceptionRecord->ExceptionCode;
	what->ContextRecord->Rip = (DWORD64)leave_handler;
	return EXCEPTION_CONTINUE_EXECUTION;
}

#define SHOW_FAULT(call)                               \
	do {                                           \
		exception = 0;                         \
		if (!__builtin_setjmp(escape))         \
			call;                          \
		printf("%s: %lx\n", #call, exception); \
	} while (0)

static CRITICAL_SECTION section;
static CONDITION_VARIABLE condition;
static SRWLOCK slim;
static HANDLE event, pulse, mutex;
static volatile LONG has_run, wakes;

static DWORD WINAPI abandon(void *none)
{
	has_run = 1;
	WaitForSingleObject(mutex, INFINITE);
	return 0xC0001234;
}

static DWORD WINAPI hold_briefly(void *none)
{
	EnterCriticalSection(&section);
	AcquireSRWLockExclusive(&slim);
	SetEvent(event);
	Sleep(20);
	LeaveCriticalSection(&section);
	Sleep(20);
	ReleaseSRWLockExclusive(&slim);
	return 0;
}

static void CALLBACK count_apc(ULONG_PTR none)
{
	Sleep(1);
	has_run++;
}

static void use_locks(void)
{
	SHOW_VOID(InitializeCriticalSection(&section));
	SHOW(!CreateThread(NULL, 0, hold_briefly, NULL, 0, NULL));
	SHOW(WaitForSingleObject(event, INFINITE));
	SHOW_VOID(EnterCriticalSection(&section));
	SHOW_VOID(AcquireSRWLockShared(&slim));
	SHOW(TryAcquireSRWLockExclusive(&slim));
	SHOW(SleepConditionVariableCS(&condition, &section, 1));
	SHOW(SleepConditionVariableSRW(&condition, &slim, 0, CONDITION_VARIABLE_LOCKMODE_SHARED));
	SHOW(TryEnterCriticalSection(&section));
	SHOW(section.RecursionCount);
	SHOW_VOID(LeaveCriticalSection(&section));
	SHOW(WaitOnAddress(&has_run, &(LONG){0}, sizeof(LONG), 1));
	SHOW(WaitOnAddress(&has_run, &(LONG){0}, 3, INFINITE));
	void *handler = AddVectoredExceptionHandler(1, on_exception);
	SHOW_FAULT(EnterCriticalSection((void *)8));
	SHOW_FAULT(AcquireSRWLockExclusive((void *)8));
	SHOW_FAULT(WaitOnAddress((void *)8, &(LONG){0}, sizeof(LONG), 1));
	SHOW_FAULT(RaiseException(0xE0000001, 0, 0, NULL));
	RemoveVectoredExceptionHandler(handler);
}

static void use_handles(void)
{
	HANDLE thread, semaphore = CreateSemaphoreW(NULL, 1, 1, NULL), many[65];
	DWORD tid = 0, status;
	SHOW(!(mutex = CreateMutexW(NULL, FALSE, L"twice")));
	SHOW(!CreateMutexA(NULL, TRUE, "twice"));
	SHOW(!CreateEventW(NULL, FALSE, FALSE, L"twice"));
	SHOW(!OpenEventW(SYNCHRONIZE, FALSE, L"missing"));
	SHOW(!OpenMutexA(SYNCHRONIZE, FALSE, NULL));
	SHOW(ReleaseMutex(mutex));
	SHOW(ReleaseMutex(event));
	SHOW(ReleaseSemaphore(semaphore, 1, NULL));
	SHOW(SetEvent(semaphore));
	SHOW(SetEvent(BAD));
	SHOW(CloseHandle(BAD));
	SHOW(DuplicateHandle(GetCurrentProcess(), BAD, BAD, NULL, 0, FALSE, 0));
	SHOW(WaitForSingleObject(BAD, INFINITE));
	SHOW(WaitForSingleObject(NULL, 1));
	SHOW(WaitForSingleObject(GetCurrentThread(), 1));
	SHOW(SignalObjectAndWait(BAD, event, INFINITE, FALSE));
	SHOW(SignalObjectAndWait(event, semaphore, 0, FALSE));
	SHOW(WaitForSingleObject(event, 0));
	SHOW(WaitForSingleObject(semaphore, 0));
	for (int i = 0; i < 65; i++)
		many[i] = CreateEventW(NULL, FALSE, i == 63, NULL);
	SHOW(WaitForMultipleObjects(0, many, FALSE, 1));
	SHOW(WaitForMultipleObjects(65, many, FALSE, 1));
	SHOW(WaitForMultipleObjects(64, many, TRUE, 1));
	SHOW(WaitForMultipleObjects(64, many, FALSE, INFINITE));
	SHOW(MsgWaitForMultipleObjects(0, NULL, FALSE, 1, QS_TIMER));
	SHOW(!(thread = CreateThread(NULL, 0, abandon, NULL, CREATE_SUSPENDED, &tid)));
	SHOW(WaitForSingleObject(thread, 20));
	SHOW(has_run);
	SHOW(tid == GetThreadId(thread));
	SHOW(ResumeThread(thread));
	SHOW(WaitForSingleObject(thread, INFINITE));
	SHOW(GetExitCodeThread(thread, &status) ? status : 0);
	SHOW(WaitForSingleObject(mutex, INFINITE));
	QueueUserAPC(count_apc, GetCurrentThread(), 0);
	SHOW(WaitForSingleObject(event, 1));
	SHOW(WaitForSingleObjectEx(event, INFINITE, TRUE));
	SHOW(SleepEx(1, TRUE));
	SHOW(has_run);
}

static void transfer(void)
{
	HANDLE reads, writes, port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 0);
	DWORD count;
	ULONG_PTR key;
	OVERLAPPED *packet;
	char bytes[8];
	SHOW(GetQueuedCompletionStatus(port, &count, &key, &packet, 1));
	SHOW(GetQueuedCompletionStatus(BAD, &count, &key, &packet, INFINITE));
	SHOW(PostQueuedCompletionStatus(port, 3, 4, NULL));
	SHOW(GetQueuedCompletionStatus(port, &count, &key, &packet, INFINITE) ? count + key : 0);
	SHOW(CreatePipe(&reads, &writes, NULL, 0));
	SHOW(WriteFile(writes, "abc", 3, &count, NULL));
	SHOW(WriteFile(reads, "abc", 3, &count, NULL));
	SHOW(ReadFile(reads, bytes, sizeof(bytes), &count, NULL) ? count : 0);
	SHOW(CloseHandle(writes));
	SHOW(ReadFile(reads, bytes, sizeof(bytes), &count, NULL));
	SHOW(ReadFile(BAD, bytes, sizeof(bytes), &count, NULL));
	SHOW(FlushFileBuffers(BAD));
	PROCESS_INFORMATION child;
	STARTUPINFOW settings = {sizeof(settings)};
	SHOW(CreateProcessW(L"missing.exe", NULL, NULL, NULL, FALSE, 0, NULL, NULL, &settings,
			    &child));
	SHOW(CreateProcessW(NULL, (wchar_t[]){L"cmd /c exit 9"}, NULL, NULL, FALSE,
			    CREATE_SUSPENDED, NULL, NULL, &settings, &child));
	SHOW(ResumeThread(child.hThread));
	SHOW(WaitForSingleObject(child.hProcess, INFINITE));
	SHOW(GetExitCodeProcess(child.hProcess, &count) ? count : 0);
}

/* A timer may be a tick of the system's clock early. */
static void time_out(void)
{
	double begin = seconds_now();
	Sleep(50);
	WaitForSingleObject(event, 50);
	WaitForMultipleObjects(1, &event, TRUE, 50);
	SHOW(seconds_now() - begin > 0.15 - 0.016);
}

/* It enters its wait as it says so, and has 3 ms for that. */
static DWORD WINAPI count_pulses(void *none)
{
	while (SignalObjectAndWait(event, pulse, 200, FALSE) == WAIT_OBJECT_0)
		if (++wakes == PULSES)
			break;
	return 0;
}

static void send_pulses(void)
{
	pulse = CreateEventW(NULL, TRUE, FALSE, NULL);
	HANDLE both[] = {event, CreateThread(NULL, 0, count_pulses, NULL, 0, NULL)};
	while (WaitForMultipleObjects(2, both, FALSE, INFINITE) == WAIT_OBJECT_0) {
		BURN(0.003);
		PulseEvent(pulse);
	}
	SHOW(wakes);
}

int main(void)
{
	event = CreateEventW(NULL, FALSE, FALSE, NULL);
	use_locks();
	use_handles();
	transfer();
	time_out();
	send_pulses();
	return 3;
}
