/** @file Makes the memory that the recorder shares with the runtime and the guard. */
#pragma once
#include "base/error.h"
#include "record/common/channel_reader.h"
#include "record/windows/handles.h"
#include "wire/windows/seats.h"

/** Starts zeroed. */
struct hw_windows_channel {
	struct hw_channel_reader reader;
	struct hw_shared_memory *shared;
	HANDLE mapping;
	char *address; ///< The value for HW_CHANNEL_VARIABLE.
};

HW_MUST_CHECK struct hw_error *hw_windows_channel_init(struct hw_windows_channel *channel);
void hw_windows_channel_deinit(struct hw_windows_channel *channel);

/** The name of the channel's mapping, and then `suffix`. The caller frees it. */
wchar_t *hw_shared_name(uint64_t name, const wchar_t *suffix);
/** Zeroed memory that only our user can open. NULL if that fails, or the name is taken. */
void *hw_map_new_memory(const wchar_t *name, size_t size, HANDLE *ret_mapping);
