#include "profile/weigh/forked_stacks.h"

#include "base/text/strings.h"
#include "profile/model/region_instances.h"

struct grafter {
	struct hw_profile *profile;
	struct hw_calls *calls;
	struct hw_region_index teams;
	uint32_t *opened_at; ///< By instance: its opener's own node, itself continued.
	uint32_t *forked_at; ///< By thread: its creator's node, itself continued.
	const struct hw_task_groups *groups;
	uint32_t *offered_at;  ///< By group of tasks: its opener's node, itself continued.
	struct hw_map sampled; ///< By thread and node, with and without the opener.
	struct hw_map done;    ///< By node, and by where it goes.
};

static bool is_openmp_runtime(const struct grafter *grafter, uint32_t node)
{
	const char *module = node == HW_NONE ? "" : hw_module_at(grafter->profile, node)->name;
	return hw_is_library_among(module, grafter->calls->platform->openmp_libraries) ||
	       hw_starts_with(module, "libhotwait-runtime");
}

/**
 * Copies the frames from `first` down to `last` under `parent`. `first` may take another function.
 */
static uint32_t copy_chain(struct grafter *grafter, uint32_t parent, uint32_t first, uint32_t last,
			   uint32_t function, bool is_foreign)
{
	HW_AUTO_FREE hw_ids chain = {0};
	for (uint32_t node = last; node != grafter->calls->nodes.at[first].parent;
	     node = grafter->calls->nodes.at[node].parent)
		hw_vec_push(&chain, node);
	for (size_t i = chain.count; i-- > 0;) {
		uint32_t node = chain.at[i], own = grafter->calls->nodes.at[node].function;
		parent = hw_calls_copy(grafter->calls, parent, node,
				       node == first && function != HW_NONE ? function : own,
				       is_foreign && node == first);
	}
	return parent;
}

/** The innermost function that OpenMP's runtime called, or HW_NONE. */
static uint32_t body_in(const struct grafter *grafter, uint32_t node)
{
	const struct hw_node *nodes = grafter->calls->nodes.at;
	uint32_t inner = HW_NONE;
	for (; node != HW_NONE; inner = node, node = nodes[node].parent) {
		const struct hw_function *function = hw_function_at(grafter->profile, node);
		// Only the runtime calls a body, so a stack that is cut there lacks nothing.
		bool is_cut_at_body = function->is_outlined && nodes[node].parent != HW_NONE &&
				      nodes[nodes[node].parent].function == HW_PSEUDO_CUT_STACK;
		if (function->is_system || nodes[node].function < HW_PSEUDO_COUNT ||
		    !(is_cut_at_body || is_openmp_runtime(grafter, nodes[node].parent)))
			continue;
		bool only_wraps =
			inner != HW_NONE && hw_function_at(grafter->profile, inner)->is_outlined;
		return only_wraps ? inner : node;
	}
	return HW_NONE;
}

static bool runs_a_task(const struct grafter *grafter, uint32_t body)
{
	const struct hw_node *node = &grafter->calls->nodes.at[body];
	return strstr(hw_function_at(grafter->profile, body)->full_name, "task_entry") ||
	       strstr(hw_function_at(grafter->profile, node->parent)->full_name, "task_entry");
}

