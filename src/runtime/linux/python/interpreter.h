/** @file The Python interpreter in this process, and the calling thread's state in it. */
#pragma once
#include "cpython/reader.h"
#include "runtime/events/linkage.h"

/** Valid once hw_runs_python is set. */
extern HW_HIDDEN struct hw_interpreter hw_interpreter;
extern HW_HIDDEN uintptr_t hw_interpreter_start, hw_interpreter_end;
/** A stamp from when it was found. It tells this program from an earlier one with its process id.
 */
extern HW_HIDDEN uint64_t hw_interpreter_found_at;

/**
 * For code that may be an interpreter's, as it starts. If it is, this tells the recorder, and
 * returns whether we know that version.
 */
bool hw_meet_interpreter(const void *code);

static inline bool hw_is_interpreters_code(const void *address)
{
	return (uintptr_t)address - hw_interpreter_start <
	       hw_interpreter_end - hw_interpreter_start;
}

void hw_python_begin_reading(struct hw_python_reader *reader);
/** False if the calling thread surely has no state. It makes no system call. */
bool hw_may_have_python_state(void);
/** Its `PyThreadState`, or 0. */
uint64_t hw_own_python_state(struct hw_python_reader *reader);
