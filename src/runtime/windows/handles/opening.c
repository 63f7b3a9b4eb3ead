/** @file Wraps the calls that make, open, copy and close handles. */
#include "runtime/events/uses.h"
#include "runtime/windows/handles/handles.h"
#include "runtime/windows/hooks/hooks.h"
#include "runtime/windows/text.h"

/** What a call says of the lock that it makes or opens. */
struct making {
	enum hw_handle_kind kind;
	bool creates, is_owned;
	const void *name;
	bool is_wide;
};

/** Apart, since few calls need so much stack. */
__attribute__((noinline)) static void send_name(const struct hw_sync_call *call,
						const struct making *making)
{
	wchar_t wide[MAX_PATH + 1] = {0};
	struct hw_narrow_text room;
	if (!making->is_wide)
		MultiByteToWideChar(CP_ACP, 0, making->name, -1, wide, MAX_PATH);
	hw_sync_name(call, 1, hw_narrow(&room, making->is_wide ? making->name : wide, SIZE_MAX));
}

static void note_lock(HANDLE handle, struct making making, const void *site, const void *frame)
{
	HW_KEEP_LAST_ERROR();
	uint64_t named = making.name ? hw_id_by_name(handle) : 0;
	bool is_new = making.creates && !(named && kept_error_ == ERROR_ALREADY_EXISTS);
	// An event that was there already keeps its own kind.
	struct hw_handle lock = {
		.kind = is_new || making.kind < HW_IS_AUTO_EVENT ? making.kind : HW_IS_SOME_EVENT,
		.id = named ? named : hw_new_id()};
	hw_keep_handle(handle, lock);
	struct hw_sync_call call = hw_call_on(lock, site, frame);
	if (is_new)
		hw_sync_send(HW_ON_INIT, &call, 0);
	if (named)
		send_name(&call, &making);
	if (is_new && making.is_owned) {
		hw_sync_taken(call.lock, site, frame);
		hw_count_hold(call.lock, HW_USED_HOLD);
	}
}

#define MAKES(function, parameters, arguments, kind, creates, is_owned)              \
	HW_WRAPPER(HANDLE, function, parameters)                                     \
	{                                                                            \
		HANDLE handle = HW_REAL(function) arguments;                         \
		if (handle && !hw_is_aside())                                        \
			note_lock(handle,                                            \
				  (struct making){kind, creates, is_owned, name,     \
						  sizeof(*name) == sizeof(wchar_t)}, \
				  __builtin_return_address(0), HW_CALLERS_FRAME());  \
		return handle;                                                       \
	}

// clang-format off
#define SECURITY SECURITY_ATTRIBUTES *security
#define EVENT(is_manual) ((is_manual) ? HW_IS_MANUAL_EVENT : HW_IS_AUTO_EVENT)
#define OPENS(function, NAME, kind) \
	MAKES(function, (DWORD access, BOOL inherits, NAME), (access, inherits, name), kind, false, false)
