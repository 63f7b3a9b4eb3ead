/**
 * @file The pieces of threads' lives that views sum, and a store for tens of millions of them.
 *
 * A slice is a stretch of one thread's time, in one state and with one stack. It has three weights:
 * the thread's own time, its share of real time, and its part of the critical path.
 *
 *     thread A  |  running  x       x       x   |          blocked            |
 *     thread B  |  running      x       x   |          blocked                |
 *
 *     A's       |  RUNNING   |RUNNING| RUNNING  |          BLOCKED            |
 *     slices                                    |         HOLDING_UP          |
 *
 * Running time is cut midway between samples (x), and each slice has its sample's stack. Its
 * weights are its sample's share of the thread's exact totals, so they are near to its length but
 * not equal. Where A and B both work, each gets half of the real time. A blocked slice has no real
 * time. Where no thread works, a second slice over the wait that is to blame carries it, and no
 * thread time.
 *
 * Slices are in no order that a reader may rely on.
 */
#pragma once
#include "base/vector.h"

enum hw_state {
	HW_RUNNING,
	HW_SPINNING,
	HW_READY,
	HW_BLOCKED,
	HW_HOLDING_UP, ///< Lies over a wait, and carries the real time that the wait is blamed for.
};

/** Whether the thread has a CPU or wants one. */
static inline bool hw_is_awake(unsigned state)
{
	return state == HW_RUNNING || state == HW_SPINNING || state == HW_READY;
}

struct hw_slice {
	/** When it was. For a sample's slices that is the time nearest to the sample. */
	uint64_t begin, end;
	union {
		uint64_t sampled_at; ///< When its stack was seen, by a sample or as a call began;
				     ///< or 0.
		struct {
			uint32_t count;		///< Of the samples or waits that begin in it.
			uint32_t circumstances; ///< Among those of condensed.h.
		} sum;
	};
	double thread_ns, wall_ns;
	float critical_ns;
	uint32_t thread, node;
	uint32_t wait;	    ///< If blocked or holding up; else HW_NONE.
	uint32_t lock_wait; ///< If blocked, polling or just woken in one; else HW_NONE.
	uint32_t task;	    ///< Set only in a selection that is split by task.
	uint8_t state;	    ///< An hw_state.
	bool in_system;	    ///< In the kernel or blocked, on behalf of the node's `asker`.
	bool is_sampled;    ///< A sample stands for this time.
	bool is_estimated;  ///< A sample's or a stand-in's, so its weights are not its length.
	bool borrows_task;  ///< It has a nearby sample's stack, and so that sample's task.
	bool is_first; ///< The first slice of its sample or wait, so that each is counted once.
	bool is_sum;   ///< Of a condensed profile. It has `sum`, and spans all the slices in that.
};

/** How many samples or waits it counts for. */
static inline uint32_t hw_slice_count(const struct hw_slice *slice)
{
	return slice->is_sum ? slice->sum.count : slice->is_first;
}

/** Whether its time is that of one sample. */
static inline bool hw_has_timestamp(const struct hw_slice *slice)
{
	return slice->is_sampled && !slice->is_sum;
}

/** Only how much was stolen is known, and not when: the thread seemed to run all along. */
static inline bool hw_slice_is_stolen(const struct hw_slice *slice)
{
	return slice->state == HW_READY && slice->is_sampled;
}

/** The instant that stands for a slice: its sample's, or its middle. */
static inline uint64_t hw_slice_time(const struct hw_slice *slice)
{
	return hw_has_timestamp(slice) ? slice->sampled_at
				       : slice->begin + (slice->end - slice->begin) / 2;
}

/** Half the size, for the usual slice of a sample. Its times are good to 7 digits. */
struct hw_packed_slice {
	uint64_t begin_and_thread;
	uint32_t length_and_flags;
	union {
		int32_t sampled_after; ///< Counted from its begin.
		uint32_t whole;	       ///< With HW_SLICE_IS_WHOLE, its index in `whole`.
	};
	uint32_t node;
	float thread_ns, wall_ns, critical_ns;
};

// Bit fields would be put together in memory, at several times the cost.
enum { HW_SLICE_THREAD_BITS = 16, HW_SLICE_FLAG_BITS = 6 };
enum { HW_SLICE_STATE = 7, HW_SLICE_IN_SYSTEM = 8, HW_SLICE_IS_FIRST = 16, HW_SLICE_IS_WHOLE = 32 };

/** A zeroed store is empty. Ids count from 0, in the order of adding. */
struct hw_slices {
	HW_VEC(struct hw_packed_slice) packed;
	HW_VEC(struct hw_slice) whole;
};

static inline size_t hw_slices_count(const struct hw_slices *slices)
{
	return slices->packed.count;
}

