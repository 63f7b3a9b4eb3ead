/** @file Where the program's own code uses a lock, and what its source calls the lock there. */
#pragma once
#include "base/sort.h"
#include "profile/calls/call_tree.h"

struct hw_lock_place {
	uint32_t node; ///< Outside the runtimes and their wrappers, if the stack has such a frame.
	uint32_t site; ///< Equal for all nodes of one line.
	const char *expression; ///< Or NULL.
	uint32_t member;	///< Equal for expressions that end in one name; or HW_NONE.
};

/** Starts zeroed but for `calls`, and for `arena`, which keeps the expressions. */
struct hw_lock_places {
	const struct hw_calls *calls;
	struct hw_arena *arena;
	struct hw_map by_node, sites, sources;
	hw_keyed_ids excerpts;
	HW_VEC(struct hw_lock_place) of_nodes, of_sites;
	struct hw_interner members;
};

struct hw_lock_place hw_lock_place(struct hw_lock_places *places, uint32_t node);
/** Whether the node's own line, which is of Python, gets an item as from a queue. */
bool hw_python_line_takes_item(struct hw_lock_places *places, uint32_t node);
void hw_lock_places_deinit(struct hw_lock_places *places);

/** What a futex is used as, by the names of the runtime's functions that wait on it. */
enum hw_lock_kind hw_futex_kind(const struct hw_calls *calls, uint32_t node);
