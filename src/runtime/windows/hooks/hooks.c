#include "runtime/windows/hooks/hooks.h"

/** The linker sorts sections by what follows the `$`, and may pad them with zeroes. */
__attribute__((section(".hooks$a"), used)) static struct hw_hook *const before_hooks = NULL;
__attribute__((section(".hooks$z"), used)) static struct hw_hook *const after_hooks = NULL;

#define FOR_EACH_HOOK(hook)                                                               \
	for (uintptr_t at_ = (uintptr_t)&before_hooks; at_ < (uintptr_t)&after_hooks;     \
	     at_ += sizeof(void *))                                                       \
		for (struct hw_hook *hook = *(struct hw_hook *const volatile *)at_; hook; \
		     hook = NULL)

/** Where two have a function, the second only passes it on to the first. */
enum exporter { KERNELBASE, KERNEL32, USER32 };
static const wchar_t *const exporter_names[HW_EXPORTER_COUNT] = {L"kernelbase.dll", L"kernel32.dll",
								 L"user32.dll"};

extern IMAGE_DOS_HEADER __ImageBase; // NOLINT(bugprone-reserved-identifier): the linker's.

static void *at(HMODULE module, uint64_t rva)
{
	return (char *)module + rva;
}

static const IMAGE_NT_HEADERS *headers_of(HMODULE module)
{
	return at(module, (uint32_t)((const IMAGE_DOS_HEADER *)module)->e_lfanew);
}

/** Empty if there is none. A .NET assembly may have 32-bit headers. */
static IMAGE_DATA_DIRECTORY directory_of(HMODULE module, unsigned index)
{
	const IMAGE_OPTIONAL_HEADER *header = &headers_of(module)->OptionalHeader;
	return header->Magic == IMAGE_NT_OPTIONAL_HDR_MAGIC && index < header->NumberOfRvaAndSizes
		       ? header->DataDirectory[index]
		       : (IMAGE_DATA_DIRECTORY){0};
}

/** Other threads may be running code that shares the page. */
static bool make_writable(void *slot, DWORD *old)
{
	enum { ANY_EXECUTE = 0xf0 };
	MEMORY_BASIC_INFORMATION page;
	return VirtualQuery(slot, &page, sizeof(page)) &&
	       VirtualProtect(slot, 1,
			      page.Protect & ANY_EXECUTE ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE,
			      old);
}

#define OVERWRITE(slot, value)                                           \
	do {                                                             \
		DWORD old_;                                              \
		if (make_writable(slot, &old_)) {                        \
			__atomic_store_n(slot, value, __ATOMIC_RELEASE); \
			VirtualProtect(slot, 1, old_, &old_);            \
		}                                                        \
	} while (0)

/** The entry that holds the function's offset, or NULL. The names are sorted. */
static DWORD *export_entry(HMODULE module, const char *name)
{
	DWORD rva = directory_of(module, IMAGE_DIRECTORY_ENTRY_EXPORT).VirtualAddress;
	const IMAGE_EXPORT_DIRECTORY *exports = at(module, rva);
	for (DWORD low = 0, high = rva ? exports->NumberOfNames : 0; low < high;) {
		DWORD middle = low + (high - low) / 2;
		const DWORD *names = at(module, exports->AddressOfNames);
		const WORD *ordinals = at(module, exports->AddressOfNameOrdinals);
		int order = strcmp(name, at(module, names[middle]));
		if (!order)
			return (DWORD *)at(module, exports->AddressOfFunctions) + ordinals[middle];
		*(order < 0 ? &high : &low) = middle + (order > 0);
	}
	return NULL;
}

/** An export is a 32-bit offset, so it can only lead to memory soon after its module. */
static uint8_t *allocate_above(HMODULE module, size_t size)
{
	enum { GRANULE = 1 << 16 };
	MEMORY_BASIC_INFORMATION region;
	for (uintptr_t next = (uintptr_t)module;
	     next - (uintptr_t)module < INT32_MAX &&
	     VirtualQuery((void *)next, &region, sizeof(region));
	     next = ((uintptr_t)region.BaseAddress + region.RegionSize + GRANULE - 1) / GRANULE *
		    GRANULE) {
		void *page = region.State == MEM_FREE
				     ? VirtualAlloc((void *)next, size, MEM_COMMIT | MEM_RESERVE,
						    PAGE_READWRITE)
				     : NULL;
		if (page)
			return page;
	}
	return NULL;
}

