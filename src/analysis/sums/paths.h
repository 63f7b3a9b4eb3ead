/** @file Chains of functions, merged into a tree whatever lines the calls were on. */
#pragma once
#include "analysis/sums/function_rows.h"

struct hw_path {
	uint32_t parent, function; ///< A parent comes before its children.
	struct hw_sightings sightings;
};

/** Starts zeroed but for `selection`. */
struct hw_paths {
	const struct hw_selection *selection;
	HW_VEC(struct hw_path) all;
	struct hw_map by_parent_and_function;
	hw_ids of_node; ///< Those found so far, all inwards or all outwards.
};

/** The path that goes on from `parent` to the node's function. */
uint32_t hw_paths_step(struct hw_paths *paths, uint32_t parent, uint32_t node);
/** The path from the root down to a node. */
uint32_t hw_paths_to(struct hw_paths *paths, uint32_t node);
/** The path from a node out to the root. */
uint32_t hw_paths_from(struct hw_paths *paths, uint32_t node);
void hw_paths_deinit(struct hw_paths *paths);

/** Adds a row for each row of a tally whose keys are paths. */
void hw_paths_emit(const struct hw_paths *paths, const struct hw_tally *tally,
		   struct hw_table *table);
