/** @file The perf engine: one inherited clock event and one ring on each CPU. */
#pragma once
#include "base/error.h"
#include "record/observation.h"

#include <sys/types.h>

struct hw_perf_ring {
	int fd;
	uint32_t cpu;
	struct perf_event_mmap_page *page;
	uint64_t last_time;
};

struct hw_perf {
	HW_VEC(struct hw_perf_ring) rings;
	size_t ring_size;
	bool samples_kernel;
	uint8_t *scratch; ///< For a record that wraps around its ring.
};

/** Recording starts when `pid` next calls exec. Call hw_perf_deinit after a failure too. */
HW_MUST_CHECK struct hw_error *hw_perf_init(struct hw_perf *perf, pid_t pid, uint32_t period_ns);
void hw_perf_deinit(struct hw_perf *perf);
void hw_perf_drain(struct hw_perf *perf, struct hw_batch *batch);
