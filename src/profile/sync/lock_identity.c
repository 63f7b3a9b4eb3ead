#include "profile/sync/lock_identity.h"

/** A C++ or Rust lock is neither initialized nor destroyed by any call. */
static uint32_t member_used(struct hw_lock_identities *identities, const struct hw_sync_row *row)
{
	if (row->object == HW_NONE || row->stack == HW_NONE || row->kind == HW_LOCK_GIL ||
	    identities->result->objects.at[row->object].module != HW_NONE)
		return HW_NONE;
	return hw_lock_place(identities->places,
			     identities->places->calls->node_of_stack[row->stack])
		.member;
}

void hw_lock_identities_init(struct hw_lock_identities *identities, struct hw_locks *locks,
			     struct hw_lock_places *places)
{
	const struct hw_result *result = places->calls->result;
	*identities = (struct hw_lock_identities){result, locks, places,
						  .current = hw_new_ids(result->objects.count)};
	for (uint32_t id = 0; id < result->syncs.count; id++) {
		const struct hw_sync_row *row = &result->syncs.at[id];
		bool is_wait = row->action == HW_SYNC_WAIT || row->action == HW_SYNC_BRIEF_WAITS;
		uint32_t member = is_wait ? member_used(identities, row) : HW_NONE;
		if (member == HW_NONE)
			continue;
		uint32_t *last = hw_map_at(&identities->last_uses, hw_pair(row->object, member));
		if (*last == HW_NONE || result->syncs.at[*last].time < row->time)
			*last = id;
	}
}

void hw_lock_identities_deinit(struct hw_lock_identities *identities)
{
	free(identities->current);
	hw_vec_deinit(&identities->states);
	hw_map_deinit(&identities->objects);
	hw_map_deinit(&identities->names);
	hw_map_deinit(&identities->last_uses);
	hw_map_deinit(&identities->placeless);
	hw_vec_deinit(&identities->by_address);
}

static uint64_t key_of(const struct hw_lock_identities *identities, uint32_t object,
		       uint64_t offset)
{
	const struct hw_object_row *row = &identities->result->objects.at[object];
	return hw_id_key(row->process, row->address + offset);
}

static uint32_t add_lock(struct hw_lock_identities *identities, uint32_t object,
			 enum hw_lock_kind kind)
{
	struct hw_locks *locks = identities->locks;
	hw_vec_push(&locks->all, (struct hw_lock){.object = object,
						  .family = HW_NONE,
						  .created = HW_NONE,
						  .named = HW_NONE,
						  .count = 1,
						  .kind = (uint8_t)kind,
						  .last_holder = HW_NONE,
						  .last_holder_node = HW_NONE});
	hw_vec_push(&identities->states,
		    (struct hw_lock_state){.creator = HW_NONE,
					   .known_as = kind == HW_LOCK_GIL ? "GIL" : NULL});
	return (uint32_t)locks->all.count - 1;
}

uint32_t hw_lock_in(struct hw_lock_identities *identities, uint32_t object, enum hw_lock_kind kind)
{
	uint32_t id = identities->current[object];
	if (id != HW_NONE) {
		// A look at a blocked thread takes any lock for a futex.
		if (identities->states.at[id].is_only_named ||
		    identities->locks->all.at[id].kind == HW_LOCK_FUTEX)
			identities->locks->all.at[id].kind = (uint8_t)kind;
		identities->states.at[id].is_only_named = false;
		return id;
	}
	id = identities->current[object] = add_lock(identities, object, kind);
	*hw_map_at(&identities->objects, key_of(identities, object, 0)) = object;
	struct hw_lock *lock = &identities->locks->all.at[id];
	lock->named = hw_map_get(&identities->names, key_of(identities, object, 0));
	for (uint32_t original = object;
	     (original = identities->result->objects.at[original].original) != HW_NONE;) {
		if (identities->current[original] == HW_NONE)
			continue;
		lock->created = identities->locks->all.at[identities->current[original]].created;
		lock->named = identities->locks->all.at[identities->current[original]].named;
		break;
	}
	return id;
}

static void retire_lock(struct hw_lock_identities *identities, uint32_t object)
{
	identities->current[object] = HW_NONE;
	if (hw_map_get(&identities->names, key_of(identities, object, 0)) != HW_NONE)
		*hw_map_at(&identities->names, key_of(identities, object, 0)) = HW_NONE;
}

static uint32_t lock_called_so(struct hw_lock_identities *identities, const struct hw_sync_row *row)
{
	uint32_t id = hw_lock_in(identities, row->object, row->kind),
		 member = member_used(identities, row);
	const struct hw_lock *lock = &identities->locks->all.at[id];
	const struct hw_lock_state *state = &identities->states.at[id];
	if (member == HW_NONE || lock->created != HW_NONE || lock->named != HW_NONE)
		return id;
	if (state->known_until && state->known_until < row->time && !state->open_waits) {
		retire_lock(identities, row->object);
		id = hw_lock_in(identities, row->object, row->kind);
	}
	uint32_t last = hw_map_get(&identities->last_uses, hw_pair(row->object, member));
	uint64_t *known_until = &identities->states.at[id].known_until;
	*known_until = HW_MAX(*known_until, identities->result->syncs.at[last].time);
	return id;
}

