/** @file What the summary finds, and where the page shows the figure of each finding. */
#pragma once
#include "analysis/summary/summary.h"
#include "html/builder.h"

void hw_add_finding_sheets(struct hw_builder *builder, const struct hw_summary *summary);
