#include "profile/replay/phases.h"

#include "profile/select/selection_time.h"

/** Threads finish together if the mean one waits for under this part of the phase. */
enum { TOGETHER_PART = 40 };
/** A pool that lacks work for over this part of the time is paced by whoever feeds it. */
enum { STARVED_PART = 10 };

/** A phase before it has cues. A part ends where its thread ran out of work, if that is known. */
struct outline {
	HW_VEC(struct hw_region_part) parts;
	hw_movements takes;
	uint32_t region;
	bool ends_together;
};

struct planner {
	struct hw_draft *draft;
	const struct hw_profile *profile;
	const struct hw_use_index *index;
	struct outline outline;
	hw_spans *taken; ///< By thread: the time that is in a pool's phase.
};

/** Each part is cut where its thread took a job. */
static void add_jobs(struct planner *planner, struct hw_phase *phase)
{
	struct hw_script *script = planner->draft->script;
	const struct outline *outline = &planner->outline;
	hw_cleanup(hw_map_deinit) struct hw_map part_of = {0};
	// What a thread took while another stood idle was not there for the taking.
	uint64_t first_idle = UINT64_MAX;
	for (uint32_t i = 0; i < phase->part_count; i++) {
		*hw_map_at(&part_of, outline->parts.at[i].thread) = i;
		first_idle = HW_MIN(first_idle, outline->parts.at[i].end);
		hw_vec_push(&script->jobs,
			    (struct hw_taken_job){script->parts.at[phase->first_part + i].cues, 1});
	}
	HW_AUTO_FREE uint32_t *open_jobs = hw_new_array(uint32_t, phase->part_count);
	for (uint32_t i = 0; i < phase->part_count; i++)
		open_jobs[i] = phase->first_job + i;
	hw_vec_each(take, &outline->takes) {
		uint32_t part = hw_map_get(&part_of, take->thread);
		if (part == HW_NONE || take->time <= outline->parts.at[part].begin ||
		    take->time >= first_idle)
			continue;
		struct hw_taken_job *open = &script->jobs.at[open_jobs[part]];
		struct hw_taken_job next = {
			{hw_draft_mark(planner->draft, take->thread, take->time, 0), open->cues.to},
			1};
		open->cues.to = next.cues.from;
		open->count = take->amount;
		open_jobs[part] = (uint32_t)script->jobs.count;
		hw_vec_push(&script->jobs, next);
	}
	phase->job_count = (uint32_t)script->jobs.count - phase->first_job;
}

static void add_phase(struct planner *planner)
{
	struct hw_script *script = planner->draft->script;
	const struct outline *outline = &planner->outline;
	struct hw_phase phase = {(uint32_t)script->parts.count, (uint32_t)outline->parts.count,
				 (uint32_t)script->jobs.count, .region = outline->region};
	bool has_jobs = outline->takes.count > 2 * outline->parts.count;
	if (has_jobs)
		phase.dealt_in = HW_ALWAYS;
	else if (outline->ends_together)
		phase.dealt_in = HW_IF_LIKELY | HW_AT_BEST;
	if (phase.part_count < 2 || (!phase.dealt_in && phase.region == HW_NONE))
		return;
	hw_vec_each(part, &outline->parts) {
		struct hw_cue_range cues = {
			hw_draft_mark(planner->draft, part->thread, part->begin, 0),
			hw_draft_mark(planner->draft, part->thread, part->end, 0)};
		hw_vec_push(&script->parts, (struct hw_phase_part){.cues = cues});
	}
	if (has_jobs)
		add_jobs(planner, &phase);
	else if (phase.dealt_in)
		script->distinct |= HW_AT_BEST | HW_AT_WORST;
	hw_vec_push(&script->phases, phase);
}

/** A thread of a pool, while the waits on its queue are read in time order. */
struct worker {
	uint64_t busy_since; ///< Or UINT64_MAX if it has not worked in this phase.
	uint64_t idle_since, idle_ns;
	uint32_t thread;
	bool is_busy;
};

typedef HW_VEC(struct worker) worker_list;

