/**
 * @file What each of the process's handles leads to. A handle is described when it is made, or else
 * at its first use, and that is kept until it is closed. Nothing here changes GetLastError.
 */
#pragma once
#include "runtime/events/calls.h"
#include "runtime/events/sync.h"
#include "runtime/windows/connection.h"

enum hw_handle_kind {
	HW_IS_UNKNOWN,
	/* These five are locks. */
	HW_IS_MUTEX,
	HW_IS_SEMAPHORE,
	HW_IS_AUTO_EVENT,   ///< Setting it lets one waiter go.
	HW_IS_MANUAL_EVENT, ///< It stays set.
	HW_IS_SOME_EVENT,   ///< One or the other.
	HW_IS_THREAD,	    ///< Of this process.
	HW_IS_PROCESS,
	HW_IS_TIMER,
	HW_IS_PORT,
	HW_IS_PIPE,
	HW_IS_FILE,
	HW_IS_CONSOLE,
	HW_IS_DEVICE,
};

/** One word, so that it is read and written whole. */
struct hw_handle {
	uint64_t kind : 4;
	uint64_t has_sent_path : 1;
	uint64_t high_bits : 11; ///< Of its value, which the table has no room for.
	/** The same in every process: a thread's or a process's id, or else an endpoint; or 0. */
	uint64_t id : 48;
};

/** HW_IS_UNKNOWN unless it has been described. */
struct hw_handle hw_known_handle(HANDLE handle);
/** For a handle that is waited for or signalled. It asks nothing that could block. */
struct hw_handle hw_waitable(HANDLE handle);
/** For one that is about to be read or written. Asking may block, but only where that would. */
struct hw_handle hw_readable(HANDLE handle);
struct hw_handle hw_port(HANDLE handle);

void hw_keep_handle(HANDLE handle, struct hw_handle object);
/** Returns what it was. */
struct hw_handle hw_forget_handle(HANDLE handle);
/** Calls `visit` for each that is known. */
void hw_each_handle(void (*visit)(HANDLE, struct hw_handle, void *), void *context);

/** An id that no other object has. Its HW_OTHER_END is clear. */
uint64_t hw_new_id(void);
/** The id that all handles of a named lock share. 0 if it has no name. */
uint64_t hw_id_by_name(HANDLE handle);

static inline bool hw_is_lock(struct hw_handle object)
{
	return object.kind >= HW_IS_MUTEX && object.kind <= HW_IS_SOME_EVENT;
}

static inline const void *hw_address_of(struct hw_handle object)
{
	return (const void *)(HW_FIRST_KERNEL_OBJECT | object.id);
}

static inline struct hw_sync_call hw_call_on(struct hw_handle lock, const void *site,
					     const void *frame)
{
	return (struct hw_sync_call){hw_address_of(lock), site, frame,
				     lock.kind == HW_IS_MUTEX	    ? HW_A_MUTEX
				     : lock.kind == HW_IS_SEMAPHORE ? HW_A_SEMAPHORE
								    : HW_A_EVENT,
				     HW_IS_SHARED};
}

/** For the function that the program called. */
#define HW_CALL_ON(lock) \
	((struct hw_sync_call[]){hw_call_on(lock, __builtin_return_address(0), HW_CALLERS_FRAME())})

/** Who waits for it, in any process. Two objects that share the entry only cause needless events.
 */
struct hw_awaited *hw_awaited_of(struct hw_handle object);
/** Returns whether anyone waits. One who waits for several can then tell which came last. */
bool hw_note_signal(struct hw_handle object);

/** For what takes no time. */
static inline void hw_send_now(enum hw_wire_transfer_action action, uint64_t endpoint,
			       uint32_t count)
{
	uint64_t now = hw_stamp();
	if (endpoint)
		hw_send_link(action, &(struct hw_call){.began = now, .ended = now}, endpoint, 0,
			     count);
}
