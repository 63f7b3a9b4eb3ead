/**
 * @file Which processes run Python, and the frames of their blocked threads, read from outside. The
 * worker reads them some milliseconds after the look, so they count only if the thread's C stack is
 * still as the look found it.
 */
#pragma once
#include "cpython/codes.h"
#include "cpython/interpreter.h"
#include "record/rows/stacks.h"

/** One process's. Starts zeroed. */
struct hw_python_process {
	struct hw_interpreter interpreter;
	uint64_t met_at, listed_at; ///< `met_at` is 0 if it runs no Python.
	HW_VEC(struct hw_python_thread) threads;
};

/** Starts zeroed but for `stacks`. */
struct hw_python_looks {
	struct hw_stacks *stacks; ///< Borrowed.
	bool has_met_python;	  ///< One that we know.
	struct hw_python_workspace *workspace;
	struct hw_map is_interpreter; ///< By module.
};

/** For an HW_WIRE_PYTHON. */
void hw_python_announced(struct hw_python_looks *looks, struct hw_python_process *process,
			 const struct hw_observation *seen);
/** For a process with no runtime to announce it: sees whether the new mapping is an interpreter. */
void hw_python_examine(struct hw_python_looks *looks, struct hw_python_process *process,
		       const struct hw_mapping *mapping, const struct hw_observation *seen);

struct hw_python_look {
	struct hw_python_words frames; ///< Both last until the next look.
	const char *thread_name;       ///< Or NULL.
};

/** For a look at a blocked thread, whose native frames have just been walked. */
struct hw_python_look hw_python_look_at(struct hw_python_looks *looks,
					struct hw_python_process *process,
					const struct hw_space *space,
					const struct hw_observation *seen);

void hw_python_process_deinit(struct hw_python_process *process);
void hw_python_looks_deinit(struct hw_python_looks *looks);