static void end_pool_phase(struct planner *planner, worker_list *workers, const hw_movements *takes)
{
	struct outline *outline = &planner->outline;
	outline->parts.count = outline->takes.count = 0;
	struct hw_span whole = {UINT64_MAX, 0};
	uint64_t starved_ns = 0, ends = 0;
	hw_vec_each(worker, workers) {
		if (worker->busy_since == UINT64_MAX)
			continue;
		hw_vec_push(&outline->parts,
			    (struct hw_region_part){worker->busy_since, worker->idle_since,
						    worker->thread});
		whole = (struct hw_span){HW_MIN(whole.begin, worker->busy_since),
					 HW_MAX(whole.end, worker->idle_since)};
		starved_ns += worker->idle_ns;
		ends += worker->idle_since;
		*worker = (struct worker){UINT64_MAX, .thread = worker->thread};
	}
	uint64_t count = outline->parts.count, room_ns = (whole.end - whole.begin) * count;
	hw_vec_each(part, &outline->parts)
		starved_ns += part->begin - whole.begin;
	if (count < 2 || starved_ns * STARVED_PART > room_ns)
		return;
	for (size_t i = hw_vec_rank(takes, time, whole.begin);
	     i < takes->count && takes->at[i].time < whole.end; i++)
		hw_vec_push(&outline->takes, takes->at[i]);
	outline->region = HW_NONE;
	outline->ends_together = (whole.end * count - ends) * TOGETHER_PART < room_ns;
	size_t before = planner->draft->script->phases.count;
	add_phase(planner);
	hw_vec_each(part, &outline->parts)
		if (planner->draft->script->phases.count > before)
			hw_vec_push(&planner->taken[part->thread],
				    (struct hw_span){part->begin, part->end});
}

/** Adds when each worker got busy, with an odd id, and when it went idle, with an even one. */
static void list_turns(const struct hw_profile *profile, const struct hw_keyed_id *waits,
		       size_t count, worker_list *workers, hw_keyed_ids *ret)
{
	hw_cleanup(hw_map_deinit) struct hw_map numbers = {0};
	for (size_t i = 0; i < count; i++) {
		const struct hw_lock_wait *wait = &profile->locks.waits.at[waits[i].id];
		uint32_t number = hw_map_number(&numbers, wait->thread);
		if (number == workers->count) {
			hw_vec_push(workers, (struct worker){UINT64_MAX, .thread = wait->thread});
			hw_vec_push(ret,
				    (struct hw_keyed_id){profile->threads.at[wait->thread].begin,
							 2 * number + 1});
		}
		hw_vec_push(ret, (struct hw_keyed_id){wait->begin, 2 * number});
		hw_vec_push(ret, (struct hw_keyed_id){wait->end, 2 * number + 1});
	}
	for (uint32_t number = 0; number < workers->count; number++)
		hw_vec_push(ret, (struct hw_keyed_id){
					 profile->threads.at[workers->at[number].thread].end,
					 2 * number});
	hw_sort_by_key(ret);
}

/** Threads that wake all of each other meet at a barrier, and have no queue. */
static bool wake_each_other(const struct hw_profile *profile, const struct hw_lock *lock,
			    uint32_t pool)
{
	size_t count = 0;
	hw_vec_each(release, &lock->releases)
		count += release->wakes_all && profile->threads.at[release->thread].pool == pool;
	return 2 * count > lock->releases.count;
}

/** `waits` are one pool's on one lock. A phase lasts until all of its threads are idle at once. */
static void add_pool_phases(struct planner *planner, const struct hw_keyed_id *waits, size_t count)
{
	const struct hw_profile *profile = planner->profile;
	const struct hw_lock_wait *first = &profile->locks.waits.at[waits->id];
	HW_AUTO_FREE worker_list workers = {0};
	HW_AUTO_FREE hw_keyed_ids turns = {0};
	list_turns(profile, waits, count, &workers, &turns);
	if (workers.count < 2 || wake_each_other(profile, &profile->locks.all.at[first->lock],
						 profile->threads.at[first->thread].pool))
		return;
	HW_AUTO_FREE hw_movements takes = {0};
	if (planner->index->object_of_lock[first->lock] != HW_NONE)
		hw_list_takes(planner->index, planner->index->object_of_lock[first->lock], &takes);
	size_t busy = 0;
	hw_vec_each(turn, &turns) {
		struct worker *worker = &workers.at[turn->id / 2];
		if (worker->is_busy == turn->id % 2)
			continue;
		worker->is_busy = turn->id % 2;
		busy += worker->is_busy ? 1 : (size_t)-1;
		if (!worker->is_busy)
			worker->idle_since = turn->key;
		else if (worker->busy_since == UINT64_MAX)
			worker->busy_since = turn->key;
		else
			worker->idle_ns += turn->key - worker->idle_since;
		if (!busy)
			end_pool_phase(planner, &workers, &takes);
	}
}

