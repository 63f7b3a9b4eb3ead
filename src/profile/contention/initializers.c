#include "profile/contention/initializers.h"

#include "profile/contention/turns.h"

static bool is_closure(const struct hw_function *function)
{
	return strstr(function->name, "{lambda") || strstr(function->name, "{{closure}}") ||
	       strstr(function->name, "operator()");
}

/** The outermost function with a name of its own that `node` is in, below the waiter's call. */
static uint32_t called_from(const struct hw_calls *calls, uint32_t node, uint32_t call,
			    bool is_surely_holder)
{
	uint32_t found = HW_NONE;
	for (uint32_t at = node; at != HW_NONE; at = calls->nodes.at[at].parent) {
		// An initializer may take several lines.
		if (is_surely_holder
			    ? calls->nodes.at[at].function == calls->nodes.at[call].function
			    : hw_site_key(calls, at) == hw_site_key(calls, call))
			return found == HW_NONE && is_surely_holder ? at : found;
		const struct hw_function *function = hw_calls_function(calls, at);
		if (!function->is_system && (found == HW_NONE || !is_closure(function)))
			found = at;
	}
	return HW_NONE;
}

uint32_t hw_initializer_in(const struct hw_scene *scene, const struct hw_lock_wait *wait,
			   uint32_t thread)
{
	const struct hw_calls *calls = scene->calls;
	uint32_t call = hw_calls_lock_user(calls, wait->node), best = HW_NONE;
	HW_AUTO_FREE hw_sightings sightings = {0};
	hw_sight_thread(scene, thread, wait->begin, wait->woken_at, &sightings);
	struct hw_map ids = {0};
	HW_AUTO_VEC(uint64_t) by_function = {0};
	uint64_t best_ns = 0;
	hw_vec_each(seen, &sightings) {
		uint32_t node = called_from(calls, seen->node, call, thread == wait->waker);
		if (node == HW_NONE)
			continue;
		uint32_t id = hw_map_number(&ids, calls->nodes.at[node].function);
		hw_vec_extend(&by_function, (size_t)id + 1, 0);
		if ((by_function.at[id] += seen->ns) > best_ns) {
			best_ns = by_function.at[id];
			best = node;
		}
	}
	hw_map_deinit(&ids);
	return best;
}
