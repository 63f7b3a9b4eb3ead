#include "profile/sync/parallel_regions.h"

#include "base/clock.h"
#include "profile/model/region_instances.h"
#include "profile/sync/thread_scopes.h"

struct finder {
	struct hw_syncs *syncs;

	struct hw_annotations *all;
	struct hw_map regions; ///< By kind and key.
	uint32_t *instance_of_team;
};

/** `node` names and places it, if it is new. */
static uint32_t region_for(struct finder *finder, enum hw_region_kind kind, uint32_t key,
			   uint32_t node)
{
	uint32_t id = hw_map_number(&finder->regions, hw_pair(kind, key));
	const struct hw_node *at = &finder->syncs->calls->nodes.at[node];
	const char *name = hw_calls_function(finder->syncs->calls, node)->name;
	if (id == finder->all->regions.count)
		hw_vec_push(&finder->all->regions,
			    (struct hw_region){name, "", kind, at->file, at->line,
					       .origin = at->line ? hw_pair(at->file, at->line)
							 : kind == HW_REGION_THREADS
								 ? 0
								 : hw_pair(at->location, 0)});
	return id;
}

/** Of an instance outside a segment's core, some rows may be missing. */
static bool is_shown(const struct finder *finder, uint32_t thread, uint64_t begin, uint64_t end)
{
	return hw_was_recorded(finder->syncs->threads, thread, begin, end) &&
	       hw_touches_core(&finder->syncs->input->segment, begin, end);
}

static void add_part(struct finder *finder, struct hw_region_instance *instance, uint32_t thread,
		     uint64_t begin)
{
	hw_vec_push(&finder->all->region_parts,
		    (struct hw_region_part){HW_MIN(HW_MAX(begin, instance->begin), instance->end),
					    instance->end, thread});
	instance->part_count++;
}

static void add_team(struct finder *finder, uint32_t id)
{
	struct hw_syncs *syncs = finder->syncs;
	const struct hw_team *team = &syncs->teams.at[id];
	struct hw_lock_place place = hw_lock_place(&syncs->places, team->node);
	uint64_t end = team->end ? team->end : syncs->threads->all.at[team->thread].end;
	if (!is_shown(finder, team->thread, team->begin, end))
		return;
	uint32_t region = region_for(finder, HW_REGION_PARALLEL,
				     team->body == HW_NONE ? place.site : ~team->body, place.node);
	struct hw_region_instance *instance =
		hw_add_region_instance(finder->all, region, team->thread, team->begin, end);
	finder->instance_of_team[id] = (uint32_t)finder->all->region_instances.count - 1;
	instance->node = team->node;
	// The call may be a tail call, whose line is unknown, but the body starts at the directive.
	if (team->body != HW_NONE) {
		finder->all->regions.at[region].origin = hw_pair(team->body, 0);
		uint32_t frame = syncs->calls->first_frame_of_location[team->body];
		const struct hw_frame_row *body = &syncs->result->frames.at[frame];
		if (body->line && body->file == finder->all->regions.at[region].file)
			finder->all->regions.at[region].line = body->line;
	}
	add_part(finder, instance, team->thread, team->begin);
	for (uint32_t at = team->last_member; at != HW_NONE;
	     at = syncs->members.at[at].earlier_member)
		if (syncs->members.at[at].thread != team->thread)
			add_part(finder, instance, syncs->members.at[at].thread,
				 syncs->members.at[at].entered);
}

/** When a thread began the yields that led up to `time`. Among busy threads they take long. */
static uint64_t polling_since(const hw_intervals *intervals, uint64_t earliest, uint64_t time)
{
	uint64_t since = time;
	for (size_t i = hw_vec_rank(intervals, begin, time); i-- > 0;) {
		const struct hw_interval *at = &intervals->at[i];
		if (at->begin < earliest)
			break;
		if (at->polls || at->has_yielded)
			since = at->begin;
		else if (since - at->begin > 50 * HW_US)
			break;
	}
	return since;
}

