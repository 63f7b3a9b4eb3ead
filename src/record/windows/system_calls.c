#include "record/windows/system_calls.h"

#include "base/os/file.h"
#include "base/text/strings.h"
#include "record/windows/x86_64/context.h"

static const char *const library_names[HW_STUB_LIBRARY_COUNT] = {"ntdll.dll", "win32u.dll"};

/** By the start of the name. A call that is not here is found to wait when it uses no CPU. */
static const struct hw_system_call known_calls[] = {
	{"NtDelayExecution", true, HW_WAIT_SLEEP},
	{"NtWaitForAlertByThreadId", true, HW_WAIT_FUTEX},
	{"NtWaitForKeyedEvent", true, HW_WAIT_FUTEX},
	{"NtWaitForMultipleObjects", true, HW_WAIT_POLL},
	{"NtRemoveIoCompletion", true, HW_WAIT_POLL},
	{"NtUserMsgWait", true, HW_WAIT_POLL},
	{"NtWaitFor", true, HW_WAIT_OTHER},
	{"NtSignalAndWait", true, HW_WAIT_OTHER},
	{"NtUserGetMessage", true, HW_WAIT_OTHER},
	{"NtUserWaitMessage", true, HW_WAIT_OTHER},
	{"NtFlushBuffersFile", false, HW_WAIT_FILE},
};

static struct hw_image *image_of(struct hw_system_calls *calls, const char *path)
{
	for (size_t i = 0; i < HW_STUB_LIBRARY_COUNT; i++) {
		struct hw_stub_library *library = &calls->libraries[i];
		if (strcasecmp(hw_base_name(path), library_names[i]) != 0)
			continue;
		if (!library->was_opened) {
			library->was_opened = true;
			library->fd = hw_file_open(path, HW_OPEN_READ);
			hw_error_destroy(
				hw_image_create(library->fd, &library->image)); // The worker warns.
		}
		return library->image;
	}
	return NULL;
}

struct hw_system_call hw_system_call_at(struct hw_system_calls *calls,
					const struct hw_code_area *area, uint64_t pc)
{
	struct hw_image *image = area && area->path ? image_of(calls, area->path) : NULL;
	char code[sizeof(HW_SYSTEM_CALL_CODE)] = "";
	uint64_t bias;
	if (!image || !hw_image_bias(image, area->start, area->end - area->start, 0, &bias) ||
	    !hw_image_read(image, pc - bias - HW_SYSTEM_CALL_SIZE, sizeof(code) - 1, code) ||
	    !hw_equal(code, HW_SYSTEM_CALL_CODE))
		return (struct hw_system_call){0};
	const char *name = hw_image_export_at(image, pc - bias);
	for (size_t i = 0; name && i < HW_COUNT(known_calls); i++)
		if (hw_starts_with(name, known_calls[i].name))
			return (struct hw_system_call){name, known_calls[i].only_waits,
						       known_calls[i].kind};
	return (struct hw_system_call){name, false, HW_WAIT_OTHER};
}

void hw_system_calls_deinit(struct hw_system_calls *calls)
{
	for (size_t i = 0; i < HW_STUB_LIBRARY_COUNT; i++) {
		hw_image_destroy(calls->libraries[i].image);
		if (calls->libraries[i].was_opened)
			hw_closep(&calls->libraries[i].fd);
	}
}
