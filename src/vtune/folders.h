/** @file VTune's result folders, such as r000hs. Each holds one of our results. */
#pragma once
#include "record/output/mpi_rank.h"
#include "vtune/arguments.h"

/** The paths are absolute, and live in the arguments' arena. */
struct hw_vtune_folder {
	const char *path;
	const char *output; ///< For the recorder: a file in it, or for an MPI rank the folder.
	bool is_new;
};

/** Makes the folder for -collect, or takes an empty one. All ranks of a job get the same. */
HW_MUST_CHECK struct hw_error *hw_vtune_make_folder(struct hw_vtune_arguments *arguments,
						    const struct hw_own_rank *rank,
						    struct hw_vtune_folder *ret);
/** Finds the result that another action is about, which may be any result of ours. */
HW_MUST_CHECK struct hw_error *hw_vtune_find_result(struct hw_vtune_arguments *arguments,
						    const char **ret);

/** `path` from the current folder, in a form that outlasts a change of folder. */
const char *hw_vtune_absolute(struct hw_arena *arena, const char *path);
