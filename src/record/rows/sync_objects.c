#include "record/rows/sync_objects.h"

#include "base/clock.h"
#include "wire/sync.h"

enum sharing { NOT_ASKED, PRIVATE, SHARED };

/** A program may have thousands of shared locks, and its list of mappings is dear to read. */
#define AREAS_LAST_NS (20 * HW_MS)

uint32_t hw_sync_objects_add_memory(struct hw_sync_objects *objects, struct hw_memory memory)
{
	hw_vec_push(&objects->memories, memory);
	return (uint32_t)objects->memories.count - 1;
}

static const struct hw_area *area_at(const hw_areas *areas, uint64_t address)
{
	size_t rank = hw_vec_rank(areas, start, address);
	return rank && address < areas->at[rank - 1].end ? &areas->at[rank - 1] : NULL;
}

/** NULL if the process has gone. */
static const struct hw_area *find_area(struct hw_sync_objects *objects,
				       const struct hw_object_use *use)
{
	uint64_t now = hw_now_ns();
	if (objects->areas_of != use->memory || now - objects->areas_at > AREAS_LAST_NS ||
	    (objects->areas.count && !area_at(&objects->areas, use->address))) {
		objects->areas_of = use->memory;
		objects->areas_at = now;
		objects->modules->target->list_areas(objects->memories.at[use->memory].pid,
						     &objects->areas);
	}
	return area_at(&objects->areas, use->address);
}

static uint32_t first_memory(const struct hw_sync_objects *objects, uint32_t memory)
{
	while (objects->memories.at[memory].forked_from != HW_NONE)
		memory = objects->memories.at[memory].forked_from;
	return memory;
}

/** Another process's row for the same bytes, or else `id`. */
static uint32_t share(struct hw_sync_objects *objects, const struct hw_object_use *use, uint32_t id)
{
	const struct hw_area *area = find_area(objects, use);
	objects->sharing.at[id] = area && !area->is_shared ? PRIVATE : SHARED;
	if (area && !area->is_shared)
		return id;
	// Where the mapping cannot be looked at, a fork has left it at the same address.
	uint64_t by_fork = ~hw_id_key(first_memory(objects, use->memory), use->address);
	uint32_t *known = hw_map_at(&objects->by_file,
				    area ? hw_id_key((uint32_t)area->inode,
						     use->address - area->start + area->file_offset)
					 : by_fork);
	if (*known == HW_NONE)
		*known = id;
	uint32_t first = *known; // The map may move.
	return *hw_map_at(&objects->by_file, by_fork) = first;
}

static uint32_t inherited(const struct hw_sync_objects *objects, const struct hw_object_use *use)
{
	uint32_t id = HW_NONE;
	for (uint32_t memory = use->memory;
	     id == HW_NONE && (memory = objects->memories.at[memory].forked_from) != HW_NONE;)
		id = hw_map_get(&objects->by_address, hw_id_key(memory, use->address));
	return id;
}

static uint32_t add(struct hw_sync_objects *objects, const struct hw_object_use *use)
{
	uint32_t original = inherited(objects, use);
	if (original != HW_NONE && objects->sharing.at[original] == SHARED)
		return original;
	struct hw_object_row row = {.address = use->address,
				    .process = objects->memories.at[use->memory].process,
				    .module = HW_NONE,
				    .site = HW_NONE,
				    .original = original};
	const struct hw_mapping *data = hw_space_find_data(use->space, use->address),
				*code = hw_space_find(use->space, use->site);
	if (data) {
		row.module = data->module;
		row.elf_addr = use->address - data->bias;
	}
	if (data && code && code->module == data->module)
		row.site = hw_modules_location(objects->modules, code, use->site, true);
	hw_vec_push(&objects->modules->result->objects, row);
	hw_vec_push(&objects->sharing, NOT_ASKED);
	return (uint32_t)objects->sharing.count - 1;
}

uint32_t hw_sync_objects_find(struct hw_sync_objects *objects, const struct hw_object_use *use)
{
	bool is_kernels = use->address >= HW_FIRST_KERNEL_OBJECT;
	uint64_t key = hw_id_key(is_kernels ? HW_NONE : use->memory, use->address);
	uint32_t known = hw_map_get(&objects->by_address, key);
	uint32_t id = known == HW_NONE ? add(objects, use) : known;
	if (use->may_be_shared && !is_kernels && objects->sharing.at[id] == NOT_ASKED)
		id = share(objects, use, id);
	if (id != known)
		*hw_map_at(&objects->by_address, key) = id;
	return id;
}

void hw_sync_objects_deinit(struct hw_sync_objects *objects)
{
	hw_vec_deinit(&objects->memories);
	hw_map_deinit(&objects->by_address);
	hw_map_deinit(&objects->by_file);
	hw_vec_deinit(&objects->sharing);
	hw_vec_deinit(&objects->areas);
}
