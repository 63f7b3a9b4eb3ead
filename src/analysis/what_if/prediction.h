/**
 * @file Predicts how long a changed run would take, with a range (docs/what-if.md). It is the
 * recorded length, scaled by the ratio of a replay with the change to one without.
 */
#pragma once
#include "analysis/what_if/edits.h"

#define HW_ASSUMPTIONS                                                                          \
	"Predictions assume the same threads, an idle machine, no cache effects and no unseen " \
	"polling."

struct hw_predictor {
	const struct hw_selection *selection;
	struct hw_script *script;
	double recorded_ns, cores;
	double unchanged_ns[HW_OUTLOOK_COUNT];
	double unknown_ns; ///< Of the critical path.
	const char *doubt; ///< A sentence on why there is no single figure; or NULL if there is.
	struct hw_arena arena;
};

struct hw_prediction {
	const struct hw_edit *edits; ///< Borrowed. They are made together.
	size_t edit_count;
	bool lifts_quota;	    ///< The cores that an edit asks for can then all be used.
	double ns, low_ns, high_ns; ///< The first may be shown only if there is no doubt.
	const char *doubt;	    ///< The predictor's, or one about this change alone; or NULL.
	bool changes_nothing;	    ///< No recorded work or wait is touched.
};

static inline double hw_saving_ns(const struct hw_predictor *predictor,
				  const struct hw_prediction *prediction)
{
	return predictor->recorded_ns - prediction->ns;
}

/** Not for an MPI job, nor for a run with no thread. */
bool hw_can_predict(const struct hw_profile *profile);
void hw_predictor_init(struct hw_predictor *predictor, const struct hw_selection *selection);
void hw_predictor_deinit(struct hw_predictor *predictor);

/** Fills in each one from its edits, on all cores. A rough one takes less time, and has no range.
 */
void hw_predict(const struct hw_predictor *predictor, struct hw_prediction *predictions,
		size_t count, bool is_rough);
/** The run with no change, but with its cores to itself and no thread spinning on them. */
struct hw_prediction hw_predict_undisturbed(const struct hw_predictor *predictor);
