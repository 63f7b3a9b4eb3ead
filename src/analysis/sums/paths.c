#include "analysis/sums/paths.h"

#include "base/sort.h"

/** The path that goes on from `parent` to the node's function. */
static uint32_t step(struct hw_paths *paths, uint32_t parent, uint32_t node)
{
	uint32_t function = hw_selection_function(paths->selection, node);
	uint32_t id = hw_map_number(&paths->by_parent_and_function, hw_pair(parent, function));
	if (id == paths->all.count)
		hw_vec_push(&paths->all, (struct hw_path){.parent = parent, .function = function});
	hw_sight(&paths->all.at[id].sightings, &paths->selection->profile->calls.nodes.at[node]);
	return id;
}

uint32_t hw_paths_to(struct hw_paths *paths, uint32_t node)
{
	hw_vec_extend(&paths->of_node, (size_t)node + 1, 0xff);
	for (; node != HW_NONE && paths->of_node.at[node] == HW_NONE;
	     node = hw_selection_caller(paths->selection, node))
		hw_vec_push(&paths->unplaced, node);
	uint32_t path = node == HW_NONE ? HW_NONE : paths->of_node.at[node];
	while (paths->unplaced.count) {
		node = paths->unplaced.at[--paths->unplaced.count];
		path = paths->of_node.at[node] = step(paths, path, node);
	}
	return path;
}

uint32_t hw_paths_from(struct hw_paths *paths, uint32_t node)
{
	hw_vec_extend(&paths->of_node, (size_t)node + 1, 0xff);
	uint32_t *path = &paths->of_node.at[node];
	if (*path == HW_NONE)
		for (; node != HW_NONE; node = hw_selection_caller(paths->selection, node))
			*path = step(paths, *path, node);
	return *path;
}

void hw_paths_deinit(struct hw_paths *paths)
{
	hw_vec_deinit(&paths->all);
	hw_map_deinit(&paths->by_parent_and_function);
	hw_vec_deinit(&paths->of_node);
	hw_vec_deinit(&paths->unplaced);
}

void hw_fill_with_paths(const struct hw_query *query, hw_keys_fn *paths_of, struct hw_table *table)
{
	hw_cleanup(hw_paths_deinit) struct hw_paths paths = {.selection = query->selection};
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	hw_tally_init(&tally, query, paths_of, &paths);
	HW_AUTO_FREE hw_keyed_ids parents_first = {0};
	for (uint32_t id = 0; id < tally.rows.count; id++)
		hw_vec_push(&parents_first, (struct hw_keyed_id){tally.rows.at[id].key, id});
	hw_sort_by_key(&parents_first);
	HW_AUTO_FREE uint32_t *emitted_as = hw_new_ids(tally.rows.count);
	hw_vec_each(item, &parents_first) {
		const struct hw_tally_row *row = &tally.rows.at[item->id];
		const struct hw_path *path = &paths.all.at[row->key];
		const struct hw_tally_row *above = hw_tally_find(&tally, path->parent, row->group);
		emitted_as[item->id] = (uint32_t)table->rows.count;
		hw_tally_emit(&tally, row, above ? emitted_as[above - tally.rows.at] : HW_NONE,
			      table);
		hw_describe_function(paths.selection, path->function, path->sightings, table);
	}
}