/** The time that a thread takes to wake up afterwards is no imbalance. */
static void add_waiting(const struct finder *finder, const struct hw_gathering *gathering,
			const struct hw_keyed_id *waits, size_t count,
			struct hw_region_instance *instance)
{
	struct hw_span counted = hw_counted_span(&finder->syncs->input->segment);
	for (size_t i = 0; i < count; i++) {
		const struct hw_lock_wait *wait = &finder->syncs->locks->waits.at[waits[i].id];
		uint64_t arrived = wait->begin;
		if (gathering->is_on_futex && !wait->is_continued &&
		    wait->thread != gathering->last_thread)
			arrived = polling_since(
				&finder->syncs->model->activities[wait->thread].intervals,
				instance->begin, arrived);
		hw_each_overlap(piece, finder->syncs->threads->all.at[wait->thread].active,
				HW_MAX(arrived, counted.begin),
				HW_MIN(HW_MIN(wait->end, gathering->released), counted.end))
			instance->barrier_wait_ns += piece.end - piece.begin;
	}
	instance->slowest_thread = instance->part_count > 1 ? gathering->last_thread : HW_NONE;
}

/** C++'s barriers share a few futexes of the library's own, and so are told apart by name. */
static uint32_t region_of_barrier(struct finder *finder, const struct hw_gathering *gathering,
				  const struct hw_lock *lock)
{
	struct hw_syncs *syncs = finder->syncs;
	const struct hw_lock_family *family = &syncs->locks->families.at[lock->family];
	struct hw_lock_place place = hw_lock_place(&syncs->places, gathering->last_node);
	bool is_shared = lock->object != HW_NONE && family->named_by == HW_BY_USE &&
			 syncs->result->objects.at[lock->object].module != HW_NONE &&
			 place.expression;
	uint32_t region = region_for(finder, HW_REGION_BARRIER,
				     is_shared ? ~place.member : lock->family, place.node);
	struct hw_region *phase = &finder->all->regions.at[region];
	if (phase->instances.count)
		return region;
	if (is_shared || gathering->team != HW_NONE)
		phase->name =
			hw_arena_format(syncs->arena, "%s in %s",
					is_shared ? place.expression : "barrier", phase->name);
	else
		phase->name = family->name;
	// Its line is only where the first phase ended, but for OpenMP's, which are each at one
	// line.
	phase->origin = gathering->team == HW_NONE ? 0 : phase->origin;
	return region;
}

/** A phase begins at the last barrier, of any name, that its threads passed. */
static void add_phase(struct finder *finder, const struct hw_gathering *gathering,
		      const struct hw_keyed_id *waits, size_t count, const uint64_t *passed_at)
{
	const struct hw_locks *locks = finder->syncs->locks;
	uint64_t begin =
		gathering->team == HW_NONE ? 0 : finder->syncs->teams.at[gathering->team].begin;
	for (size_t i = 0; i < count; i++) {
		const struct hw_lock_wait *wait = &locks->waits.at[waits[i].id];
		if (wait->never_ended)
			return;
		begin = HW_MAX(begin, passed_at[wait->thread]);
	}
	begin = HW_MIN(begin, locks->waits.at[waits[0].id].begin);
	if (!is_shown(finder, gathering->last_thread, begin, gathering->released))
		return;
	// Not the gathering's, since a wait may have been moved to another lock.
	const struct hw_lock *lock = &locks->all.at[locks->waits.at[waits[0].id].lock];
	uint32_t region = region_of_barrier(finder, gathering, lock);
	struct hw_region_instance *instance = hw_add_region_instance(
		finder->all, region, gathering->last_thread, begin, gathering->released);
	for (size_t i = 0; i < count; i++)
		if (!locks->waits.at[waits[i].id].is_continued)
			add_part(finder, instance, locks->waits.at[waits[i].id].thread, begin);
	add_waiting(finder, gathering, waits, count, instance);
}

