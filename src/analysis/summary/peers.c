#include "analysis/summary/peers.h"

#include "analysis/sums/function_rows.h"

#include <assert.h>

/** A function with less of the real time than this is not judged. */
#define SLIGHT 0.002

struct lane {
	uint64_t begin, end;
	uint32_t team; ///< A lane that it meets at barriers, on the way to one that stands for all.
	uint32_t helper; ///< Its creator's lane, if that takes a share of the work; else HW_NONE.
	bool is_joined;
};

/** One lane's time in one function. */
struct share {
	uint32_t function, lane;
	double ns, blocked_ns;
	uint64_t samples;
	uint32_t main_call; ///< The function's node on the lane's costliest stack.
	double main_ns;
	bool comes_the_same_way; ///< As the lane that spends longest.
};

struct judge {
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	struct lane *lanes;
	HW_VEC(struct share) shares;
	struct hw_map share_ids;      ///< By function and lane.
	const struct share **leaders; ///< By function: the share of the lane that spends longest.
};

static uint32_t team_of(struct lane *lanes, uint32_t lane)
{
	while (lanes[lane].team != lane)
		lane = lanes[lane].team = lanes[lanes[lane].team].team;
	return lane;
}

static void note_region(struct judge *judge, const struct hw_region_instance *instance)
{
	const struct hw_annotations *all = &judge->profile->annotations;
	const struct hw_thread *threads = judge->profile->threads.at;
	uint32_t opener = threads[instance->thread].lane;
	bool is_batch = all->regions.at[instance->region].kind == HW_REGION_THREADS, helps = false;
	for (uint32_t i = 0; i < instance->part_count; i++)
		helps |= all->region_parts.at[instance->first_part + i].thread == instance->thread;
	for (uint32_t i = 0; i < instance->part_count; i++) {
		uint32_t lane = threads[all->region_parts.at[instance->first_part + i].thread].lane;
		if (!is_batch)
			judge->lanes[team_of(judge->lanes, lane)].team =
				team_of(judge->lanes, opener);
		else if (helps && lane != opener)
			judge->lanes[lane].helper = opener;
	}
}

static void describe_lanes(struct judge *judge)
{
	const struct hw_profile *profile = judge->profile;
	for (uint32_t id = 0; id < profile->threads.count; id++)
		judge->lanes[id] = (struct lane){UINT64_MAX, 0, id, HW_NONE, false};
	hw_vec_each(thread, &profile->threads) {
		struct lane *lane = &judge->lanes[thread->lane];
		lane->begin = HW_MIN(lane->begin, thread->begin);
		lane->end = HW_MAX(lane->end, thread->end);
		lane->is_joined |= thread->forked_at != HW_NONE;
	}
	hw_vec_each(wait, &profile->waits)
		if (wait->joined != HW_NONE)
			judge->lanes[profile->threads.at[wait->joined].lane].is_joined = true;
	hw_vec_each(instance, &profile->annotations.region_instances)
		note_region(judge, instance);
}

typedef void call_fn(struct judge *judge, const struct hw_bucket *bucket, uint32_t node);

/** Visits each bucket's innermost call of each function that is wanted. */
static void visit_calls(struct judge *judge, const hw_buckets *buckets, const bool *is_wanted,
			call_fn *visit)
{
	const struct hw_selection *selection = judge->selection;
	HW_AUTO_FREE const struct hw_bucket **visited_for =
		hw_new_array(const struct hw_bucket *, judge->profile->calls.functions.count);
	hw_vec_each(bucket, buckets) {
		for (uint32_t node = bucket->node;
		     node != HW_NONE && !hw_foreign_flag(selection, bucket, node);
		     node = hw_selection_caller(selection, node)) {
			uint32_t function = hw_selection_function(selection, node);
			if (is_wanted[function] && visited_for[function] != bucket)
				visit(judge, bucket, node);
			visited_for[function] = bucket;
		}
	}
}

static struct share *share_of(struct judge *judge, const struct hw_bucket *bucket, uint32_t node)
{
	uint32_t function = hw_selection_function(judge->selection, node),
		 lane = judge->profile->threads.at[bucket->thread].lane,
		 id = hw_map_number(&judge->share_ids, hw_pair(function, lane));
	if (id == judge->shares.count)
		hw_vec_push(&judge->shares, (struct share){function, lane, .main_call = node});
	assert(judge->shares.at);
	return &judge->shares.at[id];
}

static void add_to_share(struct judge *judge, const struct hw_bucket *bucket, uint32_t node)
{
	struct share *share = share_of(judge, bucket, node);
	double ns = hw_thread_ns(&bucket->times);
	share->ns += ns;
	share->samples += bucket->times.samples;
	share->blocked_ns += bucket->times.in_state_ns[HW_BLOCKED];
	share->main_call = ns > share->main_ns ? node : share->main_call;
	share->main_ns = HW_MAX(share->main_ns, ns);
}

