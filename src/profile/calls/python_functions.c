#include "profile/calls/python_functions.h"

#include "base/text/strings.h"

static bool has_python(const struct hw_result *result)
{
	hw_vec_each(module, &result->modules)
		if (module->kind == HW_MODULE_PYTHON)
			return true;
	return false;
}

/** In a whole stack, the native frame that follows a Python frame is the evaluator's. */
static void find_evaluators(const struct hw_result *result, uint8_t *roles, bool *has_evaluator)
{
	HW_AUTO_FREE uint32_t *function_at = hw_new_ids(result->locations.count);
	hw_vec_each(frame, &result->frames)
		function_at[frame->location] = frame->function;
	HW_AUTO_FREE bool *is_cut = hw_new_array(bool, result->stacks.count);
	for (size_t id = 0; id < result->stacks.count; id++) {
		struct hw_stack_row stack = result->stacks.at[id];
		is_cut[id] = stack.location == HW_NONE ||
			     (stack.parent != HW_NONE && is_cut[stack.parent]);
		if (is_cut[id] || stack.parent == HW_NONE)
			continue;
		uint32_t own = function_at[stack.location],
			 caller = function_at[result->stacks.at[stack.parent].location];
		if (own == HW_NONE || caller == HW_NONE || roles[caller] != HW_PYTHON_CODE ||
		    result->modules.at[result->functions.at[own].module].kind != HW_MODULE_FILE)
			continue;
		roles[own] = HW_EVALUATOR;
		has_evaluator[result->functions.at[own].module] = true;
	}
}

/** As python3.13t, libpython3.11.so.1.0 and platform-python3.6 are; but not python-server. */
static bool is_only_python(const char *file)
{
	static const char *const beginnings[] = {"python", "libpython", "platform-python", NULL};
	if (!hw_starts_with_any(file, beginnings))
		return false;
	const char *rest = strstr(file, "python") + strlen("python");
	rest += strspn(rest, "0123456789.dt");
	return !*rest || hw_starts_with(rest, "so");
}

/** A program that has Python linked in keeps every function that may be its own. */
static bool is_interpreters(const struct hw_result *result, const struct hw_function_row *function)
{
	static const char *const names[] = {"Py", "_Py", NULL};
	const char *path = hw_result_text(result, result->modules.at[function->module].path);
	return is_only_python(hw_base_name(path)) ||
	       hw_starts_with_any(hw_result_text(result, function->name), names);
}

uint8_t *hw_find_python_roles(const struct hw_result *result)
{
	if (!has_python(result))
		return NULL;
	uint8_t *roles = hw_new_array(uint8_t, result->functions.count);
	for (size_t id = 0; id < result->functions.count; id++)
		if (result->modules.at[result->functions.at[id].module].kind == HW_MODULE_PYTHON)
			roles[id] = HW_PYTHON_CODE;
	HW_AUTO_FREE bool *has_evaluator = hw_new_array(bool, result->modules.count);
	find_evaluators(result, roles, has_evaluator);
	for (size_t id = 0; id < result->functions.count; id++)
		if (!roles[id] && has_evaluator[result->functions.at[id].module] &&
		    is_interpreters(result, &result->functions.at[id]))
			roles[id] = HW_INTERPRETER;
	return roles;
}

/** Code with no file may be the library's making, as a named tuple's constructor is. */
static bool is_programs_python(const struct hw_result *result, const struct hw_function *function)
{
	if (!function->is_python || function->is_system)
		return false;
	uint32_t path = result->modules.at[function->module - HW_PSEUDO_COUNT].path;
	return !hw_equal(hw_result_text(result, path), "<string>");
}

void hw_find_python_frameworks(struct hw_calls *calls, const struct hw_result *result)
{
	if (!has_python(result))
		return;
	HW_AUTO_FREE bool *leads_to_program = hw_new_array(bool, result->stacks.count);
	for (size_t id = result->stacks.count; id-- > 0;) {
		struct hw_stack_row stack = result->stacks.at[id];
		if (stack.location == HW_NONE || stack.parent == HW_NONE)
			continue;
		struct hw_function *function =
			&calls->functions.at[calls->function_of_location[stack.location]];
		// `Condition.wait_for` calls the program too, but only to ask whether to go on
		// waiting.
		function->calls_back |= leads_to_program[id] && function->is_python &&
					function->is_system &&
					!hw_ends_with(function->name, "wait_for");
		leads_to_program[stack.parent] |=
			leads_to_program[id] || is_programs_python(result, function);
	}
}

/** That is PREFIX/lib/python3.N, less the packages that are installed there. */
bool hw_is_pythons_library(const char *path)
{
	const char *folder = strstr(path, "/lib/python3.");
	folder = folder ? folder : strstr(path, "/lib64/python3.");
	return hw_starts_with(path, "<frozen ") || (folder && !strstr(folder, "-packages/"));
}

bool hw_is_pythons_lock_module(const char *path)
{
	return hw_ends_with(path, "/threading.py") || hw_ends_with(path, "/queue.py") ||
	       hw_ends_with(path, "/futures/_base.py") || hw_ends_with(path, "/synchronize.py");
}
