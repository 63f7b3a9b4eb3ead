/** @file A series: several runs of one command, as a folder with a file for each. */
#pragma once
#include "result/result.h"

enum { HW_MOST_RUNS = 10000 };

struct hw_series_run {
	uint32_t number; ///< From 1.
	const char *path;
	/** The rest is set by hw_series_survey. */
	uint64_t elapsed_ns;
	enum { HW_RUN_WHOLE, HW_RUN_FAILED, HW_RUN_CUT } state; ///< What is unreadable is cut.
};

/** A zeroed one is empty. */
struct hw_series {
	HW_VEC(struct hw_series_run) runs; ///< In order.
	size_t whole_count;
	struct hw_arena arena;
};

/** The caller frees it. */
char *hw_series_path(const char *folder, uint32_t number);
/** Finds the runs without opening them. Any other path has none. */
void hw_series_list(struct hw_series *series, const char *path);
/** Finds the runs, and reads their facts. */
void hw_series_survey(struct hw_series *series, const char *path);
void hw_series_deinit(struct hw_series *series);
bool hw_is_series(const char *path);

/** The whole run of median length, or the first run if none is whole. There must be a run. */
const struct hw_series_run *hw_series_median(const struct hw_series *series);
/**
 * Reads the run that stands for the series where one is wanted: one that failed, or else the
 * median. Its first warning says so.
 */
HW_MUST_CHECK struct hw_error *hw_series_read(struct hw_result *result, const char *folder,
					      enum hw_read_extent extent);
