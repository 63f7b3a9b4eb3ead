/**
 * @file Says what mending each finding would gain, by a replay, and ranks the findings by that.
 * Two findings whose gains are largely the same gain have one cause, and become one.
 */
#pragma once
#include "analysis/summary/finder.h"

/** Call it once all findings are there. */
void hw_rank_findings(struct hw_finder *finder);
