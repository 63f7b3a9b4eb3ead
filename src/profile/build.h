/** @file Applies the time model to one result. */
#pragma once
#include "profile/model/profile.h"

/** Takes the contents of `result`, whose locations all have frames. */
struct hw_profile *hw_profile_create(struct hw_result *result);
/** The sampling period. One that is missing or absurd is taken to be 1 ms. */
uint64_t hw_find_period_ns(const struct hw_result *result);
