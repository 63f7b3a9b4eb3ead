/** @file What the formats share: stacks with their amounts, and names that are safe to show. */
#pragma once
#include "analysis/sums/buckets.h"
#include "export/export.h"

/** In nanoseconds, or samples. */
double hw_weight_of(const struct hw_times *times, enum hw_weight weight);

/** Rounds a series so that its sum stays right. Zeroed at first. */
struct hw_rounder {
	double owed;
};

uint64_t hw_round(struct hw_rounder *rounder, double amount);

/** Adds valid UTF-8, with control characters spelled out as in a report. */
void hw_add_name(hw_buffer *to, const char *name);
/** The filters as they were typed, for a file to say what it leaves out. */
const char *hw_export_options(const struct hw_export *export);

const char *hw_weight_name(enum hw_weight weight);