/** HW_NONE if the stack is the opener's own already. */
static uint32_t into_region(struct grafter *grafter, uint32_t node, uint32_t opener,
			    uint32_t opening, bool is_worker)
{
	const struct hw_node opened = grafter->calls->nodes.at[opener],
			     at = grafter->calls->nodes.at[node];
	uint32_t first = body_in(grafter, node), function = HW_NONE;
	// The innermost body may be that of the region around this one.
	bool is_in_opening_call = first != HW_NONE && first == body_in(grafter, opening) &&
				  at.asker == grafter->calls->nodes.at[opening].asker;
	if (node == opening || is_in_opening_call) // Such as when it waits for the team.
		return copy_chain(grafter, opened.parent, at.asker, node, opened.function,
				  is_worker);
	if (first != HW_NONE) {
		const struct hw_function *body = hw_function_at(grafter->profile, first);
		bool is_the_regions =
			body->is_outlined &&
			(strstr(body->full_name, "_omp_fn")
				 ? hw_equal(body->name,
					    hw_function_at(grafter->profile, opener)->name)
				 : !runs_a_task(grafter, first));
		function = is_the_regions ? opened.function : body->parent;
		if (function == opened.function)
			return copy_chain(grafter, opened.parent, first, node, function, is_worker);
	} else if (at.is_cut) {
		for (first = node; grafter->calls->nodes.at[first].parent != HW_NONE;)
			first = grafter->calls->nodes.at[first].parent;
	} else if (!is_worker) {
		return HW_NONE;
	}
	uint32_t own =
		hw_calls_copy(grafter->calls, opened.parent, opener, opened.function, is_worker);
	return copy_chain(grafter, own, first == HW_NONE ? node : first, node, function, false);
}

static uint32_t into_creator(struct grafter *grafter, uint32_t node, uint32_t thread)
{
	const struct hw_node at = grafter->calls->nodes.at[node];
	uint32_t creator = grafter->forked_at[thread],
		 start = grafter->profile->threads.at[thread].start_node;
	if (at.is_cut)
		return node;
	if (at.entry != HW_NONE)
		return copy_chain(grafter, creator, at.entry, node, HW_NONE, true);
	if (start == HW_NONE || at.location == HW_NONE)
		return copy_chain(grafter, creator, node, node, HW_NONE, true);
	// The thread's function has left by a tail call, which is still not the creator's doing.
	return copy_chain(grafter, copy_chain(grafter, creator, start, start, HW_NONE, true), node,
			  node, HW_NONE, false);
}

static uint32_t into_group(struct grafter *grafter, uint32_t node, uint32_t opener)
{
	uint32_t task = hw_task_on_stack(grafter->calls, node);
	return task == HW_NONE ? node : copy_chain(grafter, opener, task, node, HW_NONE, true);
}

/** Where another thread opened the group that this one works for, or HW_NONE. */
static uint32_t offerer_at(const struct grafter *grafter, uint32_t thread, uint64_t time)
{
	uint32_t group = hw_task_group_at(grafter->groups, thread, time);
	return group == HW_NONE || grafter->groups->all.at[group].thread == thread
		       ? HW_NONE
		       : grafter->offered_at[group];
}

static uint32_t graft_one(struct grafter *grafter, uint32_t thread, uint32_t node, uint32_t id,
			  uint32_t offerer)
{
	if (offerer != HW_NONE)
		return into_group(grafter, node, offerer);
	const struct hw_region_instance *instance =
		id == HW_NONE ? NULL : &grafter->profile->annotations.region_instances.at[id];
	uint32_t grafted = instance && grafter->opened_at[id] != HW_NONE
				   ? into_region(grafter, node, grafter->opened_at[id],
						 instance->node, instance->thread != thread)
				   : HW_NONE;
	if (grafted != HW_NONE)
		return grafted;
	return grafter->forked_at[thread] == HW_NONE ? node : into_creator(grafter, node, thread);
}

