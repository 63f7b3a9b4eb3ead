#include "record/windows/launch.h"

#include "record/record.h"
#include "record/windows/command_line.h"
#include "record/windows/remote.h"
#include "result/masking.h"
#include "wire/channel.h"

#include <wchar.h>

struct variable {
	const wchar_t *name;
	wchar_t *before; ///< NULL if it was not set.
};

/** A child gets a copy of our environment, which is put back for the next run of a series. */
static struct variable lend_variable(const wchar_t *name, const wchar_t *value)
{
	DWORD size = GetEnvironmentVariableW(name, NULL, 0);
	struct variable lent = {name, size ? hw_new_array(wchar_t, size) : NULL};
	GetEnvironmentVariableW(name, lent.before, size);
	if (value)
		SetEnvironmentVariableW(name, value);
	return lent;
}

static void put_back(struct variable *lent)
{
	SetEnvironmentVariableW(lent->name, lent->before);
	free(lent->before);
}

/** The job only lists the processes. One that asks to leave it may, as it could without us. */
static HANDLE new_job(void)
{
	HANDLE job = CreateJobObjectW(NULL, NULL);
	JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
							       JOB_OBJECT_LIMIT_BREAKAWAY_OK};
	SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof(limits));
	return job;
}

/**
 * By Microsoft's page on QueueUserAPC, a thread begins by running the calls that are queued for it.
 * Their addresses must hold in its process, as kernel32's do in any that is 64-bit.
 */
static bool queue_runtime(const struct hw_launch *launch, const wchar_t *path)
{
	size_t size = (wcslen(path) + 1) * sizeof(*path);
	void *copy = VirtualAllocEx(launch->process, NULL, size, MEM_COMMIT | MEM_RESERVE,
				    PAGE_READWRITE);
	return copy && WriteProcessMemory(launch->process, copy, path, size, NULL) &&
	       QueueUserAPC((PAPCFUNC)hw_system_function(L"kernel32.dll", "LoadLibraryW"),
			    launch->thread, (ULONG_PTR)copy);
}

static struct hw_error *explain_failure(const char *program, DWORD cause, int *ret_status)
{
	bool is_missing = cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND ||
			  cause == ERROR_INVALID_NAME;
	*ret_status = is_missing ? HW_EXIT_NOT_FOUND : HW_EXIT_CANNOT_RUN;
	HW_AUTO_FREE char *name = hw_mask_command(program);
	return hw_error_windows(cause, "cannot run %s", name);
}

struct hw_error *hw_launch_prepare(struct hw_launch *launch, char *const *command,
				   const char *runtime_path, const char *address,
				   struct hw_guard *guard, int *ret_status)
{
	HW_AUTO_FREE wchar_t *line = hw_join_command_line(command);
	HW_AUTO_FREE wchar_t *runtime = runtime_path ? hw_to_wide(runtime_path) : NULL;
	for (wchar_t *slash = runtime; slash && (slash = wcschr(slash, L'/'));)
		*slash = L'\\'; // LoadLibrary takes no others.
	HW_AUTO_FREE wchar_t *wide_address = hw_to_wide(address);
	struct variable channel = lend_variable(L"" HW_CHANNEL_VARIABLE, wide_address),
			itt = lend_variable(L"INTEL_LIBITTNOTIFY64", runtime);
	STARTUPINFOW settings = {.cb = sizeof(settings)};
	PROCESS_INFORMATION started;
	guard->note->is_launching = true;
	bool exists = CreateProcessW(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
				     &settings, &started);
	DWORD cause = GetLastError();
	put_back(&channel);
	put_back(&itt);
	if (!exists)
		return explain_failure(command[0], cause, ret_status);
	*launch = (struct hw_launch){new_job(),		  started.hProcess,   started.hThread,
				     started.dwProcessId, started.dwThreadId, NULL};
	if (!AssignProcessToJobObject(launch->job, launch->process))
		hw_close_handlep(&launch->job);
	if (hw_remote_is_32_bit(launch->process))
		return NULL;
	if (!runtime)
		launch->why_no_runtime = "hotwait-runtime.dll is not beside hotwait.exe";
	else if (!queue_runtime(launch, runtime))
		launch->why_no_runtime = "Windows would not let hotwait's runtime into the program";
	return NULL;
}

void hw_launch_release(struct hw_launch *launch, struct hw_guard *guard)
{
	ResumeThread(launch->thread);
	guard->note->is_launching = false;
}

void hw_launch_cancel(struct hw_launch *launch)
{
	TerminateProcess(launch->process, HW_EXIT_FAILED);
	hw_launch_deinit(launch);
}

void hw_launch_deinit(struct hw_launch *launch)
{
	hw_close_handlep(&launch->job);
	hw_close_handlep(&launch->process);
	hw_close_handlep(&launch->thread);
}
