#include "profile/outlined.h"

#include "base/text.h"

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
