#include "profile/condense/run_locks.h"

#include "base/text/strings.h"

static uint32_t text_id(struct hw_run_locks *locks, const char *text)
{
	return text ? hw_intern(&locks->texts, text) : HW_NONE;
}

static const char *lasting_text(struct hw_run_locks *locks, const char *text)
{
	return hw_interned(&locks->texts, text_id(locks, text));
}

static uint32_t match_family(struct hw_run_locks *locks, const struct hw_condenser *condenser,
			     struct hw_lock_family family)
{
	const struct hw_profile *segment = condenser->segment;
	uint8_t kind = segment->locks.all.at[family.first].kind;
	uint64_t scope = 0;
	if (family.variable != HW_NONE) {
		const struct hw_variable_row *variable =
			hw_stored_variable(segment, family.variable);
		scope = hw_id_key(hw_stored_object(segment, variable->object)->module,
				  hw_pair(variable->file, variable->line));
	} else if ((family.named_by == HW_BY_CREATION || family.named_by == HW_BY_USE) &&
		   kind != HW_LOCK_JOIN && family.place != HW_NONE) {
		const struct hw_node *place = &segment->calls.nodes.at[family.place];
		scope = hw_pair(place->file, place->line);
	}
	uint64_t key[] = {text_id(locks, family.name), hw_pair(family.named_by, kind), scope};
	uint32_t id = hw_intern_bytes(&locks->family_keys, key, sizeof(key));
	if (id == locks->all.families.count) {
		family.name = lasting_text(locks, family.name);
		family.place = hw_run_node(condenser, family.place);
		hw_vec_push(&locks->all.families, family);
		hw_vec_push(&locks->votes, (struct hw_family_votes){id, HW_NONE, .kind = kind});
	}
	return id;
}

static uint32_t leader_of(const struct hw_run_locks *locks, uint32_t family)
{
	while (locks->votes.at[family].same_as != family)
		family = locks->votes.at[family].same_as;
	return family;
}

/** The lower, the more a family's name says. */
static unsigned rank_of(const struct hw_lock_family *family)
{
	return family->named_by == HW_BY_USER	   ? 0
	       : family->named_by == HW_BY_RUNTIME ? 1
						   : 2 + family->named_by;
}

/** One lock may have several names: it is taken in different places, or is named late. */
static void reconcile(struct hw_run_locks *locks, struct hw_lock *lock, uint32_t family,
		      const char *name)
{
	const struct hw_lock_family *known = &locks->all.families.at[lock->family],
				    *other = &locks->all.families.at[family];
	if (known->named_by == HW_BY_USE && other->named_by == HW_BY_USE) {
		locks->votes.at[leader_of(locks, family)].same_as = leader_of(locks, lock->family);
	} else if (rank_of(other) < rank_of(known) ||
		   (other->named_by == HW_BY_VARIABLE && known->named_by == HW_BY_VARIABLE &&
		    !hw_equal(other->name, name))) { // A row for a whole array.
		lock->family = family;
		lock->name = lasting_text(locks, name);
	}
}

static uint32_t add_lock(struct hw_run_locks *locks, const struct hw_condenser *condenser,
			 struct hw_lock lock)
{
	lock.name = lasting_text(locks, lock.name);
	lock.family = locks->family_ids.at[lock.family];
	lock.created = hw_run_node(condenser, lock.created);
	lock.last_holder_node = hw_run_node(condenser, lock.last_holder_node);
	lock.named = HW_NONE;
	lock.member = NULL;
	lock.releases = (__typeof__(lock.releases)){0};
	hw_vec_push(&locks->all.all, lock);
	return (uint32_t)locks->all.all.count - 1;
}

/** The same for one lock in every segment. */
static uint64_t identity_of(struct hw_run_locks *locks, const struct hw_lock *own)
{
	if (own->object == HW_NONE)
		return hw_pair(HW_NONE, locks->family_ids.at[own->family]);
	uint64_t life =
		own->born_at ? hw_id_key(own->count, own->born_at) : text_id(locks, own->member);
	return hw_id_key(own->object, life * UINT64_C(0xff51afd7ed558ccd));
}

uint32_t hw_run_lock(struct hw_run_locks *locks, const struct hw_condenser *condenser,
		     uint32_t lock)
{
	if (locks->lock_ids.at[lock] != HW_NONE)
		return locks->lock_ids.at[lock];
	const struct hw_lock *own = &condenser->segment->locks.all.at[lock];
	uint32_t *id = hw_map_at(&locks->ids, identity_of(locks, own));
	if (*id == HW_NONE)
		*id = add_lock(locks, condenser, *own);
	else
		reconcile(locks, &locks->all.all.at[*id], locks->family_ids.at[own->family],
			  own->name);
	return locks->lock_ids.at[lock] = *id;
}

static void keep_deadlocks(struct hw_run_locks *locks, const struct hw_condenser *condenser)
{
	const struct hw_locks *own = &condenser->segment->locks;
	hw_vec_each(deadlock, &own->deadlocks) {
		struct hw_deadlock kept = {.since = deadlock->since};
		hw_vec_each(id, &deadlock->waits) {
			struct hw_lock_wait wait = own->waits.at[*id];
			wait.node = hw_run_node(condenser, wait.node);
			wait.waker_node = wait.ahead = HW_NONE;
			wait.lock = hw_run_lock(locks, condenser, wait.lock);
			hw_vec_push(&kept.waits, (uint32_t)locks->stuck.count);
			hw_vec_push(&locks->stuck, wait);
		}
		hw_vec_push(&locks->all.deadlocks, kept);
	}
}

