#include "profile/sync/parked_locks.h"

#include "profile/calls/lock_calls.h"

/** The key of the one lock that stands for all of Java's, whose code has no sites that we know. */
#define JAVA_MONITORS HW_NONE

struct gatherer {
	struct hw_syncs *syncs;
	struct hw_map sites; ///< By function and the lock's name there: a site that waits.
	struct hw_map locks; ///< By key_of.
	hw_ids same_as;	     ///< By site: an earlier one that takes the same lock, or HW_NONE.
};

static uint32_t first_site(const struct gatherer *gatherer, uint32_t site)
{
	while (site < gatherer->same_as.count && gatherer->same_as.at[site] != HW_NONE)
		site = gatherer->same_as.at[site];
	return site;
}

static void unite(struct gatherer *gatherer, uint32_t a, uint32_t b)
{
	a = first_site(gatherer, a);
	b = first_site(gatherer, b);
	if (a == b)
		return;
	hw_vec_extend(&gatherer->same_as, (size_t)HW_MAX(a, b) + 1, 0xff);
	gatherer->same_as.at[HW_MAX(a, b)] = HW_MIN(a, b);
}

/** If `pop` hands `mu_` to `push`, then the `mu_` that `pop` waits for is the same. */
static void unite_sites(struct gatherer *gatherer, const hw_ids *waits)
{
	struct hw_syncs *syncs = gatherer->syncs;
	for (int pass = 0; pass < 2; pass++) {
		hw_vec_each(id, waits) {
			const struct hw_lock_wait *wait = &syncs->locks->waits.at[*id];
			struct hw_lock_place place = hw_lock_place(&syncs->places, wait->node);
			if (place.member == HW_NONE || (pass && wait->waker_node == HW_NONE))
				continue;
			uint32_t user = pass ? hw_calls_lock_user(syncs->calls, wait->waker_node)
					     : place.node;
			uint32_t *site = hw_map_at(
				&gatherer->sites,
				hw_pair(syncs->calls->nodes.at[user].function, place.member));
			if (*site == HW_NONE)
				*site = place.site;
			unite(gatherer, *site, place.site);
		}
	}
}

/** Equal for the nodes that take one lock. */
static uint32_t key_of(const struct gatherer *gatherer, uint32_t node, enum hw_lock_role role)
{
	return role == HW_ENTERS_JAVA_MONITOR
		       ? JAVA_MONITORS
		       : first_site(gatherer, hw_lock_place(&gatherer->syncs->places, node).site);
}

static uint32_t lock_for(struct gatherer *gatherer, uint32_t node)
{
	struct hw_lock_identities *identities = &gatherer->syncs->identities;
	uint32_t key = key_of(gatherer, node, hw_lock_call_at(gatherer->syncs->calls, node).role);
	uint32_t lock = hw_lock_without_object(identities, HW_LOCK_MUTEX, key);
	identities->states.at[lock].known_as = key == JAVA_MONITORS ? "a Java monitor" : NULL;
	return *hw_map_at(&gatherer->locks, key) = lock;
}

/** The parked lock that the node is deep inside the taking of, or HW_NONE. */
static uint32_t lock_around(const struct gatherer *gatherer, uint32_t node)
{
	const struct hw_calls *calls = gatherer->syncs->calls;
	if (hw_calls_past_wrappers(calls, node) == hw_calls_lock_user(calls, node))
		return HW_NONE;
	enum hw_lock_role role = hw_lock_call_at(calls, node).role;
	return role == HW_TAKES_MUTEX || role == HW_ENTERS_JAVA_MONITOR
		       ? hw_map_get(&gatherer->locks, key_of(gatherer, node, role))
		       : HW_NONE;
}

/** A library guards its queue of waiters with a lock too. To the program, that is all one wait. */
static void take_in_inner_waits(const struct gatherer *gatherer)
{
	struct hw_syncs *syncs = gatherer->syncs;
	size_t node_count = syncs->calls->nodes.count;
	HW_AUTO_FREE uint32_t *around = hw_new_ids(node_count);
	HW_AUTO_FREE bool *is_known = hw_new_array(bool, node_count);
	hw_vec_each(wait, &syncs->locks->waits) {
		if (!is_known[wait->node])
			around[wait->node] = lock_around(gatherer, wait->node);
		is_known[wait->node] = true;
		// A stuck wait must keep its lock, which knows its holder.
		if (around[wait->node] != HW_NONE && !wait->never_ended)
			wait->lock = around[wait->node];
	}
}

/** A waker that had to wait itself did not hold the lock until then. */
static void link_queues(struct hw_locks *locks, const hw_ids *waits)
{
	HW_AUTO_FREE hw_keyed_ids woken = {0};
	hw_vec_each(id, waits)
		if (locks->waits.at[*id].waker != HW_NONE)
			hw_vec_push(&woken,
				    (struct hw_keyed_id){locks->waits.at[*id].woken_at, *id});
	hw_sort_by_key(&woken);
	struct hw_map latest = {0};
	hw_vec_each(item, &woken) {
		struct hw_lock_wait *wait = &locks->waits.at[item->id];
		wait->ahead = hw_map_get(&latest, hw_pair(wait->lock, wait->waker));
		*hw_map_at(&latest, hw_pair(wait->lock, wait->thread)) = item->id;
	}
	hw_map_deinit(&latest);
}

void hw_gather_parked_waits(struct hw_syncs *syncs, const hw_ids *waits)
{
	struct hw_locks *locks = syncs->locks;
	struct gatherer gatherer = {.syncs = syncs};
	unite_sites(&gatherer, waits);
	HW_AUTO_FREE uint32_t *lock_of_node = hw_new_ids(syncs->calls->nodes.count);
	hw_vec_each(id, waits) {
		struct hw_lock_wait *wait = &locks->waits.at[*id];
		if (lock_of_node[wait->node] == HW_NONE)
			lock_of_node[wait->node] = lock_for(&gatherer, wait->node);
		// The word took its kind from its first wait, which says nothing of those that
		// stay.
		if (hw_lock_traits(locks->all.at[wait->lock].kind)->is_exclusion)
			locks->all.at[wait->lock].kind = HW_LOCK_FUTEX;
		wait->lock = lock_of_node[wait->node];
	}
	link_queues(locks, waits);
	if (waits->count)
		take_in_inner_waits(&gatherer);
	hw_map_deinit(&gatherer.locks);
	hw_map_deinit(&gatherer.sites);
	hw_vec_deinit(&gatherer.same_as);
}
