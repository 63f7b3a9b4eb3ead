/**
 * @file The perf engine. Each CPU has two inherited events, each with a ring: a clock for samples,
 * and one for all other records, so that stacks cannot crowd those out.
 */
#pragma once
#include "base/error.h"
#include "record/linux/channel_reader.h"
#include "record/linux/perf/fine_clock.h"
#include "record/linux/perf/perf_spill.h"
#include "record/observe/source.h"

#include <sys/types.h>

/** A larger ring for samples only adds slack. With this one, each has all the stack it can. */
enum { HW_FULL_RING = 2 << 20 };

struct hw_perf {
	struct hw_source source;
	struct hw_channel_reader *reader;
	struct hw_watch *watch;
	HW_VEC(struct hw_perf_ring) rings; ///< Those for samples come last.
	HW_VEC(struct hw_attached_event {
		int fd;
		uint32_t ring;
	}) attached;			 ///< The events of threads that we attached to.
	struct perf_event_attr attrs[2]; ///< By whether they are for samples.
	size_t ring_size;		 ///< Of those for samples.
	bool samples_kernel;
	bool lacks_memory; ///< The rings are smaller than they should be.
	struct hw_spills spills;
	struct hw_fine_clock fine_clock;
};

/**
 * Recording starts when `pid` next calls exec. With a `pid` of 0, the rings await hw_perf_attach.
 * Call hw_perf_deinit after a failure too.
 */
HW_MUST_CHECK struct hw_error *hw_perf_init(struct hw_perf *perf, pid_t pid, uint32_t period_ns);
void hw_perf_deinit(struct hw_perf *perf);
/** Starts recording a running thread, and those that it will start. Returns 0 or an errno. */
int hw_perf_attach(struct hw_perf *perf, pid_t tid);
/**
 * Opens one more clock that writes to a ring for samples, for a thread and the threads that it
 * starts from now on. Returns the descriptor, or -1.
 */
int hw_perf_open_fine(const struct hw_perf *perf, const struct hw_perf_ring *ring, pid_t tid,
		      uint32_t period_ns);
/** Not while there are deputies. */
void hw_perf_discard(struct hw_perf *perf);
void hw_perf_drain(struct hw_perf *perf, struct hw_batch *batch);
/**
 * The open events as a source, with the runtime's events and looks at the threads that block. It
 * borrows `reader` and `watch`, and stopping it is hw_perf_deinit.
 */
struct hw_source *hw_perf_as_source(struct hw_perf *perf, struct hw_channel_reader *reader,
				    struct hw_watch *watch);
