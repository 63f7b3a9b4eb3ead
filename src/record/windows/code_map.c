#include "record/windows/code_map.h"

#include "base/os/path.h"
#include "base/text/strings.h"
#include "binary/pe/pe_file.h"
#include "record/windows/pacing.h"
#include "record/windows/remote.h"

#include <psapi.h>

static const struct hw_code_area *area_at(const struct hw_code_map *map, uint64_t address)
{
	size_t rank = hw_vec_rank(&map->areas, start, address);
	return rank && address < map->areas.at[rank - 1].end ? &map->areas.at[rank - 1] : NULL;
}

static bool has_binary(const struct hw_code_map *map, uint64_t base, uint64_t size)
{
	const struct hw_code_area *area = area_at(map, base);
	return area && area->path && area->start == base && area->end == base + size;
}

static void forget(struct hw_code_map *map, uint64_t start, uint64_t end)
{
	size_t kept = 0;
	hw_vec_each(area, &map->areas)
		if (area->end <= start || area->start >= end)
			map->areas.at[kept++] = *area;
	map->areas.count = kept;
}

/** False also if it cannot be read, which the user is told when it is needed. */
static bool is_other_image(const char *path, uint64_t size)
{
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = NULL;
	hw_error_destroy(hw_binary_open(path, &binary));
	return binary && hw_pe_of(binary)->image_size != size;
}

/** Wine loads its own DLL in place of a program's copy of ucrtbase.dll, under the copy's path. */
static char *file_of(const wchar_t *path, uint64_t size)
{
	HW_AUTO_FREE char *given = hw_path_from_wide(path);
	wchar_t wide[MAX_PATH];
	if (!is_other_image(given, size) || GetSystemDirectoryW(wide, MAX_PATH) - 1 >= MAX_PATH - 1)
		return hw_move(given);
	HW_AUTO_FREE char *folder = hw_path_from_wide(wide);
	HW_AUTO_FREE char *own = hw_format("%s/%s", folder, hw_base_name(given));
	return hw_path_exists(own) && !is_other_image(own, size) ? hw_move(own) : hw_move(given);
}

/** `path` is NULL for generated code. */
static void add(struct hw_code_map *map, uint64_t start, uint64_t size, const wchar_t *path,
		struct hw_map_change change)
{
	if (!size || start + size < start)
		return;
	// The loader keeps a path as it was given, in any case and with short names.
	HW_AUTO_FREE char *given = path ? file_of(path, size) : NULL;
	HW_AUTO_FREE char *real = given ? hw_path_real(given) : NULL;
	struct hw_code_area area = {start, start + size,
				    given ? hw_arena_strdup(&map->arena, real ? real : given)
					  : NULL};
	forget(map, area.start, area.end);
	size_t rank = hw_vec_rank(&map->areas, start, start);
	hw_vec_push(&map->areas, area);
	memmove(map->areas.at + rank + 1, map->areas.at + rank,
		(map->areas.count - 1 - rank) * sizeof(area));
	map->areas.at[rank] = area;
	struct hw_seen_mapping seen = {
		path ? HW_MAPPED_FILE : HW_MAPPED_GENERATED, start, size, .build_id = "",
		.path = hw_arena_strdup(&change.batch->arena, path ? area.path : "")};
	hw_batch_add(change.batch, HW_SAW_MAPPING, change.time, map->pid, change.tid)->mapping =
		hw_arena_copy(&change.batch->arena, &seen, sizeof(seen));
}

void hw_code_map_take(struct hw_code_map *map, const struct hw_wire_note *note,
		      struct hw_map_change change)
{
	if (note->event.kind == HW_WIRE_UNMAPPED) {
		forget(map, note->a, note->a + 1);
	} else if (!has_binary(map, note->a, note->b)) {
		HW_AUTO_FREE wchar_t *path =
			hw_new_array(wchar_t, note->event.count / sizeof(wchar_t) + 2);
		add(map, note->a, note->b, memcpy(path, note->bytes, note->event.count), change);
	}
}

/** A process runs ntdll's code before it has a list. Each has that at one address, which is
 * checked. */
static void add_ntdll(struct hw_code_map *map, struct hw_map_change change)
{
	HMODULE own = GetModuleHandleW(L"ntdll.dll");
	MODULEINFO module;
	MEMORY_BASIC_INFORMATION area;
	wchar_t path[MAX_PATH];
	if (GetModuleInformation(GetCurrentProcess(), own, &module, sizeof(module)) &&
	    !has_binary(map, (uintptr_t)own, module.SizeOfImage) &&
	    GetModuleFileNameW(own, path, MAX_PATH) &&
	    VirtualQueryEx(map->process, own, &area, sizeof(area)) && area.Type == MEM_IMAGE &&
	    area.AllocationBase == own)
		add(map, (uintptr_t)own, module.SizeOfImage, path, change);
}

static void read_list(struct hw_code_map *map, struct hw_map_change change)
{
	HW_AUTO_FREE hw_remote_modules modules = {0};
	add_ntdll(map, change);
	if (!map->list_head || !hw_remote_list_modules(map->process, map->list_head, &modules))
		return;
	hw_vec_each(module, &modules) {
		if (has_binary(map, module->base, module->size))
			continue;
		HW_AUTO_FREE wchar_t *path =
			hw_remote_text(map->process, module->path_at, module->path_size);
		if (path)
			add(map, module->base, module->size, path, change);
	}
}

void hw_code_map_poll(struct hw_code_map *map, struct hw_map_change change)
{
	uint64_t now = hw_now_ns();
	if (!map->process)
		return;
	if (!map->list_head)
		map->list_head = hw_remote_module_list(map->process);
	uint64_t newest =
		map->list_head ? hw_remote_newest_module(map->process, map->list_head) : 0;
	if (newest == map->newest_module && now < map->poll_at)
		return;
	map->newest_module = newest;
	read_list(map, change);
	map->poll_at = hw_next_poll(now);
}

const struct hw_code_area *hw_code_map_expect(struct hw_code_map *map, uint64_t pc,
					      struct hw_map_change change)
{
	enum {
		EXECUTABLE = PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE |
			     PAGE_EXECUTE_WRITECOPY
	};
	MEMORY_BASIC_INFORMATION area;
	uint64_t now = hw_now_ns();
	if (area_at(map, pc) || now < map->search_at)
		return area_at(map, pc);
	if (VirtualQueryEx(map->process, (const void *)pc, &area, sizeof(area)) &&
	    area.Protect & EXECUTABLE) {
		if (area.Type == MEM_IMAGE)
			read_list(map, change);
		else
			add(map, (uintptr_t)area.BaseAddress, area.RegionSize, NULL, change);
	}
	map->search_at = area_at(map, pc) ? 0 : hw_next_poll(now);
	return area_at(map, pc);
}

void hw_code_map_deinit(struct hw_code_map *map)
{
	hw_vec_deinit(&map->areas);
	hw_arena_deinit(&map->arena);
}