static void add_gatherings(struct finder *finder)
{
	struct hw_syncs *syncs = finder->syncs;
	HW_AUTO_FREE uint64_t *passed_at = hw_new_array(uint64_t, syncs->threads->all.count);
	for (size_t thread = 0; thread < syncs->threads->all.count; thread++)
		passed_at[thread] = syncs->threads->all.at[thread].begin;
	HW_AUTO_FREE hw_keyed_ids by_gathering = {0};
	for (uint32_t id = 0; id < syncs->details.count; id++)
		if (syncs->details.at[id].gathering != HW_NONE)
			hw_vec_push(&by_gathering,
				    (struct hw_keyed_id){syncs->details.at[id].gathering, id});
	hw_sort_by_key(&by_gathering);
	HW_AUTO_FREE hw_keyed_ids in_order = {0};
	for (size_t first = 0; first < by_gathering.count;
	     first = hw_end_of_run(&by_gathering, first))
		hw_vec_push(&in_order,
			    (struct hw_keyed_id){
				    syncs->gatherings.at[by_gathering.at[first].key].released,
				    (uint32_t)first});
	hw_sort_by_key(&in_order);
	hw_vec_each(item, &in_order) {
		size_t first = item->id, end = hw_end_of_run(&by_gathering, first);
		const struct hw_gathering *gathering =
			&syncs->gatherings.at[by_gathering.at[first].key];
		if (!gathering->closes_team)
			add_phase(finder, gathering, &by_gathering.at[first], end - first,
				  passed_at);
		else if (finder->instance_of_team[gathering->team] != HW_NONE)
			add_waiting(finder, gathering, &by_gathering.at[first], end - first,
				    &finder->all->region_instances
					     .at[finder->instance_of_team[gathering->team]]);
		for (size_t i = first; i < end; i++)
			passed_at[syncs->locks->waits.at[by_gathering.at[i].id].thread] =
				gathering->released;
	}
}

/** One thread's part in one of TBB's algorithms. */
struct share {
	uint64_t begin, idle_ns;
	uint32_t thread;
};

typedef HW_VEC(struct share) shares;

/** A thread is idle from the end of a task to its next, or to the end of the algorithm's last. */
static void add_shares(const struct hw_syncs *syncs, uint32_t thread, shares *by_group)
{
	const struct hw_task_groups *groups = &syncs->model->task_groups;
	const hw_stints *stints = &groups->stints[thread];
	struct hw_span counted = hw_counted_span(&syncs->input->segment);
	hw_vec_each(stint, stints) {
		const struct hw_task_group *group = &groups->all.at[stint->group];
		shares *all = &by_group[stint->group];
		if (!group->is_algorithm)
			continue;
		if (!all->count || hw_vec_last(all)->thread != thread)
			hw_vec_push(all, (struct share){thread == group->thread ? group->begin
										: stint->begin,
							0, thread});
		uint64_t next = stint < hw_vec_last(stints) ? stint[1].begin : UINT64_MAX;
		// Going from one task to the next is the scheduler's cost, and no imbalance.
		if (next <= stint->end + HW_BRIEF_TASK_NS)
			continue;
		hw_each_overlap(piece, syncs->threads->all.at[thread].active,
				HW_MAX(stint->end, counted.begin),
				HW_MIN(HW_MIN(next, group->done), counted.end)) {
			hw_vec_last(all)->idle_ns += piece.end - piece.begin;
			// With a CPU, it might have found its next task at once.
			if (next < group->done)
				hw_vec_last(all)->idle_ns -=
					hw_ns_in_state(&syncs->model->activities[thread].intervals,
						       HW_READY, piece.begin, piece.end);
		}
	}
}

static void add_algorithm(struct finder *finder, const struct hw_task_group *group,
			  const shares *all)
{
	struct hw_syncs *syncs = finder->syncs;
	if (!all->count || group->node == HW_NONE ||
	    !is_shown(finder, group->thread, group->begin, group->end))
		return;
	struct hw_lock_place place =
		hw_lock_place(&syncs->places, hw_user_of_tbb(syncs->calls, group->node));
	uint32_t region = region_for(finder, HW_REGION_PARALLEL, place.site, place.node);
	struct hw_region_instance *instance = hw_add_region_instance(
		finder->all, region, group->thread, group->begin, group->end);
	hw_vec_each(share, all) {
		add_part(finder, instance, share->thread, share->begin);
		instance->barrier_wait_ns += share->idle_ns;
	}
	instance->slowest_thread = all->count > 1 ? group->last_thread : HW_NONE;
}

static void add_algorithms(struct finder *finder)
{
	const struct hw_task_groups *groups = &finder->syncs->model->task_groups;
	HW_AUTO_FREE shares *by_group = hw_new_array(shares, groups->all.count);
	for (uint32_t thread = 0; thread < groups->thread_count; thread++)
		add_shares(finder->syncs, thread, by_group);
	for (size_t id = 0; id < groups->all.count; id++) {
		add_algorithm(finder, &groups->all.at[id], &by_group[id]);
		hw_vec_deinit(&by_group[id]);
	}
}

