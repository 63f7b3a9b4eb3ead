/** @file Finds what a mistyped name was meant to be. */
#pragma once
#include "base/vector.h"

/** Up to `limit` of the names, nearest first, as "a, b or c". The caller frees it. */
char *hw_nearest_names(const char *typed, const hw_texts *names, size_t limit);
/** The name that `typed` is a slip of the fingers away from, or is the start of; or NULL. */
const char *hw_near_miss(const char *typed, const hw_texts *names);
