/** @file Adds a rank's tasks, regions, marks and counters to the job's, matching them by name. */
#pragma once
#include "profile/job/merger.h"

void hw_merge_annotations(struct hw_merger *merger);
/** Call it after the last rank. */
void hw_order_merged_annotations(struct hw_annotations *all);
