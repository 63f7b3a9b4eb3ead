/**
 * @file The perf engine. Each of the program's CPUs has two inherited events, each with a ring: a
 * clock for samples, and one for all other records, so that stacks cannot crowd those out.
 */
#pragma once
#include "base/error.h"
#include "record/linux/channel.h"
#include "record/linux/cpus/cpu_set.h"
#include "record/linux/perf/deep_copies.h"
#include "record/linux/perf/fine_clock.h"
#include "record/linux/perf/new_cpus.h"
#include "record/linux/perf/perf_spill.h"
#include "record/observe/source.h"

#include <sys/types.h>

/** A larger ring for samples only adds slack. With this one, each has all the stack it can. */
enum { HW_FULL_RING = 2 << 20 };

typedef HW_VEC(struct hw_perf_ring) hw_perf_rings;

struct hw_perf {
	struct hw_source source;
	struct hw_channel_reader *reader;
	struct hw_watch *watch;
	hw_perf_rings rings; ///< They never move.
	struct hw_cpus cpus; ///< That have rings.
	uint32_t possible_cpus;
	size_t pinned_bytes;
	HW_VEC(struct hw_attached_event {
		int fd;
		uint32_t ring;
	}) attached;			 ///< The events of threads that we attached to.
	struct perf_event_attr attrs[2]; ///< By whether they are for samples.
	size_t ring_size;		 ///< Of the newest for samples.
	bool samples_kernel;
	bool lacks_memory; ///< The rings are smaller than they should be.
	struct hw_spills spills;
	struct hw_fine_clock fine_clock;
	struct hw_new_cpus new_cpus;
	struct hw_deep_copies deep_copies;
};

/**
 * Recording starts when `pid` next calls exec. With a `pid` of 0, the rings await hw_perf_attach.
 * With no `cpus`, those are the ones that `pid` is allowed. Call hw_perf_deinit after a failure
 * too.
 */
HW_MUST_CHECK struct hw_error *hw_perf_init(struct hw_perf *perf, pid_t pid,
					    const struct hw_cpus *cpus, uint32_t period_ns);
void hw_perf_deinit(struct hw_perf *perf);
/** Appends rings, which await hw_perf_attach, for CPUs that have none. Returns 0 or an errno. */
int hw_perf_add_cpus(struct hw_perf *perf, const struct hw_cpus *cpus);
/** Starts recording a running thread, and those that it will start, into the rings from
 * `first_ring` on. Returns 0 or an errno. */
int hw_perf_attach(struct hw_perf *perf, pid_t tid, size_t first_ring);
/**
 * Opens one more clock that writes to a ring for samples, for a thread and the threads that it
 * starts from now on. Returns the descriptor, or -1.
 */
int hw_perf_open_fine(const struct hw_perf *perf, const struct hw_perf_ring *ring, pid_t tid,
		      uint32_t period_ns);
/** Likewise one with the usual period and a deep copy of the stack, for child processes too. */
int hw_perf_open_deep(const struct hw_perf *perf, const struct hw_perf_ring *ring, pid_t tid);
/** Not while there are deputies. */
void hw_perf_discard(struct hw_perf *perf);
void hw_perf_drain(struct hw_perf *perf, struct hw_batch *batch);
/** Sorts what was drained, and has the reader, the finer clock and the watch take it in. */
void hw_perf_follow(struct hw_perf *perf, struct hw_batch *batch, uint64_t drained_until);
/**
 * The open events as a source, with the runtime's events and looks at the threads that block. It
 * borrows `reader` and `watch`, and stopping it is hw_perf_deinit.
 */
struct hw_source *hw_perf_as_source(struct hw_perf *perf, struct hw_channel_reader *reader,
				    struct hw_watch *watch);
