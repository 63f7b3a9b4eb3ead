/**
 * @file Explains ITT mistakes that happen in the program's own code, where we cannot prevent them.
 */
#pragma once
#include "record/rows/row_builder.h"

/** Call it when the program has ended. */
void hw_add_itt_hints(const struct hw_row_builder *builder);
