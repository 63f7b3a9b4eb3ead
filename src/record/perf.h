/** @file The perf engine: one inherited clock event and one ring on each CPU. */
#pragma once
#include "base/error.h"
#include "record/observation.h"

#include <linux/perf_event.h>
#include <sys/types.h>

enum { HW_LARGEST_RING = 4 << 20 };

struct hw_perf_ring {
	int fd;
	uint32_t cpu;
	struct perf_event_mmap_page *page;
	uint64_t last_time;
	/**
	 * Records name their event. A thread may have two, and only the first to speak is heard.
	 */
	bool has_ids;
	uint32_t speaking_tid;
	uint64_t speaking_id;
};

struct hw_perf {
	HW_VEC(struct hw_perf_ring) rings;
	HW_VEC(int) followers; ///< The events of threads that we attached to.
	struct perf_event_attr attr;
	size_t ring_size;
	bool samples_kernel;
	bool lacks_memory; ///< The rings are smaller than we asked for.
	uint8_t *scratch;  ///< For a record that wraps around its ring.
};

/**
 * Recording starts when `pid` next calls exec. With a `pid` of 0, the rings await hw_perf_follow.
 * Call hw_perf_deinit after a failure too.
 */
HW_MUST_CHECK struct hw_error *hw_perf_init(struct hw_perf *perf, pid_t pid, uint32_t period_ns);
void hw_perf_deinit(struct hw_perf *perf);
/** Starts recording a running thread, and those that it will start. Returns 0 or an errno. */
int hw_perf_follow(struct hw_perf *perf, pid_t tid);
void hw_perf_discard(struct hw_perf *perf);
void hw_perf_drain(struct hw_perf *perf, struct hw_batch *batch);
