/** @file The finding that threads queue for a CPU, and why they do. */
#pragma once
#include "analysis/summary/finder.h"

void hw_find_lack_of_cpus(struct hw_finder *finder);