#define MAKERS(form, NAME) \
	MAKES(CreateMutex##form, (SECURITY, BOOL is_owned, NAME), (security, is_owned, name), \
	      HW_IS_MUTEX, true, is_owned) \
	MAKES(CreateMutexEx##form, (SECURITY, NAME, DWORD flags, DWORD access), \
	      (security, name, flags, access), HW_IS_MUTEX, true, flags & CREATE_MUTEX_INITIAL_OWNER) \
	MAKES(CreateSemaphore##form, (SECURITY, LONG count, LONG most, NAME), \
	      (security, count, most, name), HW_IS_SEMAPHORE, true, false) \
	MAKES(CreateSemaphoreEx##form, (SECURITY, LONG count, LONG most, NAME, DWORD flags, DWORD access), \
	      (security, count, most, name, flags, access), HW_IS_SEMAPHORE, true, false) \
	MAKES(CreateEvent##form, (SECURITY, BOOL is_manual, BOOL is_set, NAME), \
	      (security, is_manual, is_set, name), EVENT(is_manual), true, false) \
	MAKES(CreateEventEx##form, (SECURITY, NAME, DWORD flags, DWORD access), \
	      (security, name, flags, access), EVENT(flags & CREATE_EVENT_MANUAL_RESET), true, false) \
	OPENS(OpenMutex##form, NAME, HW_IS_MUTEX) \
	OPENS(OpenSemaphore##form, NAME, HW_IS_SEMAPHORE) \
	OPENS(OpenEvent##form, NAME, HW_IS_SOME_EVENT)
MAKERS(A, const char *name)
MAKERS(W, const wchar_t *name)
// clang-format on

HW_WRAPPER(BOOL, CreatePipe, (HANDLE * reads, HANDLE *writes, SECURITY, DWORD size))
{
	enum { USUAL_SIZE = 4096 };
	BOOL is_made = HW_REAL(CreatePipe)(reads, writes, security, size);
	HW_PASS_ON_IF(!is_made || hw_is_aside(), is_made);
	uint64_t id = hw_new_id();
	hw_keep_handle(*reads, (struct hw_handle){.kind = HW_IS_PIPE, .id = id});
	hw_keep_handle(*writes, (struct hw_handle){.kind = HW_IS_PIPE, .id = id | HW_OTHER_END});
	hw_send_now(HW_DID_CAPACITY, id, size ? size : USUAL_SIZE);
	hw_send_now(HW_DID_CAPACITY, id | HW_OTHER_END, size ? size : USUAL_SIZE);
	return is_made;
}

HW_WRAPPER(HANDLE, CreateIoCompletionPort,
	   (HANDLE file, HANDLE existing, ULONG_PTR key, DWORD threads))
{
	HANDLE port = HW_REAL(CreateIoCompletionPort)(file, existing, key, threads);
	HW_PASS_ON_IF(!port || existing || hw_is_aside(), port);
	uint64_t id = hw_new_id();
	hw_keep_handle(port, (struct hw_handle){.kind = HW_IS_PORT, .id = id});
	hw_send_now(HW_DID_CAPACITY, id, 1); // Its readers block, and its writers never do.
	return port;
}

/** Before the close, since another thread may at once be given the same value. */
static struct hw_handle forget(HANDLE handle)
{
	struct hw_handle object = hw_forget_handle(handle);
	if (object.kind == HW_IS_PIPE && !hw_is_aside())
		hw_send_now(HW_DID_CLOSE, object.id, 0);
	return object;
}

HW_WRAPPER(BOOL, CloseHandle, (HANDLE handle))
{
	struct hw_handle object = forget(handle);
	BOOL is_closed = HW_REAL(CloseHandle)(handle);
	// It may be protected from closing.
	if (!is_closed && object.kind && GetLastError() == ERROR_INVALID_HANDLE) {
		HW_KEEP_LAST_ERROR();
		if (GetHandleInformation(handle, &(DWORD){0}))
			hw_keep_handle(handle, object);
	}
	return is_closed;
}

static bool is_own_process(HANDLE process)
{
	HW_KEEP_LAST_ERROR();
	return process == GetCurrentProcess() || GetProcessId(process) == GetCurrentProcessId();
}

HW_WRAPPER(BOOL, DuplicateHandle,
	   (HANDLE from, HANDLE handle, HANDLE to, HANDLE *copy, DWORD access, BOOL inherits,
	    DWORD options))
{
	struct hw_handle object = {0};
	if (is_own_process(from)) {
		// A lock that has no id yet would get one for each of its handles.
		object = hw_is_aside() ? hw_known_handle(handle) : hw_waitable(handle);
		if (options & DUPLICATE_CLOSE_SOURCE)
			hw_forget_handle(handle);
	}
	BOOL is_copied =
		HW_REAL(DuplicateHandle)(from, handle, to, copy, access, inherits, options);
	if (is_copied && copy && to && is_own_process(to))
		hw_keep_handle(*copy, object);
	return is_copied;
}
