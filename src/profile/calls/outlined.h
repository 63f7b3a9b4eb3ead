/** @file Ties the bodies that a compiler outlines for OpenMP to the functions they came from. */
#pragma once
#include "profile/calls/call_tree.h"

/** Once all functions are listed. */
void hw_name_outlined(struct hw_calls *calls);
/**
 * GCC gives the call that opens a region no place of its own, so it seems to be inside whatever was
 * inlined just before. This takes such frames off the call's location.
 */
void hw_mend_opening_calls(struct hw_calls *calls, const struct hw_result *result);
/**
 * The call `node`, which opens the body at `location`, with the body's parent put back if that was
 * inlined without a trace, as by gfortran. Nodes may move.
 */
uint32_t hw_opening_node(struct hw_calls *calls, const struct hw_result *result, uint32_t node,
			 uint32_t location);
