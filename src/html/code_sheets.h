/** @file Functions, the tree of calls and machine code. */
#pragma once
#include "html/builder.h"

void hw_add_code_sheets(struct hw_builder *builder);
