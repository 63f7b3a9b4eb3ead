/**
 * @file What one program, from a fork or an exec to the next exec or its end, says of the code that
 * it generates: by the ITT JIT API, in a perf map, or in a jitdump file.
 */
#pragma once
#include "record/jit/jit_file.h"
#include "record/jit/jit_map.h"
#include "record/jit/jit_methods.h"
#include "record/observe/observation.h"

struct hw_jit_program {
	struct hw_jit_methods *methods; ///< Borrowed.
	struct hw_jit_program *parent;	///< Whose methods it has, as of `began_at`; or NULL.
	uint32_t pid;
	uint64_t began_at;
	uint64_t read_at; ///< All that its files held by then has been read.
	bool generates_code, has_ended;
	/** Loads that came with a time, and those that have only the time of our previous look. */
	struct hw_jit_map timed, untimed;

	char *perf_map_path; ///< Or NULL.
	struct hw_jit_file perf_map;
	const char *perf_map_objection; ///< Why it gives no names, or NULL.
	bool perf_map_is_damaged;

	struct hw_jit_file dump_file;
	struct hw_jitdump dump;
	char *dump_path;

	struct hw_map last_loads; ///< By address: the method whose other parts may follow.
	struct hw_map locations;  ///< For jit.c: those with no name yet, by address.
	uint64_t locations_since;
};

/** `before` is the program that called exec, or NULL. It has ended then. */
void hw_jit_program_begin(struct hw_jit_program *program, struct hw_jit_program *before);
void hw_jit_program_open_dump(struct hw_jit_program *program, const struct hw_seen_mapping *seen);
void hw_jit_program_take_note(struct hw_jit_program *program, uint64_t time,
			      const struct hw_wire_note *note);

/** Reads its files, and those of its ancestors, unless they have been read since `time`. */
void hw_jit_program_catch_up(struct hw_jit_program *program, uint64_t time);
/** Whether loads from before `time` may still sit in a writer's buffer. */
bool hw_jit_program_lags(const struct hw_jit_program *program, uint64_t time);
/** The method, or HW_NONE. With `or_later`, one without a time counts even if it was read later. */
uint32_t hw_jit_program_find(const struct hw_jit_program *program, uint64_t runtime_addr,
			     uint64_t time, bool or_later);

/** Reads its files for the last time. Its methods can still be found. */
void hw_jit_program_end(struct hw_jit_program *program);
void hw_jit_program_deinit(struct hw_jit_program *program);