/** NULL if it is packed. */
static inline struct hw_slice *hw_slices_whole(const struct hw_slices *slices, size_t id)
{
	const struct hw_packed_slice *packed = &slices->packed.at[id];
	return packed->length_and_flags & HW_SLICE_IS_WHOLE ? &slices->whole.at[packed->whole]
							    : NULL;
}

/** Returns `ret`. */
static inline struct hw_slice *hw_slices_copy(const struct hw_slices *slices, size_t id,
					      struct hw_slice *ret)
{
	hw_read_ahead(&slices->packed.at[id]);
	const struct hw_packed_slice *packed = &slices->packed.at[id];
	if (packed->length_and_flags & HW_SLICE_IS_WHOLE) {
		*ret = slices->whole.at[packed->whole];
		return ret;
	}
	ret->begin = packed->begin_and_thread >> HW_SLICE_THREAD_BITS;
	ret->end = ret->begin + (packed->length_and_flags >> HW_SLICE_FLAG_BITS);
	ret->thread_ns = packed->thread_ns;
	ret->wall_ns = packed->wall_ns;
	ret->critical_ns = packed->critical_ns;
	ret->thread = (uint16_t)packed->begin_and_thread;
	ret->node = packed->node;
	ret->sampled_at = ret->begin + (uint64_t)packed->sampled_after;
	ret->wait = ret->lock_wait = ret->task = HW_NONE;
	ret->state = packed->length_and_flags & HW_SLICE_STATE;
	ret->in_system = packed->length_and_flags & HW_SLICE_IN_SYSTEM;
	ret->is_first = packed->length_and_flags & HW_SLICE_IS_FIRST;
	ret->is_sampled = ret->is_estimated = true;
	ret->borrows_task = ret->is_sum = false;
	return ret;
}

/** A copy, which lasts until the end of the block. */
#define hw_slices_get(slices, id) hw_slices_copy(slices, id, &(struct hw_slice){0})

static inline bool hw_can_pack(const struct hw_slice *slice)
{
	return hw_has_timestamp(slice) && hw_is_awake(slice->state) &&
	       slice->lock_wait == HW_NONE &&
	       slice->sampled_at - slice->begin + (UINT64_C(1) << 31) <= UINT32_MAX &&
	       !(slice->thread >> HW_SLICE_THREAD_BITS) &&
	       !(slice->begin >> (64 - HW_SLICE_THREAD_BITS)) &&
	       !((slice->end - slice->begin) >> (32 - HW_SLICE_FLAG_BITS));
}

__attribute__((always_inline)) static inline void hw_slices_set(struct hw_slices *slices, size_t id,
								const struct hw_slice *slice)
{
	struct hw_packed_slice *packed = &slices->packed.at[id];
	if (hw_slices_whole(slices, id)) {
		*hw_slices_whole(slices, id) = *slice;
	} else if (hw_can_pack(slice)) {
		packed->begin_and_thread = slice->begin << HW_SLICE_THREAD_BITS | slice->thread;
		packed->length_and_flags =
			(uint32_t)(slice->end - slice->begin) << HW_SLICE_FLAG_BITS | slice->state |
			(slice->in_system ? HW_SLICE_IN_SYSTEM : 0U) |
			(slice->is_first ? HW_SLICE_IS_FIRST : 0U);
		packed->sampled_after = (int32_t)(slice->sampled_at - slice->begin);
		packed->node = slice->node;
		packed->thread_ns = (float)slice->thread_ns;
		packed->wall_ns = (float)slice->wall_ns;
		packed->critical_ns = slice->critical_ns;
	} else {
		packed->length_and_flags = HW_SLICE_IS_WHOLE;
		packed->whole = (uint32_t)slices->whole.count;
		hw_vec_push(&slices->whole, *slice);
	}
}

static inline void hw_slices_add(struct hw_slices *slices, const struct hw_slice *slice)
{
	hw_vec_add(&slices->packed)->length_and_flags = 0;
	hw_slices_set(slices, slices->packed.count - 1, slice);
}

static inline void hw_slices_set_critical(struct hw_slices *slices, size_t id, float ns)
{
	struct hw_slice *whole = hw_slices_whole(slices, id);
	*(whole ? &whole->critical_ns : &slices->packed.at[id].critical_ns) = ns;
}

static inline void hw_slices_set_node(struct hw_slices *slices, size_t id, uint32_t node)
{
	struct hw_slice *whole = hw_slices_whole(slices, id);
	*(whole ? &whole->node : &slices->packed.at[id].node) = node;
}

static inline void hw_slices_deinit(struct hw_slices *slices)
{
	hw_vec_deinit(&slices->packed);
	hw_vec_deinit(&slices->whole);
}
