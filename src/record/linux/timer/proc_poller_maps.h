/**
 * @file Finds new mappings without perf events. A process's maps are read again when its amount of
 * code changes, when it has unloaded a library, or when a sample lands outside all that is known.
 */
#pragma once
#include "base/map.h"
#include "record/observe/observation.h"
#include "unwind/space.h"

struct hw_known_maps {
	struct hw_space space; ///< Each `bias` is a hash of what is mapped.
	uint64_t since;	       ///< When it was last forgotten.
	uint64_t code_size;    ///< When the maps were read; 0 if they must be read again.
};

/** Starts zeroed. */
struct hw_poller_maps {
	HW_VEC(struct hw_known_maps) processes;
	struct hw_map by_pid;
	uint64_t not_before; ///< What is found now is dated back as far as this.
};

void hw_poller_maps_forget(struct hw_poller_maps *maps, uint32_t pid, uint64_t time);
void hw_poller_maps_expect(struct hw_poller_maps *maps, uint32_t pid, uint64_t runtime_addr);
/** These add the mappings that are new. `seen` is an HW_WIRE_MAPPINGS. */
void hw_poller_maps_take(struct hw_poller_maps *maps, const struct hw_observation *seen,
			 struct hw_batch *batch);
void hw_poller_maps_check(struct hw_poller_maps *maps, uint32_t pid, uint32_t tid,
			  const char *status, struct hw_batch *batch);
void hw_poller_maps_deinit(struct hw_poller_maps *maps);
