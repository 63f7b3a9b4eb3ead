/** @file The summary's findings about imbalance in regions, their outliers, and the time outside.
 */
#pragma once
#include "analysis/summary/finder.h"

void hw_find_region_trouble(struct hw_finder *finder);