/** A process that may make no code keeps its exports, and so its later modules go unseen. */
static void redirect_exports(HMODULE module, enum exporter exporter)
{
	size_t size = ((uintptr_t)&after_hooks - (uintptr_t)&before_hooks) / sizeof(void *) *
		      HW_JUMP_SIZE;
	uint8_t *jumps = allocate_above(module, size), *jump = jumps;
	if (!jumps)
		return;
	FOR_EACH_HOOK(hook) {
		hw_write_jump(jump, hook->wrapper);
		jump += HW_JUMP_SIZE;
	}
	DWORD old;
	if (!VirtualProtect(jumps, size, PAGE_EXECUTE_READ, &old))
		return;
	FlushInstructionCache(GetCurrentProcess(), jumps, size);
	jump = jumps;
	FOR_EACH_HOOK(hook) {
		DWORD *entry = hook->exported[exporter] ? export_entry(module, hook->name) : NULL;
		if (entry)
			OVERWRITE(entry, (DWORD)(jump - (uint8_t *)module));
		jump += HW_JUMP_SIZE;
	}
}

/** While a module is being loaded, the loader must not be asked to follow a forwarded export. */
static void find_exports(HMODULE module, enum exporter exporter, bool may_ask_loader)
{
	IMAGE_DATA_DIRECTORY forwarders = directory_of(module, IMAGE_DIRECTORY_ENTRY_EXPORT);
	FOR_EACH_HOOK(hook) {
		const DWORD *entry = export_entry(module, hook->name);
		void *function = !entry ? NULL
				 : *entry - forwarders.VirtualAddress >= forwarders.Size
					 ? at(module, *entry)
				 : may_ask_loader ? (void *)GetProcAddress(module, hook->name)
						  : NULL;
		hook->exported[exporter] = function;
		for (size_t i = HW_EXPORTER_COUNT; function && i-- > 0;)
			hook->real = hook->exported[i] ? hook->exported[i] : hook->real;
	}
}

void hw_hook_system(void)
{
	HMODULE modules[] = {GetModuleHandleW(exporter_names[KERNELBASE]),
			     GetModuleHandleW(exporter_names[KERNEL32])};
	for (enum exporter i = KERNELBASE; i <= KERNEL32; i++)
		find_exports(modules[i], i, true);
	for (enum exporter i = KERNELBASE; i <= KERNEL32; i++)
		redirect_exports(modules[i], i);
	HMODULE user32 = GetModuleHandleW(exporter_names[USER32]);
	if (user32) {
		find_exports(user32, USER32, true);
		redirect_exports(user32, USER32);
	}
}

/** Like functions of the system may share an address, so the name decides where there is one. */
static const struct hw_hook *hook_for(const void *function, const char *name)
{
	FOR_EACH_HOOK(hook) {
		for (size_t i = 0; i < HW_EXPORTER_COUNT; i++)
			if (hook->exported[i] == function && (!name || !strcmp(name, hook->name)))
				return hook;
	}
	return NULL;
}

/** A slot that the loader has yet to fill matches nothing, and will get the changed export. */
static void redirect_imports(HMODULE module)
{
	DWORD rva = directory_of(module, IMAGE_DIRECTORY_ENTRY_IMPORT).VirtualAddress;
	for (const IMAGE_IMPORT_DESCRIPTOR *from = at(module, rva);
	     rva && from->Name && from->FirstThunk; from++) {
		void **slots = at(module, from->FirstThunk);
		const uint64_t *names = at(module, from->OriginalFirstThunk);
		bool has_names =
			from->OriginalFirstThunk && from->OriginalFirstThunk != from->FirstThunk;
		for (size_t i = 0; slots[i]; i++) {
			const IMAGE_IMPORT_BY_NAME *import =
				has_names && !IMAGE_SNAP_BY_ORDINAL(names[i]) ? at(module, names[i])
									      : NULL;
			const struct hw_hook *hook =
				hook_for(slots[i], import ? (const char *)import->Name : NULL);
			if (hook)
				OVERWRITE(&slots[i], hook->wrapper);
		}
	}
}

static bool is_called(const wchar_t *file_name, const wchar_t *lower)
{
	while (*lower && (*file_name | 0x20) == *lower)
		file_name++, lower++;
	return !*lower && !*file_name;
}

/** Whether its export table leads outside it, to our jumps. */
static bool is_redirected(HMODULE module, enum exporter exporter)
{
	FOR_EACH_HOOK(hook) {
		const DWORD *entry =
			hook->exported[exporter] ? export_entry(module, hook->name) : NULL;
		if (entry && *entry >= headers_of(module)->OptionalHeader.SizeOfImage)
			return true;
	}
	return false;
}

void hw_hook_module(HMODULE module, const wchar_t *file_name)
{
	if (is_called(file_name, exporter_names[USER32]) && !is_redirected(module, USER32)) {
		find_exports(module, USER32, false);
		redirect_exports(module, USER32);
	}
	// What the wrappers themselves call must not come back to them.
	if (module != (HMODULE)&__ImageBase && !is_called(file_name, L"ntdll.dll") &&
	    !is_called(file_name, exporter_names[KERNELBASE]) &&
	    !is_called(file_name, exporter_names[KERNEL32]))
		redirect_imports(module);
}
