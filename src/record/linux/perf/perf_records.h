/** @file Decodes the kernel's records, as perf_event_open(2) lays them out for our events. */
#pragma once
#include "record/linux/perf/perf_ring.h"
#include "record/observe/observation.h"

#define HW_PERF_SAMPLE_TYPE                                                                \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER | \
	 PERF_SAMPLE_STACK_USER)

/** A type of our own: a sample that ends after its period. */
enum { HW_PERF_THINNED_SAMPLE = 1 << 16 };

/** `header` is followed by the rest of its record. */
void hw_perf_decode(struct hw_perf_ring *ring, const struct perf_event_header *header,
		    struct hw_batch *batch);
