/** @file The finding on work that the run never waited for. */
#pragma once
#include "analysis/summary/finder.h"

/** If much of the real time is off the critical path, says which threads are on it instead. */
void hw_find_pace_setter(struct hw_finder *finder);
