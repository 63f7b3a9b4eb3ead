#include "analysis/sums/function_rows.h"

#include "base/text/phrases.h"

struct walker {
	const struct hw_selection *selection;
	struct hw_sightings *sightings;
	const struct hw_bucket **counted_for; ///< By function, so that recursion counts once.
};

static bool functions_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	struct walker *walker = context;
	const struct hw_node *nodes = walker->selection->profile->calls.nodes.at;
	for (uint32_t node = bucket->node; node != HW_NONE;
	     node = hw_selection_caller(walker->selection, node)) {
		uint32_t function = hw_selection_function(walker->selection, node);
		hw_sight(&walker->sightings[function], &nodes[node]);
		if (walker->counted_for[function] != bucket)
			hw_vec_push(keys,
				    function | hw_foreign_flag(walker->selection, bucket, node));
		walker->counted_for[function] = bucket;
	}
	return true;
}

struct hw_sightings *hw_tally_functions(struct hw_tally *tally, const struct hw_query *query)
{
	size_t count = query->selection->profile->calls.functions.count;
	HW_AUTO_FREE const struct hw_bucket **counted_for =
		hw_new_array(const struct hw_bucket *, count);
	struct walker walker = {query->selection, hw_new_array(struct hw_sightings, count),
				counted_for};
	hw_tally_init(tally, query, functions_of, &walker);
	return walker.sightings;
}

void hw_describe_function(const struct hw_selection *selection, uint32_t function,
			  struct hw_sightings sightings, struct hw_table *table)
{
	const struct hw_calls *calls = &selection->profile->calls;
	const struct hw_function *described = &calls->functions.at[function];
	hw_emit_function(selection, HW_COLUMN_FUNCTION, function, table);
	hw_table_set_text(table, HW_COLUMN_MODULE, calls->modules.at[described->module].name);
	hw_table_set_place(table, described->file, described->line);
	hw_table_set_text(table, HW_COLUMN_LANGUAGE,
			  function < HW_PSEUDO_COUNT ? NULL
			  : described->is_python     ? "python"
						     : "native");
	hw_table_set_number(table, HW_COLUMN_INLINED, !sightings.called);
	hw_vec_last(&table->rows)->is_scaffolding = !sightings.in_program;
}

char *hw_describe_real_time(const struct hw_tally_row *row)
{
	HW_AUTO_FREE hw_buffer text = {0};
	hw_buffer_printf(&text, "%s of real time, %s of it its own",
			 hw_duration_ns(row->total.wall_ns).text,
			 hw_duration_ns(row->self.wall_ns).text);
	double working_ns = row->self.wall_ns - row->self.held_up_ns;
	if (hw_durations_differ(working_ns, row->self.wall_ns))
		hw_buffer_printf(&text, " (%s at work, %s waiting)",
				 hw_duration_ns(HW_MAX(working_ns, 0)).text,
				 hw_duration_ns(row->self.held_up_ns).text);
	return hw_strdup(hw_buffer_text(&text));
}
