#include "profile/calls/lock_calls.h"

/** A library's lock has at most so many frames in a row whose names say nothing. */
enum { REACH = 8 };

static uint32_t caller_of(const struct hw_calls *calls, uint32_t node)
{
	uint32_t parent = calls->nodes.at[node].parent;
	return parent == HW_NONE ? HW_NONE : calls->nodes.at[parent].asker;
}

uint32_t hw_calls_past_wrappers(const struct hw_calls *calls, uint32_t node)
{
	const struct hw_node *nodes = calls->nodes.at;
	uint32_t own = nodes[node].asker;
	if (own == HW_NONE) // The innermost is our wrapper, or the system call.
		return nodes[node].parent == HW_NONE ||
				       nodes[nodes[node].parent].location == HW_NONE
			       ? node
			       : nodes[node].parent;
	while (hw_calls_function(calls, own)->wraps_locks && caller_of(calls, own) != HW_NONE)
		own = caller_of(calls, own);
	return own;
}

/** The outermost frame of the library's lock that `own` is inside, or HW_NONE. */
static uint32_t enclosing_call(const struct hw_calls *calls, uint32_t own)
{
	uint32_t found = HW_NONE;
	int left = REACH;
	for (uint32_t at = own; at != HW_NONE && left-- > 0; at = calls->nodes.at[at].parent) {
		const struct hw_function *function = hw_calls_function(calls, at);
		// The program's own code runs under a `once`, and under a runtime's wait.
		if (function->lock_role && function->lock_role != HW_RUNS_ONCE &&
		    !function->is_system) {
			found = at;
			left = REACH;
		}
	}
	return found;
}

uint32_t hw_calls_lock_user(const struct hw_calls *calls, uint32_t node)
{
	uint32_t own = hw_calls_past_wrappers(calls, node), call = enclosing_call(calls, own);
	if (call == HW_NONE || caller_of(calls, call) == HW_NONE)
		return own;
	const struct hw_function *lock = hw_calls_function(calls, call);
	uint32_t user = caller_of(calls, call);
	// Java's code takes a monitor, and all of the virtual machine is only the means.
	if (lock->lock_role == HW_ENTERS_JAVA_MONITOR || lock->lock_role == HW_LEAVES_JAVA_MONITOR)
		while (hw_calls_function(calls, user)->module == lock->module &&
		       caller_of(calls, user) != HW_NONE)
			user = caller_of(calls, user);
	return hw_calls_past_wrappers(calls, user);
}

/** The other library's function that the node's instruction calls, or NULL. */
static const char *import_at(const struct hw_calls *calls, uint32_t node)
{
	uint32_t location = node == HW_NONE ? HW_NONE : calls->nodes.at[node].location;
	uint32_t row = location == HW_NONE ? HW_NONE : calls->instruction_of_location[location];
	uint32_t text = row == HW_NONE ? HW_NONE : calls->result->instructions.at[row].import;
	return text == HW_NONE ? NULL : hw_result_text(calls->result, text);
}

struct hw_lock_call hw_lock_call_at(const struct hw_calls *calls, uint32_t node)
{
	struct hw_lock_call call = {HW_NO_LOCK_ROLE, HW_NONE, NULL};
	const struct hw_node *nodes = calls->nodes.at;
	uint32_t user = hw_calls_lock_user(calls, node);
	for (uint32_t at = node; at != user && at != HW_NONE; at = nodes[at].parent) {
		const struct hw_function *function = hw_calls_function(calls, at);
		const char *import = nodes[at].inlined ? NULL : import_at(calls, nodes[at].parent);
		enum hw_lock_role imported = import ? hw_lock_role_of(import) : HW_NO_LOCK_ROLE;
		enum hw_lock_role role = imported ? imported : function->lock_role;
		// Whoever allocates, even another lock, waits for the allocator.
		if (role && (call.role != HW_ALLOCATES || role == HW_ALLOCATES))
			call = (struct hw_lock_call){role, nodes[at].function,
						     imported ? import : function->name};
	}
	return call;
}
