/** @file The weighed slices that every table sums, and the states that the timeline draws. */
#pragma once
#include "html/builder.h"

void hw_add_time_sheets(struct hw_builder *builder);
