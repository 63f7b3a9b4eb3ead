#include "profile/calls/call_tree.h"

#include "base/text/strings.h"
#include "profile/calls/lock_wrappers.h"
#include "profile/calls/outlined.h"
#include "profile/calls/own_functions.h"
#include "profile/calls/python_functions.h"
#include "profile/calls/system_functions.h"
#include "result/platform.h"
#include "symbols/symbols.h"

#include <assert.h>

static const char *const pseudo_names[HW_PSEUDO_COUNT] = {
	[HW_PSEUDO_KERNEL] = "[kernel]",	   [HW_PSEUDO_UNSAMPLED] = "[unsampled]",
	[HW_PSEUDO_SHORT_WAITS] = "[short waits]", [HW_PSEUDO_CUT_STACK] = "[cut stack]",
	[HW_PSEUDO_UNRECORDED] = "[unrecorded]",   [HW_PSEUDO_HOTWAIT] = "[hotwait]",
	[HW_PSEUDO_IDLE_POOL] = "[idle pool]",	   [HW_PSEUDO_NO_RANK] = HW_NO_RANK_NAME,
	[HW_PSEUDO_MPI_WAIT] = "[MPI wait]",	   [HW_PSEUDO_KERNEL_POLLING] = "[kernel polling]",
	[HW_PSEUDO_INTERPRETER] = "[interpreter]",
};

/** Each package has one of these. */
static const char *module_name(const char *path)
{
	const char *name = hw_base_name(path);
	if (name > path && (hw_equal(name, "__init__.py") || hw_equal(name, "__main__.py")))
		for (name--; name > path && name[-1] != '/';)
			name--;
	return name;
}

static void describe_native(const struct hw_calls *calls, const struct hw_function_row *row,
			    bool is_pythons, struct hw_function *function)
{
	function->mpi = hw_mpi_role_of(calls->platform, function->name,
				       calls->modules.at[function->module].name);
	function->is_system = is_pythons ||
			      hw_is_system_function(calls->platform, calls->result, row) ||
			      (function->mpi && function->mpi != HW_MPI_MOVING);
	function->wraps_locks = !function->is_system && hw_is_lock_wrapper(function->name);
	function->lock_role = hw_lock_role_of(function->name);
}

static void add_functions(struct hw_calls *calls, const struct hw_result *result)
{
	for (uint32_t id = 0; id < HW_PSEUDO_COUNT; id++) {
		const char *name = pseudo_names[id];
		hw_vec_push(&calls->modules, (struct hw_profile_module){name, ""});
		hw_vec_push(&calls->functions,
			    (struct hw_function){name, name, "", 0, id, HW_NONE,
						 .is_system = id == HW_PSEUDO_HOTWAIT});
	}
	hw_vec_each(row, &result->modules) {
		const char *path = hw_result_text(result, row->path);
		hw_vec_push(&calls->modules,
			    (struct hw_profile_module){module_name(path),
						       calls->platform->is_file(path) ? path : ""});
	}
	HW_AUTO_FREE uint8_t *roles = hw_find_python_roles(result);
	hw_vec_each(row, &result->functions) {
		struct hw_function function = {
			.name = hw_result_text(result, row->name),
			.full_name = hw_result_text(result, row->full_name),
			.file = hw_result_text(result, row->file),
			.line = row->line,
			.module = HW_PSEUDO_COUNT + row->module,
			.parent = HW_NONE,
			.is_ours = result->modules.at[row->module].kind == HW_MODULE_RUNTIME,
			.is_nameless = row->named_by >= HW_NAMED_BY_UNWIND_TABLE,
		};
		unsigned role = roles ? roles[row - result->functions.at] : HW_NOT_PYTHON;
		bool is_pythons = roles && hw_is_pythons_library(hw_result_text(
						   result, result->modules.at[row->module].path));
		function.is_python = role == HW_PYTHON_CODE;
		function.is_interpreters = role >= HW_INTERPRETER;
		if (function.is_python) {
			function.is_system = is_pythons;
			function.wraps_locks =
				is_pythons && hw_is_pythons_lock_module(function.file);
		} else {
			describe_native(calls, row, is_pythons || function.is_interpreters,
					&function);
		}
		hw_vec_push(&calls->functions, function);
	}
	hw_name_outlined(calls);
}

