/** @file The result's stacks as a tree of source-level calls, with inlined ones spelled out. */
#pragma once
#include "profile/calls/layer_only.h"
#include "profile/calls/lock_roles.h"
#include "profile/calls/mpi_names.h"
#include "profile/calls/platform.h"
#include "result/result.h"

/** Rows for time outside the program's functions. Each is the function and module of that id. */
enum hw_pseudo {
	HW_PSEUDO_KERNEL,
	HW_PSEUDO_UNSAMPLED,
	HW_PSEUDO_SHORT_WAITS,
	HW_PSEUDO_CUT_STACK,
	HW_PSEUDO_UNRECORDED,
	HW_PSEUDO_HOTWAIT,	  ///< Our own code inside the program.
	HW_PSEUDO_IDLE_POOL,	  ///< An OpenMP thread between regions.
	HW_PSEUDO_NO_RANK,	  ///< An MPI rank has yet to start, or has ended.
	HW_PSEUDO_MPI_WAIT,	  ///< Polling in a call of MPI that drew no sample.
	HW_PSEUDO_KERNEL_POLLING, ///< A thread that the kernel runs in the process, only to poll.
	HW_PSEUDO_INTERPRETER,	  ///< Python's, where none of its frames is known.
	HW_PSEUDO_COUNT
};

#define HW_NO_RANK_NAME "[rank not running]"

struct hw_profile_module {
	const char *name, *path; ///< `path` is "" if it is no file.
};

struct hw_function {
	const char *name, *full_name, *file; ///< `file` is "" if unknown.
	uint32_t line, module;
	uint32_t parent;  ///< Of an outlined body, if that is known; else HW_NONE.
	bool is_system;	  ///< Part of the C, C++, Rust or threading runtime.
	bool is_ours;	  ///< In hotwait's runtime.
	bool is_outlined; ///< An OpenMP body. It has its parent's name, if that is known.
	bool wraps_locks; ///< By its name.
	bool is_nameless; ///< Stripped, so that its name is an address or a module.
	bool is_python;
	bool calls_back; ///< It is in Python's library, and runs the program's code, as an event
			 ///< loop does.
	bool is_interpreters; ///< Python's. It is on no stack, unless that is asked for.
	enum hw_mpi_role mpi;
	enum hw_lock_role lock_role;
};

enum hw_python_context { HW_OUTSIDE_PYTHON, HW_UNDER_INTERPRETER, HW_UNDER_PYTHON };

/**
 * A place in a function, reached by one chain of calls. A parent comes before its children.
 *
 * For the node of `read` in `_start > main > load > fgets > read`, `entry` is main's node, `asker`
 * is load's, and `via` is the function fgets. If `load` runs in a thread that main starts and
 * joins, its stack is continued into main's, and `foreign` is then main's node.
 */
struct hw_node {
	uint32_t parent, function;
	uint32_t file, line; ///< `file` is a string of the result. HW_NONE and 0 if unknown.
	uint32_t location;   ///< HW_NONE where only the function is known.
	uint32_t asker; ///< The innermost node outside the runtimes, up to this one; or HW_NONE.
	uint32_t via;	///< The runtime function that `asker` called; or HW_NONE.
	uint32_t entry; ///< The outermost node outside the runtimes, such as main's; or HW_NONE.
	const char *import; ///< What `asker` called by name, which a tail call may hide; or NULL.
	/** Skid correction: where a sample that fell here belongs. The node itself, if here. */
	uint32_t corrected;
	uint32_t fell_at; ///< The node whose `corrected` this is, or HW_NONE.
	/**
	 * In forked work: the innermost node that is on its parent thread's stack; else HW_NONE.
	 */
	uint32_t foreign;
	uint8_t polling; ///< An hw_polling: what it means for a thread to be running here.
	uint8_t mpi;	 ///< An hw_mpi_role, of the whole stack.
	uint8_t python;	 ///< An hw_python_context, of the whole stack too.
	bool inlined : 1, is_cut : 1;
	bool is_interpreters_call : 1; ///< Python's interpreter itself made the call.
};

struct hw_calls {
	const struct hw_result *result HW_PROFILE_ONLY;
	const struct hw_library_names *platform;
	HW_VEC(struct hw_profile_module) modules;
	HW_VEC(struct hw_function) functions;
	HW_VEC(struct hw_node) nodes;
	uint32_t *node_of_stack HW_PROFILE_ONLY; ///< The innermost.
	uint32_t *function_of_location;		 ///< The one that is not inlined.
	uint32_t *first_frame_of_location;	 ///< The result's, and the innermost.
	uint32_t *instruction_of_location;	 ///< The result's row, or HW_NONE.
	struct hw_map placeless, other_copies;
	hw_ids first_copies; ///< By the node that was copied.
	struct hw_arena names;
	bool shows_interpreter;
	bool is_branch; ///< Only its nodes are its own.
	// What it takes to add a stack.
	uint32_t *last_frame_of_location, *inner_shown_as;
	struct hw_map hops; ///< The first of the result's, for each call and the location reached.
};

/** `result`, whose locations all have frames, is borrowed. */
void hw_calls_init(struct hw_calls *calls, const struct hw_result *result);
/**
 * A copy of `trunk` that can grow by itself, and borrows all but the nodes. `result` has the same
 * names as the trunk's, and may have more stacks.
 */
void hw_calls_branch(struct hw_calls *calls, const struct hw_calls *trunk,
		     const struct hw_result *result);
void hw_calls_deinit(struct hw_calls *calls);
/** The node for `function`, at no known line, under `parent` or at the root. Nodes may move. */
uint32_t hw_calls_child(struct hw_calls *calls, uint32_t parent, uint32_t function);
/** Finds a node that hw_calls_child has made. It changes nothing, so any thread may call it. */
static inline uint32_t hw_calls_known_child(const struct hw_calls *calls, uint32_t parent,
					    uint32_t function)
{
	return hw_map_get(&calls->placeless, hw_pair(parent, function));
}
/** The innermost node, up to this one, that is no part of a runtime or of a lock's own code. */
uint32_t hw_calls_lock_user(const struct hw_calls *calls, uint32_t node);
/** The innermost call of the program's own that both stacks are in, as a node of the first. */
uint32_t hw_calls_common(const struct hw_calls *calls, uint32_t created, uint32_t joined);
/**
 * A node like `model` under `parent`, which with `is_foreign` is another thread's. Nodes may move.
 */
uint32_t hw_calls_copy(struct hw_calls *calls, uint32_t parent, uint32_t model, uint32_t function,
		       bool is_foreign);

static inline const struct hw_function *hw_calls_function(const struct hw_calls *calls,
							  uint32_t node)
{
	return &calls->functions.at[calls->nodes.at[node].function];
}

/** Whether `node`, on the way from `innermost` to the root, is only lent by a parent thread. */
static inline bool hw_is_foreign(const struct hw_calls *calls, uint32_t innermost, uint32_t node)
{
	uint32_t foreign = calls->nodes.at[innermost].foreign;
	return foreign != HW_NONE && node <= foreign;
}
