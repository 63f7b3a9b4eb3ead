/** @file Opens the file that a recording goes to, without changing what it holds. */
#pragma once
#include "base/error.h"
#include "record/rank.h"

struct hw_output {
	char *path;
	char *folder; ///< That holds it, for an MPI rank; else NULL.
	int fd;
	bool created;
};

/**
 * With no `path`, takes the next free hotwait-NNN.hw in the current folder. For a rank, either is
 * the folder of its job.
 */
HW_MUST_CHECK struct hw_error *hw_output_open(struct hw_output *output, const char *path,
					      bool force, const struct hw_own_rank *rank);
/** Closes the file, and removes it if it is new. */
void hw_output_abandon(struct hw_output *output);
/** Whether any recorder has the file open. Asking does not keep one from opening it. */
bool hw_output_is_open(const char *path);
