#include "analysis/sums/buckets.h"

#include "base/workers.h"

#include <assert.h>

struct hw_bucket hw_bucket_for(const struct hw_selection *selection, const struct hw_slice *slice)
{
	const struct hw_wait *wait =
		slice->wait == HW_NONE ? NULL : &selection->profile->waits.at[slice->wait];
	return (struct hw_bucket){.thread = slice->thread,
				  .task = selection->filters->splits_by_task ? slice->task
									     : HW_NONE,
				  .node = hw_selection_node(selection, slice),
				  .innermost = hw_selection_innermost(selection, slice),
				  .caught = wait ? wait->caught : HW_NONE,
				  .object = wait ? wait->object : HW_NONE,
				  .asked_by = wait ? wait->asked_by : HW_NONE,
				  .waker = wait ? wait->waker : HW_NONE,
				  .ender = wait ? wait->ender : HW_ENDER_UNKNOWN,
				  .lock = hw_slice_lock(selection->profile, slice),
				  .region = hw_selection_region(selection, slice),
				  .in_system = slice->in_system,
				  .is_blocked = wait,
				  .is_join = wait && wait->joined != HW_NONE};
}

static uint32_t manner_of(const struct hw_profile *profile, const struct hw_slice *slice,
			  struct hw_map *manners)
{
	if (slice->wait == HW_NONE)
		return slice->in_system;
	const struct hw_wait *wait = &profile->waits.at[slice->wait];
	uint32_t flags = (slice->in_system ? 3U : 2U) | (wait->joined != HW_NONE ? 4U : 0);
	uint32_t kind =
		wait->caught == HW_NONE ? HW_NONE : hw_stored_call(profile, wait->caught).kind;
	uint32_t pool = wait->waker == HW_NONE ? HW_NONE : profile->threads.at[wait->waker].pool;
	uint32_t what = hw_map_number(manners, hw_pair(kind, wait->object));
	uint32_t who = hw_map_number(manners, hw_pair(1U << 30 | what << 3 | wait->ender, pool));
	return flags + 8 * (who + 1);
}

/** Sums slices in their buckets. */
struct sorter {
	const struct hw_query *query;
	uint32_t *bucket_of_slice;
	hw_buckets all;
	hw_ids first_slices; ///< By bucket, in the sorter of a part.
	double wall_ns;
	struct hw_map manners, places, buckets;
	/** The bucket of the last plain slice with each plain_key. The next is likely to share it.
	 */
	struct recent {
		uint32_t key, thread, bucket;
	} * recent;
	uint32_t recent_mask;
};

static uint32_t find_bucket(struct sorter *sorter, const struct hw_slice *slice)
{
	const struct hw_query *query = sorter->query;
	const struct hw_selection *selection = query->selection;
	const struct hw_profile *profile = selection->profile;
	struct hw_map *places = &sorter->places;
	uint32_t manner = manner_of(profile, slice, &sorter->manners);
	uint32_t place =
		hw_map_number(places, hw_pair(query->skips_stacks ? 0 : slice->node, manner));
	uint32_t lock = hw_key_of_lock(selection, hw_slice_lock(profile, slice));
	if (lock != HW_NONE)
		place = hw_map_number(places, hw_pair(place | 1U << 30, lock));
	uint32_t region = hw_region_key(query, hw_selection_region(selection, slice));
	if (region != HW_NONE)
		place = hw_map_number(places, hw_pair(place | 1U << 29, region));
	if (selection->filters->splits_by_task && slice->task != HW_NONE)
		place = hw_map_number(
			places,
			~hw_pair(place, selection->filters->numbers_tasks
						? slice->task
						: profile->annotations.tasks.at[slice->task].node));
	uint32_t id = hw_map_number(&sorter->buckets, hw_pair(place, slice->thread));
	if (id == sorter->all.count) {
		struct hw_bucket empty = hw_bucket_for(selection, slice);
		empty.region = region == HW_NONE ? HW_NONE : empty.region;
		hw_vec_push(&sorter->all, empty);
	}
	return id;
}

/** A power of two; or 0 if more than one node tells plain slices of a thread apart. */
static uint32_t recent_count(const struct hw_query *query)
{
	enum { MOST = 1 << 17 };
	const struct hw_selection *selection = query->selection;
	const struct hw_filters *filters = selection->filters;
	if (selection->regions.changes ||
	    (filters->splits_by_task && (filters->numbers_tasks || !query->skips_stacks)))
		return 0;
	size_t keys = query->skips_stacks ? selection->profile->annotations.nodes.count + 1
					  : selection->profile->calls.nodes.count;
	uint32_t count = 1;
	while (count < keys && count < MOST)
		count *= 2;
	return count;
}

static uint32_t plain_key(const struct hw_query *query, const struct hw_slice *slice)
{
	if (!query->skips_stacks)
		return slice->node;
	return query->selection->filters->splits_by_task && slice->task != HW_NONE
		       ? query->selection->profile->annotations.tasks.at[slice->task].node + 1
		       : 0;
}

static uint32_t bucket_of(struct sorter *sorter, const struct hw_slice *slice)
{
	if (!sorter->recent || slice->in_system || slice->wait != HW_NONE ||
	    slice->lock_wait != HW_NONE)
		return find_bucket(sorter, slice);
	uint32_t key = plain_key(sorter->query, slice);
	struct recent *recent = &sorter->recent[key & sorter->recent_mask];
	if (recent->thread != slice->thread + 1 || recent->key != key)
		*recent = (struct recent){key, slice->thread + 1, find_bucket(sorter, slice)};
	return recent->bucket;
}

