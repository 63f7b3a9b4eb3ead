/** @file VTune's result folders, such as r000hs. Each holds one of our results. */
#pragma once
#include "vtune/arguments.h"

/** The paths are absolute, and live in the arguments' arena. */
struct hw_vtune_folder {
	const char *path;
	const char *result; ///< What our own commands take.
	bool is_new;
};

/** Makes the folder for -collect, or takes an empty one. */
HW_MUST_CHECK struct hw_error *hw_vtune_make_folder(struct hw_vtune_arguments *arguments,
						    struct hw_vtune_folder *ret);
/** Finds the result that another action is about. It may also be a plain file of ours. */
HW_MUST_CHECK struct hw_error *hw_vtune_find_folder(struct hw_vtune_arguments *arguments,
						    struct hw_vtune_folder *ret);

/** `path` from the current folder, in a form that outlasts a change of folder. */
const char *hw_vtune_absolute(struct hw_arena *arena, const char *path);