static uint32_t graft(struct grafter *grafter, uint32_t thread, uint32_t node, uint64_t time)
{
	if (node == HW_NONE || thread == HW_NONE ||
	    grafter->calls->nodes.at[node].function == HW_PSEUDO_IDLE_POOL)
		return node;
	uint32_t instance = hw_region_at(&grafter->teams, thread, time, NULL);
	uint32_t opener = instance == HW_NONE ? HW_NONE : grafter->opened_at[instance];
	uint32_t offerer = opener == HW_NONE ? offerer_at(grafter, thread, time) : HW_NONE;
	if (opener == HW_NONE && offerer == HW_NONE && grafter->forked_at[thread] == HW_NONE)
		return node;
	bool is_worker =
		instance != HW_NONE &&
		grafter->profile->annotations.region_instances.at[instance].thread != thread;
	uint64_t key = hw_id_key(
		node, offerer != HW_NONE
			      ? hw_pair(HW_NONE - 1, offerer)
			      : hw_pair(opener, grafter->forked_at[thread] << 1 | is_worker));
	if (grafter->calls->nodes.at[node].entry == HW_NONE)
		key = hw_id_key(grafter->profile->threads.at[thread].start_node, key);
	uint32_t grafted = hw_map_get(&grafter->done, key);
	if (grafted != HW_NONE)
		return grafted;
	grafted = graft_one(grafter, thread, node, instance, offerer);
	uint32_t corrected = grafter->calls->nodes.at[node].corrected;
	if (grafted != node && corrected != node) {
		corrected = graft_one(grafter, thread, corrected, instance, offerer);
		grafter->calls->nodes.at[grafted].corrected = corrected;
		grafter->calls->nodes.at[corrected].fell_at = grafted;
	}
	return *hw_map_at(&grafter->done, key) = grafted;
}

/** In time order, since a worker may itself open a region or start threads. */
static void graft_openers(struct grafter *grafter)
{
	const struct hw_profile *profile = grafter->profile;
	const struct hw_annotations *all = &profile->annotations;
	uint32_t threads = (uint32_t)profile->threads.count;
	HW_AUTO_FREE hw_keyed_ids forks = {0};
	for (uint32_t id = 0; id < threads; id++)
		if (profile->threads.at[id].forked_at != HW_NONE)
			hw_vec_push(&forks,
				    (struct hw_keyed_id){profile->threads.at[id].begin, id});
	for (uint32_t id = 0; id < all->region_instances.count; id++)
		if (all->region_instances.at[id].node != HW_NONE)
			hw_vec_push(&forks, (struct hw_keyed_id){all->region_instances.at[id].begin,
								 threads + id});
	uint32_t first_group = threads + (uint32_t)all->region_instances.count;
	for (uint32_t id = 0; id < grafter->groups->all.count; id++)
		hw_vec_push(&forks, (struct hw_keyed_id){grafter->groups->all.at[id].begin,
							 first_group + id});
	hw_sort_by_key(&forks);
	hw_vec_each(fork, &forks) {
		uint64_t before = fork->key - !!fork->key;
		if (fork->id < threads) {
			const struct hw_thread *thread = &profile->threads.at[fork->id];
			grafter->forked_at[fork->id] =
				graft(grafter, thread->creator, thread->forked_at, before);
			continue;
		}
		if (fork->id >= first_group) {
			const struct hw_task_group *group =
				&grafter->groups->all.at[fork->id - first_group];
			grafter->offered_at[fork->id - first_group] =
				graft(grafter, group->thread, group->node, before);
			continue;
		}
		const struct hw_region_instance *instance =
			&all->region_instances.at[fork->id - threads];
		uint32_t own = grafter->calls->nodes.at[instance->node].asker;
		if (own != HW_NONE)
			grafter->opened_at[fork->id - threads] =
				graft(grafter, instance->thread, own, before);
	}
}

static bool borrows_a_samples_stack(const struct hw_slice *slice)
{
	return slice->state == HW_READY && !slice->is_sampled && slice->lock_wait == HW_NONE;
}

