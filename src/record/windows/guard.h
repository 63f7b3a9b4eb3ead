/** @file Starts the guard (guard/note.h), and suspends threads in a way that it can undo. */
#pragma once
#include "base/error.h"
#include "record/windows/guard/note.h"
#include "record/windows/handles.h"

/** Starts zeroed. */
struct hw_guard {
	struct hw_guard_note *note;
	HANDLE mapping, done, process;
};

/** A file in the folder of hotwait.exe. The caller frees the path. */
char *hw_path_beside_us(const char *file);

/**
 * Returns once it is watching. `name` is the channel's. One that `stands_apart` is no child of
 * ours, for a program that would outlive all of those.
 */
HW_MUST_CHECK struct hw_error *hw_guard_start(struct hw_guard *guard, uint64_t name,
					      bool stands_apart);
/** No thread may be suspended then. */
void hw_guard_dismiss(struct hw_guard *guard);

/** `*count` is how often the program has suspended it, as last seen, and is brought up to date. */
bool hw_guard_suspend(struct hw_guard *guard, HANDLE thread, uint32_t tid, uint32_t *count);
void hw_guard_resume(struct hw_guard *guard, HANDLE thread);
