#include "runtime/windows/handles/handles.h"

#include "runtime/events/annotate.h"
#include "runtime/windows/text.h"

#include <winternl.h>

/** The system ignores the two low bits of a handle. */
enum { TAG_BITS = 2, TABLE_BITS = 15, HIGH_BITS = 11, TABLE_SIZE = 1 << TABLE_BITS };

static _Atomic struct hw_handle table[TABLE_SIZE];
static _Atomic uint32_t table_end;

static uintptr_t high_bits_of(HANDLE handle)
{
	return (uintptr_t)handle >> (TAG_BITS + TABLE_BITS);
}

static uint32_t index_of(HANDLE handle)
{
	return ((uintptr_t)handle >> TAG_BITS) % TABLE_SIZE;
}

struct hw_handle hw_known_handle(HANDLE handle)
{
	struct hw_handle known =
		atomic_load_explicit(&table[index_of(handle)], memory_order_relaxed);
	return known.high_bits == high_bits_of(handle) ? known : (struct hw_handle){0};
}

void hw_keep_handle(HANDLE handle, struct hw_handle object)
{
	// A pseudo-handle, such as that of the current thread, has no one meaning.
	if (!handle || high_bits_of(handle) >> HIGH_BITS)
		return;
	object.high_bits = high_bits_of(handle);
	atomic_store_explicit(&table[index_of(handle)], object, memory_order_relaxed);
	for (uint32_t end = table_end;
	     end <= index_of(handle) &&
	     !atomic_compare_exchange_weak(&table_end, &end, index_of(handle) + 1);)
		;
}

struct hw_handle hw_forget_handle(HANDLE handle)
{
	struct hw_handle known = hw_known_handle(handle);
	if (known.kind)
		hw_keep_handle(handle, (struct hw_handle){0});
	return known;
}

void hw_each_handle(void (*visit)(HANDLE, struct hw_handle, void *), void *context)
{
	for (uintptr_t index = 0; index < table_end; index++) {
		struct hw_handle known = table[index];
		if (known.kind)
			visit((HANDLE)(((uintptr_t)known.high_bits << TABLE_BITS | index)
				       << TAG_BITS),
			      known, context);
	}
}

uint64_t hw_new_id(void)
{
	return ++hw_shared->last_object * 2;
}

static uint64_t id_of_text(const wchar_t *text, size_t size)
{
	const uint64_t beyond_numbered = UINT64_C(1) << 47;
	uint64_t hash = size;
	for (size_t i = 0; i < size / sizeof(*text); i++)
		hash = hw_mix(hash, text[i]);
	return (hash % beyond_numbered | beyond_numbered) & ~(uint64_t)HW_OTHER_END;
}

/** Both of NtQueryObject's answers that we ask for start with their text. */
struct answer {
	UNICODE_STRING text;
	wchar_t room[2 * MAX_PATH];
};

static bool ask(HANDLE handle, OBJECT_INFORMATION_CLASS what, struct answer *ret)
{
	return NtQueryObject(handle, what, ret, sizeof(*ret), NULL) >= 0 && ret->text.Length;
}

uint64_t hw_id_by_name(HANDLE handle)
{
	struct answer name;
	return ask(handle, ObjectNameInformation, &name)
		       ? id_of_text(name.text.Buffer, name.text.Length)
		       : 0;
}

/** For a lock that came by no wrapped call. Its path is `...\BaseNamedObjects\NAME`. */
static void send_own_name(HANDLE handle, struct hw_handle lock)
{
	struct answer name;
	struct hw_narrow_text room;
	if (!ask(handle, ObjectNameInformation, &name))
		return;
	const char *last = strrchr(
		hw_narrow(&room, name.text.Buffer, name.text.Length / sizeof(wchar_t)), '\\');
	if (last)
		hw_sync_name(HW_CALL_ON(lock), 1, last + 1);
}

