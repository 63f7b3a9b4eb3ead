/** @file How much of the critical path is not what it seems. */
#pragma once
#include "profile/select/selection.h"

/** Adds the selected time of each thread to `totals`, which is by thread. */
void hw_add_path_doubts(const struct hw_selection *selection, struct hw_path_total *totals);
/** The path may run through a paused or ignored thread while another is being recorded. */
uint64_t hw_unrecorded_path_ns(const struct hw_profile *profile);
