/** @file Sums the profiles of a long run's segments into one (model/condensed.h). */
#pragma once
#include "profile/select/selection.h"

struct hw_condensing;

/**
 * `outline` becomes the condensed profile of `part`. Its slices are summed by bins of time, in
 * about `most_rows` rows; or with 0, over all of it. `filters` are borrowed.
 */
struct hw_condensing *hw_begin_condensing(struct hw_profile *outline, struct hw_span part,
					  const struct hw_filters *filters, size_t most_rows);
/** Segments come from the last to the first. */
void hw_condense(struct hw_condensing *all, const struct hw_profile *segment);
/** Call it once no segment is left that shares the outline. It frees `all`. */
void hw_finish_condensing(struct hw_condensing *all);