/** All that MPI calls is MPI's, but for a callback into the module that called it. */
static enum hw_mpi_role mpi_role_at(const struct hw_calls *calls, const struct hw_node *node)
{
	const struct hw_node *parent = &calls->nodes.at[node->parent];
	const struct hw_function *function = &calls->functions.at[node->function];
	enum hw_mpi_role imported =
		node->import ? hw_mpi_role_of(calls->platform, node->import, "") : HW_OUTSIDE_MPI;
	enum hw_mpi_role own = HW_MAX(function->mpi, imported);
	if (!parent->mpi)
		return own == HW_MPI_MOVING ? HW_OUTSIDE_MPI : own;
	bool calls_back = !own && !function->is_system && parent->asker != HW_NONE &&
			  calls->functions.at[calls->nodes.at[parent->asker].function].module ==
				  function->module;
	return calls_back ? HW_OUTSIDE_MPI : HW_MAX(parent->mpi, own);
}

/** Python's standard library works for the Python that called it, unless it is in charge itself. */
static bool works_for_caller(const struct hw_calls *calls, const struct hw_function *function,
			     const struct hw_node *parent)
{
	if (!function->is_python || !function->is_system)
		return function->is_system;
	const struct hw_function *asker =
		parent->asker == HW_NONE ? NULL : hw_calls_function(calls, parent->asker);
	return asker && asker->is_python && !asker->is_system && !function->calls_back;
}

static uint32_t add_node(struct hw_calls *calls, struct hw_node node)
{
	uint32_t id = (uint32_t)calls->nodes.count;
	node.asker = node.via = node.entry = node.fell_at = node.foreign = HW_NONE;
	node.corrected = id;
	node.is_cut = node.function == HW_PSEUDO_CUT_STACK;
	node.mpi = HW_OUTSIDE_MPI;
	node.python = calls->functions.at[node.function].is_python ? HW_UNDER_PYTHON
		      : node.function == HW_PSEUDO_INTERPRETER	   ? HW_UNDER_INTERPRETER
								   : HW_OUTSIDE_PYTHON;
	// A root is the code that the kernel starts, even where it is linked into the program.
	if (node.parent != HW_NONE) {
		assert(calls->nodes.at && node.parent < id);
		const struct hw_node *parent = &calls->nodes.at[node.parent];
		const struct hw_function *function = &calls->functions.at[node.function];
		node.is_cut |= parent->is_cut;
		node.mpi = mpi_role_at(calls, &node);
		node.python = HW_MAX(node.python, parent->python);
		bool is_system = works_for_caller(calls, function, parent) || node.mpi;
		node.asker = is_system ? parent->asker : id;
		node.entry = parent->entry;
		node.foreign = parent->foreign;
		if (!is_system || parent->asker != node.parent)
			node.import = is_system ? parent->import : NULL;
		if (is_system)
			node.via = parent->via != HW_NONE || function->is_nameless ||
						   function->is_interpreters
					   ? parent->via
					   : node.function;
		else if (node.entry == HW_NONE && !node.is_cut && !function->is_system &&
			 node.function != HW_PSEUDO_INTERPRETER)
			node.entry = id;
	}
	if (node.function == HW_PSEUDO_MPI_WAIT)
		node.mpi = HW_MPI_WAITING;
	hw_vec_push(&calls->nodes, node);
	return id;
}

uint32_t hw_calls_child(struct hw_calls *calls, uint32_t parent, uint32_t function)
{
	uint32_t *id = hw_map_at(&calls->placeless, hw_pair(parent, function));
	if (*id == HW_NONE)
		*id = add_node(calls, (struct hw_node){.parent = parent,
						       .function = function,
						       .file = HW_NONE,
						       .location = HW_NONE});
	return *id;
}

/** Where the id of such a copy is kept. Most nodes have one at most, which needs no hashing. */
static uint32_t *find_copy(struct hw_calls *calls, uint32_t parent, uint32_t model,
			   uint32_t function, bool is_foreign)
{
	hw_vec_extend(&calls->first_copies, (size_t)model + 1, 0xff);
	uint32_t *id = &calls->first_copies.at[model];
	const struct hw_node *first = *id == HW_NONE ? NULL : &calls->nodes.at[*id];
	if (!first || (first->parent == parent && first->function == function &&
		       (first->foreign == parent) == is_foreign))
		return id;
	return hw_map_at(&calls->other_copies,
			 hw_id_key(function << 1 | is_foreign, hw_pair(parent, model)));
}

