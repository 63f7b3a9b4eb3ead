/** @file Opens the file that a recording goes to, without changing what it holds. */
#pragma once
#include "base/error.h"
#include "record/output/mpi_rank.h"

struct hw_output {
	char *path;
	char *folder;	  ///< That holds it, for an MPI rank; else NULL.
	char *whole_path; ///< From the root, as it was at the start.
	int fd;
	bool created;
	bool owns_folder; ///< The folder that it is in was made for it.
};

/**
 * With no `path`, takes the next free hotwait-NNN.hw in the current folder. For a rank, either is
 * the folder of its job.
 */
HW_MUST_CHECK struct hw_error *hw_output_open(struct hw_output *output, const char *path,
					      bool force, const struct hw_own_rank *rank);
/** The next free hotwait-NNN.hw in the current folder. The caller frees it. */
char *hw_next_result_name(void);
void hw_output_close(struct hw_output *output);
/** Closes the file, and removes it if it is new. */
void hw_output_abandon(struct hw_output *output);
/** Whether any recorder has the file open. Asking does not keep one from opening it. */
bool hw_output_is_open(const char *path);
