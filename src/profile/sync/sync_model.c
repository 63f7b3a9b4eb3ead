#include "profile/sync/sync_model.h"

#include "profile/contention/deadlocks.h"
#include "profile/sync/contention.h"
#include "profile/sync/futex_barriers.h"
#include "profile/sync/idle_polling.h"
#include "profile/sync/lock_names.h"
#include "profile/sync/mpi_polling.h"
#include "profile/sync/parallel_regions.h"
#include "profile/sync/spinning.h"
#include "profile/sync/sync_rows.h"
#include "profile/sync/wait_stacks.h"
#include "profile/sync/wakers.h"

static void syncs_deinit(struct hw_syncs *syncs)
{
	hw_lock_places_deinit(&syncs->places);
	hw_lock_identities_deinit(&syncs->identities);
	for (size_t id = 0; id < syncs->histories->count; id++)
		hw_vec_deinit(&syncs->polls[id]);
	free(syncs->polls);
	free(syncs->lock_of_catch);
	hw_map_deinit(&syncs->signalled);
	hw_vec_deinit(&syncs->teams);
	hw_vec_deinit(&syncs->members);
	hw_vec_deinit(&syncs->gatherings);
	hw_vec_deinit(&syncs->details);
}

struct hw_sync_model hw_model_syncs(const struct hw_input *input,
				    const struct hw_histories *histories,
				    const struct hw_threads *threads,
				    struct hw_activity *activities, struct hw_stores stores)
{
	struct hw_sync_model model = {activities, .forked_at = hw_new_ids(histories->count)};
	struct hw_syncs syncs = {input,
				 input->result,
				 histories,
				 threads,
				 stores.calls,
				 stores.arena,
				 stores.warnings,
				 &model,
				 &model.locks,
				 .places = {.calls = stores.calls, .arena = stores.arena},
				 .lock_of_catch = hw_new_ids(input->result->catches.count),
				 .polls = hw_new_array(hw_keyed_ids, histories->count)};
	hw_lock_identities_init(&syncs.identities, &model.locks, &syncs.places);
	hw_read_syncs(&syncs);
	hw_find_futex_barriers(&syncs);
	hw_find_wakers(&syncs);
	hw_split_at_spinning(&syncs);
	hw_split_at_mpi_polling(&syncs);
	hw_split_at_idle_polling(&syncs);
	hw_list_waits(&syncs);
	hw_find_contention(&syncs);
	hw_name_locks(&syncs);
	hw_find_deadlocks(&model.locks, histories->count);
	hw_find_regions(&syncs);
	syncs_deinit(&syncs);
	return model;
}
