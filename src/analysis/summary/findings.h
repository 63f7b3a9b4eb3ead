/** @file Decides what a user should look at first, and says it in words. */
#pragma once
#include "analysis/summary/summary.h"

/** Called by hw_summary_init once all else is set. */
void hw_add_findings(struct hw_summary *summary);
