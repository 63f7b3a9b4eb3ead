#include "profile/waits/askers.h"

#include "base/sort.h"

enum {
	/** Stacks that agree for this many callers are one purpose, however they go on. */
	MOST_SHARED_CALLERS = 4,
	/** A caller is itself a helper if this many functions ask it to wait. */
	FEWEST_CALLERS_OF_HELPER = 3,
};

/** A node that waits, and how far up its stack the search has come. */
struct climber {
	uint32_t node, at;
};

struct search {
	const struct hw_calls *calls;
	uint32_t *askers; ///< By node.
};

static uint32_t function_of(const struct hw_calls *calls, uint32_t node)
{
	return node == HW_NONE ? HW_NONE : calls->nodes.at[node].function;
}

/** The program's own function that called this one, or HW_NONE. */
static uint32_t caller_of(const struct hw_calls *calls, uint32_t node)
{
	uint32_t parent = node == HW_NONE ? HW_NONE : calls->nodes.at[node].parent;
	uint32_t caller = parent == HW_NONE ? HW_NONE : calls->nodes.at[parent].asker;
	return function_of(calls, caller) < HW_PSEUDO_COUNT ? HW_NONE : caller;
}

/** Moves each to its caller, and sorts them by that function. Returns how many are known. */
static size_t climb(const struct hw_calls *calls, struct climber *group, size_t count)
{
	HW_AUTO_FREE hw_keyed_ids order = {0};
	HW_AUTO_FREE struct climber *moved = hw_new_array(struct climber, count);
	for (uint32_t i = 0; i < count; i++) {
		moved[i] = (struct climber){group[i].node, caller_of(calls, group[i].at)};
		hw_vec_push(&order, (struct hw_keyed_id){function_of(calls, moved[i].at), i});
	}
	hw_sort_by_key(&order);
	size_t callers = 0;
	for (size_t i = 0; i < order.count; i++) {
		group[i] = moved[order.at[i].id];
		callers += group[i].at != HW_NONE && (!i || order.at[i].key != order.at[i - 1].key);
	}
	return callers;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each helper above a helper.
static void part(const struct search *search, struct climber *group, size_t count, size_t depth)
{
	for (size_t first = 0, end = 0; first < count; first = end) {
		uint32_t function = function_of(search->calls, group[first].at);
		for (; end < count && function_of(search->calls, group[end].at) == function; end++)
			if (function != HW_NONE)
				search->askers[group[end].node] = group[end].at;
		if (function != HW_NONE && depth < MOST_SHARED_CALLERS &&
		    climb(search->calls, group + first, end - first) >= FEWEST_CALLERS_OF_HELPER)
			part(search, group + first, end - first, depth + 1);
	}
}

void hw_find_askers(const struct hw_calls *calls, hw_wait_list *waits)
{
	HW_AUTO_FREE uint32_t *askers = hw_new_ids(calls->nodes.count);
	HW_AUTO_FREE bool *is_listed = hw_new_array(bool, calls->nodes.count);
	HW_AUTO_FREE hw_keyed_ids by_line = {0};
	hw_vec_each(wait, waits) {
		uint32_t own = calls->nodes.at[wait->node].asker;
		if (wait->lock_wait != HW_NONE || own == HW_NONE || is_listed[own])
			continue;
		is_listed[own] = true;
		const struct hw_node *node = &calls->nodes.at[own];
		if (node->function >= HW_PSEUDO_COUNT)
			hw_vec_push(&by_line,
				    (struct hw_keyed_id){hw_pair(node->function, node->line), own});
	}
	hw_sort_by_key(&by_line);
	HW_AUTO_FREE struct climber *all = hw_new_array(struct climber, by_line.count);
	for (size_t i = 0; i < by_line.count; i++)
		all[i] = (struct climber){by_line.at[i].id, by_line.at[i].id};
	for (size_t first = 0, end = 0; first < by_line.count; first = end) {
		end = hw_end_of_run(&by_line, first);
		size_t callers = 1;
		for (int step = 0; callers == 1 && step < MOST_SHARED_CALLERS; step++)
			callers = climb(calls, all + first, end - first);
		if (callers > 1)
			part(&(struct search){calls, askers}, all + first, end - first, 1);
	}
	hw_vec_each(wait, waits) {
		uint32_t own = calls->nodes.at[wait->node].asker;
		wait->asked_by =
			own == HW_NONE || wait->lock_wait != HW_NONE ? HW_NONE : askers[own];
	}
}
