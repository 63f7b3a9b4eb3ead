/** @file The tree of tasks, and their instances. */
#pragma once
#include "html/builder.h"

void hw_add_task_sheets(struct hw_builder *builder);
