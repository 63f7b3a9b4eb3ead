/** @file What a comparison keeps of the runs of one side, so that each can be freed once read. */
#pragma once
#include "analysis/diff/diff_views.h"
#include "base/interner.h"

struct hw_build {
	const char *module, *identity;
	const char *path;
};

/** In seconds, but for the date and the samples. */
struct hw_diff_run {
	uint64_t started_ns;
	double elapsed, paused, cpu, samples;
	double length;			 ///< The real time of what was selected.
	struct hw_evidence whole;	 ///< Of all that was selected, by the metric's clock.
	HW_VEC(struct hw_evidence) rows; ///< By row of the side's table. Those beyond it are zero.
};

struct hw_run_ending {
	const char *path;
	bool is_cut;
	bool has_status; ///< Or else the recording was stopped, or was of a process that ran
			 ///< already.
	uint64_t status, crash_count;
};

/** A zeroed one is empty. */
struct hw_diff_side {
	/** The source view's rows from all runs. A cell has a value only if they agree on it. */
	struct hw_table table;
	hw_texts callers; ///< By row: what mostly calls that function, or "".
	HW_VEC(struct hw_diff_run) runs;
	HW_VEC(struct hw_run_ending) endings; ///< Also of the runs that are left out.
	double period;			      ///< The longest time between samples, in seconds.
	const char *program;
	HW_VEC(struct hw_build) builds;
	/** The caller sets these: the result's name, and the run that stands for all of them. */
	const char *path;
	const struct hw_profile *profile;
	struct hw_interner keys; ///< An id is a row.
};

/** The selection's real time, or its CPU time if that is what the metric counts. */
struct hw_evidence hw_whole_evidence(const struct hw_selection *selection,
				     const struct hw_metric *metric);

/** Adds a run, and any warnings to the side's table. It borrows nothing. */
void hw_side_add_run(struct hw_diff_side *side, const struct hw_diff_terms *terms,
		     const struct hw_query *query);
/** The part of that which needs no profile. `callers` is by row, or NULL. */
void hw_side_add_table(struct hw_diff_side *side, const struct hw_diff_terms *terms,
		       const struct hw_table *table, const char *const *callers,
		       struct hw_diff_run run);
void hw_side_add_ending(struct hw_diff_side *side, const struct hw_profile *profile,
			const char *path);
/** What a run says of the rows that are compared as one. */
struct hw_evidence hw_joint_evidence(const struct hw_diff_run *run, const struct hw_metric *metric,
				     const hw_ids *rows);
/** Over the runs. */
double hw_side_mean(const struct hw_diff_side *side, uint32_t row);
void hw_side_deinit(struct hw_diff_side *side);
