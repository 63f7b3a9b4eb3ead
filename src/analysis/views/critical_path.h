/** @file How much of the critical path was not observed, for its view and the summary. */
#pragma once
#include "profile/select/selection.h"

struct hw_path_doubts {
	double inferred_ns; ///< It rests on wake-ups that were inferred.
	double unknown_ns;  ///< It lies in waits whose wakers were not seen, while threads worked.
};

struct hw_path_doubts hw_path_doubts_of(const struct hw_selection *selection);
