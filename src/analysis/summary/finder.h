/** @file What the files that word the summary's findings share. */
#pragma once
#include "analysis/summary/summary.h"

/** A finding concerns at least this share of the real time. */
#define HW_WORTH_SAYING 0.05
/** A profile is flat if no function has this share by itself. */
#define HW_FLAT 0.1

struct hw_finder {
	struct hw_summary *summary;
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	double wall_ns;
	double cpus;	 ///< The usable cores.
	bool *explained; ///< By function: a finding covers its own time.
	/** The node whose wait for other ranks a finding covers, or HW_NONE. */
	uint32_t explained_wait;
	bool has_contention; ///< A finding says that threads hold each other up at a lock.
};

/** Shortened, if it is long. */
const char *hw_brief_name(struct hw_finder *finder, const char *name);
/** "setup (forkjoin.c:15)", for a function and for a node. */
const char *hw_finder_definition(struct hw_finder *finder, uint32_t id);
const char *hw_finder_place_of(struct hw_finder *finder, uint32_t node);

/**
 * It is named after `function`, or if that is HW_NONE after its kind. Returns it until the next.
 */
struct hw_finding *hw_add_finding(struct hw_finder *finder, const char *kind, uint32_t function,
				  double ns, struct hw_evidence evidence, const char *format, ...)
	HW_PRINTF(6, 7);
