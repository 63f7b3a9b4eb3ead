/** @file What a run comes to: its costliest functions, how parallel it was, and what to look at. */
#pragma once
#include "analysis/summary/commands.h"
#include "analysis/summary/evidence.h"
#include "analysis/summary/peers.h"
#include "analysis/sums/function_rows.h"
#include "analysis/views/critical_path.h"
#include "analysis/views/lock_sums.h"

struct hw_finding {
	const char *kind, *name, *text, *command;
	struct hw_evidence evidence; ///< What the command shows.
	double ns;
	uint32_t function; ///< Or HW_NONE.
	/** A lock's family, a region, a wait's node, or the main call on the path; or HW_NONE. */
	uint32_t subject;
	uint32_t holder; ///< The function that mostly holds the lock, or HW_NONE.
	double gain_ns;	 ///< What it is ranked by.
};

/** By function. */
struct hw_company {
	double alone_ns;   ///< Its own wall while no other thread worked.
	double held_up_ns; ///< Its own wall while it was blocked.
	double queued_ns;  ///< Its own wall while it queued for a CPU in a system call, as on
			   ///< waking.
};

/** By node: the wall of its own work, as opposed to polling, waiting and waking. */
struct hw_node_work {
	double wall_ns;
	double alone_ns; ///< On the critical path with no other at work, for more than a moment.
};

struct hw_summary {
	const struct hw_query *query;
	struct hw_tally functions;
	hw_ids ranking; ///< Rows of `functions`, by their own wall.
	struct hw_company *company;
	struct hw_peers *peers; ///< By function.
	struct hw_node_work *work;
	double *alone_ns; ///< By process: its wall while no other thread worked.
	hw_command_rows commands;
	hw_lock_rows locks;
	HW_VEC(double) working_ns; ///< Wall, by the number of threads that worked.
	double cpu_ns, ready_ns, ready_wall_ns;
	double standing_by_ns;	   ///< Spinning by the program's threads while another works.
	double outside_regions_ns; ///< Serial time, in a run that has parallel regions to speak of;
				   ///< else 0.
	double mpi_wait_ns;   ///< Wall in which a rank waited for others; 0 if filters hide some.
	const char *spinning; ///< How much and where, if there is much; else NULL.
	bool is_parallel;     ///< Several threads worked or stood by at once, for long enough.
	HW_VEC(struct hw_finding) findings; ///< The largest gain first.
	const char *more_cores;		    ///< A sentence on what they would gain, or NULL.
	const char *assumptions; ///< Of the predictions, with any doubt; NULL if there are none.
	struct hw_path_doubts path;
	struct hw_arena arena;
};

/** `query` is borrowed, and has no group keys. */
void hw_summary_init(struct hw_summary *summary, const struct hw_query *query);
void hw_summary_deinit(struct hw_summary *summary);

/** Whether the selection has too few samples to rank functions by CPU time. */
bool hw_summary_lacks_samples(const struct hw_summary *summary);
/** Whether next to none of its own time is on the critical path. */
bool hw_is_off_the_path(const struct hw_summary *summary, const struct hw_tally_row *row);