uint32_t hw_calls_copy(struct hw_calls *calls, uint32_t parent, uint32_t model, uint32_t function,
		       bool is_foreign)
{
	is_foreign |= parent == HW_NONE; // At the root there is no difference.
	uint32_t *id = find_copy(calls, parent, model, function, is_foreign);
	if (*id != HW_NONE)
		return *id;
	struct hw_node node = calls->nodes.at[model];
	node.inlined &= node.function == function;
	node.parent = parent;
	node.function = function;
	*id = add_node(calls, node);
	struct hw_node *copy = &calls->nodes.at[*id];
	if (is_foreign)
		copy->foreign = parent;
	if (is_foreign && copy->asker != *id) // One thread's call asks for nothing in another.
		copy->asker = copy->via = HW_NONE;
	return *id;
}

static const struct hw_instruction_row *instruction_at(const struct hw_calls *calls,
						       uint32_t location)
{
	uint32_t row = location == HW_NONE ? HW_NONE : calls->instruction_of_location[location];
	return row == HW_NONE ? NULL : &calls->result->instructions.at[row];
}

/** The other library's function that the node's instruction calls, or NULL. */
static const char *import_at(const struct hw_calls *calls, uint32_t node)
{
	const struct hw_instruction_row *call =
		node == HW_NONE ? NULL : instruction_at(calls, calls->nodes.at[node].location);
	return call && call->import != HW_NONE ? hw_result_text(calls->result, call->import) : NULL;
}

/** GCC splits a function, and has one part call the other from the line of its declaration. */
static bool calls_own_part(const struct hw_calls *calls, uint32_t caller, uint32_t line,
			   uint32_t callee)
{
	return caller == callee && line && line == calls->functions.at[caller].line;
}

static uint32_t add_frames(struct hw_calls *calls, const struct hw_result *result, uint32_t parent,
			   uint32_t outermost)
{
	uint32_t location = result->frames.at[outermost].location;
	const struct hw_node *caller = parent == HW_NONE ? NULL : &calls->nodes.at[parent];
	const char *import = import_at(calls, parent);
	// Two parts are one frame. With neither inlined, it may be true recursion on a single line.
	if (caller && caller->inlined &&
	    calls_own_part(calls, caller->function, caller->line,
			   HW_PSEUDO_COUNT + result->frames.at[outermost].function))
		parent = caller->parent;
	size_t innermost = calls->first_frame_of_location[location];
	bool is_inlined = false;
	for (size_t i = (size_t)outermost + 1; i-- > innermost;) {
		const struct hw_frame_row *frame = &result->frames.at[i];
		if (i > innermost &&
		    calls_own_part(calls, HW_PSEUDO_COUNT + frame->function, frame->line,
				   HW_PSEUDO_COUNT + frame[-1].function))
			continue;
		parent = add_node(calls,
				  (struct hw_node){.parent = parent,
						   .function = HW_PSEUDO_COUNT + frame->function,
						   .file = frame->file,
						   .line = frame->line,
						   .location = location,
						   .import = is_inlined ? NULL : import,
						   .inlined = is_inlined});
		is_inlined = true;
	}
	return parent;
}

/** We take and release a free mutex in libc's stead, so that time is the program's own. */
static bool does_libcs_work(const struct hw_calls *calls, uint32_t location)
{
	const struct hw_function *function =
		&calls->functions.at[calls->function_of_location[location]];
	return hw_equal(function->full_name, "pthread_mutex_lock") ||
	       hw_equal(function->full_name, "pthread_mutex_unlock");
}

static bool is_in_runtime(const struct hw_result *result, uint32_t location)
{
	return result->modules.at[result->locations.at[location].module].kind == HW_MODULE_RUNTIME;
}

/**
 * The recorder may put a wrapper under the call that took a lock, though another call released it.
 * So only a jump to the wrapper's own name is known to have led there.
 */
static bool jumps_to_wrapper(const struct hw_calls *calls, const struct hw_hop_row *hop)
{
	const struct hw_instruction_row *jump = instruction_at(calls, hop->location);
	return jump &&
	       hw_equal(hw_result_text(calls->result, jump->import),
			calls->functions.at[calls->function_of_location[hop->reached]].name);
}

static const struct hw_function *function_at(const struct hw_calls *calls, uint32_t location)
{
	return &calls->functions.at[calls->function_of_location[location]];
}

static bool is_hidden(const struct hw_calls *calls, uint32_t location)
{
	return function_at(calls, location)->is_interpreters && !calls->shows_interpreter;
}

/** A program's entry point, which is the root, only calls the C library to start `main`. */
static bool starts_main(const struct hw_calls *calls, uint32_t node)
{
	return calls->nodes.at[node].parent == HW_NONE;
}

