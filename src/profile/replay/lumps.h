/**
 * @file Finds the work that cannot be taken to be divisible. Where jobs were not seen, a function
 * that only one thread of a phase ran may well be a single job.
 */
#pragma once
#include "profile/replay/script.h"

/**
 * Sets each part's `lump_share`, and clears `dealt_in` where threads only happen to end together.
 * `first_sample` is what hw_find_work gave.
 */
void hw_find_lumps(struct hw_script *script, const uint32_t *first_sample);
