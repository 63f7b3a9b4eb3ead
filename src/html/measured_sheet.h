/** @file The sheet of true running times, to which the page fits the samples that it selects. */
#pragma once
#include "html/builder.h"

/** The slice's row among the buckets. */
typedef uint32_t hw_bucket_row_fn(void *context, const struct hw_slice *slice);

/** It asks for the buckets of the [unsampled] time that a selection may come to have. */
void hw_add_measured_sheet(struct hw_builder *builder, hw_bucket_row_fn *bucket_row, void *context);
