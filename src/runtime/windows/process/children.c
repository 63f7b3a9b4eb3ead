#include "runtime/windows/process/children.h"

#include "runtime/windows/handles/handles.h"
#include "runtime/windows/hooks/hooks.h"
#include "runtime/windows/process/threads.h"

#define HANDOVER_PREFIX L"Local\\hotwait-for-"
#define ITT_VARIABLE L"INTEL_LIBITTNOTIFY64"

enum { MOST_INHERITED = 1024, LONGEST_PATH = 2048 };

struct handover {
	char address[HW_ADDRESS_SIZE];
	HANDLE keeper; ///< The child's own handle of this mapping.
	size_t count;
	struct {
		HANDLE handle;
		struct hw_handle object;
	} inherited[MOST_INHERITED];
};

static wchar_t own_path[LONGEST_PATH];

static struct handover *open_handover(void)
{
	wchar_t name[HW_OBJECT_NAME_SIZE];
	hw_object_name(name, HANDOVER_PREFIX, GetCurrentProcessId());
	HANDLE mapping = OpenFileMappingW(FILE_MAP_READ, FALSE, name);
	if (!mapping)
		return NULL;
	struct handover *handover = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, sizeof(*handover));
	CloseHandle(mapping);
	return handover;
}

bool hw_connect_at_load(HMODULE runtime)
{
	if (GetModuleFileNameW(runtime, own_path, LONGEST_PATH) >= LONGEST_PATH)
		*own_path = L'\0';
	char address[HW_ADDRESS_SIZE] = "";
	bool is_given =
		GetEnvironmentVariableA(HW_CHANNEL_VARIABLE, address, sizeof(address)) && *address;
	struct handover *handover = open_handover();
	if (handover && !is_given)
		memcpy(address, handover->address, sizeof(address) - 1);
	bool is_connected = hw_connect_to(address);
	if (!handover)
		return is_connected;
	if (is_connected && !strncmp(address, handover->address, sizeof(address))) {
		for (size_t i = 0; i < handover->count && i < MOST_INHERITED; i++)
			hw_keep_handle(handover->inherited[i].handle,
				       handover->inherited[i].object);
		if (!GetEnvironmentVariableW(ITT_VARIABLE, NULL, 0))
			SetEnvironmentVariableW(ITT_VARIABLE, own_path);
	}
	if (handover->keeper)
		CloseHandle(handover->keeper);
	UnmapViewOfFile(handover);
	return is_connected;
}

static FARPROC system_function(const char *name)
{
	return GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), name);
}

struct listing {
	HANDLE child;
	struct handover *handover;
};

/** The parent may have let only some of its inheritable handles through. */
static void list_if_inherited(HANDLE handle, struct hw_handle object, void *context)
{
	const struct listing *listing = context;
	struct handover *handover = listing->handover;
	DWORD flags;
	HANDLE copy;
	if (handover->count == MOST_INHERITED || !object.id ||
	    !GetHandleInformation(handle, &flags) || !(flags & HANDLE_FLAG_INHERIT) ||
	    !DuplicateHandle(listing->child, handle, GetCurrentProcess(), &copy, 0, FALSE,
			     DUPLICATE_SAME_ACCESS))
		return;
	BOOL(WINAPI * are_same)(HANDLE, HANDLE) = (void *)system_function("CompareObjectHandles");
	if (are_same && are_same(handle, copy)) {
		handover->inherited[handover->count].handle = handle;
		handover->inherited[handover->count++].object = object;
	}
	CloseHandle(copy);
}

static void hand_over(const PROCESS_INFORMATION *child, bool inherits)
{
	wchar_t name[HW_OBJECT_NAME_SIZE];
	hw_object_name(name, HANDOVER_PREFIX, child->dwProcessId);
	HANDLE mapping = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
					    sizeof(struct handover), name);
	if (!mapping)
		return;
	struct handover *handover = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, sizeof(*handover));
	if (handover) {
		memcpy(handover->address, hw_channel_address, sizeof(handover->address));
		handover->count = 0;
		if (inherits)
			hw_each_handle(list_if_inherited,
				       &(struct listing){child->hProcess, handover});
		DuplicateHandle(GetCurrentProcess(), mapping, child->hProcess, &handover->keeper,
				FILE_MAP_READ, FALSE, 0);
		UnmapViewOfFile(handover);
	}
	CloseHandle(mapping);
}

