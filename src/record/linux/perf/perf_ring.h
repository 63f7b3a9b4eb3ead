/** @file One of the kernel's rings, and what is remembered between its records. */
#pragma once
#include "base/map.h"

#include "record/linux/perf/recent_flags.h"

#include <stdatomic.h>

struct hw_perf_ring {
	int fd;
	uint16_t cpu;
	bool is_for_samples;   ///< Else it has all other records: switches, forks, exits, mappings.
	bool is_only_owned;    ///< Its own event stays off, and threads' events write to it.
	bool has_small_copies; ///< Of the stack. Deeper ones would fit.
	struct perf_event_mmap_page *page;
	size_t size;
	size_t usual_record; ///< With less room than this, the ring is full.
	uint32_t period_ns;  ///< Of its own clock. A sample with a shorter one is a finer clock's.
	_Atomic uint64_t full_at; ///< Its head when it was last found full.

	// The rest is the collector's alone.
	uint64_t decoded_until; ///< A position: how many bytes the kernel had written.
	uint64_t last_time, lost;
	/** Records name their event. A thread may have two, and only one is heard. */
	bool has_ids;
	uint32_t speaking_tid;
	uint64_t speaking_id;
	struct hw_map samplers; ///< By thread: the event whose samples are heard.
};

static inline uint64_t hw_ring_head(const struct hw_perf_ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static inline uint64_t hw_ring_tail(const struct hw_perf_ring *ring)
{
	return __atomic_load_n(&ring->page->data_tail, __ATOMIC_ACQUIRE);
}

/** Lets the kernel overwrite those bytes, unless another thread has moved the tail first. */
static inline void hw_ring_release(struct hw_perf_ring *ring, uint64_t from, uint64_t until)
{
	__u64 expected = from;
	__atomic_compare_exchange_n(&ring->page->data_tail, &expected, until, false,
				    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}