/** Adds the tail callers from that hop on under `*parent`. Returns the location that follows. */
static uint32_t add_hops(struct hw_calls *calls, const struct hw_hop_row *first,
			 const uint32_t *outermost_frame, uint32_t *parent)
{
	const struct hw_result *result = calls->result;
	const struct hw_hop_row *last = first;
	while (last != hw_vec_last(&result->hops) && last[1].call == first->call &&
	       last[1].reached == first->reached)
		last++;
	if (is_in_runtime(result, first->reached) && !jumps_to_wrapper(calls, last))
		return first->reached;
	for (const struct hw_hop_row *hop = first; hop <= last; hop++) {
		if (hop->kind != HW_HOP_TAIL_CALL || is_hidden(calls, hop->location))
			continue;
		*parent =
			result->locations.at[hop->location].after_call
				? add_frames(calls, result, *parent, outermost_frame[hop->location])
				: hw_calls_child(calls, *parent,
						 calls->function_of_location[hop->location]);
	}
	return last->kind == HW_HOP_ALIAS ? last->location : first->reached;
}

static uint32_t add_stack(struct hw_calls *calls, const struct hw_result *result,
			  struct hw_stack_row stack)
{
	const uint32_t *outermost_frame = calls->last_frame_of_location;
	uint32_t parent = stack.parent == HW_NONE ? HW_NONE : calls->node_of_stack[stack.parent];
	// With no name to go by, a frame of ours is worth keeping only as the end of a stack.
	if (parent != HW_NONE && calls->nodes.at[parent].parent != HW_NONE &&
	    hw_calls_function(calls, parent)->is_ours &&
	    hw_calls_function(calls, parent)->is_nameless)
		parent = calls->nodes.at[parent].parent;
	if (stack.location == HW_NONE)
		return hw_calls_child(calls, parent, HW_PSEUDO_CUT_STACK);
	uint32_t call = parent == HW_NONE ? HW_NONE : result->stacks.at[stack.parent].location;
	uint32_t hop = hw_map_get(&calls->hops, hw_pair(call, stack.location));
	if (hop != HW_NONE)
		stack.location = add_hops(calls, &result->hops.at[hop], outermost_frame, &parent);
	if (is_hidden(calls, stack.location))
		return parent != HW_NONE && calls->nodes.at[parent].python
			       ? parent
			       : hw_calls_child(calls, parent, HW_PSEUDO_INTERPRETER);
	// That stand-in is only for stacks on which the interpreter runs no Python that is known.
	if (parent != HW_NONE && calls->nodes.at[parent].function == HW_PSEUDO_INTERPRETER &&
	    (function_at(calls, stack.location)->is_python || starts_main(calls, parent)))
		parent = calls->nodes.at[parent].parent;
	const struct hw_location_row *location = &result->locations.at[stack.location];
	bool is_ours = is_in_runtime(result, stack.location);
	if (is_ours && !location->after_call && !does_libcs_work(calls, stack.location))
		return hw_calls_child(calls, parent, HW_PSEUDO_HOTWAIT);
	// Of our own frames, only the function that the program called means anything to a user.
	if (is_ours && parent != HW_NONE &&
	    calls->functions.at[calls->nodes.at[parent].function].module ==
		    HW_PSEUDO_COUNT + location->module)
		return parent;
	uint32_t inner = calls->inner_shown_as[calls->function_of_location[stack.location]];
	if (inner != HW_NONE)
		return add_node(calls, (struct hw_node){.parent = parent,
							.function = inner,
							.file = HW_NONE,
							.location = stack.location,
							.import = import_at(calls, parent)});
	uint32_t node = add_frames(calls, result, parent, outermost_frame[stack.location]);
	while (is_ours && calls->nodes.at[node].inlined)
		node = calls->nodes.at[node].parent;
	const struct hw_instruction_row *instruction = instruction_at(calls, stack.location);
	if (instruction && !is_ours)
		calls->nodes.at[node].polling = instruction->polling;
	if (instruction && instruction->blamed != HW_NONE && !is_ours) {
		uint32_t corrected =
			add_frames(calls, result, parent, outermost_frame[instruction->blamed]);
		calls->nodes.at[node].corrected = corrected;
		calls->nodes.at[corrected].fell_at = node;
	}
	return node;
}