/**
 * The APC is the address of our own LoadLibraryW, so the child must run on the same system DLLs. On
 * another kind of CPU, where we are emulated, it may not. One that loads only signed code would
 * show an error.
 */
static bool can_load_runtime(HANDLE child)
{
	BOOL(WINAPI * machines_of)
	(HANDLE, USHORT *, USHORT *) = (void *)system_function("IsWow64Process2");
	BOOL is_32_bit;
	USHORT guest, host = HW_OWN_MACHINE;
	if (!IsWow64Process(child, &is_32_bit) || is_32_bit ||
	    (machines_of && !machines_of(child, &guest, &host)) || host != HW_OWN_MACHINE)
		return false;
	PROCESS_MITIGATION_BINARY_SIGNATURE_POLICY policy = {0};
	GetProcessMitigationPolicy(child, ProcessSignaturePolicy, &policy, sizeof(policy));
	return !policy.MicrosoftSignedOnly && !policy.StoreSignedOnly;
}

/** A thread that has yet to run begins with its APCs. */
static void inject(const PROCESS_INFORMATION *child)
{
	size_t size = (wcslen(own_path) + 1) * sizeof(*own_path);
	void *path = VirtualAllocEx(child->hProcess, NULL, size,
				    MEM_COMMIT | MEM_RESERVE | MEM_TOP_DOWN, PAGE_READWRITE);
	if (path && WriteProcessMemory(child->hProcess, path, own_path, size, NULL))
		QueueUserAPC((PAPCFUNC)(void *)LoadLibraryW, child->hThread, (ULONG_PTR)path);
}

static void launch(const PROCESS_INFORMATION *child, bool inherits, DWORD flags)
{
	HW_KEEP_LAST_ERROR();
	hw_keep_handle(child->hProcess,
		       (struct hw_handle){.kind = HW_IS_PROCESS, .id = child->dwProcessId});
	hw_forget_handle(child->hThread);
	hw_announce_birth(child->dwThreadId, child->dwProcessId);
	if (*own_path && can_load_runtime(child->hProcess)) {
		hand_over(child, inherits);
		inject(child);
	}
	if (!(flags & CREATE_SUSPENDED))
		ResumeThread(child->hThread);
}

#define CREATES(function, parameters, arguments)                        \
	HW_WRAPPER(BOOL, function, parameters)                          \
	{                                                               \
		HW_PASS_ON_IF(hw_is_aside() || !hw_recorder_is_there(), \
			      HW_REAL(function) arguments);             \
		DWORD asked = flags;                                    \
		flags |= CREATE_SUSPENDED;                              \
		BOOL is_made = HW_REAL(function) arguments;             \
		if (is_made)                                            \
			launch(child, inherits, asked);                 \
		return is_made;                                         \
	}

// clang-format off
#define PROCESS const void *program, void *command, SECURITY_ATTRIBUTES *of_process, \
		SECURITY_ATTRIBUTES *of_thread, BOOL inherits, DWORD flags, void *environment, \
		const void *folder, void *startup, PROCESS_INFORMATION *child
#define OF_PROCESS program, command, of_process, of_thread, inherits, flags, environment, folder, \
		   startup, child
CREATES(CreateProcessA, (PROCESS), (OF_PROCESS))
CREATES(CreateProcessW, (PROCESS), (OF_PROCESS))
CREATES(CreateProcessAsUserA, (HANDLE token, PROCESS), (token, OF_PROCESS))
CREATES(CreateProcessAsUserW, (HANDLE token, PROCESS), (token, OF_PROCESS))
// clang-format on
