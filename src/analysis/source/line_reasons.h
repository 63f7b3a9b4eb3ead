/** @file Gives a line its status, its margin of error, and the reason for them in words. */
#pragma once
#include "analysis/source/line_costs.h"
#include "analysis/source/source_files.h"

/** How finely the selected threads were sampled. */
struct hw_sampling {
	double samples, sample_ns;
	double unsampled_ns; ///< CPU time of threads that drew no sample, which any line may hold.
	double cpu_ns, kernel_ns; ///< All, and what the kernel did not let us place.
};

struct hw_sampling hw_sampling_of(const struct hw_selection *selection);
/** The most that code with no sample can have cost, at 95%. */
double hw_at_most_ns(struct hw_sampling sampling);

struct hw_line_evidence {
	const struct hw_line_costs *costs;
	struct hw_sampling sampling;
	struct hw_line line;		///< With a function, unless none has code there.
	const struct hw_tally_row *row; ///< NULL if it has no time.
	const hw_line_parts *parts;
	struct hw_line_facts facts;
	bool has_own_code; ///< In the function that is being listed.
	bool is_header;	   ///< At or before the brace that opens its body.
	bool is_python;
	bool is_stale;				    ///< `text` may not be what was compiled.
	const struct hw_text_line *text, *previous; ///< Either may be NULL.
};

/** Sets the last row's status, why, note, margin, at_most, moved_to and callees. */
void hw_explain_line(const struct hw_line_evidence *evidence, struct hw_table *table);