/** Sets `forked_at`, and gives each such thread its join. */
static void find_joined_threads(struct finder *finder, struct hw_span *join_of)
{
	struct hw_syncs *syncs = finder->syncs;
	HW_AUTO_FREE bool *is_pooled = hw_new_array(bool, syncs->threads->all.count);
	hw_vec_each(member, &syncs->members)
		is_pooled[member->thread] |= syncs->teams.at[member->team].thread != member->thread;
	for (uint32_t id = 0; id < syncs->details.count; id++) {
		const struct hw_lock_wait *wait = &syncs->locks->waits.at[id];
		uint32_t thread = syncs->details.at[id].owner;
		if (syncs->locks->all.at[wait->lock].kind != HW_LOCK_JOIN || thread == HW_NONE ||
		    is_pooled[thread] || hw_turned_back(wait) ||
		    syncs->threads->all.at[thread].creator != wait->thread ||
		    syncs->result->threads.at[thread].stack == HW_NONE)
			continue;
		uint32_t created =
			syncs->calls->node_of_stack[syncs->result->threads.at[thread].stack];
		// A helper of MPI's is not forked work.
		if (syncs->calls->nodes.at[created].mpi)
			continue;
		join_of[thread] = (struct hw_span){wait->begin, wait->end};
		syncs->model->forked_at[thread] =
			hw_calls_common(syncs->calls, created, wait->node);
	}
}

/** To start a thread can take it and its creator this long, which is no share of any work. */
#define LEAST_SHARE_NS (500 * HW_US)

/** The creator is one of the team if it takes a share of the work before it joins. */
static void add_batch(struct finder *finder, const struct hw_keyed_id *threads, size_t count,
		      const struct hw_span *join_of, bool may_work_too)
{
	struct hw_syncs *syncs = finder->syncs;
	uint32_t forked_at = syncs->model->forked_at[threads[0].id];
	const struct hw_thread *first = &syncs->threads->all.at[threads[0].id];
	uint64_t end = 0, joining = UINT64_MAX, work_ns = 0;
	for (size_t i = 0; i < count; i++) {
		const struct hw_span *join = &join_of[threads[i].id];
		end = HW_MAX(end, join->end);
		joining = HW_MIN(joining, join->begin);
		work_ns += syncs->histories->of[threads[i].id].running_ns;
	}
	uint64_t all_created = syncs->threads->all.at[threads[count - 1].id].begin;
	uint64_t own_ns =
		may_work_too && joining > all_created
			? hw_ns_in_state(&syncs->model->activities[first->creator].intervals,
					 HW_RUNNING, all_created, joining)
			: 0;
	bool works_too = own_ns > work_ns / count / 4 &&
			 HW_MIN(own_ns, first->end - first->begin) > LEAST_SHARE_NS;
	if (count + works_too < 2 || !is_shown(finder, first->creator, first->begin, end))
		return;
	// With no lines, the copies of an unrolled loop would each have a site.
	const struct hw_node *call = &syncs->calls->nodes.at[forked_at];
	uint32_t key = call->line ? hw_lock_place(&syncs->places, forked_at).site : ~call->function;
	uint32_t region = region_for(finder, HW_REGION_THREADS, key, forked_at);
	struct hw_region_instance *instance =
		hw_add_region_instance(finder->all, region, first->creator, first->begin, end);
	uint64_t last = 0, arrivals = 0;
	for (size_t i = 0; i < count + works_too; i++) {
		uint32_t thread = i < count ? threads[i].id : first->creator;
		uint64_t arrived =
			i < count ? HW_MIN(syncs->threads->all.at[thread].end, end) : joining;
		add_part(finder, instance, thread, syncs->threads->all.at[thread].begin);
		instance->slowest_thread = arrived >= last ? thread : instance->slowest_thread;
		last = HW_MAX(last, arrived);
		arrivals += arrived;
	}
	instance->barrier_wait_ns = last * instance->part_count - arrivals;
}

