/** @file Source text, and what the lines view says of each line. */
#pragma once
#include "html/builder.h"

void hw_add_source_sheets(struct hw_builder *builder);