static void add_pools(struct planner *planner)
{
	const struct hw_profile *profile = planner->profile;
	HW_AUTO_FREE uint32_t *sizes = hw_new_array(uint32_t, profile->pools.count);
	hw_vec_each(thread, &profile->threads)
		sizes[thread->pool]++;
	HW_AUTO_FREE hw_keyed_ids waits = {0};
	for (uint32_t id = 0; id < profile->locks.waits.count; id++) {
		const struct hw_lock_wait *wait = &profile->locks.waits.at[id];
		const struct hw_lock *lock = &profile->locks.all.at[wait->lock];
		uint32_t pool = profile->threads.at[wait->thread].pool;
		if (sizes[pool] > 1 && lock->is_idle && lock->object != HW_NONE &&
		    lock->kind != HW_LOCK_BARRIER && wait->sum == HW_NONE)
			hw_vec_push(&waits, (struct hw_keyed_id){hw_pair(wait->lock, pool), id});
	}
	hw_sort_by_key(&waits);
	for (size_t first = 0, end = 0; first < waits.count; first = end) {
		end = hw_end_of_run(&waits, first);
		add_pool_phases(planner, &waits.at[first], end - first);
	}
}

static void add_chunks(struct planner *planner, const struct hw_region_part *part, size_t *next)
{
	const hw_ids *chunks = &planner->index->chunks[part->thread];
	for (; *next < chunks->count; ++*next) {
		const struct hw_use_row *use = hw_use_at(planner->index, chunks->at[*next]);
		if (use->time > part->end)
			break;
		if (use->time > part->begin)
			hw_vec_push(&planner->outline.takes,
				    (struct hw_movement){use->time, use->thread, use->count});
	}
}

/** By thread, as the instances are taken from the one that ends first. */
struct progress {
	uint64_t covered_until; ///< An instance has only what those inside it have left.
	size_t next_chunk;
};

static void add_instance(struct planner *planner, const struct hw_region_instance *instance,
			 struct progress *progress)
{
	struct outline *outline = &planner->outline;
	outline->parts.count = outline->takes.count = 0;
	uint64_t begin = instance->end;
	for (uint32_t i = 0; i < instance->part_count; i++) {
		struct hw_region_part part =
			planner->profile->annotations.region_parts.at[instance->first_part + i];
		struct progress *own = &progress[part.thread];
		const hw_spans *taken = &planner->taken[part.thread];
		size_t before = hw_vec_rank(taken, begin, part.end);
		part.begin = HW_MAX(HW_MAX(part.begin, own->covered_until),
				    before ? taken->at[before - 1].end : 0);
		own->covered_until = part.end;
		if (part.begin >= part.end)
			continue;
		begin = HW_MIN(begin, part.begin);
		hw_vec_push(&outline->parts, part);
		add_chunks(planner, &part, &own->next_chunk);
	}
	hw_vec_sort(&outline->takes, hw_by_leading_time);
	const struct hw_selection *selection = planner->draft->selection;
	outline->region = hw_selection_touches(selection, instance->thread, begin, instance->end)
				  ? instance->region
				  : HW_NONE;
	outline->ends_together = hw_imbalance_ns(instance) * TOGETHER_PART <
				 (double)(instance->end - instance->begin);
	add_phase(planner);
}

void hw_draft_phases(struct hw_draft *draft, const struct hw_use_index *index)
{
	const struct hw_profile *profile = draft->profile;
	HW_AUTO_FREE hw_spans *taken = hw_new_array(hw_spans, profile->threads.count);
	struct planner planner = {draft, profile, index, .taken = taken};
	add_pools(&planner);
	for (size_t thread = 0; thread < profile->threads.count; thread++)
		hw_spans_unite(&taken[thread]);
	const struct hw_annotations *all = &profile->annotations;
	HW_AUTO_FREE hw_keyed_ids by_end = {0};
	for (uint32_t id = 0; id < all->region_instances.count; id++)
		if (all->region_instances.at[id].part_count > 1)
			hw_vec_push(&by_end,
				    (struct hw_keyed_id){all->region_instances.at[id].end, id});
	hw_sort_by_key(&by_end);
	HW_AUTO_FREE struct progress *progress =
		hw_new_array(struct progress, profile->threads.count);
	hw_vec_each(entry, &by_end)
		add_instance(&planner, &all->region_instances.at[entry->id], progress);
	for (size_t thread = 0; thread < profile->threads.count; thread++)
		hw_vec_deinit(&taken[thread]);
	hw_vec_deinit(&planner.outline.parts);
	hw_vec_deinit(&planner.outline.takes);
}
