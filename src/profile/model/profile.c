#include "profile/model/profile.h"

void hw_profile_destroy(struct hw_profile *profile)
{
	if (!profile)
		return;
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
	free(profile);
}
