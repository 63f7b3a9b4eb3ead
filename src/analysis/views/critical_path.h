/** @file The critical-path view, and what the summary shares with it. */
#pragma once
#include "profile/select/selection.h"

/** How much of the selected threads' critical path was reached by an inferred edge. */
double hw_inferred_critical_ns(const struct hw_selection *selection);
