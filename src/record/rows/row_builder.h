/** @file Turns observations, in time order, into the rows of a result. */
#pragma once
#include "record/rows/annotations.h"
#include "record/rows/calls.h"
#include "record/rows/python_looks.h"
#include "record/rows/syncs.h"

/** What a thread gave pthread_create, for the thread that is about to appear. */
struct hw_creation {
	uint32_t stack, location;
};

struct hw_known_command {
	uint64_t first_word;	 ///< A hash of its program's name, or of its last title; or 0.
	uint64_t due_at, gap_ns; ///< Of the next poll. `gap_ns` is 0 unless it is being watched.
	bool is_sent;		 ///< By the runtime.
};

struct hw_known_process {
	struct hw_space space;
	struct hw_jit_program *program; ///< Borrowed from the row builder's `jit`.
	struct hw_known_command command;
	struct hw_python_process python;
	struct hw_map threads_by_handle;
	HW_VEC(struct hw_creation) launches; ///< By the runtime's numbers.
	uint32_t memory;		     ///< As the objects number them.
	uint32_t living;
	uint32_t main_thread, last_to_exit;
	uint32_t cut_name; ///< From an exec, if the system has shortened it.
	bool is_in_rank;   ///< It is an MPI rank, or descends from one.
};

struct hw_known_thread {
	uint64_t blocked_at, exited_at; ///< 0 if it has not.
	struct hw_creation creating;
	struct hw_deep_stack deep;
	struct hw_annotator annotator;
	struct hw_recent_blocks blocks;
	uint32_t python_name; ///< The result's text, plus 1; or 0.
};

struct hw_row_builder {
	struct hw_result *result; ///< Borrowed.
	const struct hw_record_target *target;
	uint64_t origin; ///< The result's time 0.
	uint32_t period_ns;
	uint64_t reaped_cpu_ns;
	struct hw_modules modules;
	struct hw_jit jit;
	struct hw_stacks stacks;
	struct hw_annotations_sink annotations;
	struct hw_sync_sink syncs;
	struct hw_call_sink calls;
	struct hw_python_looks python;
	_Atomic uint64_t cut_samples; ///< For want of stack bytes. A source may read it.
	bool itt_connected;
	bool is_attached;	    ///< To a running process, which has no runtime.
	bool finds_ranks;	    ///< The command may be an MPI launcher.
	bool has_only_timer;	    ///< Else the timer's samples add to those of perf events.
	uint32_t null_fault_module; ///< Where a process crashed on a NULL pointer, or HW_NONE.
	HW_VEC(struct hw_known_process) processes; ///< By the result's ids.
	HW_VEC(struct hw_known_thread) threads;	   ///< By the result's ids.
	hw_texts secrets;	      ///< To be masked in commands, wherever they stand.
	hw_ids watched;		      ///< The processes whose commands are polled.
	struct hw_map by_pid, by_tid; ///< The latest to have that id.
};

/** `builder` must not move afterwards. */
void hw_row_builder_init(struct hw_row_builder *builder, struct hw_result *result,
			 const struct hw_record_target *target, uint64_t origin, uint32_t period_ns,
			 const char *runtime_path);
void hw_row_builder_deinit(struct hw_row_builder *builder);
void hw_row_builder_take(struct hw_row_builder *builder, const struct hw_observation *seen);
/** A time on the monotonic clock, as the result counts it. */
uint64_t hw_row_builder_time(const struct hw_row_builder *builder, uint64_t time);
