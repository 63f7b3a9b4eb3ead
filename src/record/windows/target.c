#include "record/windows/target.h"

#include "base/os/file.h"
#include "record/windows/remote.h"

#include <psapi.h>

static size_t read_memory(uint32_t tid, uint64_t runtime_addr, void *to, size_t size)
{
	HW_AUTO_HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid);
	HW_AUTO_HANDLE process =
		thread ? OpenProcess(HW_PROCESS_RIGHTS, FALSE, GetProcessIdOfThread(thread)) : NULL;
	return process ? hw_remote_read(process, runtime_addr, to, size) : 0;
}

/** They serve to find locks in shared memory, where none of Windows' can be. */
static void list_areas(uint32_t pid, hw_areas *ret)
{
	ret->count = 0;
}

/** A binary cannot be changed or deleted while it is loaded, so its path is the only route. */
static bool open_binary(uint32_t pid, const struct hw_seen_mapping *mapping, int route,
			struct hw_mapped_file *ret)
{
	struct hw_file_status status = {0};
	*ret = (struct hw_mapped_file){.fd = route ? -1
						   : hw_file_open(mapping->path, HW_OPEN_READ)};
	if (ret->fd >= 0 && !hw_file_status(ret->fd, &status))
		hw_closep(&ret->fd);
	ret->size = status.size;
	ret->modified_ns = status.modified_ns;
	return !route;
}

const struct hw_record_target hw_windows_target = {read_memory, list_areas,
						   .open_binary = open_binary};

struct hw_room hw_room_now(void)
{
	MEMORYSTATUSEX system = {.dwLength = sizeof(system), .ullAvailPageFile = SIZE_MAX};
	PROCESS_MEMORY_COUNTERS own = {0};
	GlobalMemoryStatusEx(&system);
	GetProcessMemoryInfo(GetCurrentProcess(), &own, sizeof(own));
	return (struct hw_room){system.ullAvailPageFile, own.PagefileUsage,
				"close some programs, or enlarge the paging file"};
}
