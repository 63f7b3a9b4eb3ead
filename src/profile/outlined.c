#include "profile/outlined.h"

#include "base/text.h"

/** `solve._omp_fn.0` from GCC; `.omp_outlined.` or `solve.omp_outlined` from Clang. */
static void name_outlined(struct hw_calls *calls, struct hw_function *function)
{
	const char *suffix = strstr(function->name, "._omp_fn.");
	suffix = suffix ? suffix : strstr(function->name, ".omp_outlined");
	function->is_outlined = suffix || strstr(function->name, ".omp_task_entry");
	// Fortran's source names a procedure without the underscore that ends its symbol.
	const char *extension = strrchr(function->file, '.');
	if (suffix && suffix > function->name && suffix[-1] == '_' && extension &&
	    (extension[1] == 'f' || extension[1] == 'F') &&
	    !hw_starts_with(function->name, "MAIN__"))
		suffix--;
	if (suffix && suffix > function->name)
		function->name = hw_arena_copy(&calls->names, function->name,
					       (size_t)(suffix - function->name));
}

/** GCC calls Fortran's main program `MAIN__`, whatever its name is in the source. */
static bool lacks_parents_name(const struct hw_function *body)
{
	return body->name[0] == '.' || hw_equal(body->name, "MAIN__");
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
		if (lacks_parents_name(body) ? is_nearer : hw_equal(function->name, body->name))
			best = function;
	}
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
	// Only GCC's bodies are sure to bear their parent's name, and a lambda goes by several.
	if (hw_equal(body->name, calls->functions.at[calls->nodes.at[own].function].name) ||
	    !strstr(body->full_name, "_omp_fn") || lacks_parents_name(body) ||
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
