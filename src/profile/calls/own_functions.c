#include "profile/calls/own_functions.h"

#include "base/text/strings.h"

static const char unknown[] = HW_INNER_FUNCTION_NAME;

/** Older results have the names as they were. */
static bool is_inner(const struct hw_function *function)
{
	return function->is_ours &&
	       (function->is_nameless || hw_starts_with(function->name, "hw_"));
}

/** By function: what all of its callers that name it call it; `unknown` if they differ; or NULL. */
static const char **find_called_names(const struct hw_calls *calls, const struct hw_result *result)
{
	const char **names = hw_new_array(const char *, calls->functions.count);
	hw_vec_each(stack, &result->stacks) {
		uint32_t site = stack->parent == HW_NONE
					? HW_NONE
					: result->stacks.at[stack->parent].location;
		if (site == HW_NONE || stack->location == HW_NONE)
			continue;
		uint32_t function = calls->function_of_location[stack->location],
			 call = calls->instruction_of_location[site];
		if (call == HW_NONE || result->instructions.at[call].import == HW_NONE ||
		    !result->locations.at[stack->location].after_call ||
		    calls->functions.at[calls->function_of_location[site]].is_ours)
			continue;
		const char *name = hw_result_text(result, result->instructions.at[call].import);
		names[function] = !names[function] || names[function] == name ? name : unknown;
	}
	return names;
}

uint32_t *hw_rename_own_functions(struct hw_calls *calls, const struct hw_result *result)
{
	HW_AUTO_FREE const char **names = find_called_names(calls, result);
	uint32_t *shown_as = hw_new_ids(calls->functions.count);
	hw_cleanup(hw_map_deinit) struct hw_map first_by_name = {0};
	for (uint32_t id = 0; id < calls->functions.count; id++) {
		struct hw_function *function = &calls->functions.at[id];
		if (!is_inner(function))
			continue;
		function->name = function->full_name = names[id] ? names[id] : unknown;
		function->is_nameless = function->name == unknown;
		function->lock_role = hw_lock_role_of(function->name);
		function->file = "";
		function->line = 0;
		uint32_t *first = hw_map_at(&first_by_name, (uintptr_t)function->name);
		shown_as[id] = *first = HW_MIN(*first, id);
	}
	return shown_as;
}
