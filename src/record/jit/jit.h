/**
 * @file Gives the addresses of generated code their locations and names.
 *
 * One address holds different methods at different times and in different processes, so a location
 * belongs to a method. Where the method is not known yet, the location is made without a frame and
 * gets one when a file has told us more; if none ever does, it is `[generated code]`.
 */
#pragma once
#include "record/jit/jit_program.h"

struct hw_jit_unnamed {
	struct hw_jit_program *program;
	uint64_t time;
	uint32_t location;
};

/** Starts zeroed but for `methods.result` and `perf_map_path`, and must not move. */
struct hw_jit {
	struct hw_jit_methods methods;
	char *(*perf_map_path)(uint32_t pid); ///< The target's, or NULL.
	HW_VEC(struct hw_jit_program *) programs;
	struct hw_map locations; ///< The result's, by method and offset.
	HW_VEC(struct hw_jit_unnamed) unnamed;
	uint64_t settled_at;
	size_t sliced_count; ///< Locations that were made for one slice of time.
};

/** A new process; `parent` may be NULL. What is returned lives as long as `jit`. */
struct hw_jit_program *hw_jit_fork(struct hw_jit *jit, struct hw_jit_program *parent, uint32_t pid,
				   uint64_t time);
struct hw_jit_program *hw_jit_exec(struct hw_jit *jit, struct hw_jit_program *before,
				   uint64_t time);
void hw_jit_exit(struct hw_jit *jit, struct hw_jit_program *program);
/** Names what can be named in the programs that outlive the recording. */
void hw_jit_finish(struct hw_jit *jit);

/** The result's location for `wanted`, which holds a runtime address, as it was at `time`. */
uint32_t hw_jit_location(struct hw_jit *jit, struct hw_jit_program *program, uint64_t time,
			 struct hw_location_row wanted);
void hw_jit_deinit(struct hw_jit *jit);