static enum hw_handle_kind kind_by_type(HANDLE handle)
{
	static const struct {
		const wchar_t *name;
		enum hw_handle_kind kind;
	} types[] = {
		{L"Mutant", HW_IS_MUTEX},     {L"Semaphore", HW_IS_SEMAPHORE},
		{L"Event", HW_IS_SOME_EVENT}, {L"Thread", HW_IS_THREAD},
		{L"Process", HW_IS_PROCESS},  {L"Timer", HW_IS_TIMER},
		{L"IRTimer", HW_IS_TIMER},
	};
	struct answer type;
	if (!ask(handle, ObjectTypeInformation, &type))
		return HW_IS_UNKNOWN;
	for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++)
		if (wcslen(types[i].name) * sizeof(wchar_t) == type.text.Length &&
		    !memcmp(types[i].name, type.text.Buffer, type.text.Length))
			return types[i].kind;
	return HW_IS_UNKNOWN;
}

struct hw_handle hw_waitable(HANDLE handle)
{
	struct hw_handle object = hw_known_handle(handle);
	if (object.kind)
		return object;
	HW_KEEP_LAST_ERROR();
	object = (struct hw_handle){.kind = kind_by_type(handle)};
	if (object.kind == HW_IS_THREAD && GetProcessIdOfThread(handle) != GetCurrentProcessId())
		return (struct hw_handle){0};
	object.id = object.kind == HW_IS_THREAD	   ? GetThreadId(handle)
		    : object.kind == HW_IS_PROCESS ? GetProcessId(handle)
		    : hw_is_lock(object)	   ? hw_id_by_name(handle)
						   : 0;
	if (hw_is_lock(object) && object.id)
		send_own_name(handle, object);
	else if (hw_is_lock(object))
		object.id = hw_new_id();
	hw_keep_handle(handle, object);
	return hw_known_handle(handle).kind ? hw_known_handle(handle) : object;
}

/** A socket passes for a pipe too, and is closed by a call that we do not see. */
static struct hw_handle describe_pipe(HANDLE handle)
{
	DWORD flags;
	if (!GetNamedPipeInfo(handle, &flags, NULL, NULL, NULL))
		return (struct hw_handle){0};
	union {
		FILE_NAME_INFO info;
		wchar_t room[2 * MAX_PATH];
	} name;
	bool has_name = GetFileInformationByHandleEx(handle, FileNameInfo, &name, sizeof(name)) &&
			name.info.FileNameLength > sizeof(L'\\');
	return (struct hw_handle){
		.kind = HW_IS_PIPE,
		.id = has_name ? id_of_text(name.info.FileName, name.info.FileNameLength) |
					 !(flags & PIPE_SERVER_END)
			       : 0};
}

struct hw_handle hw_readable(HANDLE handle)
{
	struct hw_handle object = hw_known_handle(handle);
	if (object.kind)
		return object;
	HW_KEEP_LAST_ERROR();
	DWORD mode;
	switch (GetFileType(handle)) {
	case FILE_TYPE_DISK:
		object = (struct hw_handle){.kind = HW_IS_FILE, .id = hw_new_id()};
		break;
	case FILE_TYPE_CHAR:
		object.kind = GetConsoleMode(handle, &mode) ? HW_IS_CONSOLE : HW_IS_DEVICE;
		break;
	case FILE_TYPE_PIPE:
		object = describe_pipe(handle);
		break;
	default:
		return object;
	}
	hw_keep_handle(handle, object);
	return object;
}

struct hw_handle hw_port(HANDLE handle)
{
	struct hw_handle object = hw_known_handle(handle);
	return object.kind == HW_IS_PORT ? object : (struct hw_handle){0};
}

struct hw_awaited *hw_awaited_of(struct hw_handle object)
{
	return &hw_shared->awaited[hw_mix(hw_is_lock(object), object.id) % HW_AWAITED_COUNT];
}

bool hw_note_signal(struct hw_handle object)
{
	struct hw_awaited *awaited = hw_awaited_of(object);
	if (awaited->waiters <= 0)
		return false;
	awaited->signalled_at = hw_stamp();
	return true;
}
