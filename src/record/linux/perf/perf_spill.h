/**
 * @file Empties the kernel's rings from any number of threads, and decodes them in one.
 *
 * Each thread copies records into a queue of its own, its spill, without the unused part of their
 * stacks. No lock is taken: on a crowded machine its holder could lose the CPU for seconds. Two
 * threads may thus copy the same records, and the decoder skips the second copy by its position.
 */
#pragma once
#include "record/linux/perf/deputies.h"
#include "record/linux/perf/perf_ring.h"
#include "record/observe/observation.h"

struct hw_spill {
	uint8_t *bytes; ///< Mapped at its first use.
	size_t size;
	_Atomic uint64_t head, taken; ///< They only grow.
};

/** Starts zeroed, but for `most_bytes`. */
struct hw_spills {
	size_t most_bytes;			 ///< Of all the spills together.
	struct hw_spill queues[HW_OUTSIDER + 1]; ///< By deputy.
	_Atomic uint8_t turns[4096]; ///< By a hash of the thread: its samples since thinning began.
	uint8_t *own;		     ///< The decoding thread's one chunk.
};

/**
 * Moves the ring's records to the spill of the deputy that calls. As the
 * spill fills, ever more samples go without their stacks.
 */
void hw_spills_rescue(struct hw_spills *spills, uint32_t deputy, struct hw_perf_ring *ring);
/**
 * Decodes all that the ring has had so far, in order. Spilled records of other rings may come too.
 * For one thread only.
 */
void hw_spills_drain(struct hw_spills *spills, struct hw_perf_ring *ring, struct hw_batch *batch);
void hw_spills_deinit(struct hw_spills *spills);
