/** @file The summary's findings about contended locks and deadlocks. */
#pragma once
#include "analysis/summary/finder.h"

void hw_find_lock_trouble(struct hw_finder *finder);
