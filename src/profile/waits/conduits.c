#include "profile/waits/conduits.h"

#include "base/clock.h"
#include "profile/waits/socket_pairs.h"

/**
 * A close wakes no one while another process has that end open, and another reader may take what
 * was written. So a call that came this long before the wait's end gives way to a later one.
 */
#define WAKES_WITHIN_NS (10 * HW_MS)

uint64_t hw_transfer_key(const struct hw_transfer_row *row)
{
	unsigned action = row->action == HW_TRANSFER_CONNECT ? HW_TRANSFER_WRITE
			  : row->action == HW_TRANSFER_EXIT  ? HW_TRANSFER_CLOSE
							     : row->action;
	return hw_pair(action, action == HW_TRANSFER_SIGNAL ? row->pid : row->endpoint);
}

void hw_conduits_init(struct hw_conduits *conduits, const struct hw_result *result)
{
	*conduits = (struct hw_conduits){.result = result};
	hw_pair_sockets(result, &conduits->peers);
	for (uint32_t id = 0; id < result->transfers.count; id++) {
		const struct hw_transfer_row *row = &result->transfers.at[id];
		if (row->time > HW_LONGEST_NS || row->ns > HW_LONGEST_NS)
			continue;
		uint32_t list = hw_map_number(&conduits->numbers, hw_transfer_key(row));
		hw_vec_extend(&conduits->lists, (size_t)list + 1, 0);
		hw_vec_push(&conduits->lists.at[list], (struct hw_keyed_id){row->time, id});
	}
	hw_vec_each(list, &conduits->lists)
		hw_sort_by_key(list);
}

void hw_conduits_deinit(struct hw_conduits *conduits)
{
	hw_vec_each(list, &conduits->lists)
		hw_vec_deinit(list);
	hw_vec_deinit(&conduits->lists);
	hw_map_deinit(&conduits->numbers);
	hw_map_deinit(&conduits->peers);
}

uint32_t hw_other_end(const struct hw_conduits *conduits, uint32_t endpoint)
{
	uint32_t peer = hw_map_get(&conduits->peers, endpoint);
	return peer == HW_NONE ? endpoint ^ 1 : peer;
}

const hw_keyed_ids *hw_transfers_at(const struct hw_conduits *conduits,
				    enum hw_transfer_action action, uint32_t target)
{
	static const hw_keyed_ids none;
	uint32_t list = hw_map_get(&conduits->numbers, hw_pair(action, target));
	return list == HW_NONE ? &none : &conduits->lists.at[list];
}

/** What was done at the call's other end, or for a signal to its process. */
static const hw_keyed_ids *list_for(const struct hw_conduits *conduits,
				    const struct hw_catch_row *call, enum hw_transfer_action action)
{
	const struct hw_result *result = conduits->result;
	return hw_transfers_at(
		conduits, action,
		action == HW_TRANSFER_SIGNAL
			? result->processes.at[result->threads.at[call->thread].process].pid
			: hw_other_end(conduits, call->endpoint));
}

struct search {
	const struct hw_conduits *conduits;
	const struct hw_catch_row *call;
	struct hw_span during;
};

static const struct hw_transfer_row *of_another_thread(const struct search *search,
						       const hw_keyed_ids *list, size_t index)
{
	const struct hw_transfer_row *row =
		&search->conduits->result->transfers.at[list->at[index].id];
	return row->thread == search->call->thread ? NULL : row;
}

static const struct hw_transfer_row *first_in(const struct search *search,
					      enum hw_transfer_action action)
{
	const hw_keyed_ids *list = list_for(search->conduits, search->call, action);
	size_t first = hw_vec_rank(list, key, search->during.begin);
	return first < list->count && list->at[first].key <= search->during.end
		       ? of_another_thread(search, list, first)
		       : NULL;
}

/** The last to begin, if it had not returned before the wait began. */
static const struct hw_transfer_row *last_in(const struct search *search,
					     enum hw_transfer_action action)
{
	const hw_keyed_ids *list = list_for(search->conduits, search->call, action);
	size_t rank = hw_vec_rank(list, key, search->during.end);
	const struct hw_transfer_row *last =
		rank ? of_another_thread(search, list, rank - 1) : NULL;
	return last && last->time + last->ns >= search->during.begin ? last : NULL;
}

/** A process that exits closes its descriptors last of all, which may be much later. */
static const struct hw_transfer_row *last_close(const struct search *search, uint64_t woken_at)
{
	const struct hw_transfer_row *last = last_in(search, HW_TRANSFER_CLOSE);
	if (!last)
		return NULL;
	uint64_t lag_ns = hw_ns_since(last->time, woken_at);
	bool is_near = lag_ns <= WAKES_WITHIN_NS || (last->action == HW_TRANSFER_EXIT &&
						     lag_ns < last->time - search->during.begin);
	return is_near ? last : NULL;
}

const struct hw_transfer_row *hw_find_waking_call(const struct hw_conduits *conduits,
						  const struct hw_catch_row *call,
						  struct hw_span during, uint64_t woken_at)
{
	const struct search search = {conduits, call, during};
	if (call->outcome == HW_OUTCOME_SIGNAL)
		return last_in(&search, HW_TRANSFER_SIGNAL);
	if (!call->endpoint)
		return NULL;
	if (call->outcome == HW_OUTCOME_LOCK)
		return last_in(&search, HW_TRANSFER_CLOSE);
	const struct hw_transfer_row *moved = NULL;
	if (call->outcome == HW_OUTCOME_INPUT)
		moved = first_in(&search, HW_TRANSFER_WRITE);
	else if (call->outcome != HW_OUTCOME_ALL_INPUT && call->outcome != HW_OUTCOME_ROOM)
		return NULL;
	if (moved && woken_at <= moved->time + moved->ns + WAKES_WITHIN_NS)
		return moved;
	moved = last_in(&search,
			call->outcome == HW_OUTCOME_ROOM ? HW_TRANSFER_READ : HW_TRANSFER_WRITE);
	const struct hw_transfer_row *closed = last_close(&search, woken_at);
	return closed && (!moved || closed->time > moved->time) ? closed : moved;
}

bool hw_has_recorded_peer(const struct hw_conduits *conduits, const struct hw_catch_row *call)
{
	enum hw_transfer_action awaited = call->outcome == HW_OUTCOME_SIGNAL ? HW_TRANSFER_SIGNAL
					  : call->outcome == HW_OUTCOME_LOCK ? HW_TRANSFER_CLOSE
					  : call->outcome == HW_OUTCOME_ROOM ? HW_TRANSFER_READ
									     : HW_TRANSFER_WRITE;
	if (list_for(conduits, call, awaited)->count)
		return true;
	hw_vec_each(closed, list_for(conduits, call, HW_TRANSFER_CLOSE))
		if (conduits->result->transfers.at[closed->id].action == HW_TRANSFER_EXIT)
			return true;
	return false;
}