static void add_stacks(struct hw_calls *calls, const struct hw_result *result, size_t first)
{
	for (size_t i = first; i < result->stacks.count; i++) {
		struct hw_stack_row stack = result->stacks.at[i];
		uint32_t node = calls->node_of_stack[i] = add_stack(calls, result, stack);
		uint32_t call = stack.parent == HW_NONE ? HW_NONE
							: result->stacks.at[stack.parent].location;
		if (call != HW_NONE && function_at(calls, call)->is_interpreters &&
		    calls->nodes.at[node].location == stack.location)
			calls->nodes.at[node].is_interpreters_call = true;
	}
}

void hw_calls_init(struct hw_calls *calls, const struct hw_result *result)
{
	*calls = (struct hw_calls){
		.result = result,
		.platform = hw_result_platform(result).system == HW_SYSTEM_WINDOWS
				    ? &hw_windows_platform
				    : &hw_linux_platform,
		.shows_interpreter = hw_result_number(result, HW_FACT_SHOWS_INTERPRETER),
		.node_of_stack = hw_new_ids(result->stacks.count),
		.function_of_location = hw_new_ids(result->locations.count)};
	add_functions(calls, result);
	calls->first_frame_of_location = hw_new_ids(result->locations.count);
	calls->last_frame_of_location = hw_new_ids(result->locations.count);
	for (uint32_t i = 0; i < result->frames.count; i++) {
		const struct hw_frame_row *frame = &result->frames.at[i];
		calls->last_frame_of_location[frame->location] = i;
		if (!i || frame[-1].location != frame->location)
			calls->first_frame_of_location[frame->location] = i;
		calls->function_of_location[frame->location] = HW_PSEUDO_COUNT + frame->function;
	}
	hw_mend_opening_calls(calls, result);
	hw_find_python_frameworks(calls, result);
	calls->instruction_of_location = hw_new_ids(result->locations.count);
	for (uint32_t i = 0; i < result->instructions.count; i++)
		calls->instruction_of_location[result->instructions.at[i].location] = i;
	calls->inner_shown_as = hw_rename_own_functions(calls, result);
	for (size_t i = result->hops.count; i-- > 0;)
		*hw_map_at(&calls->hops, hw_pair(result->hops.at[i].call,
						 result->hops.at[i].reached)) = (uint32_t)i;
	add_stacks(calls, result, 0);
}

void hw_calls_branch(struct hw_calls *calls, const struct hw_calls *trunk,
		     const struct hw_result *result)
{
	size_t known = trunk->result->stacks.count;
	*calls = *trunk;
	calls->result = result;
	calls->is_branch = true;
	hw_vec_unshare(&calls->nodes);
	hw_vec_unshare(&calls->first_copies);
	calls->placeless = hw_map_copy(&trunk->placeless);
	calls->other_copies = hw_map_copy(&trunk->other_copies);
	calls->node_of_stack = hw_realloc(NULL, result->stacks.count, sizeof(uint32_t));
	memcpy(calls->node_of_stack, trunk->node_of_stack, known * sizeof(uint32_t));
	add_stacks(calls, result, known);
}

void hw_calls_deinit(struct hw_calls *calls)
{
	hw_vec_deinit(&calls->nodes);
	hw_map_deinit(&calls->placeless);
	hw_vec_deinit(&calls->first_copies);
	hw_map_deinit(&calls->other_copies);
	free(calls->node_of_stack);
	if (calls->is_branch)
		return;
	hw_vec_deinit(&calls->modules);
	hw_vec_deinit(&calls->functions);
	hw_arena_deinit(&calls->names);
	hw_map_deinit(&calls->hops);
	free(calls->last_frame_of_location);
	free(calls->inner_shown_as);
	free(calls->function_of_location);
	free(calls->first_frame_of_location);
	free(calls->instruction_of_location);
}

static void list_chain(const struct hw_calls *calls, uint32_t node, hw_ids *ret)
{
	for (; node != HW_NONE; node = calls->nodes.at[node].parent)
		hw_vec_push(ret, node);
}

uint32_t hw_calls_common(const struct hw_calls *calls, uint32_t created, uint32_t joined)
{
	HW_AUTO_FREE hw_ids a = {0};
	HW_AUTO_FREE hw_ids b = {0};
	list_chain(calls, created, &a);
	list_chain(calls, joined, &b);
	uint32_t common = HW_NONE;
	while (a.count && b.count) {
		const struct hw_node *left = &calls->nodes.at[a.at[--a.count]],
				     *right = &calls->nodes.at[b.at[--b.count]];
		if (left->function != right->function || left->is_cut)
			break;
		common = left->asker == a.at[a.count] ? a.at[a.count] : common;
		if (left->line != right->line || (!left->line && left->location != right->location))
			break;
	}
	return common;
}
