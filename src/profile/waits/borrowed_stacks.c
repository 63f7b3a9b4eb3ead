#include "profile/waits/borrowed_stacks.h"

#include "base/clock.h"

/** A wait that lasts this long is seldom missed, so a look at it says nothing of those that are. */
#define SHORT_NS (10 * HW_MS)

/** Looks agree if there are this many at one place, and that many times as many as elsewhere. */
enum { FEWEST_AGREEING = 2, ODDS = 10 };
enum { LENGTH_CLASSES = 65, CLASS_COUNT = 2 * LENGTH_CLASSES };

/** Waits are alike if their lengths have the same power of two, and both or neither is a join. */
static unsigned class_of(const struct hw_wait *wait)
{
	uint64_t length = wait->end - wait->begin;
	unsigned bits = length ? 64 - (unsigned)__builtin_clzll(length) : 0;
	return wait->joined == HW_NONE ? bits : LENGTH_CLASSES + bits;
}

/** A wait that the runtime saw has a stack of its own, and neither borrows nor lends. */
static bool can_lend(const struct hw_result *result, const struct hw_wait *wait)
{
	return wait->caught != HW_NONE && !wait->is_estimated && wait->lock_wait == HW_NONE &&
	       !result->catches.at[wait->caught].ns;
}

static bool needs_stack(const struct hw_wait *wait)
{
	return wait->caught == HW_NONE && wait->lock_wait == HW_NONE && !wait->polls;
}

static void borrow(struct hw_wait *wait, const struct hw_wait *lender)
{
	wait->caught = lender->caught;
	wait->node = lender->node;
	wait->timed_out = lender->timed_out;
	wait->is_estimated = true;
}

/** From the nearest in time, so that a phase of the program keeps its own waits. */
static void borrow_within_thread(const struct hw_result *result, struct hw_wait *waits,
				 size_t count)
{
	HW_AUTO_FREE uint32_t *earlier = hw_new_ids(count);
	uint32_t latest[CLASS_COUNT];
	memset(latest, 0xff, sizeof(latest));
	for (uint32_t i = 0; i < count; i++) {
		if (can_lend(result, &waits[i]))
			latest[class_of(&waits[i])] = i;
		earlier[i] = latest[class_of(&waits[i])];
	}
	memset(latest, 0xff, sizeof(latest));
	for (uint32_t i = (uint32_t)count; i-- > 0;) {
		uint32_t *later = &latest[class_of(&waits[i])], lender = earlier[i];
		if (can_lend(result, &waits[i])) {
			*later = i;
			continue;
		}
		if (lender == HW_NONE ||
		    (*later != HW_NONE &&
		     waits[*later].begin - waits[i].begin < waits[i].begin - waits[lender].begin))
			lender = *later;
		if (lender != HW_NONE && needs_stack(&waits[i]))
			borrow(&waits[i], &waits[lender]);
	}
}

/**
 * Where lengths are estimated, they say little of which waits are alike, and a caught wait has
 * taken some of its neighbours' time. Giving each the nearest catch's stack evens that out.
 */
static void borrow_from_neighbours(const struct hw_result *result, struct hw_wait *waits,
				   size_t count, uint64_t within_ns)
{
	HW_AUTO_FREE hw_ids lenders = {0};
	for (uint32_t i = 0; i < count; i++)
		if (can_lend(result, &waits[i]))
			hw_vec_push(&lenders, i);
	for (size_t i = 0, next = 0; i < count; i++) {
		struct hw_wait *wait = &waits[i];
		next += next < lenders.count && lenders.at[next] < i;
		if (!needs_stack(wait))
			continue;
		uint64_t since = next ? wait->begin - waits[lenders.at[next - 1]].end : UINT64_MAX;
		uint64_t until = next < lenders.count ? waits[lenders.at[next]].begin - wait->end
						      : UINT64_MAX;
		if (HW_MIN(since, until) < within_ns)
			borrow(wait, &waits[lenders.at[next - (since <= until)]]);
	}
}

