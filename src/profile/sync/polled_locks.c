#include "profile/sync/polled_locks.h"

#include "base/clock.h"
#include "profile/calls/lock_calls.h"

/** A thread gets from one way of waiting to the next within this. */
#define LONGEST_GAP_NS (100 * HW_US)

struct finder {
	struct hw_syncs *syncs;
	bool *is_parked;	   ///< By lock wait, for those that there were at first.
	struct hw_map known_sites; ///< Those that wait for a lock whose address is seen.
	struct hw_map site_of_node;
};

/** The site that the node takes a parked lock from, or HW_NONE. */
static uint32_t site_of(struct finder *finder, uint32_t node)
{
	struct hw_syncs *syncs = finder->syncs;
	size_t known = finder->site_of_node.count;
	uint32_t *site = hw_map_at(&finder->site_of_node, node);
	if (finder->site_of_node.count == known)
		return *site;
	enum hw_lock_role role = hw_lock_call_at(syncs->calls, node).role;
	uint32_t own = hw_lock_place(&syncs->places, node).site;
	if (role == HW_ENTERS_JAVA_MONITOR ||
	    (role == HW_TAKES_MUTEX && hw_map_get(&finder->known_sites, own) == HW_NONE))
		*site = own;
	return *site;
}

static uint32_t site_polled_for(struct finder *finder, const struct hw_wait *wait)
{
	return wait->polls && wait->lock_wait == HW_NONE ? site_of(finder, wait->node) : HW_NONE;
}

static bool follows(const struct hw_wait *wait, uint32_t thread, uint64_t begin)
{
	return thread == wait->thread && begin <= wait->end + LONGEST_GAP_NS;
}

/** The parked wait that `next` is a part of, if it goes on from the polling before it. */
static uint32_t parked_after(struct finder *finder, const struct hw_wait *next, uint32_t site)
{
	if (next->lock_wait == HW_NONE || !finder->is_parked[next->lock_wait])
		return HW_NONE;
	const struct hw_lock_wait *parked = &finder->syncs->locks->waits.at[next->lock_wait];
	return follows(next - 1, parked->thread, parked->begin) &&
			       site_of(finder, parked->node) == site
		       ? next->lock_wait
		       : HW_NONE;
}

static void find_known_sites(struct finder *finder)
{
	struct hw_syncs *syncs = finder->syncs;
	for (size_t id = 0; id < syncs->locks->waits.count; id++) {
		uint32_t node = syncs->locks->waits.at[id].node;
		// A lock deep inside another's call is not the one that the program takes.
		if (!finder->is_parked[id] && hw_calls_past_wrappers(syncs->calls, node) ==
						      hw_lock_place(&syncs->places, node).node)
			hw_map_number(&finder->known_sites,
				      hw_lock_place(&syncs->places, node).site);
	}
}

/** Yields are timed. Samples of a loop around `pause` do not say how many waits there were. */
static bool has_yields(const struct hw_syncs *syncs, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		if (syncs->calls->nodes.at[syncs->model->waits.at[i].node].polling ==
		    HW_POLLS_AT_YIELD)
			return true;
	return false;
}

static bool has_idle_polling(const hw_wait_list *waits)
{
	hw_vec_each(wait, waits)
		if (wait->polls && wait->lock_wait == HW_NONE)
			return true;
	return false;
}

void hw_add_polling_for_locks(struct hw_syncs *syncs, hw_ids *parked)
{
	const hw_wait_list *waits = &syncs->model->waits;
	if (!has_idle_polling(waits))
		return;
	HW_AUTO_FREE bool *is_parked = hw_new_array(bool, syncs->locks->waits.count);
	hw_vec_each(id, parked)
		is_parked[*id] = true;
	struct finder finder = {syncs, .is_parked = is_parked};
	find_known_sites(&finder);
	for (size_t first = 0, end = 1; first < waits->count; first = end++) {
		const struct hw_wait *start = &waits->at[first];
		uint32_t site = site_polled_for(&finder, start);
		if (site == HW_NONE)
			continue;
		while (end < waits->count && site_polled_for(&finder, &waits->at[end]) == site &&
		       follows(&waits->at[end - 1], waits->at[end].thread, waits->at[end].begin))
			end++;
		uint32_t id =
			end < waits->count ? parked_after(&finder, &waits->at[end], site) : HW_NONE;
		if (id == HW_NONE && !has_yields(syncs, first, end))
			continue;
		if (id == HW_NONE) {
			// The lock is a stand-in, until the parked waits are gathered.
			uint32_t lock =
				hw_lock_without_object(&syncs->identities, HW_LOCK_SPINLOCK, 0);
			id = hw_add_lock_wait(syncs, start->thread, lock, start->node,
					      start->begin);
			struct hw_lock_wait *added = &syncs->locks->waits.at[id];
			added->woken_at = added->end = waits->at[end - 1].end;
			added->spins = true;
			hw_vec_push(parked, id);
		}
		syncs->locks->waits.at[id].begin =
			HW_MIN(syncs->locks->waits.at[id].begin, start->begin);
		for (size_t i = first; i < end; i++)
			waits->at[i].lock_wait = id;
	}
	hw_map_deinit(&finder.known_sites);
	hw_map_deinit(&finder.site_of_node);
}
