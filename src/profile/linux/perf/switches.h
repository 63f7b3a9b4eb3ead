/** @file Follows each thread through its switch records, and mends what lost ones leave out. */
#pragma once
#include "profile/linux/tracing.h"

/** Gives each thread its intervals, its count of switches and its `expected_samples`. */
void hw_follow_switches(const struct hw_tracing *tracing);
