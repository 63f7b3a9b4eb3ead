/** @file The pieces of threads' lives that views sum, and a store for tens of millions of them. */
#pragma once
#include "base/vector.h"

enum hw_state {
	HW_RUNNING,
	HW_SPINNING,
	HW_READY,
	HW_BLOCKED,
	/** A part of a blocked slice again, for the real time that it is blamed for. */
	HW_HOLDING_UP,
};

struct hw_slice {
	/** When it was. For a sample's slices that is the time nearest to the sample. */
	uint64_t begin, end;
	double thread_ns, wall_ns;
	float critical_ns;
	uint32_t thread, node;
	uint32_t sample;    ///< The result's, if one stands for this time; else HW_NONE.
	uint32_t wait;	    ///< If blocked or holding up; else HW_NONE.
	uint32_t lock_wait; ///< If blocked, polling or just woken in one; else HW_NONE.
	uint32_t task;	    ///< Set if `has_task`, and in a selection that is split by task.
	uint8_t state;	    ///< An hw_state.
	bool in_system;	    ///< In the kernel or blocked, on behalf of the node's `asker`.
	bool has_task;	    ///< It has a sample's stack, and so that sample's task.
	bool is_first;	    ///< Of its sample or wait, which it counts for.
};

/** Half the size, for the usual slice of a sample. Its times are good to 7 digits. */
struct hw_packed_slice {
	uint64_t begin : 48, thread : 16;
	uint32_t length : 26, state : 3, in_system : 1, is_first : 1, is_elsewhere : 1;
	uint32_t sample; ///< If `is_elsewhere`, its place among the whole ones.
	uint32_t node;
	float thread_ns, wall_ns, critical_ns;
};

/** A zeroed store is empty. Ids count from 0, in the order of adding. */
struct hw_slices {
	HW_VEC(struct hw_packed_slice) packed;
	HW_VEC(struct hw_slice) whole;
};

static inline size_t hw_slices_count(const struct hw_slices *slices)
{
	return slices->packed.count;
}

static inline struct hw_slice hw_slices_get(const struct hw_slices *slices, size_t id)
{
	struct hw_packed_slice packed = slices->packed.at[id];
	if (packed.is_elsewhere)
		return slices->whole.at[packed.sample];
	return (struct hw_slice){.begin = packed.begin,
				 .end = (uint64_t)packed.begin + packed.length,
				 .thread_ns = packed.thread_ns,
				 .wall_ns = packed.wall_ns,
				 .critical_ns = packed.critical_ns,
				 .thread = packed.thread,
				 .node = packed.node,
				 .sample = packed.sample,
				 .wait = HW_NONE,
				 .lock_wait = HW_NONE,
				 .task = HW_NONE,
				 .state = packed.state,
				 .in_system = packed.in_system,
				 .is_first = packed.is_first};
}

static inline void hw_slices_set(struct hw_slices *slices, size_t id, struct hw_slice slice)
{
	enum { LONGEST = (1 << 26) - 1, LAST_THREAD = (1 << 16) - 1 };
	const uint64_t latest = (UINT64_C(1) << 48) - 1, length = slice.end - slice.begin;
	struct hw_packed_slice *packed = &slices->packed.at[id];
	if (packed->is_elsewhere) {
		slices->whole.at[packed->sample] = slice;
	} else if (slice.sample == HW_NONE || slice.wait != HW_NONE || slice.lock_wait != HW_NONE ||
		   slice.has_task || slice.begin > latest || length > LONGEST ||
		   slice.thread > LAST_THREAD) {
		packed->is_elsewhere = true;
		packed->sample = (uint32_t)slices->whole.count;
		hw_vec_push(&slices->whole, slice);
	} else {
		*packed = (struct hw_packed_slice){.begin = slice.begin & latest,
						   .thread = slice.thread & LAST_THREAD,
						   .length = length & LONGEST,
						   .state = slice.state & 7U,
						   .in_system = slice.in_system,
						   .is_first = slice.is_first,
						   .sample = slice.sample,
						   .node = slice.node,
						   .thread_ns = (float)slice.thread_ns,
						   .wall_ns = (float)slice.wall_ns,
						   .critical_ns = slice.critical_ns};
	}
}

static inline void hw_slices_add(struct hw_slices *slices, struct hw_slice slice)
{
	hw_vec_push(&slices->packed, (struct hw_packed_slice){0});
	hw_slices_set(slices, slices->packed.count - 1, slice);
}

static inline void hw_slices_set_critical(struct hw_slices *slices, size_t id, float ns)
{
	struct hw_packed_slice *packed = &slices->packed.at[id];
	*(packed->is_elsewhere ? &slices->whole.at[packed->sample].critical_ns
			       : &packed->critical_ns) = ns;
}

static inline void hw_slices_set_node(struct hw_slices *slices, size_t id, uint32_t node)
{
	struct hw_packed_slice *packed = &slices->packed.at[id];
	*(packed->is_elsewhere ? &slices->whole.at[packed->sample].node : &packed->node) = node;
}

static inline void hw_slices_deinit(struct hw_slices *slices)
{
	hw_vec_deinit(&slices->packed);
	hw_vec_deinit(&slices->whole);
}
