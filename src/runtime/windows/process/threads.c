#include "runtime/windows/process/threads.h"

#include "runtime/events/stack.h"
#include "runtime/windows/handles/handles.h"
#include "runtime/windows/hooks/hooks.h"
#include "runtime/windows/seats.h"

static HW_THREAD_LOCAL bool has_started;

void hw_announce_birth(uint32_t tid, uint32_t pid)
{
	struct hw_wire_note *note = hw_note_begin(HW_WIRE_BORN, tid, pid, 0);
	if (note)
		hw_event_end(&note->event);
}

void hw_thread_starts(void)
{
	has_started = true;
	hw_send_value(HW_WIRE_STARTED, GetCurrentThreadId());
	hw_send_release();
}

static void report_open_pipe(HANDLE handle, struct hw_handle object, void *context)
{
	if (object.kind == HW_IS_PIPE)
		hw_send_now(HW_DID_EXIT, object.id, 0);
}

void hw_thread_ends(bool with_its_process)
{
	if (!has_started) // It is older than the runtime.
		hw_thread_starts();
	hw_stand_up();
	if (with_its_process) {
		hw_each_handle(report_open_pipe, NULL);
		hw_note_signal((struct hw_handle){.kind = HW_IS_PROCESS, .id = *hw_own_pid});
	}
	hw_note_signal((struct hw_handle){.kind = HW_IS_THREAD, .id = GetCurrentThreadId()});
	hw_send_value(HW_WIRE_RETURNED, with_its_process);
	hw_send_release();
	hw_sender.has_ended = true;
}

/** The thread is made suspended, so that the recorder hears of it before it hears from it. */
static void launch(HANDLE thread, DWORD tid, LPTHREAD_START_ROUTINE start, DWORD flags)
{
	HW_KEEP_LAST_ERROR();
	hw_keep_handle(thread, (struct hw_handle){.kind = HW_IS_THREAD, .id = tid});
	hw_send_own_stack(HW_WIRE_CREATE, (uintptr_t)start, 0);
	hw_announce_birth(tid, *hw_own_pid);
	if (!(flags & CREATE_SUSPENDED))
		ResumeThread(thread);
}

/** `arguments` end with `flags` and `tid`, but for a list of attributes. */
#define CREATES(function, parameters, arguments, is_own)                                \
	HW_WRAPPER(HANDLE, function, parameters)                                        \
	{                                                                               \
		HW_PASS_ON_IF(hw_is_aside() || !(is_own), HW_REAL(function) arguments); \
		DWORD own_tid, asked = flags;                                           \
		tid = tid ? tid : &own_tid;                                             \
		flags |= CREATE_SUSPENDED;                                              \
		HANDLE thread = HW_REAL(function) arguments;                            \
		if (thread)                                                             \
			launch(thread, *tid, start, asked);                             \
		return thread;                                                          \
	}

// clang-format off
#define THREAD SECURITY_ATTRIBUTES *security, SIZE_T stack_size, LPTHREAD_START_ROUTINE start, \
	       void *argument, DWORD flags
#define OF_THREAD security, stack_size, start, argument, flags
CREATES(CreateThread, (THREAD, DWORD *tid), (OF_THREAD, tid), true)
CREATES(CreateRemoteThread, (HANDLE process, THREAD, DWORD *tid), (process, OF_THREAD, tid),
	process == GetCurrentProcess())
CREATES(CreateRemoteThreadEx, (HANDLE process, THREAD, void *attributes, DWORD *tid),
	(process, OF_THREAD, attributes, tid), process == GetCurrentProcess())
// clang-format on
