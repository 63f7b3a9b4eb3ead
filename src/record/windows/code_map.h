/** @file The code that one process has mapped, as far as the worker has been told of it. */
#pragma once
#include "record/observe/observation.h"
#include "record/windows/handles.h"

struct hw_code_area {
	uint64_t start, end;
	const char *path; ///< In the map's arena. NULL for generated code.
};

/** Starts zeroed but for the first two. */
struct hw_code_map {
	HANDLE process; ///< Borrowed. NULL if it had gone before it could be opened.
	uint32_t pid;
	HW_VEC(struct hw_code_area) areas; ///< Ascending.
	struct hw_arena arena;
	uint64_t list_head, newest_module; ///< As remote.h gives them.
	uint64_t poll_at, search_at;
};

/** For each observation that the functions below add. */
struct hw_map_change {
	struct hw_batch *batch;
	uint64_t time;
	uint32_t tid;
};

/** Takes an HW_WIRE_MAPPINGS or an HW_WIRE_UNMAPPED. */
void hw_code_map_take(struct hw_code_map *map, const struct hw_wire_note *note,
		      struct hw_map_change change);
/** Reads the loader's list, if it has grown or that is due. */
void hw_code_map_poll(struct hw_code_map *map, struct hw_map_change change);
/** The area at a thread's PC, which it looks for if it is new. NULL if there is none. */
const struct hw_code_area *hw_code_map_expect(struct hw_code_map *map, uint64_t pc,
					      struct hw_map_change change);
void hw_code_map_deinit(struct hw_code_map *map);
