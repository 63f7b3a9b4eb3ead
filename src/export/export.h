/** @file Writes a selection in other tools' formats (docs/exports.md). */
#pragma once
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
