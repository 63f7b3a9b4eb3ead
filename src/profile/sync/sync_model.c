#include "profile/sync/sync_model.h"

#include "profile/sync/deadlocks.h"
#include "profile/sync/lock_names.h"
#include "profile/sync/mpi_polling.h"
#include "profile/sync/parallel_regions.h"
#include "profile/sync/spinning.h"
#include "profile/sync/sync_rows.h"
#include "profile/sync/wait_stacks.h"
#include "profile/sync/wakers.h"

struct hw_sync_model hw_model_syncs(const struct hw_input *input,
				    const struct hw_histories *histories,
				    const struct hw_threads *threads, hw_intervals *intervals,
				    struct hw_stores stores)
{
	struct hw_sync_model model = {.activities =
					      hw_new_array(struct hw_activity, histories->count),
				      .forked_at = hw_new_ids(histories->count)};
	for (size_t id = 0; id < histories->count; id++)
		model.activities[id] = (struct hw_activity){
			intervals[id], .exited_at = histories->of[id].exited_at};
	free(intervals);
	struct hw_syncs syncs;
	hw_syncs_init(&syncs, input, histories, threads, stores, &model);
	hw_read_syncs(&syncs);
	hw_find_wakers(&syncs);
	hw_split_at_spinning(&syncs);
	hw_split_at_mpi_polling(&syncs);
	hw_list_waits(&syncs);
	hw_name_locks(&syncs);
	hw_find_deadlocks(&model.locks, histories->count);
	hw_find_regions(&syncs);
	hw_syncs_deinit(&syncs);
	return model;
}
