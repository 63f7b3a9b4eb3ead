#include "profile/calls/outlined.h"

#include "base/text/strings.h"

/** `solve._omp_fn.0` from GCC; `.omp_outlined.` or `solve.omp_outlined` from Clang. */
static void name_outlined(struct hw_calls *calls, struct hw_function *function)
{
	const char *suffix = strstr(function->name, "._omp_fn.");
	suffix = suffix ? suffix : strstr(function->name, ".omp_outlined");
	function->is_outlined = suffix || strstr(function->name, ".omp_task_entry");
	if (suffix && suffix > function->name)
		function->name = hw_arena_copy(&calls->names, function->name,
					       (size_t)(suffix - function->name));
}

/** GCC names a body for its parent's symbol: `relax_`; `inner.1` for Fortran's `outer::inner`. */
static bool is_symbol_of(const char *symbol, const char *name)
{
	const char *scope = strrchr(name, ':'), *own = scope ? scope + 1 : name;
	if (!hw_starts_with(symbol, own))
		return false;
	const char *rest = symbol + strlen(own);
	return *rest == '.' || (!scope && hw_equal(rest, "_"));
}

/** NULL unless there is just one. */
static const struct hw_function *owner_of_symbol(const struct hw_calls *calls,
						 const struct hw_function *body)
{
	const struct hw_function *owner = NULL;
	hw_vec_each(function, &calls->functions) {
		if (function->module != body->module || function->is_outlined ||
		    !is_symbol_of(body->name, function->name))
			continue;
		if (owner)
			return NULL;
		owner = function;
	}
	return owner;
}

/** By its name; or for want of one, the function that begins nearest above it. */
static void find_parent(struct hw_calls *calls, struct hw_function *body)
{
	const struct hw_function *best = NULL;
	hw_vec_each(function, &calls->functions) {
		if (function->module != body->module || function->is_outlined)
			continue;
		bool is_nearer = function->line && function->line <= body->line &&
				 hw_equal(function->file, body->file) &&
				 (!best || function->line > best->line);
		if (body->name[0] == '.' ? is_nearer : hw_equal(function->name, body->name))
			best = function;
	}
	best = best ? best : owner_of_symbol(calls, body);
	if (best) {
		body->parent = (uint32_t)(best - calls->functions.at);
		body->name = best->name;
	}
}

void hw_name_outlined(struct hw_calls *calls)
{
	hw_vec_each(function, &calls->functions)
		name_outlined(calls, function);
	hw_vec_each(function, &calls->functions)
		if (function->is_outlined)
			find_parent(calls, function);
}

static void mend_call(struct hw_calls *calls, const struct hw_result *result, uint32_t location,
		      const struct hw_function *body)
{
	for (uint32_t i = calls->first_frame_of_location[location];
	     i < result->frames.count && result->frames.at[i].location == location; i++) {
		uint32_t function = HW_PSEUDO_COUNT + result->frames.at[i].function;
		if (hw_equal(calls->functions.at[function].name, body->name)) {
			calls->first_frame_of_location[location] = i;
			return;
		}
	}
}

void hw_mend_opening_calls(struct hw_calls *calls, const struct hw_result *result)
{
	HW_AUTO_FREE bool *is_done = hw_new_array(bool, result->stacks.count);
	hw_vec_each(fork, &result->syncs) {
		if (fork->action != HW_SYNC_FORK || fork->stack == HW_NONE ||
		    fork->function == HW_NONE || is_done[fork->stack])
			continue;
		is_done[fork->stack] = true;
		const struct hw_function *body =
			&calls->functions.at[calls->function_of_location[fork->function]];
		for (uint32_t stack = fork->stack; stack != HW_NONE && body->is_outlined;
		     stack = result->stacks.at[stack].parent) {
			uint32_t location = result->stacks.at[stack].location;
			if (location == HW_NONE ||
			    calls->functions.at[calls->function_of_location[location]].module !=
				    body->module)
				continue;
			mend_call(calls, result, location, body);
			break;
		}
	}
}

uint32_t hw_opening_node(struct hw_calls *calls, const struct hw_result *result, uint32_t node,
			 uint32_t location)
{
	uint32_t own = calls->nodes.at[node].asker;
	if (location == HW_NONE || own == HW_NONE || own == node)
		return node;
	uint32_t function = calls->function_of_location[location];
	const struct hw_function *body = &calls->functions.at[function];
	const char *caller = calls->functions.at[calls->nodes.at[own].function].name;
	// Only GCC's bodies bear their parent's name, and not in a lambda or Fortran's main.
	if (hw_equal(body->name, caller) || is_symbol_of(body->name, caller) ||
	    !strstr(body->full_name, "_omp_fn") || hw_equal(body->name, "MAIN__") ||
	    strchr(body->name, '{'))
		return node;
	uint32_t opener = hw_calls_copy(calls, own, own,
					body->parent == HW_NONE ? function : body->parent, false);
	uint32_t frame = calls->first_frame_of_location[location];
	while (HW_PSEUDO_COUNT + result->frames.at[frame].function != function)
		frame++;
	calls->nodes.at[opener].file = result->frames.at[frame].file;
	calls->nodes.at[opener].line = result->frames.at[frame].line;
	return hw_calls_copy(calls, opener, node, calls->nodes.at[node].function, false);
}
