/** @file What the writers of other tools' formats share (docs/exports.md). */
#pragma once
#include "analysis/sums/buckets.h"
#include "analysis/table/view.h"
#include "base/buffer.h"

/** The amounts that a stack has. Each is the column of that name. */
enum hw_weight {
	HW_WEIGHT_WALL,
	HW_WEIGHT_CRITICAL,
	HW_WEIGHT_CPU,
	HW_WEIGHT_SPIN,
	HW_WEIGHT_READY,
	HW_WEIGHT_WAIT,
	HW_WEIGHT_SAMPLES,
	HW_WEIGHT_COUNT
};

struct hw_export {
	const struct hw_query *query;
	enum hw_weight weight;
	bool no_source;
};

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
