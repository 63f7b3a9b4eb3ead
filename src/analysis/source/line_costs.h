/**
 * @file Sums time by source line, with what each line called and what its instructions were.
 * Under recursion a stack counts once, for the innermost call, so that a function's lines add up.
 */
#pragma once
#include "analysis/sums/function_rows.h"

struct hw_line {
	uint32_t function;   ///< HW_NONE where all of a file's functions share its lines.
	uint32_t file, line; ///< HW_NONE and 0 for all of a function's time that has no line.
};

/** One part of a line's time. */
struct hw_line_part {
	enum hw_part_kind {
		HW_PART_CALLEE,		///< `id` is a function.
		HW_PART_INLINED_CALLEE, ///< `id` is a function.
		HW_PART_INSTRUCTIONS,	///< `id` is the result's string for their kind.
		HW_PART_SYSTEM,		///< The kernel and runtime, at work for the line.
		HW_PART_MOVED_IN,	///< `id` is a line.
		HW_PART_MOVED_OUT,	///< `id` is a line; 0 if in another file or function.
		HW_PART_RECURSION,	///< Counted on the inner call's lines instead.
	} kind;
	uint32_t id;
	double cpu_ns, wall_ns;
	uint64_t samples;
};

typedef HW_VEC(struct hw_line_part) hw_line_parts;

struct hw_line_costs {
	const struct hw_selection *selection;
	struct hw_tally tally;	  ///< Keyed by `lines`.
	struct hw_interner lines; ///< Of struct hw_line.
	struct hw_map parts_ids;  ///< By line and group.
	HW_VEC(hw_line_parts) parts;
	uint32_t *key_of_node;		      ///< HW_NONE until it is needed.
	const struct hw_bucket **counted_for; ///< By function.
};

void hw_line_costs_init(struct hw_line_costs *costs, const struct hw_query *query);
void hw_line_costs_deinit(struct hw_line_costs *costs);

uint32_t hw_line_key(struct hw_line_costs *costs, struct hw_line line);
struct hw_line hw_line_of_key(const struct hw_line_costs *costs, uint32_t key);
/** The largest first. */
const hw_line_parts *hw_line_parts_of(const struct hw_line_costs *costs, uint32_t key,
				      uint32_t group);

/** The innermost node that a listing of the asked-for functions starts from. */
uint32_t hw_listed_leaf(const struct hw_selection *selection, const struct hw_bucket *bucket);