static bool is_short(const struct hw_wait *wait)
{
	return wait->end - wait->begin < SHORT_NS;
}

/**
 * The looks are biased: the recorder takes a CPU, which makes the wait that it sees longer. So the
 * length may match none. But if every look at a short wait found one place, that is the place.
 */
static void borrow_only_place(const struct hw_result *result, struct hw_wait *waits, size_t count)
{
	const struct hw_wait *leader = NULL;
	size_t lead = 0, agreeing = 0, looks = 0;
	for (const struct hw_wait *wait = waits; wait < waits + count; wait++) {
		if (!can_lend(result, wait) || !is_short(wait) || wait->joined != HW_NONE)
			continue;
		leader = lead ? leader : wait;
		lead += wait->node == leader->node ? 1 : (size_t)-1;
		looks++;
	}
	for (const struct hw_wait *wait = waits; leader && wait < waits + count; wait++)
		agreeing += can_lend(result, wait) && is_short(wait) && wait->node == leader->node;
	if (agreeing < FEWEST_AGREEING || (looks - HW_MIN(agreeing, looks)) * ODDS > looks)
		return;
	for (struct hw_wait *wait = waits; wait < waits + count; wait++)
		if (needs_stack(wait) && is_short(wait) && wait->joined == HW_NONE)
			borrow(wait, leader);
}

void hw_borrow_stacks(const struct hw_result *result, struct hw_wait *waits, size_t count,
		      uint64_t resolution_ns)
{
	if (resolution_ns)
		borrow_from_neighbours(result, waits, count, resolution_ns);
	borrow_within_thread(result, waits, count);
	borrow_only_place(result, waits, count);
}

/** What the looks at one process's short waits have found. */
struct verdict {
	uint32_t caught; ///< One of them, at the futex.
	size_t at_futex, elsewhere;
};

static struct verdict *verdict_for(const struct hw_result *result, struct verdict *verdicts,
				   const struct hw_wait *wait)
{
	bool counts = is_short(wait) && wait->joined == HW_NONE && wait->lock_wait == HW_NONE &&
		      !wait->polls &&
		      (wait->caught == HW_NONE || !result->catches.at[wait->caught].ns);
	return counts ? &verdicts[result->threads.at[wait->thread].process] : NULL;
}

/** The allocator has a lock for each arena, but they go by one name. */
static bool are_one_lock(const struct hw_calls *calls, uint32_t a, uint32_t b)
{
	const struct hw_catch_row *rows = calls->result->catches.at;
	return rows[a].object == rows[b].object ||
	       (hw_lock_call_at(calls, calls->node_of_stack[rows[a].stack]).role == HW_ALLOCATES &&
		hw_lock_call_at(calls, calls->node_of_stack[rows[b].stack]).role == HW_ALLOCATES);
}

void hw_borrow_lock(const struct hw_calls *calls, hw_wait_list *waits)
{
	const struct hw_result *result = calls->result;
	HW_AUTO_FREE struct verdict *verdicts =
		hw_new_array(struct verdict, result->processes.count);
	hw_vec_each(wait, waits) {
		struct verdict *verdict = verdict_for(result, verdicts, wait);
		if (!verdict || wait->caught == HW_NONE || wait->is_estimated)
			continue;
		uint32_t futex = result->catches.at[wait->caught].object;
		verdict->caught =
			verdict->at_futex || futex == HW_NONE ? verdict->caught : wait->caught;
		bool agrees =
			futex != HW_NONE && are_one_lock(calls, wait->caught, verdict->caught);
		++*(agrees ? &verdict->at_futex : &verdict->elsewhere);
	}
	hw_vec_each(wait, waits) {
		const struct verdict *verdict = verdict_for(result, verdicts, wait);
		if (verdict && wait->caught == HW_NONE && verdict->at_futex >= FEWEST_AGREEING &&
		    verdict->elsewhere * ODDS <= verdict->at_futex) {
			wait->caught = verdict->caught;
			wait->is_estimated = true;
		}
	}
}
