#include "profile/model/profile.h"

#include "result/schema.h"

bool hw_has_whole_timeline(const struct hw_profile *profile)
{
	return !profile->outline && !profile->condensed;
}

/** Leaves a segment with only what is its own. */
static void forget_outline(struct hw_profile *segment)
{
	segment->result.strings = (struct hw_interner){0};
	for (enum hw_table_id table = HW_TABLE_FACTS; table < HW_TABLE_COUNT; table++)
		if (hw_rows_of(&segment->result, table).at ==
		    hw_rows_of(&segment->outline->result, table).at)
			hw_rows_set(&segment->result, table, (struct hw_rows){0});
	segment->processes = (hw_process_list){0};
	segment->pools = (hw_texts){0};
	struct hw_annotations all = segment->annotations;
	segment->annotations = (struct hw_annotations){.regions = all.regions,
						       .region_instances = all.region_instances,
						       .region_parts = all.region_parts};
}

void hw_profile_destroy(struct hw_profile *profile)
{
	if (!profile)
		return;
	if (profile->outline)
		forget_outline(profile);
	if (profile->condensed)
		hw_condensed_deinit(profile->condensed);
	free(profile->condensed);
	hw_calls_deinit(&profile->calls);
	hw_working_deinit(&profile->working);
	hw_vec_deinit(&profile->processes);
	hw_annotations_deinit(&profile->annotations);
	hw_locks_deinit(&profile->locks);
	hw_warning_list_deinit(&profile->warnings);
	hw_wait_graph_deinit(&profile->wait_graph);
	hw_vec_deinit(&profile->critical_path);
	hw_vec_each(thread, &profile->threads)
		hw_vec_deinit(thread->active);
	hw_vec_deinit(&profile->recorded);
	hw_vec_deinit(&profile->threads);
	hw_vec_deinit(&profile->pools);
	hw_vec_deinit(&profile->waits);
	hw_slices_deinit(&profile->slices);
	hw_arena_deinit(&profile->arena);
	hw_result_deinit(&profile->result);
	if (profile->owns_outline)
		hw_profile_destroy(profile->outline);
	free(profile);
}