/** Whether each of the program's functions on one stack is on the other too, in that order. */
static bool is_within(const struct hw_calls *calls, uint32_t shorter, uint32_t longer)
{
	const struct hw_node *nodes = calls->nodes.at;
	for (; shorter != HW_NONE; shorter = nodes[shorter].parent) {
		if (nodes[shorter].asker != shorter || nodes[shorter].function < HW_PSEUDO_COUNT)
			continue;
		while (longer != HW_NONE && nodes[longer].function != nodes[shorter].function)
			longer = nodes[longer].parent;
		if (longer == HW_NONE)
			return false;
		longer = nodes[longer].parent;
	}
	return true;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return HW_MAX(a, b) - HW_MIN(a, b);
}

/** One that ends early has left work to the other only if some thread waits for that one. */
static bool live_together(const struct lane *a, const struct lane *b)
{
	uint64_t span = HW_MAX(a->end, b->end) - HW_MIN(a->begin, b->begin);
	if ((a->end > b->end ? a : b)->is_joined)
		return distance(a->begin, b->begin) <= span / 4;
	return distance(a->begin, b->begin) + distance(a->end, b->end) <= span / 5;
}

static bool are_peers(struct judge *judge, const struct share *leader, const struct share *other)
{
	struct lane *lanes = judge->lanes;
	if (judge->profile->rank_count)
		return true;
	return other->comes_the_same_way &&
	       (team_of(lanes, leader->lane) == team_of(lanes, other->lane) ||
		lanes[leader->lane].helper == other->lane ||
		lanes[other->lane].helper == leader->lane ||
		live_together(&lanes[leader->lane], &lanes[other->lane]));
}

static void compare_way(const struct judge *judge, struct share *share, uint32_t node)
{
	const struct hw_calls *calls = &judge->profile->calls;
	uint32_t leaders = judge->leaders[share->function]->main_call;
	share->comes_the_same_way = share->comes_the_same_way || is_within(calls, node, leaders) ||
				    is_within(calls, leaders, node);
}

static void compare_call(struct judge *judge, const struct hw_bucket *bucket, uint32_t node)
{
	compare_way(judge, share_of(judge, bucket, node), node);
}

/** Any one of a lane's stacks will do, and its costliest mostly does. */
static void compare_ways(struct judge *judge, const hw_buckets *buckets)
{
	HW_AUTO_FREE bool *is_open = hw_new_array(bool, judge->profile->calls.functions.count);
	bool any = false;
	hw_vec_each(share, &judge->shares) {
		compare_way(judge, share, share->main_call);
		any |= is_open[share->function] |= !share->comes_the_same_way;
	}
	if (any)
		visit_calls(judge, buckets, is_open, compare_call);
}

static void compare_shares(struct judge *judge, const hw_buckets *buckets, struct hw_peers *ret)
{
	HW_AUTO_FREE const struct share **leaders = judge->leaders =
		hw_new_array(const struct share *, judge->profile->calls.functions.count);
	hw_vec_each(share, &judge->shares)
		if (!leaders[share->function] || share->ns > leaders[share->function]->ns)
			leaders[share->function] = share;
	compare_ways(judge, buckets);
	hw_vec_each(share, &judge->shares) {
		const struct share *leader = leaders[share->function];
		struct hw_peers *peers = &ret[share->function];
		if (!are_peers(judge, leader, share))
			continue;
		peers->mean_ns += (share->ns - peers->mean_ns) / ++peers->count;
		peers->max_ns = leader->ns;
		peers->samples = leader->samples;
		peers->mostly_waits = leader->blocked_ns > leader->ns / 2;
	}
}

struct hw_peers *hw_find_peers(const struct hw_tally *functions)
{
	const struct hw_profile *profile = functions->query.selection->profile;
	struct hw_peers *peers = hw_new_array(struct hw_peers, profile->calls.functions.count);
	HW_AUTO_FREE bool *is_judged = hw_new_array(bool, profile->calls.functions.count);
	bool any = false;
	hw_vec_each(row, &functions->rows)
		any |= is_judged[row->key] =
			row->lanes > 1 && row->total.wall_ns >= SLIGHT * functions->wall_ns;
	if (!any)
		return peers;
	HW_AUTO_FREE struct lane *lanes = hw_new_array(struct lane, profile->threads.count);
	struct judge judge = {functions->query.selection, profile, .lanes = lanes};
	describe_lanes(&judge);
	visit_calls(&judge, &functions->buckets, is_judged, add_to_share);
	compare_shares(&judge, &functions->buckets, peers);
	hw_vec_deinit(&judge.shares);
	hw_map_deinit(&judge.share_ids);
	return peers;
}
