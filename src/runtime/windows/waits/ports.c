/** @file Wraps completion ports. One is like a pipe, whose writer posts a packet. */
#include "runtime/windows/handles/handles.h"
#include "runtime/windows/hooks/hooks.h"
#include "runtime/windows/seats.h"

HW_WRAPPER(BOOL, PostQueuedCompletionStatus,
	   (HANDLE port, DWORD size, ULONG_PTR key, OVERLAPPED *overlapped))
{
	// Sent first: a woken thread gets a higher priority, and may at once end the process.
	if (!hw_is_aside() && hw_port(port).kind)
		hw_send_now(HW_DID_WRITE, hw_port(port).id | HW_OTHER_END, 1);
	return HW_REAL(PostQueuedCompletionStatus)(port, size, key, overlapped);
}

/**
 * `real` is in terms of `timeout`. It is tried first, with none. `is_empty` says that it found no
 * packet, and `taken` how many it did.
 */
#define TAKE_PACKETS(function, is_alertable, real, is_empty, taken)                                \
	do {                                                                                       \
		DWORD timeout = ms, error = GetLastError();                                        \
		HW_PASS_ON_IF_ASIDE(real);                                                         \
		struct hw_call call = {HW_NAME(function), __builtin_return_address(0),             \
				       .began = hw_stamp()};                                       \
		uint64_t endpoint = hw_port(port).id;                                              \
		timeout = 0;                                                                       \
		BOOL succeeded = real;                                                             \
		if (ms && !succeeded && GetLastError() == WAIT_TIMEOUT && (is_empty)) {            \
			SetLastError(error);                                                       \
			timeout = ms;                                                              \
			HW_SEATED(call.name, HW_FOR_POLL, is_alertable, succeeded = real);         \
			call.ended = hw_stamp();                                                   \
			uint8_t outcome = succeeded || !(is_empty)	   ? HW_GOT_INPUT          \
					  : GetLastError() == WAIT_TIMEOUT ? HW_GOT_TIMEOUT        \
									   : HW_GOT_NOTHING_KNOWN; \
			if (outcome || GetLastError() != WAIT_IO_COMPLETION)                       \
				hw_send_call(HW_WIRE_WAIT, &call,                                  \
					     (struct hw_call_result){HW_FOR_POLL, outcome, 0,      \
								     endpoint});                   \
		}                                                                                  \
		if (succeeded)                                                                     \
			hw_send_now(HW_DID_READ, endpoint, taken);                                 \
		return succeeded;                                                                  \
	} while (0)

/** The packet of a transfer that has failed makes the call fail too, and with any error. */
HW_WRAPPER(BOOL, GetQueuedCompletionStatus,
	   (HANDLE port, DWORD *size, ULONG_PTR *key, OVERLAPPED **overlapped, DWORD ms))
{
	TAKE_PACKETS(GetQueuedCompletionStatus, false,
		     HW_REAL(GetQueuedCompletionStatus)(port, size, key, overlapped, timeout),
		     !*overlapped, 1);
}

HW_WRAPPER(BOOL, GetQueuedCompletionStatusEx,
	   (HANDLE port, OVERLAPPED_ENTRY *entries, ULONG room, ULONG *count, DWORD ms,
	    BOOL is_alertable))
{
	TAKE_PACKETS(GetQueuedCompletionStatusEx, is_alertable,
		     HW_REAL(GetQueuedCompletionStatusEx)(port, entries, room, count, timeout,
							  is_alertable),
		     true, *count);
}
