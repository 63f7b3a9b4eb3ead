/** @file Words the finding about threads that burn CPU time while they have nothing to do. */
#pragma once
#include "analysis/summary/finder.h"

/** It also sets the summary's `spinning`. */
void hw_find_spinning(struct hw_finder *finder);
/** The spinning that it is about: for work to come, and not for a lock or another rank. */
double hw_idle_spin_ns(const struct hw_selection *selection);
