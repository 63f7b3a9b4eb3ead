/** @file Stores what a result says of source files. */
#pragma once
#include "naming/module_namer.h"

/** Adds a row for each of the namer's `files`, and facts about their lines. It takes the lock. */
void hw_store_sources(struct hw_module_namer *namer);
/** Adds the files that the lines of generated code are in. */
void hw_store_generated_sources(struct hw_result *result);
/** Finds the sources from row `first` on, and stores the parts of them that ran. */
void hw_store_excerpts(struct hw_result *result, const struct hw_naming_options *options,
		       size_t first);