static void sort_slice(struct sorter *sorter, size_t index, const struct hw_slice *slice)
{
	uint32_t id = bucket_of(sorter, slice);
	if (id == sorter->first_slices.count)
		hw_vec_push(&sorter->first_slices, (uint32_t)index);
	assert(sorter->all.at);
	struct hw_bucket *bucket = &sorter->all.at[id];
	bucket->times.wall_ns += slice->wall_ns;
	bucket->times.critical_ns += slice->critical_ns;
	if (slice->state == HW_HOLDING_UP) {
		bucket->times.held_up_ns += slice->wall_ns;
		return;
	}
	if (sorter->bucket_of_slice)
		sorter->bucket_of_slice[index] = id;
	bucket->times.in_state_ns[slice->state] += slice->thread_ns;
	if (slice->in_system && slice->state == HW_RUNNING)
		bucket->times.kernel_ns += slice->thread_ns;
	bucket->span_ns += (double)(slice->end - slice->begin);
	*(slice->state == HW_BLOCKED ? &bucket->times.waits : &bucket->times.samples) +=
		hw_slice_count(slice);
}

static void forget_keys(struct sorter *sorter)
{
	hw_map_deinit(&sorter->manners);
	hw_map_deinit(&sorter->places);
	hw_map_deinit(&sorter->buckets);
	free(sorter->recent);
}

static void *sort_part(void *context, struct hw_part part)
{
	enum { AHEAD = 16 };
	const struct sorter *whole = context;
	const struct hw_query *query = whole->query;
	const struct hw_selection *selection = query->selection;
	struct sorter *sorter = hw_new(struct sorter);
	*sorter = (struct sorter){query, .bucket_of_slice = whole->bucket_of_slice,
				  .recent_mask = recent_count(query) - 1};
	if (recent_count(query))
		sorter->recent = hw_new_array(struct recent, recent_count(query));
	for (size_t i = part.begin; i < part.end; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (!hw_selection_has(selection, slice))
			continue;
		sorter->wall_ns += slice->wall_ns;
		if (query->skips_work && !hw_is_waiting(selection->profile, slice))
			continue;
		// A thread's tasks lie far apart among all, and would each be waited for.
		if (selection->is_cut && i + AHEAD < selection->slice_count &&
		    selection->kept.at[i + AHEAD].task != HW_NONE)
			__builtin_prefetch(&selection->profile->annotations.tasks
						    .at[selection->kept.at[i + AHEAD].task]
						    .node);
		sort_slice(sorter, i, slice);
	}
	forget_keys(sorter);
	return sorter;
}

static void add_part(void *context, struct hw_part part, void *made)
{
	struct sorter *whole = context;
	HW_AUTO_FREE struct sorter *sorter = made;
	HW_AUTO_FREE uint32_t *in_whole = hw_new_ids(sorter->all.count);
	for (size_t id = 0; id < sorter->all.count; id++) {
		in_whole[id] = find_bucket(whole, hw_selection_slice(whole->query->selection,
								     sorter->first_slices.at[id]));
		hw_add_times(&whole->all.at[in_whole[id]].times, &sorter->all.at[id].times);
		whole->all.at[in_whole[id]].span_ns += sorter->all.at[id].span_ns;
	}
	for (size_t i = part.begin; whole->bucket_of_slice && i < part.end; i++)
		if (whole->bucket_of_slice[i] != HW_NONE)
			whole->bucket_of_slice[i] = in_whole[whole->bucket_of_slice[i]];
	whole->wall_ns += sorter->wall_ns;
	hw_vec_deinit(&sorter->all);
	hw_vec_deinit(&sorter->first_slices);
}

double hw_fill_buckets(const struct hw_query *query, uint32_t *bucket_of_slice, hw_buckets *ret)
{
	struct sorter whole = {query, .bucket_of_slice = bucket_of_slice};
	hw_work_in_parts(query->selection->slice_count, sort_part, add_part, &whole);
	forget_keys(&whole);
	*ret = whole.all;
	return whole.wall_ns;
}

void hw_add_times(struct hw_times *sum, const struct hw_times *times)
{
	sum->wall_ns += times->wall_ns;
	sum->critical_ns += times->critical_ns;
	for (size_t state = 0; state < HW_COUNT(sum->in_state_ns); state++)
		sum->in_state_ns[state] += times->in_state_ns[state];
	sum->kernel_ns += times->kernel_ns;
	sum->held_up_ns += times->held_up_ns;
	sum->samples += times->samples;
	sum->waits += times->waits;
}

const char *hw_bucket_object(const struct hw_selection *selection, const struct hw_bucket *bucket)
{
	const struct hw_locks *locks = &selection->profile->locks;
	if (bucket->lock == HW_NONE)
		return hw_profile_text(selection->profile, bucket->object);
	const struct hw_lock *lock = &locks->all.at[bucket->lock];
	return selection->filters->expands_locks ? lock->name
						 : locks->families.at[lock->family].name;
}

const char *hw_bucket_via(const struct hw_selection *selection, const struct hw_bucket *bucket)
{
	const struct hw_profile *profile = selection->profile;
	const struct hw_node *innermost = &profile->calls.nodes.at[bucket->innermost];
	bool looked_through = bucket->in_system && !selection->filters->system_frames &&
			      innermost->asker != HW_NONE;
	if (looked_through && innermost->import)
		return innermost->import;
	if (looked_through && innermost->via != HW_NONE)
		return selection->names[innermost->via];
	uint32_t call =
		bucket->caught == HW_NONE ? HW_NONE : hw_stored_call(profile, bucket->caught).name;
	return call == HW_NONE ? NULL : hw_profile_text(profile, call);
}
