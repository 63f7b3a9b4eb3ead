/** @file The connection to the recorder on Windows, and when a wrapper must stand aside. */
#pragma once
#include "runtime/events/send.h"
#include "runtime/windows/x86_64/machine.h"
#include "wire/windows/seats.h"

enum { HW_ADDRESS_SIZE = 64 };

/** Both are set once, as the runtime connects. The second is as HW_CHANNEL_VARIABLE has it. */
extern HW_HIDDEN struct hw_shared_memory *hw_shared;
extern HW_HIDDEN char hw_channel_address[HW_ADDRESS_SIZE];

bool hw_connect_to(const char *address);
/** If it has gone, the runtime stands aside from now on. */
bool hw_recorder_is_there(void);

/** Nothing thread-local may be touched before this is false. */
static inline bool hw_is_aside(void)
{
	return __builtin_expect(!atomic_load_explicit(&hw_connected, memory_order_relaxed) ||
					!hw_has_thread_storage() || hw_sender.has_ended,
				0);
}

static inline void hw_restore_last_error(const DWORD *kept)
{
	SetLastError(*kept);
}

/** At the end of the block, GetLastError gives what it gives here. */
#define HW_KEEP_LAST_ERROR()                                                              \
	__attribute__((cleanup(hw_restore_last_error), unused)) const DWORD kept_error_ = \
		GetLastError()

enum { HW_OBJECT_NAME_SIZE = 64 };
/** Writes the prefix, which is short, and then the number in hex. */
void hw_object_name(wchar_t ret[HW_OBJECT_NAME_SIZE], const wchar_t *prefix, uint64_t number);
