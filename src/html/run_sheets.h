/** @file What was recorded, by which threads, and what the summary says of it. */
#pragma once
#include "html/builder.h"

void hw_add_run_sheets(struct hw_builder *builder);
