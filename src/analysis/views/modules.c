#include "analysis/sums/tally.h"

struct walker {
	const struct hw_profile *profile;
	const struct hw_bucket **counted_for; ///< By module, so that it counts once in a stack.
};

static bool modules_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	struct walker *walker = context;
	const struct hw_node *nodes = walker->profile->calls.nodes.at;
	for (uint32_t node = bucket->node; node != HW_NONE; node = nodes[node].parent) {
		uint32_t module = hw_function_at(walker->profile, node)->module;
		if (walker->counted_for[module] != bucket)
			hw_vec_push(keys, module);
		walker->counted_for[module] = bucket;
	}
	return true;
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_profile *profile = query->selection->profile;
	HW_AUTO_FREE const struct hw_bucket **counted_for =
		hw_new_array(const struct hw_bucket *, profile->calls.modules.count);
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	hw_tally_init(&tally, query, modules_of, &(struct walker){profile, counted_for});
	hw_vec_each(row, &tally.rows) {
		hw_tally_emit(&tally, row, HW_NONE, table);
		hw_table_set_text(table, HW_COLUMN_MODULE,
				  profile->calls.modules.at[row->key].name);
		hw_table_set_text(table, HW_COLUMN_PATH, profile->calls.modules.at[row->key].path);
	}
}

const struct hw_view hw_modules_view = {
	.name = "modules",
	.row_meaning = "a program or a library",
	.example = "--group-by process",
	.columns = HW_COLUMN_LIST(HW_COLUMN_MODULE, HW_COLUMN_PATH, HW_COLUMN_WALL,
				  HW_COLUMN_WALL_SELF, HW_COLUMN_CPU, HW_COLUMN_CPU_SELF,
				  HW_COLUMN_WAIT, HW_COLUMN_SAMPLES),
	.text_columns = HW_COLUMN_LIST(HW_COLUMN_WALL_SELF, HW_COLUMN_MODULE, HW_COLUMN_WALL,
				       HW_COLUMN_CPU_SELF, HW_COLUMN_CPU, HW_COLUMN_PATH),
	.sort = HW_COLUMN_WALL_SELF,
	.tie_breaker = HW_COLUMN_WALL,
	.own_keys = 1U << HW_BY_MODULE,
	.fill = fill,
};