uint32_t hw_lock_awaited(struct hw_lock_identities *identities, const struct hw_sync_row *row)
{
	uint32_t id = lock_called_so(identities, row);
	struct hw_lock *lock = &identities->locks->all.at[id];
	struct hw_lock_state *state = &identities->states.at[id];
	// To name an object through ITT, as TBB does its workers' beds, does not make it a lock.
	if (!state->has_seen_wait && lock->kind == HW_LOCK_USER)
		lock->kind = row->kind;
	if (row->kind == HW_LOCK_USER && state->has_seen_wait && state->waited_as == HW_LOCK_FUTEX)
		lock->kind = HW_LOCK_USER;
	state->has_seen_wait = true;
	state->waited_as = row->kind;
	return id;
}

/** A name may be for a structure, with a lock or its futex at any word of it. */
static void take_name(struct hw_lock_identities *identities, uint32_t id)
{
	enum { LARGEST_LOCK = 256, WORD = 4 };
	const struct hw_sync_row *row = &identities->result->syncs.at[id];
	if (identities->current[row->object] == HW_NONE) {
		uint32_t lock = hw_lock_in(identities, row->object, row->kind);
		identities->states.at[lock].is_only_named = true;
	}
	for (uint64_t offset = 0; offset < HW_MIN(HW_MAX(row->count, 1), LARGEST_LOCK);
	     offset += WORD) {
		uint64_t key = key_of(identities, row->object, offset);
		uint32_t object = offset ? hw_map_get(&identities->objects, key) : row->object;
		uint32_t named = *hw_map_at(&identities->names, key) =
			row->text == HW_NONE ? HW_NONE : id;
		if (object != HW_NONE && identities->current[object] != HW_NONE)
			identities->locks->all.at[identities->current[object]].named = named;
	}
}

static void note_creation(struct hw_lock_identities *identities, uint32_t lock,
			  const struct hw_sync_row *row)
{
	identities->states.at[lock].creator = row->thread;
	identities->locks->all.at[lock].born_at = HW_MAX(row->time, 1);
	if (row->stack != HW_NONE)
		identities->locks->all.at[lock].created =
			identities->places->calls->node_of_stack[row->stack];
}

/** Ends the life of the lock at the object, and if the row makes one, begins that one's. */
static void renew(struct hw_lock_identities *identities, uint32_t object,
		  const struct hw_sync_row *row)
{
	bool makes = row->action == HW_SYNC_INIT || row->action == HW_SYNC_INIT_BETWEEN;
	uint32_t old = identities->current[object];
	// A program may name a lock first, and then initialize it.
	if (!makes || (old != HW_NONE && !identities->states.at[old].is_only_named))
		retire_lock(identities, object);
	if (makes)
		note_creation(identities, hw_lock_in(identities, object, row->kind), row);
}

static const hw_keyed_ids *objects_by_address(struct hw_lock_identities *identities)
{
	const struct hw_result *result = identities->result;
	if (!identities->by_address.count) {
		for (uint32_t id = 0; id < result->objects.count; id++)
			hw_vec_push(&identities->by_address,
				    (struct hw_keyed_id){result->objects.at[id].address, id});
		hw_sort_by_key(&identities->by_address);
	}
	return &identities->by_address;
}

/** Only those of its locks that some other row is about have objects. One lock stands for the rest.
 */
static void take_series(struct hw_lock_identities *identities, const struct hw_sync_row *row)
{
	const struct hw_object_row *objects = identities->result->objects.at;
	const struct hw_object_row *first = &objects[row->object], *last = &objects[row->other];
	uint64_t low = HW_MIN(first->address, last->address),
		 high = HW_MAX(first->address, last->address),
		 stride = (high - low) / ((uint64_t)row->count + 1);
	const hw_keyed_ids *sorted = objects_by_address(identities);
	uint32_t left = row->count;
	for (size_t i = hw_vec_rank(sorted, key, low);
	     stride && left && i < sorted->count && sorted->at[i].key < high; i++) {
		if (objects[sorted->at[i].id].process != first->process ||
		    (sorted->at[i].key - low) % stride)
			continue;
		renew(identities, sorted->at[i].id, row);
		left--;
	}
	if (row->action == HW_SYNC_INIT_BETWEEN && left) {
		uint32_t rest = add_lock(identities, row->object, row->kind);
		identities->locks->all.at[rest].count = left;
		note_creation(identities, rest, row);
	}
}

void hw_lock_identities_take(struct hw_lock_identities *identities, uint32_t id)
{
	const struct hw_sync_row *row = &identities->result->syncs.at[id];
	if (row->action == HW_SYNC_NAME)
		take_name(identities, id);
	else if (row->action == HW_SYNC_INIT || row->action == HW_SYNC_DESTROY)
		renew(identities, row->object, row);
	else if (row->other != HW_NONE)
		take_series(identities, row);
}

uint32_t hw_lock_without_object(struct hw_lock_identities *identities, enum hw_lock_kind kind,
				uint32_t key)
{
	uint32_t *id = hw_map_at(&identities->placeless, hw_pair(kind, key));
	if (*id == HW_NONE)
		*id = add_lock(identities, HW_NONE, kind);
	return *id;
}