void hw_run_locks_begin(struct hw_run_locks *locks, const struct hw_condenser *condenser)
{
	const struct hw_profile *segment = condenser->segment;
	locks->family_ids.count = locks->lock_ids.count = 0;
	hw_vec_each(family, &segment->locks.families)
		hw_vec_push(&locks->family_ids, match_family(locks, condenser, *family));
	hw_vec_extend(&locks->lock_ids, segment->locks.all.count, 0xff);
	hw_vec_each(wait, &segment->locks.waits) {
		if (!hw_touches_core(&segment->segment, wait->begin, wait->end))
			continue;
		hw_run_lock(locks, condenser, wait->lock);
		const struct hw_lock *lock = &segment->locks.all.at[wait->lock];
		struct hw_family_votes *votes =
			&locks->votes.at[locks->family_ids.at[lock->family]];
		double ns = 1 + (double)hw_ns_in_core(&segment->segment, wait->begin, wait->end);
		votes->waited_ns += ns;
		votes->idle_ns += lock->is_idle ? ns : 0;
	}
	if (segment->segment.is_last)
		keep_deadlocks(locks, condenser);
}

void hw_run_locks_end(struct hw_run_locks *locks, const struct hw_condenser *condenser)
{
	const struct hw_profile *segment = condenser->segment;
	hw_vec_each(own, &segment->locks.all) {
		uint32_t id = (uint32_t)(own - segment->locks.all.at);
		if (own->family == HW_NONE || locks->lock_ids.at[id] != HW_NONE)
			continue;
		if (own->named != HW_NONE) {
			hw_run_lock(locks, condenser, id);
			continue;
		}
		// Later segments have had their turn, so if none has asked for it, none will.
		if (!own->born_at || !hw_segment_counts(&segment->segment, own->born_at) ||
		    hw_map_get(&locks->ids, identity_of(locks, own)) != HW_NONE)
			continue;
		uint32_t *quiet = &locks->votes.at[locks->family_ids.at[own->family]].quiet;
		if (*quiet == HW_NONE)
			*quiet = add_lock(locks, condenser, *own);
		else
			locks->all.all.at[*quiet].count += own->count;
	}
}

/** Of the families that share locks, the one with the most waiting gives the row its name. */
static uint32_t *choose_families(struct hw_run_locks *locks)
{
	size_t count = locks->votes.count;
	uint32_t *chosen = hw_new_ids(count);
	for (uint32_t id = 0; id < count; id++) {
		uint32_t *best = &chosen[leader_of(locks, id)];
		if (*best == HW_NONE ||
		    locks->votes.at[id].waited_ns > locks->votes.at[*best].waited_ns)
			*best = id;
	}
	for (uint32_t id = 0; id < count; id++)
		chosen[id] = chosen[leader_of(locks, id)];
	return chosen;
}

static void settle_families(struct hw_run_locks *locks, struct hw_arena *arena)
{
	HW_AUTO_FREE uint32_t *chosen = choose_families(locks);
	HW_AUTO_FREE uint32_t *new_ids = hw_new_ids(locks->votes.count);
	HW_AUTO_FREE struct hw_lock_family *old = locks->all.families.at;
	__auto_type families = &locks->all.families;
	*families = (__typeof__(*families)){
		.at = hw_new_array(struct hw_lock_family, locks->votes.count),
		.capacity = locks->votes.count};
	hw_vec_each(lock, &locks->all.all) {
		uint32_t was = chosen[lock->family];
		bool has_familys_name = hw_equal(lock->name, old[lock->family].name);
		if (new_ids[was] == HW_NONE) {
			new_ids[was] = (uint32_t)families->count;
			old[was].name = hw_arena_strdup(arena, old[was].name);
			old[was].first = (uint32_t)(lock - locks->all.all.at);
			old[was].count = 0;
			hw_vec_push(families, old[was]);
		}
		struct hw_lock_family *family = &families->at[lock->family = new_ids[was]];
		family->count += lock->count;
		lock->name = has_familys_name ? family->name : hw_arena_strdup(arena, lock->name);
		const struct hw_family_votes *votes = &locks->votes.at[was];
		lock->kind = votes->kind;
		if (votes->waited_ns > 0)
			lock->is_idle = votes->idle_ns > votes->waited_ns / 2;
	}
}

void hw_run_locks_finish(struct hw_run_locks *locks, const struct hw_condenser *condenser)
{
	settle_families(locks, &condenser->run->arena);
	struct hw_locks *all = &locks->all;
	for (uint32_t id = 0; id < all->all.count; id++)
		hw_vec_push(&all->waits, (struct hw_lock_wait){.lock = id,
							       .waker = HW_NONE,
							       .waker_node = HW_NONE,
							       .ahead = HW_NONE,
							       .sum = HW_NONE});
	hw_vec_each(deadlock, &all->deadlocks)
		hw_vec_each(id, &deadlock->waits)
			*id += (uint32_t)all->all.count;
	hw_vec_each(wait, &locks->stuck)
		hw_vec_push(&all->waits, *wait);
	condenser->run->locks = *all;
	hw_map_deinit(&locks->ids);
	hw_interner_deinit(&locks->family_keys);
	hw_interner_deinit(&locks->texts);
	hw_vec_deinit(&locks->votes);
	hw_vec_deinit(&locks->stuck);
	hw_vec_deinit(&locks->family_ids);
	hw_vec_deinit(&locks->lock_ids);
}
