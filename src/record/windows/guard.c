#include "record/windows/guard.h"

#include "base/os/path.h"
#include "base/text/strings.h"
#include "record/windows/shared_memory.h"

#include <inttypes.h>

char *hw_path_beside_us(const char *file)
{
	enum { LONGEST_PATH = 32768 };
	HW_AUTO_FREE wchar_t *wide = hw_new_array(wchar_t, LONGEST_PATH);
	GetModuleFileNameW(NULL, wide, LONGEST_PATH - 1);
	HW_AUTO_FREE char *given = hw_from_wide(wide);
	HW_AUTO_FREE char *own = hw_path_real(given); // It may have been started through a link.
	return own ? hw_format("%.*s%s", (int)(hw_base_name(own) - own), own, file)
		   : hw_strdup(file);
}

static HANDLE new_event(uint64_t name, const wchar_t *suffix)
{
	HW_AUTO_FREE wchar_t *whole = hw_shared_name(name, suffix);
	return CreateEventW(hw_private_attributes(), TRUE, FALSE, whole);
}

/** Whether its processes end when its last handle is closed. */
static void set_mortal(HANDLE job, bool is_mortal)
{
	JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
		.BasicLimitInformation.LimitFlags =
			is_mortal ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0};
	SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof(limits));
}

/**
 * It has no console, so Ctrl-C does not reach it. It leaves our job if it may, as that can end us
 * both, and is in `job` from its first moment.
 */
static HANDLE start_process(const char *path, uint64_t name, bool stands_apart, HANDLE job)
{
	enum { JOB_LIST = 0x2000D }; // PROC_THREAD_ATTRIBUTE_JOB_LIST
	HW_AUTO_FREE char *line =
		hw_format("guard %" PRIx64 "%s", name, stands_apart ? " detach" : "");
	HW_AUTO_FREE wchar_t *wide_path = hw_to_wide(path);
	HW_AUTO_FREE wchar_t *wide_line = hw_to_wide(line);
	SIZE_T size = 0;
	InitializeProcThreadAttributeList(NULL, 1, 0, &size);
	HW_AUTO_FREE void *attributes = hw_new_array(char, size);
	InitializeProcThreadAttributeList(attributes, 1, 0, &size);
	UpdateProcThreadAttribute(attributes, 0, JOB_LIST, &job, sizeof(job), NULL, NULL);
	STARTUPINFOEXW settings = {{.cb = sizeof(settings)}, attributes};
	PROCESS_INFORMATION started = {0};
	for (int leaves_job = true; leaves_job >= false && !started.hProcess; leaves_job--)
		CreateProcessW(wide_path, wide_line, NULL, NULL, FALSE,
			       DETACHED_PROCESS | EXTENDED_STARTUPINFO_PRESENT |
				       (leaves_job ? CREATE_BREAKAWAY_FROM_JOB : 0),
			       NULL, NULL, &settings.StartupInfo, &started);
	DWORD cause = GetLastError();
	DeleteProcThreadAttributeList(attributes);
	hw_close_handlep(&started.hThread);
	SetLastError(cause);
	return started.hProcess;
}

struct hw_error *hw_guard_start(struct hw_guard *guard, uint64_t name, bool stands_apart)
{
	enum { PATIENCE_MS = 30000 };
	HW_AUTO_FREE wchar_t *note_name = hw_shared_name(name, HW_NOTE_SUFFIX);
	HW_AUTO_HANDLE ready = new_event(name, HW_READY_SUFFIX);
	guard->done = new_event(name, HW_DONE_SUFFIX);
	guard->note = hw_map_new_memory(note_name, sizeof(*guard->note), &guard->mapping);
	if (!ready || !guard->done || !guard->note)
		return hw_error_windows(GetLastError(), "cannot create shared memory");
	guard->note->recorder_pid = GetCurrentProcessId();
	HW_AUTO_FREE char *path = hw_path_beside_us(HW_GUARD_FILE);
	// Every process is made suspended. If we were killed just then, it would stay so for good.
	HW_AUTO_HANDLE job = CreateJobObjectW(NULL, NULL);
	set_mortal(job, true);
	HW_AUTO_HANDLE started = start_process(path, name, stands_apart, job);
	if (!started)
		return hw_error_advise(hw_error_windows(GetLastError(), "cannot start %s", path),
				       "keep the files of the zip together");
	if (WaitForMultipleObjects(stands_apart ? 1 : 2, (HANDLE[]){ready, started}, FALSE,
				   PATIENCE_MS) == WAIT_OBJECT_0)
		guard->process = OpenProcess(SYNCHRONIZE, FALSE, guard->note->guard_pid);
	set_mortal(job, !guard->process);
	return guard->process ? NULL : hw_error_new("%s did not answer", path);
}

void hw_guard_dismiss(struct hw_guard *guard)
{
	if (guard->done)
		SetEvent(guard->done);
	if (guard->note)
		UnmapViewOfFile(hw_move(guard->note));
	hw_close_handlep(&guard->mapping);
	hw_close_handlep(&guard->done);
	hw_close_handlep(&guard->process);
}

bool hw_guard_suspend(struct hw_guard *guard, HANDLE thread, uint32_t tid, uint32_t *count)
{
	guard->note->usual_count = *count;
	guard->note->tid = tid;
	DWORD before = SuspendThread(thread);
	if (before == (DWORD)-1) {
		guard->note->tid = 0;
		return false;
	}
	guard->note->usual_count = *count = before;
	return true;
}

void hw_guard_resume(struct hw_guard *guard, HANDLE thread)
{
	ResumeThread(thread);
	guard->note->tid = 0;
}
