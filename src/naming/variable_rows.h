/** @file Names the locks that are in a binary's own data. */
#pragma once
#include "naming/module_namer.h"

/** Adds a row for each of the namer's `objects`, named if the symbols can. It takes the lock. */
void hw_store_variables(struct hw_module_namer *namer);
