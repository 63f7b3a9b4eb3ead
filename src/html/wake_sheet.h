/** @file The sheet of which thread ended each wait. */
#pragma once
#include "html/builder.h"

void hw_add_wake_sheet(struct hw_builder *builder);
