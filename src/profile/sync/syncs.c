#include "profile/sync/syncs.h"

void hw_syncs_init(struct hw_syncs *syncs, const struct hw_input *input,
		   const struct hw_histories *histories, const struct hw_threads *threads,
		   struct hw_stores stores, struct hw_sync_model *model)
{
	*syncs = (struct hw_syncs){input,
				   input->result,
				   histories,
				   threads,
				   stores.calls,
				   stores.arena,
				   stores.warnings,
				   model,
				   &model->locks,
				   .places = {.calls = stores.calls, .arena = stores.arena},
				   .lock_of_catch = hw_new_ids(input->result->catches.count),
				   .mpi_polls = hw_new_array(hw_keyed_ids, histories->count)};
	hw_lock_identities_init(&syncs->identities, syncs->locks, &syncs->places);
}

void hw_syncs_deinit(struct hw_syncs *syncs)
{
	hw_lock_places_deinit(&syncs->places);
	hw_lock_identities_deinit(&syncs->identities);
	for (size_t id = 0; id < syncs->histories->count; id++)
		hw_vec_deinit(&syncs->mpi_polls[id]);
	free(syncs->mpi_polls);
	free(syncs->lock_of_catch);
	hw_vec_deinit(&syncs->teams);
	hw_vec_deinit(&syncs->members);
	hw_vec_deinit(&syncs->gatherings);
	hw_vec_deinit(&syncs->details);
}

uint32_t hw_add_lock_wait(struct hw_syncs *syncs, uint32_t thread, uint32_t lock, uint32_t node,
			  uint64_t begin)
{
	struct hw_locks *locks = syncs->locks;
	if (locks->all.at[lock].kind == HW_LOCK_FUTEX)
		locks->all.at[lock].kind = (uint8_t)hw_futex_kind(syncs->calls, node);
	hw_vec_push(&locks->waits, (struct hw_lock_wait){.begin = begin,
							 .end = begin,
							 .woken_at = begin,
							 .thread = thread,
							 .node = node,
							 .lock = lock,
							 .waker = HW_NONE,
							 .waker_node = HW_NONE,
							 .sum = HW_NONE});
	hw_vec_push(&syncs->details, (struct hw_wait_detail){HW_NONE, HW_NONE, HW_NONE});
	return (uint32_t)locks->waits.count - 1;
}
