/** @file Merges a rank's call tree into the job's, where equal chains of calls are one node. */
#pragma once
#include "profile/job/merger.h"

/** Sets `node_ids`, which every other step needs. */
void hw_merge_nodes(struct hw_merger *merger);
