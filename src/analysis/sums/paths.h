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
	hw_ids of_node;	 ///< Those found so far, all inwards or all outwards.
	hw_ids unplaced; ///< Room for the callers that have no path yet.
};

/** The path from the root down to a node. */
uint32_t hw_paths_to(struct hw_paths *paths, uint32_t node);
/** The path from a node out to the root. */
uint32_t hw_paths_from(struct hw_paths *paths, uint32_t node);
void hw_paths_deinit(struct hw_paths *paths);

/** Fills a tree view. `paths_of` has an hw_paths as its context, and gives paths as keys. */
void hw_fill_with_paths(const struct hw_query *query, hw_keys_fn *paths_of, struct hw_table *table);
