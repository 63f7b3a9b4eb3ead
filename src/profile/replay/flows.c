#include "profile/replay/flows.h"

#include "profile/waits/conduits.h"

#include <math.h>

/** A queue that never filled is taken to have room for so many times the most that it held. */
enum { LIKELY_ROOM = 4 };
/** A taker gets a cue each time that it has used up this part of its lead. */
enum { CUES_PER_LEAD = 8 };
#define ROUNDING 1e-6

struct flow {
	hw_movements puts, takes; ///< Each in time order.
	double scale;		  ///< What one unit that is put counts for.
	double known_lead;	  ///< Or 0.
	bool has_waited;	  ///< A taker was seen to block.
	bool may_not_wait;	  ///< Takers might just go on when there is nothing to take.
};

static void flow_deinit(struct flow *flow)
{
	hw_vec_deinit(&flow->puts);
	hw_vec_deinit(&flow->takes);
}

static double total_of(const hw_movements *movements)
{
	double total = 0;
	hw_vec_each(movement, movements)
		total += movement->amount;
	return total;
}

/** A thread that does both, as with a semaphore that serves as a lock, is in no one's flow. */
static bool has_two_sides(const struct flow *flow)
{
	hw_cleanup(hw_map_deinit) struct hw_map putters = {0};
	hw_vec_each(put, &flow->puts)
		hw_map_number(&putters, put->thread);
	hw_vec_each(take, &flow->takes)
		if (hw_map_get(&putters, take->thread) != HW_NONE)
			return false;
	return flow->puts.count && flow->takes.count;
}

static double longest_lead(const struct flow *flow)
{
	double ahead = 0, longest = 0;
	const struct hw_movement *put = flow->puts.at;
	hw_vec_each(take, &flow->takes) {
		for (; put <= hw_vec_last(&flow->puts) && put->time <= take->time; put++)
			ahead -= put->amount * flow->scale;
		longest = fmax(longest, ahead += take->amount);
	}
	return longest;
}

/** The wait graph has that dependency already. */
static bool was_woken_by(const struct hw_profile *profile, const struct hw_movement *take,
			 const struct hw_movement *put)
{
	const struct hw_wait *wait = hw_last_wait(profile, take->thread, take->time);
	return wait && wait->waker == put->thread && wait->woken_at >= put->time;
}

static void link_takes(struct hw_draft *draft, const struct flow *flow, double lead,
		       uint8_t outlooks)
{
	double needed = -lead, supplied = 0, linked_at = 0;
	const struct hw_movement *next = flow->puts.at, *linked = NULL;
	hw_vec_each(take, &flow->takes) {
		needed += take->amount;
		for (; next <= hw_vec_last(&flow->puts) && supplied < needed - ROUNDING; next++)
			supplied += next->amount * flow->scale;
		if (next == flow->puts.at || next[-1].time > take->time)
			continue;
		bool is_same_taker = linked && linked->thread == take->thread;
		if (is_same_taker && supplied <= linked_at + lead / CUES_PER_LEAD)
			continue;
		linked = take;
		linked_at = supplied;
		if (!was_woken_by(draft->profile, take, next - 1))
			hw_draft_need(draft, take->thread, take->time, next[-1].thread,
				      next[-1].time, outlooks);
	}
}

static void link_flow(struct hw_draft *draft, const struct flow *flow)
{
	if (!has_two_sides(flow))
		return;
	double lead = fmax(longest_lead(flow), flow->known_lead);
	if (flow->may_not_wait && !flow->has_waited) {
		link_takes(draft, flow, lead, HW_AT_WORST);
	} else if (flow->has_waited || flow->known_lead > 0 || lead < ROUNDING) {
		link_takes(draft, flow, lead, HW_ALWAYS);
	} else {
		link_takes(draft, flow, lead, HW_AT_WORST);
		link_takes(draft, flow, LIKELY_ROOM * lead, HW_IF_LIKELY);
	}
}

struct conduit_facts {
	struct hw_conduits conduits;
	struct hw_map waits; ///< By endpoint, and whether that was for room.
};

/** A call can have moved its bytes as soon as it began, and has surely done so when it returns. */
static void list_transfers(const struct conduit_facts *facts, enum hw_transfer_action action,
			   uint32_t endpoint, bool at_return, hw_movements *ret)
{
	const hw_keyed_ids *list = hw_transfers_at(&facts->conduits, action, endpoint);
	bool is_sorted = true;
	hw_vec_each(entry, list) {
		const struct hw_transfer_row *row =
			&facts->conduits.result->transfers.at[entry->id];
		struct hw_movement moved = {row->time + (at_return ? row->ns : 0), row->thread,
					    row->bytes};
		is_sorted &= !ret->count || hw_vec_last(ret)->time <= moved.time;
		if (row->bytes)
			hw_vec_push(ret, moved);
	}
	if (!is_sorted)
		hw_vec_sort(ret, hw_by_leading_time);
}

/** The most that the endpoint was said to hold. `*blocks` is whether calls there did, at the last.
 */
