/** @file Regions with their instances, marks and counters. */
#pragma once
#include "html/builder.h"

void hw_add_mark_sheets(struct hw_builder *builder);
