/**
 * @file Scales the samples that a selection keeps, so that it holds just the time that it spans.
 *
 * Each thread's samples share the time that the thread truly ran in the selection. If it drew none
 * there, that time is [unsampled]. With `fits_tasks`, the same is done for each task by itself.
 */
#pragma once
#include "profile/select/selection.h"

/** For a selection that has been cut. */
void hw_fit_samples(struct hw_selection *selection);
