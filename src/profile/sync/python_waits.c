#include "profile/sync/python_waits.h"

#include "base/text/strings.h"

/** The last part of its name, if the node is in the standard module `threading`; else "". */
static const char *method_of_threading(const struct hw_calls *calls, uint32_t node)
{
	const struct hw_function *function = hw_calls_function(calls, node);
	const char *dot = strrchr(function->name, '.');
	if (!function->is_system ||
	    !hw_equal(calls->modules.at[function->module].name, "threading.py"))
		return "";
	return dot ? dot + 1 : function->name;
}

static enum hw_lock_kind kind_at(struct hw_syncs *syncs, uint32_t node)
{
	static const char *const joins[] = {"join", "_wait_for_tstate_lock", "_shutdown", NULL};
	const struct hw_calls *calls = syncs->calls;
	for (; !hw_calls_function(calls, node)->is_python; node = calls->nodes.at[node].parent)
		if (hw_starts_with(calls->modules.at[hw_calls_function(calls, node)->module].name,
				   "_queue."))
			return HW_LOCK_CONDITION;
	const char *method = method_of_threading(calls, node);
	if (hw_starts_with_any(method, joins))
		return HW_LOCK_JOIN;
	// `SimpleQueue` is written in C, and may be built into the interpreter.
	return hw_equal(method, "wait") || hw_python_line_takes_item(&syncs->places, node)
		       ? HW_LOCK_CONDITION
		       : HW_LOCK_MUTEX;
}

/** The GIL has two mutexes just after it, which guard its flag and its hand-over. */
static void fold_mutexes_into_gils(struct hw_syncs *syncs)
{
	// A stored result depends on this size, whatever a later Python makes of its GIL.
	enum { GIL_SIZE = 192, WORD = 8 };
	struct hw_locks *locks = syncs->locks;
	const struct hw_object_row *objects = syncs->result->objects.at;
	hw_cleanup(hw_map_deinit) struct hw_map gils = {0};
	for (uint32_t id = 0; id < locks->all.count; id++) {
		uint32_t object = locks->all.at[id].object;
		if (locks->all.at[id].kind != HW_LOCK_GIL || object == HW_NONE)
			continue;
		for (uint64_t at = 0; at < GIL_SIZE; at += WORD)
			*hw_map_at(&gils, hw_id_key(objects[object].process,
						    objects[object].address + at)) = id;
	}
	for (size_t id = 0; gils.count && id < locks->waits.count; id++) {
		struct hw_lock_wait *wait = &locks->waits.at[id];
		uint32_t object = locks->all.at[wait->lock].object;
		unsigned kind = locks->all.at[wait->lock].kind;
		if (object == HW_NONE || (kind != HW_LOCK_MUTEX && kind != HW_LOCK_FUTEX))
			continue;
		uint32_t gil = hw_map_get(
			&gils, hw_id_key(objects[object].process, objects[object].address));
		if (gil != HW_NONE)
			wait->lock = gil;
	}
}

void hw_sort_python_waits(struct hw_syncs *syncs, hw_ids *parked)
{
	fold_mutexes_into_gils(syncs);
	hw_cleanup(hw_map_deinit) struct hw_map kinds = {0};
	for (uint32_t id = 0; id < syncs->locks->waits.count; id++) {
		struct hw_lock_wait *wait = &syncs->locks->waits.at[id];
		if (!hw_is_python_wait(syncs, wait))
			continue;
		uint32_t *kind = hw_map_at(&kinds, wait->node);
		*kind = *kind == HW_NONE ? kind_at(syncs, wait->node) : *kind;
		if (*kind == HW_LOCK_MUTEX) {
			hw_vec_push(parked, id);
			continue;
		}
		if (*kind == HW_LOCK_JOIN &&
		    wait->waker != HW_NONE) // It had no frame left by then.
			wait->waker_node = syncs->threads->all.at[wait->waker].start_node;
		// Other joins are keyed by pools, which count up from 0.
		wait->lock =
			hw_lock_without_object(&syncs->identities, *kind,
					       ~hw_lock_place(&syncs->places, wait->node).site - 1);
	}
}
