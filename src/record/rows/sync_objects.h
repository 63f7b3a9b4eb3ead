/** @file Gives each address that threads synchronize on a row, and shared memory one in all. */
#pragma once
#include "record/rows/modules.h"

/** A process's memory from its fork or exec to the next exec. */
struct hw_memory {
	uint32_t pid, process;
	uint32_t forked_from; ///< Another memory, or HW_NONE.
};

/** Starts zeroed but for `modules`. */
struct hw_sync_objects {
	struct hw_modules *modules;
	HW_VEC(struct hw_memory) memories;
	struct hw_map by_address, by_file;
	HW_VEC(uint8_t) sharing; ///< By object.
	hw_areas areas;		 ///< Of `areas_of`, as read at `areas_at`.
	uint32_t areas_of;
	uint64_t areas_at;
};

uint32_t hw_sync_objects_add_memory(struct hw_sync_objects *objects, struct hw_memory memory);

struct hw_object_use {
	uint32_t memory;
	const struct hw_space *space;
	uint64_t address, site; ///< `site` is a return address, or 0.
	bool may_be_shared;
};

/** The result's row. */
uint32_t hw_sync_objects_find(struct hw_sync_objects *objects, const struct hw_object_use *use);
void hw_sync_objects_deinit(struct hw_sync_objects *objects);
