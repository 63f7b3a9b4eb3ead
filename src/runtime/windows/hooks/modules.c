#include "runtime/windows/hooks/modules.h"

#include "runtime/events/annotate.h"
#include "runtime/windows/hooks/hooks.h"

#include <winternl.h>

/** LDR_DLL_LOADED_NOTIFICATION_DATA and its twin for unloading, which have no header. */
struct notification {
	ULONG flags;
	const UNICODE_STRING *path, *file_name;
	void *base;
	ULONG size;
};

enum { LOADED = 1, UNLOADED = 2 };

/** The loader's threads have no thread-local storage, so this is a lone note. */
static void send_note(enum hw_wire_kind kind, const void *base, size_t size,
		      const UNICODE_STRING *path)
{
	struct hw_lone_note note;
	if (!hw_lone_begin(&note, kind, (uintptr_t)base, size))
		return;
	size_t length = path && path->Length <= HW_LONE_ROOM ? path->Length : 0;
	if (length)
		memcpy(note.bytes, path->Buffer, length);
	hw_lone_end(&note, length);
}

static void take_module(HMODULE module, const UNICODE_STRING *path)
{
	enum { LONGEST_KNOWN_NAME = 16 };
	const IMAGE_NT_HEADERS *headers =
		(const void *)((const char *)module + ((const IMAGE_DOS_HEADER *)module)->e_lfanew);
	send_note(HW_WIRE_MAPPINGS, module, headers->OptionalHeader.SizeOfImage, path);
	size_t end = path->Length / sizeof(wchar_t), start = end;
	while (start && path->Buffer[start - 1] != L'\\' && end - start < LONGEST_KNOWN_NAME)
		start--;
	wchar_t file_name[LONGEST_KNOWN_NAME + 1] = {0};
	memcpy(file_name, path->Buffer + start, (end - start) * sizeof(wchar_t));
	hw_hook_module(module, file_name);
}

/** A task that the library has left open would swallow all that follow it. */
static void end_tasks_of(const void *base)
{
	struct hw_wire_note *note =
		hw_is_aside() || !hw_task_depth
			? NULL
			: hw_note_begin(HW_WIRE_UNLOADED, 0, (uintptr_t)base, 0);
	if (note)
		hw_event_end(&note->event);
}

static void CALLBACK on_change(ULONG reason, const struct notification *module, void *context)
{
	HW_KEEP_LAST_ERROR();
	if (reason == LOADED && hw_connected) {
		take_module(module->base, module->path);
	} else if (reason == UNLOADED) {
		hw_unloads++;
		end_tasks_of(module->base);
		send_note(HW_WIRE_UNMAPPED, module->base, module->size, NULL);
	}
}

void hw_follow_modules(void)
{
	typedef NTSTATUS NTAPI register_function(ULONG, __typeof__(on_change) *, void *, void **);
	register_function *register_for_changes = (register_function *)(void *)GetProcAddress(
		GetModuleHandleW(L"ntdll.dll"), "LdrRegisterDllNotification");
	hw_hook_system();
	const LIST_ENTRY *head =
		&NtCurrentTeb()->ProcessEnvironmentBlock->Ldr->InMemoryOrderModuleList;
	for (const LIST_ENTRY *link = head->Flink; link != head; link = link->Flink) {
		const LDR_DATA_TABLE_ENTRY *module =
			CONTAINING_RECORD(link, LDR_DATA_TABLE_ENTRY, InMemoryOrderLinks);
		take_module(module->DllBase, &module->FullDllName);
	}
	void *cookie;
	if (register_for_changes)
		register_for_changes(0, on_change, NULL, &cookie);
}
