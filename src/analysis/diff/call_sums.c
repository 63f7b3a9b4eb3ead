#include "analysis/diff/call_sums.h"

#include "analysis/view_list.h"

uint32_t hw_call_sums_name(struct hw_call_sums *sums, const char *function)
{
	HW_AUTO_FREE char *stable = hw_stable_name(function);
	return hw_intern(&sums->names, stable);
}

/** Returns the call's id. */
static uint32_t add(struct hw_call_sums *sums, uint32_t parent, uint32_t name, enum hw_side side,
		    double wall, double cpu)
{
	uint32_t id = hw_map_number(&sums->by_parent_and_name, hw_pair(parent, name));
	if (id == sums->calls.count)
		hw_vec_push(&sums->calls, (struct hw_call_sum){.parent = parent, .name = name});
	sums->calls.at[id].wall[side] += wall;
	sums->calls.at[id].cpu[side] += cpu;
	return id;
}

void hw_call_sums_add_run(struct hw_call_sums *sums, enum hw_side side,
			  const struct hw_selection *selection)
{
	hw_cleanup(hw_table_deinit) struct hw_table tree = {0};
	hw_view_build(&hw_tree_view, &(struct hw_query){selection, .skips_elapsed = true}, &tree);
	HW_AUTO_FREE uint32_t *ids = hw_new_ids(tree.rows.count);
	for (size_t row = 0; row < tree.rows.count; row++) {
		uint32_t parent = tree.rows.at[row].parent;
		ids[row] =
			add(sums, parent == HW_NONE ? HW_NONE : ids[parent],
			    hw_call_sums_name(sums, hw_table_text(&tree, row, HW_COLUMN_FUNCTION)),
			    side, hw_table_number(&tree, row, HW_COLUMN_WALL),
			    hw_table_number(&tree, row, HW_COLUMN_CPU));
	}
}

static void copy_side(const struct hw_call_sums *sums, enum hw_side side,
		      const struct hw_map *new_names, struct hw_call_sums *ret)
{
	HW_AUTO_FREE uint32_t *ids = hw_new_ids(sums->calls.count);
	for (size_t id = 0; id < sums->calls.count; id++) {
		const struct hw_call_sum *call = &sums->calls.at[id];
		uint32_t name = hw_intern(&ret->names, hw_interned(&sums->names, call->name));
		uint32_t new_name = side == HW_OLD ? hw_map_get(new_names, name) : HW_NONE;
		ids[id] = add(ret, call->parent == HW_NONE ? HW_NONE : ids[call->parent],
			      new_name == HW_NONE ? name : new_name, side, call->wall[side],
			      call->cpu[side]);
	}
}

void hw_call_sums_rename(const struct hw_call_sums *sums, const struct hw_diff *diff,
			 struct hw_call_sums *ret)
{
	hw_cleanup(hw_map_deinit) struct hw_map new_names = {0};
	for (size_t row = 0; row < diff->table.rows.count; row++) {
		const char *old = hw_table_text(&diff->table, row, HW_COLUMN_OLD_NAME),
			   *new = hw_table_text(&diff->table, row, HW_COLUMN_FUNCTION);
		if (*old)
			*hw_map_at(&new_names, hw_call_sums_name(ret, old)) =
				hw_call_sums_name(ret, new);
	}
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		copy_side(sums, side, &new_names, ret);
}

void hw_call_sums_deinit(struct hw_call_sums *sums)
{
	hw_vec_deinit(&sums->calls);
	hw_interner_deinit(&sums->names);
	hw_map_deinit(&sums->by_parent_and_name);
}
