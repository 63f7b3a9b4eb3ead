/** @file The changes that can be asked about, each as its option would say it. */
#pragma once
#include "analysis/sums/tally.h"
#include "profile/replay/lengths.h"

enum hw_edit_kind {
	HW_EDIT_FUNCTION,
	HW_EDIT_OWN_CODE, ///< A function without its callees.
	HW_EDIT_LINE,
	HW_EDIT_LOCK,
	HW_EDIT_WAIT,
	HW_EDIT_LINE_WAIT,
	HW_EDIT_REGION,
	HW_EDIT_CORES,
};

struct hw_edit {
	enum hw_edit_kind kind;
	const char *name; ///< As the option takes it; NULL for cores.
	double amount;	  ///< How many times as fast, or how many cores.
	/** What it is about: by function; by node for a line; by lock; or by region. */
	const bool *marks;
};

typedef HW_VEC(struct hw_edit) hw_edits;

/** "--faster" and "function", and so on. */
const char *hw_edit_option(enum hw_edit_kind kind);
const char *hw_edit_noun(enum hw_edit_kind kind);
/** Adds it as shell words: "--faster parse=2". */
void hw_add_edit_words(hw_buffer *words, const struct hw_edit *edit);

/* These edits last as long as `arena`. */
/** The function twice as fast; only its own code, if callees have much of its time. */
struct hw_edit hw_edit_own_time(const struct hw_selection *selection,
				const struct hw_tally_row *row, struct hw_arena *arena);
/** For HW_EDIT_FUNCTION, twice as fast. */
struct hw_edit hw_edit_function(const struct hw_selection *selection, enum hw_edit_kind kind,
				uint32_t function, struct hw_arena *arena);
/** The node's function never waits; or only its line, if the function's callees wait much too. */
struct hw_edit hw_edit_own_waits(const struct hw_selection *selection, uint32_t node,
				 struct hw_arena *arena);
struct hw_edit hw_edit_lock(const struct hw_profile *profile, uint32_t family,
			    struct hw_arena *arena);
struct hw_edit hw_edit_region(const struct hw_profile *profile, uint32_t region,
			      struct hw_arena *arena);

/** By node: whether a function or a line that the edit names is on its stack. The caller frees it.
 */
bool *hw_nodes_under(const struct hw_selection *selection, const struct hw_edit *edit);
/** What a replay needs to make the edits together. Its `cores` is 0 unless one sets that. */
struct hw_replay_change hw_change_of(const struct hw_selection *selection,
				     const struct hw_edit *edits, size_t count,
				     struct hw_arena *arena);
