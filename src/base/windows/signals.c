#include "base/os/signals.h"

#include "base/windows/system.h"

#include <stdatomic.h>

const char *hw_signal_name(int number)
{
	enum { FIRST_REAL_TIME = 34, LAST_REAL_TIME = 64 };
	static const char *const names[] = {
		NULL,
		"Hangup",
		"Interrupt",
		"Quit",
		"Illegal instruction",
		"Trace/breakpoint trap",
		"Aborted",
		"Bus error",
		"Floating point exception",
		"Killed",
		"User defined signal 1",
		"Segmentation fault",
		"User defined signal 2",
		"Broken pipe",
		"Alarm clock",
		"Terminated",
		"Stack fault",
		"Child exited",
		"Continued",
		"Stopped (signal)",
		"Stopped",
		"Stopped (tty input)",
		"Stopped (tty output)",
		"Urgent I/O condition",
		"CPU time limit exceeded",
		"File size limit exceeded",
		"Virtual timer expired",
		"Profiling timer expired",
		"Window changed",
		"I/O possible",
		"Power failure",
		"Bad system call",
	};
	static _Thread_local char other[32];
	if (number > 0 && (size_t)number < HW_COUNT(names))
		return names[number];
	if (number >= FIRST_REAL_TIME && number <= LAST_REAL_TIME)
		snprintf(other, sizeof(other), "Real-time signal %d", number - FIRST_REAL_TIME);
	else
		snprintf(other, sizeof(other), "Unknown signal %d", number);
	return other;
}

/** Ctrl-C comes on a thread of its own, which waits here until no thread holds it back. */
static SRWLOCK held;

static BOOL WINAPI wait_for_release(DWORD event)
{
	AcquireSRWLockExclusive(&held);
	ReleaseSRWLockExclusive(&held);
	return FALSE;
}

void hw_hold_signals(void)
{
	static atomic_flag has_handler;
	if (!atomic_flag_test_and_set(&has_handler))
		SetConsoleCtrlHandler(wait_for_release, TRUE);
	AcquireSRWLockShared(&held);
}

void hw_release_signals(void)
{
	ReleaseSRWLockShared(&held);
}

void hw_survive_size_limit(bool survives)
{
}

void hw_end_if_output_unread(void)
{
	enum { AS_BY_SIGPIPE = 128 + 13 };
	if (hw_errno_of(_doserrno) == EPIPE)
		_Exit(AS_BY_SIGPIPE);
}

void hw_end_as_interrupted(void)
{
	fflush(NULL);
	ExitProcess(CONTROL_C_EXIT);
}
