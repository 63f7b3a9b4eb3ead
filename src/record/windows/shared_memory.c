#include "record/windows/shared_memory.h"

#include <bcrypt.h>
#include <inttypes.h>
#include <wchar.h>

static uint64_t random_number(void)
{
	uint64_t number = 0;
	BCryptGenRandom(NULL, (UCHAR *)&number, sizeof(number), BCRYPT_USE_SYSTEM_PREFERRED_RNG);
	return number ? number : hw_date_ns();
}

wchar_t *hw_shared_name(uint64_t name, const wchar_t *suffix)
{
	HW_AUTO_FREE char *text =
		hw_format("%ls%" PRIx64 "%ls", HW_SHARED_MEMORY_PREFIX, name, suffix);
	return hw_to_wide(text);
}

void *hw_map_new_memory(const wchar_t *name, size_t size, HANDLE *ret_mapping)
{
	*ret_mapping = CreateFileMappingW(INVALID_HANDLE_VALUE, hw_private_attributes(),
					  PAGE_READWRITE, 0, (DWORD)size, name);
	if (!*ret_mapping || GetLastError() == ERROR_ALREADY_EXISTS)
		return NULL;
	return MapViewOfFile(*ret_mapping, FILE_MAP_WRITE, 0, 0, size);
}

struct hw_error *hw_windows_channel_init(struct hw_windows_channel *channel)
{
	uint64_t name = random_number(), key = random_number();
	HW_AUTO_FREE wchar_t *whole = hw_shared_name(name, L"");
	channel->shared = hw_map_new_memory(whole, hw_shared_memory_size(), &channel->mapping);
	if (!channel->shared)
		return hw_error_windows(GetLastError(), "cannot create shared memory");
	hw_channel_reader_init(&channel->reader, &channel->shared->channel, HW_WINDOWS_BLOCK_COUNT,
			       key, name);
	channel->address = hw_format("%" PRIx64 ":%" PRIx64, name, key);
	return NULL;
}

void hw_windows_channel_deinit(struct hw_windows_channel *channel)
{
	if (channel->shared) {
		hw_channel_reader_deinit(&channel->reader);
		UnmapViewOfFile(hw_move(channel->shared));
	}
	hw_close_handlep(&channel->mapping);
	free(hw_move(channel->address));
}