static double capacity_of(const struct conduit_facts *facts, uint32_t endpoint, bool *blocks)
{
	uint32_t most = 0;
	*blocks = false;
	hw_vec_each(entry, hw_transfers_at(&facts->conduits, HW_TRANSFER_CAPACITY, endpoint)) {
		uint32_t bytes = facts->conduits.result->transfers.at[entry->id].bytes;
		most = HW_MAX(most, bytes);
		*blocks = bytes;
	}
	return most;
}

static void link_conduit(struct hw_draft *draft, const struct conduit_facts *facts, uint32_t reader,
			 bool is_for_room)
{
	uint32_t writer = hw_other_end(&facts->conduits, reader);
	uint32_t giver = is_for_room ? reader : writer, taker = is_for_room ? writer : reader;
	bool blocks;
	double capacity = capacity_of(facts, giver, &blocks);
	capacity = fmax(capacity, capacity_of(facts, taker, &blocks));
	hw_cleanup(flow_deinit) struct flow flow = {
		.scale = 1,
		.known_lead = is_for_room ? capacity : 0,
		.has_waited = hw_map_get(&facts->waits, hw_pair(taker, is_for_room)) != HW_NONE,
		.may_not_wait = !blocks};
	if (is_for_room && !blocks && !flow.has_waited)
		return;
	list_transfers(facts, is_for_room ? HW_TRANSFER_READ : HW_TRANSFER_WRITE, giver, false,
		       &flow.puts);
	list_transfers(facts, is_for_room ? HW_TRANSFER_WRITE : HW_TRANSFER_READ, taker, true,
		       &flow.takes);
	// No more than fits can be left unread. The rest is an error in stdio's rough counts.
	double put = total_of(&flow.puts), taken = total_of(&flow.takes);
	if (put > 0 && fabs(put - taken) > capacity)
		flow.scale = taken / put;
	link_flow(draft, &flow);
}

static void link_conduits(struct hw_draft *draft)
{
	const struct hw_result *result = &draft->profile->result;
	struct conduit_facts facts = {0};
	hw_conduits_init(&facts.conduits, result);
	hw_vec_each(call, &result->catches)
		if (call->outcome == HW_OUTCOME_INPUT || call->outcome == HW_OUTCOME_ALL_INPUT ||
		    call->outcome == HW_OUTCOME_ROOM)
			hw_map_number(&facts.waits,
				      hw_pair(call->endpoint, call->outcome == HW_OUTCOME_ROOM));
	hw_vec_each(list, &facts.conduits.lists) {
		const struct hw_transfer_row *first = &result->transfers.at[list->at->id];
		if (first->action != HW_TRANSFER_READ)
			continue;
		link_conduit(draft, &facts, first->endpoint, false);
		link_conduit(draft, &facts, first->endpoint, true);
	}
	hw_conduits_deinit(&facts.conduits);
	hw_map_deinit(&facts.waits);
}

/**
 * A bounded queue has two conditions under one mutex. Whoever signals the one would wait on the
 * other, so where no thread did wait, those signals stand for the takes.
 */
static void link_condition(struct hw_draft *draft, const struct hw_use_index *index, uint32_t id,
			   uint32_t twin)
{
	hw_cleanup(flow_deinit) struct flow flow = {.has_waited =
							    index->objects.at[id].waiters.count};
	hw_list_uses(index, id, HW_USE_SIGNAL, &flow.puts);
	if (flow.has_waited)
		hw_list_takes(index, id, &flow.takes);
	else if (twin != HW_NONE)
		hw_list_uses(index, twin, HW_USE_SIGNAL, &flow.takes);
	// Only signals that come about once for each item say how many there were.
	flow.scale = total_of(&flow.takes) / total_of(&flow.puts);
	if (flow.has_waited ? flow.scale <= 2 : fabs(flow.scale - 1) < 0.1)
		link_flow(draft, &flow);
}

static void link_semaphore(struct hw_draft *draft, const struct hw_use_index *index, uint32_t id)
{
	hw_cleanup(flow_deinit) struct flow flow = {
		.scale = 1, .has_waited = index->objects.at[id].waiters.count};
	hw_list_uses(index, id, HW_USE_POST, &flow.puts);
	hw_list_uses(index, id, HW_USE_TAKE, &flow.takes);
	link_flow(draft, &flow);
}

void hw_draft_flows(struct hw_draft *draft, const struct hw_use_index *index)
{
	link_conduits(draft);
	// By mutex. With two conditions, the one's number and the other's add up to `sum`.
	HW_AUTO_FREE struct {
		uint32_t count, sum;
	} *guarded = hw_calloc(index->objects.count, sizeof(*guarded));
	for (uint32_t id = 0; id < index->objects.count; id++) {
		if (index->objects.at[id].guard != HW_NONE) {
			guarded[index->objects.at[id].guard].count++;
			guarded[index->objects.at[id].guard].sum += id;
		}
	}
	for (uint32_t id = 0; id < index->objects.count; id++) {
		uint32_t guard = index->objects.at[id].guard;
		if (guard == HW_NONE)
			link_semaphore(draft, index, id);
		else
			link_condition(draft, index, id,
				       guarded[guard].count == 2 ? guarded[guard].sum - id
								 : HW_NONE);
	}
}