/** Queueing and short waits borrow stacks, which may have been seen in another region. */
static uint32_t graft_slice(struct grafter *grafter, const struct hw_slice *slice)
{
	const struct hw_profile *profile = grafter->profile;
	uint64_t time = slice->lock_wait == HW_NONE
				? hw_slice_time(slice)
				: profile->locks.waits.at[slice->lock_wait].begin;
	uint32_t instance = hw_region_at(&grafter->teams, slice->thread, time, NULL);
	uint64_t anywhere = hw_pair(slice->thread, slice->node);
	uint64_t here =
		instance == HW_NONE ? anywhere : hw_id_key(grafter->opened_at[instance], anywhere);
	bool borrows = borrows_a_samples_stack(slice);
	uint32_t node = borrows ? hw_map_get(&grafter->sampled, here) : HW_NONE;
	node = borrows && node == HW_NONE ? hw_map_get(&grafter->sampled, anywhere) : node;
	uint64_t seen_at = slice->wait != HW_NONE
				   ? hw_lent_at(&profile->result, &profile->waits.at[slice->wait])
			   : slice->state == HW_READY ? slice->sampled_at
						      : 0;
	if (node == HW_NONE)
		node = graft(grafter, slice->thread, slice->node, seen_at ? seen_at : time);
	if (slice->is_sampled && instance != HW_NONE) {
		*hw_map_at(&grafter->sampled, here) = node;
		*hw_map_at(&grafter->sampled, anywhere) = node;
	}
	return node;
}

static void graft_slices(struct grafter *grafter)
{
	struct hw_slices *slices = &grafter->profile->slices;
	// Outside any team, a thread's stack always goes to the same place.
	size_t node_count = grafter->calls->nodes.count;
	HW_AUTO_FREE uint32_t *last_thread = hw_new_ids(node_count);
	HW_AUTO_FREE uint32_t *last_graft = hw_new_ids(node_count);
	HW_AUTO_FREE hw_ids borrowers = {0};
	for (uint32_t id = 0; id < hw_slices_count(slices); id++) {
		struct hw_slice *slice = hw_slices_get(slices, id);
		if (borrows_a_samples_stack(slice)) {
			hw_vec_push(&borrowers, id);
			continue;
		}
		if (last_thread[slice->node] != slice->thread ||
		    grafter->teams.changes[slice->thread].count ||
		    grafter->groups->stints[slice->thread].count) {
			last_thread[slice->node] = slice->thread;
			last_graft[slice->node] = graft_slice(grafter, slice);
		}
		hw_slices_set_node(slices, id, last_graft[slice->node]);
	}
	hw_vec_each(id, &borrowers) {
		struct hw_slice *slice = hw_slices_get(slices, *id);
		hw_slices_set_node(slices, *id, graft_slice(grafter, slice));
	}
}

void hw_continue_forked_stacks(struct hw_profile *profile, const struct hw_task_groups *groups)
{
	const struct hw_annotations *all = &profile->annotations;
	HW_AUTO_FREE bool *is_team = hw_new_array(bool, all->region_instances.count);
	for (size_t id = 0; id < all->region_instances.count; id++)
		is_team[id] = all->region_instances.at[id].node != HW_NONE;
	HW_AUTO_FREE uint32_t *opened_at = hw_new_ids(all->region_instances.count);
	HW_AUTO_FREE uint32_t *forked_at = hw_new_ids(profile->threads.count);
	HW_AUTO_FREE uint32_t *offered_at = hw_new_ids(groups->all.count);
	struct grafter grafter = {profile,
				  &profile->calls,
				  .opened_at = opened_at,
				  .forked_at = forked_at,
				  .groups = groups,
				  .offered_at = offered_at};
	hw_region_index_init(&grafter.teams, all, is_team);
	graft_openers(&grafter);
	graft_slices(&grafter);
	hw_vec_each(wait, &profile->waits)
		wait->node = graft(&grafter, wait->thread, wait->node,
				   wait->lock_wait == HW_NONE
					   ? wait->begin
					   : profile->locks.waits.at[wait->lock_wait].begin);
	hw_vec_each(wait, &profile->locks.waits) {
		wait->node = graft(&grafter, wait->thread, wait->node, wait->begin);
		wait->waker_node = graft(&grafter, wait->waker, wait->waker_node,
					 wait->woken_at - !!wait->woken_at);
	}
	hw_vec_each(lock, &profile->locks.all)
		hw_vec_each(release, &lock->releases)
			release->node =
				graft(&grafter, release->thread, release->node, release->time);
	hw_region_index_deinit(&grafter.teams);
	hw_map_deinit(&grafter.done);
	hw_map_deinit(&grafter.sampled);
}