/** Whether the creator waited for something between two starts, as a server does for a client. */
static bool start_apart(const struct hw_syncs *syncs, uint32_t earlier, uint32_t later,
			uint64_t joined)
{
	const struct hw_thread *first = &syncs->threads->all.at[earlier];
	uint64_t blocked_ns =
		hw_ns_in_state(&syncs->model->activities[first->creator].intervals, HW_BLOCKED,
			       first->begin, syncs->threads->all.at[later].begin);
	return blocked_ns > 10 * HW_MS && first->begin + 10 * blocked_ns > joined;
}

/**
 * A batch is started with no join or long wait in between, and joined with no start in between. So
 * a thread that outlasts several batches is in none, and neither are threads that replace each
 * other one by one.
 */
static void add_batches(struct finder *finder, const struct hw_keyed_id *threads, size_t count,
			const struct hw_span *join_of)
{
	struct hw_syncs *syncs = finder->syncs;
	HW_AUTO_FREE hw_keyed_ids starts = {0};
	HW_AUTO_FREE hw_keyed_ids joins = {0};
	for (size_t i = 0; i < count; i++) {
		uint32_t id = threads[i].id;
		hw_vec_push(&starts, (struct hw_keyed_id){syncs->threads->all.at[id].begin, id});
		hw_vec_push(&joins, (struct hw_keyed_id){join_of[id].end, id});
	}
	hw_sort_by_key(&starts);
	hw_sort_by_key(&joins);
	HW_AUTO_FREE hw_keyed_ids batches = {0};
	hw_vec_each(start, &starts) {
		uint64_t joined = join_of[start->id].end;
		size_t joins_before = hw_vec_rank(&joins, key, start->key),
		       starts_before = hw_vec_rank(&starts, key, joined - 1);
		hw_vec_push(&batches, (struct hw_keyed_id){hw_pair((uint32_t)joins_before,
								   (uint32_t)starts_before),
							   start->id});
	}
	hw_sort_by_key(&batches);
	for (size_t first = 0, end = 0; first < batches.count; first = end) {
		for (end = first + 1;
		     end < batches.count && batches.at[end].key == batches.at[first].key; end++)
			if (start_apart(syncs, batches.at[end - 1].id, batches.at[end].id,
					join_of[batches.at[end].id].end))
				break;
		uint32_t last = batches.at[end - 1].id,
			 starts_before = (uint32_t)batches.at[first].key;
		// What the creator does after it has started others is no share of this batch.
		bool is_latest = starts_before && starts.at[starts_before - 1].id == last;
		add_batch(finder, &batches.at[first], end - first, join_of, is_latest);
	}
}

static void add_joined_threads(struct finder *finder)
{
	struct hw_syncs *syncs = finder->syncs;
	HW_AUTO_FREE struct hw_span *join_of =
		hw_new_array(struct hw_span, syncs->threads->all.count);
	find_joined_threads(finder, join_of);
	hw_find_thread_scopes(syncs, join_of);
	HW_AUTO_FREE hw_keyed_ids by_call = {0};
	for (uint32_t id = 0; id < syncs->threads->all.count; id++) {
		uint32_t forked_at = syncs->model->forked_at[id];
		if (forked_at != HW_NONE)
			hw_vec_push(&by_call,
				    (struct hw_keyed_id){
					    hw_pair(syncs->threads->all.at[id].creator,
						    syncs->calls->nodes.at[forked_at].function),
					    id});
	}
	hw_sort_by_key(&by_call);
	for (size_t first = 0, end = 0; first < by_call.count; first = end) {
		end = hw_end_of_run(&by_call, first);
		add_batches(finder, &by_call.at[first], end - first, join_of);
	}
}

void hw_find_regions(struct hw_syncs *syncs)
{
	HW_AUTO_FREE uint32_t *instance_of_team = hw_new_ids(syncs->teams.count);
	struct finder finder = {syncs, &syncs->model->regions, {0}, instance_of_team};
	for (uint32_t id = 0; id < syncs->teams.count; id++)
		add_team(&finder, id);
	add_gatherings(&finder);
	syncs->model->task_groups = hw_read_task_groups(syncs->input, syncs->calls, syncs->threads);
	add_algorithms(&finder);
	add_joined_threads(&finder);
	hw_map_deinit(&finder.regions);
	hw_rank_region_instances(finder.all);
}
