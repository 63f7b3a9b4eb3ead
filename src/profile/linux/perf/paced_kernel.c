#include "profile/linux/perf/paced_kernel.h"

enum {
	FEWEST_RETURNS = 16,
	/** If over one return in this many is of a function that mingles with others, none is used.
	 */
	MINGLING = 16,
	/** So many times the usual number of dropped samples between two returns is another call's.
	 */
	WIDEST_GAP = 20,
};

void hw_list_paced_bursts(const struct hw_sampled_thread *thread, hw_bursts *ret)
{
	uint64_t running_ns = hw_list_brief_bursts(thread->input, thread->intervals, ret);
	if (ret->count &&
	    hw_share_in_step(thread->input, ret, ret->count, running_ns / ret->count) < 1)
		ret->count = 0;
}

/**
 * Returns count calls, and not their cost. So they can stand for the time around them only if the
 * functions take turns, each with a part of the burst to itself.
 */
static bool take_turns(const struct hw_sampled_thread *thread, const hw_sample_points *points,
		       const hw_keyed_ids *returns)
{
	hw_cleanup(hw_map_deinit) struct hw_map numbers = {0};
	HW_AUTO_FREE struct caller {
		double count, repeats;
	} *callers = hw_new_array(struct caller, returns->count);
	uint32_t last = HW_NONE;
	hw_vec_each(item, returns) {
		uint32_t id = hw_map_number(
			&numbers, hw_asking_function(thread->calls, points->at[item->id].node));
		callers[id].count++;
		callers[id].repeats += id == last || last == HW_NONE;
		last = id;
	}
	double mingled = 0;
	for (const struct caller *caller = callers; caller < callers + numbers.count; caller++) {
		// By chance, a function follows itself as often as it comes at all.
		double chance = caller->count / (double)returns->count;
		if (caller->repeats < caller->count * (chance + (1 - chance) / 3))
			mingled += caller->count;
	}
	return mingled * MINGLING <= (double)returns->count;
}

/** How many dropped samples come before each return, and then after the last. The caller frees it.
 */
static uint32_t *count_gaps(const hw_keyed_ids *returns, const hw_keyed_ids *dropped,
			    uint64_t *ret_median)
{
	uint32_t *gaps = hw_new_array(uint32_t, returns->count + 1);
	hw_vec_each(item, dropped)
		gaps[hw_vec_rank(returns, key, item->key)]++;
	HW_AUTO_FREE hw_keyed_ids sorted = {0};
	for (size_t i = 0; i <= returns->count; i++)
		hw_vec_push(&sorted, (struct hw_keyed_id){.key = gaps[i]});
	hw_sort_by_key(&sorted);
	*ret_median = sorted.at[sorted.count / 2].key;
	return gaps;
}

void hw_place_paced_kernel_time(const struct hw_sampled_thread *thread, const hw_bursts *paced,
				hw_sample_points *points)
{
	// Points, by the running time since their wake-up.
	HW_AUTO_FREE hw_keyed_ids returns = {0};
	HW_AUTO_FREE hw_keyed_ids dropped = {0};
	for (uint32_t id = 0; paced->count && id < points->count; id++) {
		const struct hw_sample_point *point = &points->at[id];
		const struct hw_burst *burst = hw_burst_at(paced, point->time);
		bool is_return = point->sample != HW_NONE && point->in_kernel;
		if (burst && (is_return || hw_is_in_kernel_row(thread, point)))
			hw_vec_push(is_return ? &returns : &dropped,
				    (struct hw_keyed_id){point->run_ns - burst->before_ns, id});
	}
	hw_sort_by_key(&returns);
	if (returns.count < FEWEST_RETURNS || !take_turns(thread, points, &returns))
		return;
	uint64_t median;
	HW_AUTO_FREE uint32_t *gaps = count_gaps(&returns, &dropped, &median);
	hw_vec_each(item, &dropped) {
		size_t next = hw_vec_rank(&returns, key, item->key);
		if (gaps[next] > WIDEST_GAP * (median + 1))
			continue;
		bool takes_earlier =
			next == returns.count || (next && item->key - returns.at[next - 1].key <
								  returns.at[next].key - item->key);
		points->at[item->id].node = points->at[returns.at[next - takes_earlier].id].node;
		points->at[item->id].in_kernel = true;
	}
}
